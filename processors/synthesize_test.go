package processors_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
)

// author is a stand-in for the teacher and the rounds topic. It has only so much to say.
type author struct {
	sync.Mutex
	lines, shown []string
	asked        int
	last         schemas.Synthesis
}

func (a *author) Last(context.Context, string) (schemas.Synthesis, error) { return a.last, nil }

func (a *author) Compose(_ context.Context, _, _ string, examples []string, topic int) (string, error) {
	a.Lock()
	defer a.Unlock()
	a.asked, a.shown = a.asked+1, append(a.shown, examples...)
	return a.lines[topic%len(a.lines)], nil
}

func TestSynthesisKeepsWhatIsNewAndStopsWhenNothingIs(t *testing.T) {
	embedder, store := realParts(t)
	var collected []string
	for i := range 60 {
		collected = append(collected, fmt.Sprintf("Barrel %d be full o' rum.", i))
	}
	embedded(t, embedder, store, append(collected, "A stray line.")...)
	a := &author{lines: []string{
		"Me parrot be ill.", "Me parrot be ill!", "The wind howls tonight.", "Barrel 7 be full o' rum!", "Ye SCURVY  dog!", "天杀的海盗", "", "Scurvy be a sickness.",
	}}
	p := &synthesize.Processor{
		Rounds: a, Store: store, Embedder: embedder, Teacher: a, Deny: synthesize.NewDenyList([]string{"scurvy dog", "天杀", " "}), MaxSimilarity: 0.9, Requests: 8,
		Paired: func(_ context.Context, _, id string) (bool, error) {
			return id != schemas.SentenceID("s", "A stray line."), nil
		},
	}
	var written []string
	run := func(target int) {
		for requests := []schemas.SynthesisRequest{{Style: "s"}}; len(requests) > 0; requests = requests[1:] {
			rounds, err := p.Write(t.Context(), requests[0], target)
			if check(t, err); len(rounds) == 0 {
				continue
			}
			a.last = rounds[0]
			events, err := p.Release(t.Context(), a.last)
			check(t, err)
			for _, event := range events {
				if s, ok := event.(schemas.Sentence); !ok {
					requests = append(requests, event.(schemas.SynthesisRequest), event.(schemas.SynthesisRequest)) // delivered twice
				} else if s.Synthetic {
					written = append(written, s.Text)
				}
			}
		}
	}
	run(100)
	if want := []string{a.lines[0], a.lines[2], a.lines[7]}; !slices.Equal(written, want) || a.last.Written != 3 || a.asked != 8+48 || !synthesize.Dry(a.last, 100, 61) {
		t.Errorf("wrote %q in %d requests, and ended at %+v", written, a.asked, a.last)
	}
	if len(a.shown) != 6*a.asked || slices.ContainsFunc(a.shown, func(text string) bool { return prose.HeldOut(text) || !slices.Contains(collected, text) }) {
		t.Errorf("the teacher was shown %q", a.shown)
	}
	a.lines = []string{"Gold glitters in the cave.", "Hoist the mainsail!", "Dinner be salt pork again."}
	if run(100); len(written) != 3 {
		t.Errorf("it went on by itself: %q", written)
	}
	if run(5); len(written) != 5 {
		t.Errorf("with a target of 5: %q", written)
	}
	if !synthesize.Dry(schemas.Synthesis{Barren: 48, Target: 5}, 5, 0) {
		t.Error("a style without sentences would go on for ever")
	}
}

// constant is a stand-in for a classifier. Zero is none.
type constant float64

func (c constant) Score(_ context.Context, _ string, texts []string) ([]float64, schemas.Checkpoint, error) {
	if c == 0 {
		return nil, schemas.Checkpoint{}, nil
	}
	return slices.Repeat([]float64{float64(c)}, len(texts)), schemas.Checkpoint{ID: "c", Threshold: 0.2}, nil
}

func TestTheFilterIsStricterWithSyntheticSentences(t *testing.T) {
	batch := []schemas.Embedded{{}, {Sentence: schemas.Sentence{Retracted: true}}, {Sentence: schemas.Sentence{Synthetic: true}}}
	for score, want := range map[constant]string{0: "[pass unscored]", 0.1: "[off_style off_style]", 0.3: "[pass off_style]", 0.6: "[pass pass]"} {
		events, err := filter.Processor{Classifiers: score, SyntheticThreshold: 0.5}.Process(t.Context(), batch)
		if got := outcomes(events); err != nil || fmt.Sprint(got) != want {
			t.Errorf("at %v: %v, %v", score, got, err)
		}
	}
}

func outcomes(events []schemas.Event) (all []string) {
	for _, event := range events {
		outcome := "pass"
		if rejection, ok := event.(schemas.Rejection); ok {
			outcome = rejection.Reason
		}
		all = append(all, outcome)
	}
	return all
}
