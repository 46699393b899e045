package teacher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
)

// A call is given up after so many tries, and the batch after so many such calls in a row.
const (
	mostTries   = 4
	mostGivenUp = 32
)

// Calls counts the requests to a teacher.
type Calls struct {
	Model  string `json:"model"`
	Calls  int    `json:"calls"`
	Failed int    `json:"failed"`
}

// Batch is some questions that one style pays for.
type Batch struct {
	Style             string
	Size, Concurrency int
	Calls             *Calls // is added to
	Progress          func() // if set, is called after each, one at a time
}

// AskAll puts many questions for a command that waits, outside the stream. It leaves an answer
// zero, and counts it as failed, where the teacher gives none. What a person must mend ends it.
func AskAll[A comparable](ctx context.Context, b Batch, ask func(context.Context, int) (A, string, error)) ([]A, error) {
	answers, givenUp := make([]A, b.Size), 0
	var mu sync.Mutex
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(1, b.Concurrency))
	for i := 0; i < b.Size && running.Err() == nil; i++ {
		group.Go(func() error {
			answer, model, err := ask(running, i)
			for try := 1; try < mostTries && fault.Passes(err) && !fault.NeedsUser(err); try++ {
				fault.Sleep(running, max(fault.Delay(err), time.Duration(try)*100*time.Millisecond))
				answer, model, err = ask(running, i)
			}
			mu.Lock()
			defer mu.Unlock()
			if givenUp++; !fault.Passes(err) {
				givenUp = 0
			}
			switch {
			case errors.Is(err, fault.ErrBudget):
				return fmt.Errorf("%w: raise it with `idiolect budget --style %s`; no answer is paid for twice", err, b.Style)
			case err != nil && !fault.Passes(err) && !fault.IsPermanent(err), fault.NeedsUser(err), givenUp >= mostGivenUp:
				return err
			}
			if answers[i], b.Calls.Model, b.Calls.Calls = answer, cmp.Or(b.Calls.Model, model), b.Calls.Calls+1; answer == *new(A) {
				b.Calls.Failed++
			}
			if b.Progress != nil {
				b.Progress()
			}
			return nil
		})
	}
	return answers, cmp.Or(group.Wait(), ctx.Err())
}
