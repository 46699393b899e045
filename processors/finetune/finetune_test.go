package finetune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// world is a stand-in for the tables and the trainer.
type world struct {
	ended       bool
	served      schemas.Checkpoint
	pairs       int
	failing     string
	failure     error
	retracted   string
	gain, noise float64        // of the new generator over the served one, on each held-out pair
	harmed      string         // a style in which it is worse
	success     map[string]int // by checkpoint, in how many of 100 sentences; nil if that cannot be measured

	from map[string]string
	data map[string]Data
}

func (w *world) Ending(context.Context, schemas.Job) (schemas.Checkpoint, bool, error) {
	return schemas.Checkpoint{}, w.ended, nil
}

func (w *world) Served(context.Context, string) (schemas.Checkpoint, error) { return w.served, nil }

func (w *world) walk(_ context.Context, job schemas.Job, _ []schemas.Span) (_ dataset.Walk, retractions []schemas.Pair, _ error) {
	var fresh []schemas.Pair
	for _, style := range groups.OfJob(job) {
		for i := range w.pairs {
			fresh = append(fresh, schemas.Pair{Style: style, Neutral: fmt.Sprintf("Yes, %d.", i), Stylized: fmt.Sprintf("Aye , %d .", i)})
			fresh = append(fresh, schemas.Pair{Style: style, Neutral: "No.", Stylized: fmt.Sprintf("Nay, %d.", i), Origin: schemas.OriginSynthetic})
		}
	}
	if w.retracted != "" {
		retractions = []schemas.Pair{{Style: "s", Retracted: w.retracted}}
	}
	return func(visit func(schemas.Pair, bool)) error {
		for _, pair := range fresh {
			visit(pair, false)
		}
		return nil
	}, retractions, nil
}

func (w *world) tainted(context.Context, schemas.Checkpoint) (bool, error) {
	return w.retracted == schemas.RetractedForgotten, nil
}

func (w *world) Promoted(string, string) []schemas.Checkpoint { return nil }

func (w *world) sentences(context.Context, string, func(string) bool) ([]schemas.Sentence, error) {
	return []schemas.Sentence{{Text: "Rejected"}, {Text: "Synthetic", Synthetic: true}}, nil
}

func (w *world) Examine(_ context.Context, style string, generator, _ schemas.Checkpoint, heldOut []schemas.Pair) (Marks, error) {
	joint := slices.Repeat([]float64{0.5}, len(heldOut))
	for i := 0; generator.ID != w.served.ID && i < len(joint); i++ {
		joint[i] += w.gain + w.noise*float64(i%2*2-1)
		if style == w.harmed {
			joint[i] = 0.4
		}
	}
	marks := Marks{Joint: metrics.Mean(joint)}
	if n := w.success[generator.ID]; w.success != nil {
		marks.Success = metrics.Mean(append(slices.Repeat([]float64{1}, n), make([]float64, 100-n)...))
	}
	return marks, nil
}

func (w *world) Train(ctx context.Context, _ schemas.Job, planned, from schemas.Checkpoint, data Data) (schemas.Checkpoint, error) {
	if planned.Kind == schemas.KindGenerator {
		data.New, _, _ = dataset.Collect(data.Walk)
	}
	w.from[planned.Kind], w.data[planned.Kind] = from.ID, data
	if planned.Kind == w.failing {
		return planned, cmp.Or(w.failure, errors.New("out of memory"))
	}
	planned.ID = "new"
	return planned, ctx.Err()
}

func (w *world) run(ctx context.Context, job schemas.Job) (endings []string, err error) {
	w.from, w.data = map[string]string{}, map[string]Data{}
	job.ID, job.Model, job.Sequence = "s-0002", "s", 2
	events, err := Processor{Jobs: w, Walk: w.walk, Trainer: w, Examiner: w, Sentences: w.sentences, Tainted: w.tainted, MinPairs: 20, Confidence: 0.9}.Process(ctx, job)
	for _, event := range events {
		switch e := event.(type) {
		case schemas.Checkpoint:
			endings = append(endings, e.Kind+" "+e.Status)
		case schemas.TrainingRequest:
			endings = append(endings, "next")
		}
	}
	return endings, err
}

