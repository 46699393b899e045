package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/finetune"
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

	confidence float64 // 0 is the default

	from   map[string]string
	taught []schemas.Pair
	held   []schemas.Pair
	last   schemas.Checkpoint
}

func (w *world) Ending(context.Context, schemas.Job) (schemas.Checkpoint, bool, error) {
	return schemas.Checkpoint{}, w.ended, nil
}

// working is the world with a job.
type working struct {
	*world
	job schemas.Job
}

func (w working) survey(context.Context, []schemas.Span) (survey, error) {
	var retractions []schemas.Pair
	if w.retracted != "" {
		retractions = []schemas.Pair{{Style: "s", Retracted: w.retracted}}
	}
	return newSurvey(func(visit func(schemas.Pair, bool)) error {
		for _, style := range groups.OfJob(w.job) {
			for i := range w.pairs {
				visit(schemas.Pair{Style: style, Neutral: fmt.Sprintf("Yes, %d.", i), Stylized: fmt.Sprintf("Aye , %d .", i)}, false)
				visit(schemas.Pair{Style: style, Neutral: "No.", Stylized: fmt.Sprintf("Nay, %d.", i), Origin: schemas.OriginSynthetic}, false)
			}
		}
		return nil
	}, retractions, groups.OfJob(w.job), origins.Mix{}, false)
}

func (w *world) inUse(_ context.Context, _, kind string) (schemas.Checkpoint, bool, error) {
	if kind == schemas.KindClassifier {
		return schemas.Checkpoint{}, false, nil
	}
	return w.served, w.retracted == schemas.RetractedForgotten, nil
}

func (w *world) examine(_ context.Context, generator, _ schemas.Checkpoint, pairs *stock) (marks, error) {
	joint := slices.Repeat([]float64{0.5}, len(pairs.heldOut.Items))
	for i := 0; generator.ID != w.served.ID && i < len(joint); i++ {
		joint[i] += w.gain + w.noise*float64(i%2*2-1)
		if pairs.style == w.harmed {
			joint[i] = 0.4
		}
	}
	m := marks{joint: metrics.Mean(joint)}
	if n := w.success[generator.ID]; w.success != nil {
		m.success = metrics.Mean(append(slices.Repeat([]float64{1}, n), make([]float64, 100-n)...))
	}
	return m, nil
}

func (w *world) generator(ctx context.Context, planned, from schemas.Checkpoint, pairs lessons) (schemas.Checkpoint, error) {
	w.taught, _, _ = dataset.Collect(pairs.walk)
	w.from[planned.Kind], w.held = from.ID, pairs.heldOut
	return w.classifier(ctx, planned, nil)
}

func (w *world) classifier(ctx context.Context, planned schemas.Checkpoint, _ *stock) (schemas.Checkpoint, error) {
	if planned.Kind == w.failing {
		return planned, cmp.Or(w.failure, errors.New("out of memory"))
	}
	planned.ID = "new"
	return planned, ctx.Err()
}

func (w *world) run(ctx context.Context, job schemas.Job) (endings []string, err error) {
	w.from = map[string]string{}
	job.ID, job.Model, job.Sequence = "s-0002", "s", 2
	events, err := finetune.Processor{Jobs: w, Run: func(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
		return run(ctx, job, config.Train{PromoteMinPairs: 20, PromoteConfidence: cmp.Or(w.confidence, 0.9)}, working{w, job})
	}}.Process(ctx, job)
	for _, event := range events {
		switch e := event.(type) {
		case schemas.Checkpoint:
			endings, w.last = append(endings, e.Kind+" "+e.Status), e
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
	synthetic := func(p schemas.Pair) bool { return p.Origin == schemas.OriginSynthetic }
	leaked := slices.ContainsFunc(w.taught, func(p schemas.Pair) bool { return prose.HeldOut(p.Stylized) && !synthetic(p) })
	if leaked || len(w.held) == 0 || slices.ContainsFunc(w.held, synthetic) || len(w.taught)+len(w.held) != 400 {
		t.Errorf("%d to train on, %d held out, leaked %v", len(w.taught), len(w.held), leaked)
	}
}

func TestAClassifierLearnsTheAuthorsPairsAndIsSetOnSentencesAsTheyCame(t *testing.T) {
	pairs, _ := working{&world{pairs: 200}, schemas.Job{Model: "s"}}.survey(t.Context(), nil)
	var fitted pytorch.Job
	collected := classifierExamples(&fitted, pairs.stocks[0].differ.Items, []schemas.Sentence{{Text: "Rejected"}, {Text: "Synthetic", Synthetic: true}}, strings.Clone)
	if held := len(fitted.Validation); held == 0 || held != pairs.stocks[0].heldOut.Given || len(fitted.New)+held != 200 {
		t.Errorf("%d to train on, %d held out", len(fitted.New), held)
	}
	if !slices.Equal(collected, []string{"Rejected"}) {
		t.Errorf("the threshold is set on %q", collected)
	}
	if pair := fitted.New[0]; pair.Neutral[3:] != pair.Stylized[3:] {
		t.Errorf("the classifier could tell %q from %q by spacing", pair.Neutral, pair.Stylized)
	}
}

func TestAStyleOfTheUsersOwnPairsIsExaminedOnTheirInputs(t *testing.T) {
	for want, counts := range map[bool]map[string]int{
		true:  {schemas.OriginImported: 3, schemas.OriginMined: 3, schemas.OriginTeacher: 5, schemas.OriginForward: 20},
		false: {schemas.OriginImported: 3, schemas.OriginRoundTrip: 2, schemas.OriginTeacher: 2, schemas.OriginEdited: 20},
	} {
		var own stock
		for origin, n := range counts {
			for range n {
				own.add(schemas.Pair{Origin: origin}, false, true)
			}
		}
		if own.ownInputs() != want {
			t.Errorf("%v: got %v", counts, !want)
		}
	}
}

func TestQualityCannotSinkInSmallSteps(t *testing.T) {
	for _, styles := range [][]string{nil, {"a", "b"}} {
		w, level := &world{pairs: 1000, served: schemas.Checkpoint{ID: "p", Model: "s", Styles: styles}}, 60
		for range 20 {
			w.success = map[string]int{"p": level, "new": level - 1}
			if _, err := w.run(t.Context(), schemas.Job{Parent: "p", Styles: styles}); err != nil {
				t.Fatal(err)
			} else if w.last.Status == schemas.StatusPromoted {
				w.served.Scores, level = w.last.Scores, level-1
			}
		}
		if level == 60 || level < 57 || !strings.Contains(w.last.Reason, "an earlier checkpoint was") {
			t.Errorf("%v: from 60 it sank to %d: %s", styles, level, w.last.Reason)
		}
		w.success["new"] = 65
		if _, err := w.run(t.Context(), schemas.Job{Parent: "p", Styles: styles}); err != nil || w.last.Status != schemas.StatusPromoted || w.last.Scores["behind_success"] != 0 {
			t.Errorf("%v: a better one ended as %+v, %v", styles, w.last, err)
		}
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
	w := &world{pairs: 1000, gain: -0.3, served: schemas.Checkpoint{ID: "p", Model: "s"}, confidence: 1}
	if _, err := w.run(t.Context(), schemas.Job{Parent: "p"}); err != nil {
		t.Fatal(err)
	}
	if got := w.last; got.Status != "promoted" || !strings.HasPrefix(got.Reason, "lower, but promote.confidence is 1") {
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
