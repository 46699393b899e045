package httpapi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idiolect/idiolect/schemas"
)

func TestRequestsThatComeDuringACallShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		b := newBatcher(func(_ context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) { // a stand-in
			time.Sleep(time.Second)
			for _, request := range requests {
				results = append(results, schemas.TransferResult{ID: request.ID})
			}
			sizes = append(sizes, len(requests))
			return results, nil
		})
		var callers sync.WaitGroup
		for i := range 10 {
			callers.Go(func() {
				if result, err := b.transfer(t.Context(), schemas.TransferRequest{ID: fmt.Sprint(i)}); err != nil || result.ID != fmt.Sprint(i) {
					t.Errorf("request %d got %+v, %v", i, result, err)
				}
			})
			synctest.Wait()
		}
		if callers.Wait(); fmt.Sprint(sizes) != "[1 9]" {
			t.Errorf("batches of %v", sizes)
		}
	})
}

// slowModel is a stand-in that works until it is let go or cancelled. It notes the texts of each call, and how that ended.
type slowModel struct {
	proceed chan struct{}
	calls   []string
}

func (m *slowModel) restyle(ctx context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) {
	var texts string
	for _, request := range requests {
		texts, results = texts+request.Text, append(results, schemas.TransferResult{Text: strings.ToUpper(request.Text)})
	}
	if texts == "" {
		m.calls = append(m.calls, fmt.Sprint("load ", ctx.Err()))
		return results, nil
	}
	select {
	case <-m.proceed:
	case <-ctx.Done():
	}
	m.calls = append(m.calls, fmt.Sprint(texts, " ", ctx.Err()))
	return results, ctx.Err()
}

func TestWorkStopsWhenItsClientsHangUp(t *testing.T) {
	// A small letter is a client that comes, a capital is that client hanging up, and a full stop lets the call under way finish.
	for script, want := range map[string][]string{
		"abcBCAd.":  {"a context canceled", "load <nil>", "d <nil>"},
		"abcdC..":   {"a <nil>", "bd <nil>"},
		"abcd.B.":   {"a <nil>", "bcd <nil>"},
		"abcd.BD.":  {"a <nil>", "bcd context canceled", "load <nil>", "c <nil>"},
		"abcd.BCD":  {"a <nil>", "bcd context canceled", "load <nil>", "d context canceled", "load <nil>"},
		"abcBC.d.e": {"a <nil>", "d <nil>", "e <nil>"},
	} {
		synctest.Test(t, func(t *testing.T) {
			model, hangUp := &slowModel{proceed: make(chan struct{})}, map[string]context.CancelFunc{}
			b := newBatcher(model.restyle)
			for step := range strings.SplitSeq(script, "") {
				switch capital := strings.ToUpper(step); step {
				case ".":
					model.proceed <- struct{}{}
				case capital:
					hangUp[step]()
				default:
					ctx, cancel := context.WithCancel(t.Context())
					hangUp[capital] = cancel
					go func() {
						if result, err := b.transfer(ctx, schemas.TransferRequest{Text: step}); result.Text != capital && !strings.Contains(script, capital) {
							t.Errorf("%s: %s got %q, %v", script, step, result.Text, err)
						}
					}()
				}
				synctest.Wait()
			}
			close(model.proceed)
			if synctest.Wait(); !slices.Equal(model.calls, want) {
				t.Errorf("%s: the calls were %q, want %q", script, model.calls, want)
			}
		})
	}
}

func TestAPanicFailsOnlyItsBatch(t *testing.T) {
	b := newBatcher(func(_ context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) { // a stand-in
		return []schemas.TransferResult{{Text: requests[0].Text[:1]}}, nil
	})
	if _, err := b.transfer(t.Context(), schemas.TransferRequest{}); err == nil || !strings.Contains(err.Error(), "panic") {
		t.Errorf("got %v", err)
	}
	if result, err := b.transfer(t.Context(), schemas.TransferRequest{Text: "ab"}); err != nil || result.Text != "a" {
		t.Errorf("got %+v, %v", result, err)
	}
}
