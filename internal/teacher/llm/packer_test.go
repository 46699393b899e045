package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// packing is a stand-in teacher that takes a second and 1,000 tokens, and answers in capitals.
type packing struct {
	sync.Mutex
	packs, singles []Question
	spoil          func(answers map[string]any) (string, error)
}

func (e *packing) Ask(_ context.Context, q Question) (schemas.Reply, error) {
	time.Sleep(time.Second)
	e.Lock()
	defer e.Unlock()
	reply := schemas.Reply{SentenceID: q.ID, Text: strings.ToUpper(q.text), PromptTokens: 1000}
	var answers map[string]any
	if json.Unmarshal([]byte(reply.Text), &answers) != nil {
		e.singles = append(e.singles, q)
		return reply, nil
	}
	e.packs = append(e.packs, q)
	instead, err := e.spoil(answers)
	if text, _ := json.Marshal(answers); instead == "" { // a map's keys come out in another order: 1, 10, 2
		instead = "<think>{}</think>Here you are:\n```json\n" + string(text) + "\n```"
	}
	reply.Text = instead
	return reply, err
}

// askAbout asks at once about n sentences. Sentence i is nearest demonstrations a and b of i modulo 4.
func askAbout(ctx context.Context, t *testing.T, p *Packer, n int) (tokens, failed int) {
	var group sync.WaitGroup
	var mu sync.Mutex
	for i := range n {
		group.Go(func() {
			shown := []schemas.Demonstration{{SentenceID: "far"}, {SentenceID: fmt.Sprint("a", i%4), Stylized: fmt.Sprint("a", i%4)}, {SentenceID: fmt.Sprint("b", i%4)}}
			s := schemas.Sentence{ID: fmt.Sprint(i), Style: fmt.Sprint(i % 2), Text: fmt.Sprint(`say "line" <`, i, ">")}
			reply, err := p.Ask(ctx, rewriting("en", s, "", shown))
			mu.Lock()
			defer mu.Unlock()
			if tokens += reply.PromptTokens; err != nil {
				failed++
			} else if reply.SentenceID != s.ID || reply.Text != strings.ToUpper(s.Text) || reply.Demonstrations != nil && !slices.Contains(reply.Demonstrations, shown[1].SentenceID) {
				t.Errorf("%s got %+v", s.Text, reply)
			}
		})
		synctest.Wait()
	}
	group.Wait()
	time.Sleep(time.Minute) // for the dispatcher to end
	return tokens, failed
}

func TestPacks(t *testing.T) {
	for name, c := range map[string]struct {
		spoil                  func(map[string]any) (string, error)
		packs, singles, failed int
	}{
		"followed": {func(map[string]any) (string, error) { return "", nil }, 4, 0, 0},
		"missing, null and refused answers": {func(a map[string]any) (string, error) {
			delete(a, "1")
			a["2"], a["10"], a["99"] = nil, "I can't assist with that request.", "Extra."
			return "", nil
		}, 4, 12, 0},
		"not followed":   {func(map[string]any) (string, error) { return "Line one.\nLine two.", nil }, 3, 48, 0},
		"content filter": {func(map[string]any) (string, error) { return "", fault.Permanent(errors.New("no")) }, 4, 48, 0},
		"outage":         {func(map[string]any) (string, error) { return "", fault.Outage(0, errors.New("down")) }, 4, 0, 48},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := &packing{spoil: c.spoil}
			p := NewPacker(e, 12, 1)
			tokens, failed := askAbout(t.Context(), t, p, 48)
			_, refusal := c.spoil(map[string]any{})
			if len(e.packs) != c.packs || len(e.singles) != c.singles || failed != c.failed || refusal == nil && tokens != 1000*(c.packs+c.singles) {
				t.Errorf("%s: %d packs, %d singles, %d failures, %d tokens", name, len(e.packs), len(e.singles), failed, tokens)
			}
			for _, pack := range e.packs {
				if strings.Count(pack.shown[0].Stylized, ":") != 2 {
					t.Errorf("%s: these are no neighbours: %s", name, pack.shown[0].Stylized)
				}
			}
			if askAbout(t.Context(), t, p, c.failed); c.failed > 0 {
				if _, failed := askAbout(t.Context(), t, p, c.failed); failed > 0 {
					t.Errorf("%s: sentences whose packs keep failing were not asked about alone", name)
				}
			}
		})
	}
}

func TestStoppingSeesASentPackThroughAndSendsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &packing{spoil: func(map[string]any) (string, error) { return "", nil }}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		if tokens, failed := askAbout(ctx, t, NewPacker(e, 12, 1), 48); tokens != 1000 || failed != 36 || len(e.packs) != 1 {
			t.Errorf("%d tokens, %d failures, %d packs", tokens, failed, len(e.packs))
		}
	})
}
