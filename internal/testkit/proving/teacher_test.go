//go:build proving

package proving

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// What becomes of a sentence follows from its number.
const (
	emptyEvery    = 50  // the teacher's answer is empty
	filteredEvery = 997 // the teacher's content filter refuses it
)

// styleApart is how far apart the numbers of two styles' sentences start.
const styleApart = 10_000_000

// sentence is model-written, from a template.
func sentence(n int) string {
	things := []string{"ship", "rope", "map", "sail", "gun", "keg", "flag"}
	return fmt.Sprintf("Arr, %s %d be mine.", things[n%len(things)], n)
}

var plainly = strings.NewReplacer("Arr, ", "The ", " be ", " is ")

func numberOf(text string) (n int) {
	_, _ = fmt.Sscanf(text, "Arr, %s %d", new(string), &n)
	return n
}

// teacher is a stand-in that keeps the bill. Each life of a worker has its own key.
type teacher struct {
	url string

	mu         sync.Mutex
	delay      time.Duration
	status     int // other than 0, the answer to everything
	inFlight   int
	unfiltered bool
	paid       map[string][]string // by sentence and attempt, the key of each request that was worked on
}

func newTeacher(t testing.TB, delay time.Duration) *teacher {
	s := &teacher{delay: delay, paid: map[string][]string{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL + "/v1"
	return s
}

func (s *teacher) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *teacher) busy() (n int) {
	s.with(func() { n = s.inFlight })
	return n
}

func (s *teacher) sentences() (n int) {
	s.with(func() { n = len(s.paid) })
	return n
}

func (s *teacher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages    []struct{ Content string }
		Temperature float64
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return // its sender was killed
	}
	text, key := request.Messages[len(request.Messages)-1].Content, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	n := numberOf(text)
	s.mu.Lock()
	status, delay, problem := s.status, s.delay, "a fault, with the key "+key
	if status == 0 && !s.unfiltered && n > 0 && n%filteredEvery == 0 {
		status, problem = http.StatusBadRequest, "stopped by the content filter"
	}
	if status != 0 {
		s.mu.Unlock()
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]string{"message": problem}})
		return
	}
	if text != "Good morning." { // the client's probe
		question := fmt.Sprint(text, request.Temperature > 0) // which it is on a second attempt
		if n == 0 {                                           // every style asks about the same plain sentences, and shows its own
			question += fmt.Sprint(numberOf(request.Messages[max(0, len(request.Messages)-2)].Content) / styleApart)
		}
		s.paid[question] = append(s.paid[question], key)
	}
	s.inFlight++
	s.mu.Unlock()
	defer s.with(func() { s.inFlight-- })
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
	}
	answer := plainly.Replace(text)
	if n > 0 && n%emptyEvery == 0 {
		answer = ""
	}
	_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`, answer)
}
