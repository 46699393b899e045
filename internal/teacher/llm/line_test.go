package llm

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestQuestionsWithOnePrefixGoTogetherAndStylesTakeTurns(t *testing.T) {
	var l line
	for _, name := range strings.Fields("a1 a2 a1 b3 a2 a1 b4 b3") {
		l.join(&waiter{style: name[:1], prefix: name})
	}
	var order []string
	for len(l.waiting) > 0 {
		order = append(order, l.next().prefix)
	}
	if got := strings.Join(order, " "); got != "a1 a1 a1 b3 b3 a2 a2 b4" {
		t.Error(got)
	}
}

func TestABusyPrefixDoesNotHoldOthersForEver(t *testing.T) {
	var l line
	l.join(&waiter{prefix: "busy"})
	l.join(&waiter{prefix: "rare"})
	for range longestRun + 1 {
		if l.join(&waiter{prefix: "busy"}); l.next().prefix == "rare" {
			return
		}
	}
	t.Error("the rare one still waits")
}

func TestCachedTokensAreCountedAndPriced(t *testing.T) {
	for cached, want := range map[int]int{0: 0, 800: 800, 5000: 1000, -1: 0} {
		reply, err := endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Yes"}}],`+
				`"usage":{"prompt_tokens":1000,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":%d}}}`, cached)
		}, func(c *Config) { c.InputPrice, c.CachedPrice, c.OutputPrice = 2, 0.5, 8 }).Ask(t.Context(), rewriting("en", aye, "", nil))
		if cost := (2*float64(1000-want) + 0.5*float64(want) + 80) / 1e6; err != nil || reply.CachedTokens != want || math.Abs(reply.Cost-cost) > 1e-12 {
			t.Errorf("with %d cached: %+v, %v", cached, reply, err)
		}
	}
}

func TestPacksGoOneAtATimeUntilOneIsFollowed(t *testing.T) {
	for answer, want := range map[string][]int{"": {1, 8}, "I will not use JSON.": {1, 2, 3, 3}} {
		synctest.Test(t, func(t *testing.T) {
			e := &packing{spoil: func(map[string]any) (string, error) { return answer, nil }}
			var asking sync.WaitGroup
			asking.Go(func() { askAbout(t.Context(), t, NewPacker(e, 12, 16), 96) })
			time.Sleep(time.Second / 2)
			var sent []int
			for range want {
				time.Sleep(time.Second)
				e.Lock()
				sent = append(sent, len(e.packs))
				e.Unlock()
			}
			if asking.Wait(); !slices.Equal(sent, want) {
				t.Errorf("answered %q, the packs at each second were %v", answer, sent)
			}
		})
	}
}