func TestEveryJobEndsAndAsksForTheNext(t *testing.T) {
	for want, w := range map[string]*world{
		"[classifier promoted generator promoted next]": {pairs: 200},
		"[classifier promoted generator failed next]":   {pairs: 200, failing: "generator"},
		"[classifier failed generator promoted next]":   {pairs: 200, failing: "classifier"},
		"[generator promoted next]":                     {pairs: 20},
		"[generator failed next]":                       {},
		"[generator declined next]":                     {pairs: 200, served: schemas.Checkpoint{ID: "newer"}},
		"[next]":                                        {pairs: 200, ended: true},
	} {
		if got, err := w.run(t.Context(), schemas.Job{}); err != nil || fmt.Sprint(got) != want {
			t.Errorf("want %s, got %v, %v", want, got, err)
		}
	}
	for _, kind := range []string{"generator", "classifier"} {
		if got, err := (&world{pairs: 200, failing: kind, failure: fault.Outage(0, errors.New("full"))}).run(t.Context(), schemas.Job{}); got != nil || !fault.Passes(err) {
			t.Errorf("an outage under the %s gave %v, %v", kind, got, err)
		}
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (&world{pairs: 200}).run(interrupted, schemas.Job{}); err == nil {
		t.Error("an interrupted job was ended")
	}
}

func TestAJobContinuesFromItsParentUnlessTheBaseChanges(t *testing.T) {
	w := &world{pairs: 200, served: schemas.Checkpoint{ID: "p", Model: "s", Base: "t5"}}
	for base, want := range map[string]string{"t5": "p", "bart": ""} {
		if _, err := w.run(t.Context(), schemas.Job{Parent: "p", Base: base}); err != nil || w.from["generator"] != want {
			t.Errorf("base %s: started from %q, %v", base, w.from["generator"], err)
		}
	}
	for kind, want := range map[string]int{"generator": 400, "classifier": 200} {
		data := w.data[kind]
		synthetic := func(p schemas.Pair) bool { return p.Origin == schemas.OriginSynthetic }
		leaked := slices.ContainsFunc(data.New, func(p schemas.Pair) bool { return prose.HeldOut(p.Stylized) && !synthetic(p) })
		if leaked || len(data.Validation) == 0 || slices.ContainsFunc(data.Validation, synthetic) || len(data.New)+len(data.Validation) != want {
			t.Errorf("%s: %d to train on, %d held out, leaked %v", kind, len(data.New), len(data.Validation), leaked)
		}
	}
	if got := w.data["classifier"].Collected; !slices.Equal(got, []string{"Rejected"}) {
		t.Errorf("the threshold is set on %q", got)
	}
	if pair := w.data["classifier"].New[0]; pair.Neutral[3:] != pair.Stylized[3:] {
		t.Errorf("the classifier could tell %q from %q by spacing", pair.Neutral, pair.Stylized)
	}
}

func TestOnlyAGeneratorThatIsNoWorseIsPromoted(t *testing.T) {
	for _, c := range []struct {
		world
		want, from string
	}{
		{world{pairs: 1000, gain: 0.1}, "promoted", "p"},
		{world{pairs: 1000}, "promoted", "p"},
		{world{pairs: 1000, gain: -0.01}, "declined", "p"},
		{world{pairs: 1000, gain: -0.01, noise: 0.3}, "promoted", "p"},
		{world{pairs: 150, gain: -0.1}, "promoted", "p"},
		{world{pairs: 150, gain: -0.3}, "declined", "p"},
		{world{pairs: 1000, gain: -0.3, retracted: schemas.RetractedRedone}, "declined", ""},
		{world{pairs: 1000, gain: -0.3, retracted: schemas.RetractedForgotten}, "promoted", ""},
		{world{pairs: 1000, gain: -0.3, success: map[string]int{"p": 20, "new": 40}}, "promoted", "p"},
		{world{pairs: 1000, gain: 0.3, success: map[string]int{"p": 40, "new": 20}}, "declined", "p"},
		{world{pairs: 1000, gain: 0.3, success: map[string]int{"p": 1, "new": 2}}, "declined", "p"},
		{world{pairs: 1000, success: map[string]int{}, retracted: schemas.RetractedForgotten}, "promoted", ""},
	} {
		c.served = schemas.Checkpoint{ID: "p", Model: "s"}
		if got, err := c.run(t.Context(), schemas.Job{Parent: "p"}); err != nil || got[1] != "generator "+c.want || c.world.from["generator"] != c.from {
			t.Errorf("%d pairs, gain %v, noise %v, %q: %v from %q, %v", c.pairs, c.gain, c.noise, c.retracted, got, c.world.from["generator"], err)
		}
	}
}

func TestAWorseGeneratorThatIsLetThroughIsNotCalledAsGood(t *testing.T) {
	w := &world{pairs: 1000, gain: -0.3, served: schemas.Checkpoint{ID: "p", Model: "s"}, from: map[string]string{}, data: map[string]Data{}}
	p := Processor{Jobs: w, Walk: w.walk, Trainer: w, Examiner: w, Sentences: w.sentences, Tainted: w.tainted, MinPairs: 20, Confidence: 1}
	events, err := p.Process(t.Context(), schemas.Job{ID: "s-0002", Model: "s", Sequence: 2, Parent: "p"})
	if err != nil {
		t.Fatal(err)
	}
	if got := events[1].(schemas.Checkpoint); got.Status != "promoted" || !strings.HasPrefix(got.Reason, "lower, but promote.confidence is 1") {
		t.Errorf("%s: %s", got.Status, got.Reason)
	}
}

func TestAGroupIsPromotedOnlyIfNoStyleIsWorse(t *testing.T) {
	for _, c := range []struct {
		styles             []string
		harmed, want, from string
	}{
		{[]string{"a", "b"}, "", "promoted", "p"},
		{[]string{"a", "b"}, "b", "declined", "p"},
		{[]string{"a", "b", "new"}, "a", "declined", "p"},
		{[]string{"a", "b", "new"}, "new", "promoted", "p"},
		{[]string{"a"}, "a", "promoted", ""}, // the served one has learnt a style that left
	} {
		w := &world{pairs: 1000, gain: 0.3, harmed: c.harmed, served: schemas.Checkpoint{ID: "p", Model: "s", Styles: []string{"a", "b"}}}
		got, err := w.run(t.Context(), schemas.Job{Parent: "p", Styles: c.styles})
		if err != nil || len(got) != len(c.styles)+2 || got[len(c.styles)] != "generator "+c.want || w.from["generator"] != c.from {
			t.Errorf("%v, worse in %q: %v from %q, %v", c.styles, c.harmed, got, w.from["generator"], err)
		}
	}
}
