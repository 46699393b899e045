package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// slowMemory is a stand-in for a broker that takes longer than the teacher.
type slowMemory struct {
	memory
	kept atomic.Int64
}

func (m *slowMemory) Keep(ctx context.Context, reply schemas.Reply) error {
	time.Sleep(100 * time.Millisecond)
	m.kept.Add(1)
	return m.memory.Keep(ctx, reply)
}

func rewriteAtOnce(t *testing.T, teacher *Teacher, sentences int) {
	var all sync.WaitGroup
	for i := range sentences {
		all.Go(func() {
			_, _ = teacher.Rewrite(t.Context(), schemas.Sentence{ID: fmt.Sprint(i), Text: "Aye."}, "", nil)
		})
	}
	all.Wait()
}

func TestNoRequestIsSentWhileTheOneThatSpentTheBudgetIsBeingKept(t *testing.T) {
	for _, pack := range []int{1, 2} {
		var requests atomic.Int64
		var asked Endpoint = endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": `{"1": "Yes.", "2": "Yes."}`}}}})
		}, func(c *Config) { c.Concurrency = 1 })
		if pack > 1 {
			asked = NewPacker(asked, pack, 1)
		}
		replies := new(slowMemory)
		teacher := Teacher{Endpoint: asked, Replies: replies, Allow: func(context.Context, string) error {
			if replies.kept.Load() > 0 {
				return fault.ErrBudget
			}
			return nil
		}}
		rewriteAtOnce(t, &teacher, 10)
		if requests.Load() != 1 {
			t.Errorf("in packs of %d, a budget for one request let %d through", pack, requests.Load())
		}
	}
}

func TestNoMoreRepliesThanTheConcurrencyArePaidForAndNotYetKept(t *testing.T) {
	var requests atomic.Int64
	replies := new(slowMemory)
	teacher := Teacher{Replies: replies, Endpoint: endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
		if unkept := requests.Add(1) - replies.kept.Load(); unkept > 3 {
			t.Errorf("a kill would now lose %d replies", unkept)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": "Yes."}}}})
	}, func(c *Config) { c.Concurrency = 3 })}
	rewriteAtOnce(t, &teacher, 9)
	if replies.kept.Load() != 9 {
		t.Errorf("%d of 9 replies were kept", replies.kept.Load())
	}
}

func TestAQuestionHasTheIDUnderWhichAReleaseKeptItsReply(t *testing.T) {
	q := (&Teacher{Identity: "teacher"}).named("forward", "bard", restyling("en", "Good morning.", nil))
	if want := "forward/d0904afa7f9fe47006e54d1c192ac7a4"; q.ID != want {
		t.Errorf("its id is %s, not %s, so it would be paid for again", q.ID, want)
	}
}
