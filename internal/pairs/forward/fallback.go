package forward

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// requestsSource is what the sentences of requests have in place of a file's name.
	requestsSource = "requests"
	// patience is how long a request waits for a teacher that turns it away, and rest how long that teacher is then left alone.
	patience, rest = 30 * time.Second, time.Minute
)

// Fallback has the teacher rewrite what a student could not, and keeps the answers as pairs.
type Fallback struct {
	Service *Service

	prepared sync.Map // by style
	resting  sync.Map // by style: until when
}

// prepared is what the requests to one checkpoint share.
type prepared struct {
	checkpoint string
	run        run
	examined   map[string]bool
}

// Rewrite returns an answer for each text, which is empty if there is no true one. A teacher that fails does not fail the request.
func (f *Fallback) Rewrite(ctx context.Context, style, checkpoint string, texts []string) []string {
	answers := make([]string, len(texts))
	if until, failed := f.resting.Load(style); failed && time.Now().Before(until.(time.Time)) {
		return answers
	}
	made, err := f.make(ctx, style, checkpoint, texts)
	if err != nil && ctx.Err() == nil {
		f.resting.Store(style, time.Now().Add(rest))
		slog.Warn("for a minute, the sentences that the student cannot restyle stay as they are, without a second chance", "style", style, "error", err)
	}
	for _, pair := range made {
		for i, text := range texts {
			if text == pair.Neutral {
				answers[i] = pair.Stylized
			}
		}
	}
	return answers
}

// make may return some pairs beside an error, as when the budget runs out.
func (f *Fallback) make(ctx context.Context, style, checkpoint string, texts []string) ([]schemas.Pair, error) {
	p, err := f.prepare(ctx, style, checkpoint)
	if err != nil {
		return nil, err
	}
	r := p.run
	r.Rejected, r.batch.Calls = map[string]int{}, new(teacher.Calls)
	var rows []corpus.Row
	for _, text := range texts {
		rows = append(rows, corpus.Row{Place: corpus.Place{File: requestsSource, Line: 1}, Stylized: text})
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	candidates, failure := r.ask(waiting, shuffled(rows))
	passed, err := judge(ctx, r.gate, candidates, r.Rejected)
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(passed), func(pair schemas.Pair) bool { return p.examined[prose.Letters(pair.Neutral)] })
	for i, pair := range kept {
		kept[i].Neutral, kept[i].Stylized = r.Mask(pair.Neutral), r.Mask(pair.Stylized)
	}
	if len(kept) > 0 {
		err = r.publish(ctx, kept)
	}
	return passed, cmp.Or(err, failure, r.Stopped)
}

func (f *Fallback) prepare(ctx context.Context, style, checkpoint string) (prepared, error) {
	if p, ok := f.prepared.Load(style); ok && p.(prepared).checkpoint == checkpoint {
		return p.(prepared), nil
	}
	current, err := f.Service.Pairs.List(ctx, style)
	if err != nil {
		return prepared{}, err
	}
	authored, err := toShow(style, current)
	if err != nil {
		return prepared{}, err
	}
	r, err := f.Service.begin(ctx, style, authored)
	if err != nil {
		return prepared{}, err
	}
	p := prepared{checkpoint, *r, examined(current)}
	f.prepared.Store(style, p)
	return p, nil
}
