package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// weather is a stand-in endpoint, whose status depends on the text and the time. It needs no network, so an hour takes none.
type weather struct {
	status func(text string, at time.Duration) int
	began  time.Time

	mu       sync.Mutex
	asked    map[string]int
	charged  int // requests that a provider may charge for
	dead     map[string]bool
	answered int
	kept     memory
}

func (w *weather) RoundTrip(r *http.Request) (*http.Response, error) {
	var request struct{ Messages []struct{ Content string } }
	_ = json.NewDecoder(r.Body).Decode(&request)
	text, body := request.Messages[len(request.Messages)-1].Content, cutOff
	w.mu.Lock()
	defer w.mu.Unlock()
	status := w.status(text, time.Since(w.began))
	if w.asked[text]++; status == 422 {
		body = `{"error": {"message": "stopped by the content filter"}}`
	}
	if status == 200 || status == 400 || status == 422 || status == 500 {
		w.charged++
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// endure sends 40 sentences as the runner would, for so long at most.
func endure(t *testing.T, patience time.Duration, allow func(*weather) bool, status func(text string, at time.Duration) int) (w *weather) {
	synctest.Test(t, func(t *testing.T) {
		w = &weather{status: status, began: time.Now(), asked: map[string]int{}, dead: map[string]bool{}}
		teacher := Teacher{Replies: &w.kept, Endpoint: newClient(Config{BaseURL: "http://teacher.invalid", Model: "m", Concurrency: 4, Timeout: time.Minute}, w)}
		teacher.Allow = func(context.Context, string) error { return map[bool]error{false: fault.ErrBudget}[allow(w)] }
		var group sync.WaitGroup
		for i := range 40 {
			group.Go(func() {
				s := schemas.Sentence{ID: fmt.Sprint(i), Text: fmt.Sprint(i)}
				_, err := teacher.Rewrite(t.Context(), s, "", nil)
				for fault.Passes(err) && time.Since(w.began) < patience {
					time.Sleep(max(5*time.Second, fault.Delay(err)))
					_, err = teacher.Rewrite(t.Context(), s, "", nil)
				}
				w.mu.Lock()
				defer w.mu.Unlock()
				if err == nil {
					w.answered++
				} else if fault.IsPermanent(err) {
					w.dead[s.Text] = true
				}
			})
		}
		group.Wait()
	})
	return w
}

func (w *weather) counted() (requests int) {
	w.kept.Range(func(_, _ any) bool { requests++; return true })
	return requests
}

func always(*weather) bool { return true }

func TestRequestsAreBoundedAndCountedWhateverFails(t *testing.T) {
	statuses := []int{400, 401, 422, 429, 500, 503}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		odd, down, flaky := statuses[random.IntN(6)], statuses[random.IntN(6)], statuses[random.IntN(6)]
		oddOnes, period, share, chance := random.IntN(41), time.Duration(1+random.IntN(600))*time.Second, random.Float64(), random.Float64()*random.Float64()
		w := endure(t, time.Hour, always, func(text string, at time.Duration) int {
			var n int
			switch _, probe := fmt.Sscan(text, &n); {
			case float64(at%period) < share*float64(period):
				return down
			case random.Float64() < chance:
				return flaky
			case probe == nil && n < oddOnes:
				return odd
			}
			return 200
		})
		for text, n := range w.asked {
			if text != canary && n > mostTries || n > int(time.Hour/longestGap)+6*40 {
				t.Errorf("seed %d: %q was sent %d times", seed, text, n)
			}
		}
		if w.counted() != w.charged {
			t.Errorf("seed %d: of %d requests that may be charged for, %d are counted", seed, w.charged, w.counted())
		}
	}
}

func TestOnlyTheGuiltyAreBlamed(t *testing.T) {
	for _, status := range []int{400, 401, 422, 429, 500, 503} {
		outage := endure(t, time.Hour, always, func(_ string, at time.Duration) int {
			return map[bool]int{true: status, false: 200}[at < 30*time.Minute]
		})
		if outage.answered != 40 || outage.asked[canary] > 120 {
			t.Errorf("after half an hour of %d, %d are answered, for %d probes", status, outage.answered, outage.asked[canary])
		}
		w := endure(t, 10*mostTries*longestRest+time.Hour, always, func(text string, _ time.Duration) int { return map[bool]int{true: status, false: 200}[len(text) == 1] })
		if w.answered != 30 || len(w.dead) != 10 || w.asked[canary] > 12 {
			t.Errorf("where ten sentences get %d, %d are answered and %d dead, for %d probes", status, w.answered, len(w.dead), w.asked[canary])
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	if w := endure(t, time.Hour, always, func(string, time.Duration) int { return 200 + 300*random.IntN(2) }); w.answered != 40 {
		t.Errorf("an endpoint that fails every other time has cost %v", w.dead)
	}
	var next time.Duration
	limited := endure(t, time.Hour, always, func(_ string, at time.Duration) int { // three requests a minute, and no Retry-After
		if at < next {
			return 429
		}
		next = at + 20*time.Second
		return 200
	})
	if limited.answered != 40 {
		t.Errorf("a low rate limit has cost %v, and %d are answered", limited.dead, limited.answered)
	}
}

func TestNoOutageGetsASentenceBlamed(t *testing.T) {
	statuses := []int{400, 400, 401, 429, 500, 503}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		before, length, spell := random.IntN(40), time.Duration(1+random.IntN(60))*time.Second, time.Duration(1+random.IntN(10))*time.Second
		random.Shuffle(len(statuses), func(i, j int) { statuses[i], statuses[j] = statuses[j], statuses[i] })
		w := endure(t, time.Hour, always, func(_ string, at time.Duration) int {
			if before--; before >= 0 || at >= length {
				return 200
			}
			return statuses[int(at/spell)%len(statuses)]
		})
		if w.answered != 40 {
			t.Errorf("seed %d: %v of %v in turn has cost %d sentences", seed, length, statuses, 40-w.answered)
		}
	}
}

func TestABudgetStopsFailuresAndProbes(t *testing.T) {
	w := endure(t, time.Hour, func(w *weather) bool { return w.counted() < 50 }, func(text string, _ time.Duration) int { return map[bool]int{true: 200, false: 500}[text == canary] })
	if w.charged < 50 || w.charged > 54 {
		t.Errorf("a budget of 50 requests let %d go", w.charged)
	}
}
