package pipeline

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	// These are bytes of text: the most in a short request, and in a call for several long ones.
	shortText, longCall = 1000, 100_000
	longPoll            = 100 * time.Millisecond
)

// Answer wires a step that answers each request. It has two calls at once, and long requests get only one of them, so that
// short ones never wait for those. About gives a request's style and text, and result what an answer says.
func (w *Wiring[In, Out]) Answer(
	about func(In) (style, text string), result func(Out) schemas.TransferResult, handle func(context.Context, []In) ([]Out, error),
) {
	var long sync.Mutex
	w.Answers, w.Batch, w.Concurrency = true, 32, 2
	w.Mark = func(request In, answer Out) ([]streams.Header, bool) {
		_, text := about(request)
		r := result(answer)
		return []streams.Header{
			{Key: "idiolect.checkpoint", Value: []byte(r.Checkpoint)},
			{Key: "idiolect.changed", Value: strconv.AppendBool(nil, r.Error == "" && r.Text != text)},
		}, r.Error != ""
	}
	w.Lane = func(request In) string {
		style, text := about(request)
		if len(text) > shortText {
			return style + " (long)"
		}
		return style
	}
	w.Handle = func(ctx context.Context, batch []In) ([]Out, error) {
		bytes := 0
		for _, request := range batch {
			_, text := about(request)
			bytes += len(text)
		}
		switch _, first := about(batch[0]); {
		case len(first) <= shortText:
		case bytes > longCall && len(batch) > 1:
			return nil, errors.New("too much text for one call") // so the runner brings them one by one
		case !long.TryLock():
			return nil, fault.Wait(longPoll, "another long request")
		default:
			defer long.Unlock()
		}
		return handle(ctx, batch)
	}
}
