package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

const answer = `{"choices":[{"finish_reason":"length","message":{"content":" Yes,\n sir. "}}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`

var aye = schemas.Sentence{ID: "1", Style: "pirate", Text: "Aye"}

func endpoint(t *testing.T, handle http.HandlerFunc) *Client {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return New(Config{BaseURL: server.URL + "/v1", APIKey: "sk-secret", Model: "m", Concurrency: 4, Timeout: time.Minute})
}

func TestTheRequestFollowsTheContract(t *testing.T) {
	var sent struct {
		Temperature *float64
		Messages    []struct{ Role, Content string }
	}
	client := endpoint(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&sent)
		_, _ = io.WriteString(w, answer)
	})
	reply, err := client.Ask(t.Context(), aye, []schemas.Demonstration{{SentenceID: "d", Stylized: "Nay", Neutral: "No"}})
	if err != nil || sent.Temperature == nil || *sent.Temperature != 0 {
		t.Fatalf("temperature %v, error %v", sent.Temperature, err)
	}
	if got := fmt.Sprint(sent.Messages[1:]); sent.Messages[0].Role != "system" || got != "[{user Nay} {assistant No} {user Aye}]" {
		t.Errorf("messages: %v", sent.Messages)
	}
	want := schemas.Reply{
		SentenceID: "1", Style: "pirate", Text: " Yes,\n sir. ", FinishReason: "length", Teacher: "m",
		Demonstrations: []string{"d"}, PromptTokens: 7, CompletionTokens: 2,
	}
	if !reflect.DeepEqual(reply, want) {
		t.Errorf("got %+v", reply)
	}
}

func blamed(err error) string {
	var delayed interface{ RetryAfter() time.Duration }
	switch {
	case fault.IsPermanent(err):
		return "sentence"
	case fault.NeedsUser(err):
		return "setup"
	case errors.As(err, &delayed):
		return "outage " + delayed.RetryAfter().String()
	}
	return "attempt"
}

func TestErrorsBlameTheRightParty(t *testing.T) {
	for _, c := range []struct {
		status               int
		message, want, hints string
	}{
		{401, "bad key sk-secret", "setup", "OPENAI_API_KEY"},
		{404, "no such model", "setup", "llm.model"},
		{429, "insufficient_quota", "setup", "quota"},
		{429, "slow down", "outage 7s", "llm.concurrency"},
		{400, "maximum context length exceeded", "sentence", "context length"},
		{503, "overloaded", "outage 7s", "overloaded"},
		{200, "an error with a good status", "outage 7s", "no choices"},
	} {
		_, err := endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, `{"error":{"message":%q}}`, c.message)
		}).Ask(t.Context(), aye, nil)
		if blamed(err) != c.want || !strings.Contains(err.Error(), c.hints) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%d %s: %s: %v", c.status, c.message, blamed(err), err)
		}
	}
}

func TestAServerErrorUsesAnAttemptOnlyWhileOthersSucceed(t *testing.T) {
	client := endpoint(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "Aye") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, answer)
	})
	for i, want := range []string{"outage 2s", "outage 2s", "attempt"} {
		if i == 2 {
			_, _ = client.Ask(t.Context(), schemas.Sentence{ID: "2", Text: "Nay"}, nil)
		}
		if _, err := client.Ask(t.Context(), aye, nil); blamed(err) != want {
			t.Errorf("try %d: %s: %v", i, blamed(err), err)
		}
	}
}

// memory is a stand-in for the replies topic.
type memory struct{ sync.Map }

func (m *memory) Find(_ context.Context, id string, revision int) (schemas.Reply, bool, error) {
	kept, ok := m.Load(fmt.Sprint(id, revision))
	reply, _ := kept.(schemas.Reply)
	return reply, ok, nil
}

func (m *memory) Keep(_ context.Context, reply schemas.Reply) error {
	m.Store(fmt.Sprint(reply.SentenceID, reply.Revision), reply)
	return nil
}

func TestARevisionIsPaidForOnce(t *testing.T) {
	var paid atomic.Int64
	teacher := Teacher{Replies: new(memory), Endpoint: endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
		paid.Add(1)
		_, _ = io.WriteString(w, answer)
	})}
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			sentence := aye
			sentence.Revision = i % 2
			got, err := teacher.Rewrite(t.Context(), sentence, []schemas.Demonstration{{Stylized: fmt.Sprint(i)}})
			if err != nil || got.Neutral != "Yes, sir." || !got.CutOff || got.Revision != i%2 {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	if group.Wait(); paid.Load() != 2 {
		t.Errorf("paid %d times for two revisions", paid.Load())
	}
}
