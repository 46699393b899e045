package processors_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// These tests feed events to the stages that share the real embedder and the vector store.

var check = testkit.Check

func realParts(t *testing.T) (*inference.Embedder, vectorstore.Store) {
	check(t, inference.Init(testkit.Runtime(t)))
	embedder, err := inference.LoadEmbedder(testkit.ONNXModel(t, "Xenova/all-MiniLM-L6-v2"))
	check(t, err)
	store, err := vectorstore.OpenEmbedded(t.TempDir(), vectorstore.Space{Embedder: "e", Dimensions: embedder.Dimensions()})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()); check(t, embedder.Close()) })
	return embedder, store
}

func embedded(t *testing.T, embedder *inference.Embedder, store vectorstore.Store, texts ...string) []schemas.Embedded {
	var sentences []schemas.Sentence
	for _, text := range texts {
		sentences = append(sentences, schemas.Sentence{ID: "not to be trusted", Style: "s", Text: text})
	}
	events, err := embed.Processor{Model: "e", Embedder: embedder, Store: store}.Process(t.Context(), sentences)
	check(t, err)
	return events
}

// teacher and pool are stand-ins.
type teacher struct {
	sync.Mutex
	shown []schemas.Demonstration
}

func (s *teacher) Rewrite(_ context.Context, sentence schemas.Sentence, _ string, shown []schemas.Demonstration) (schemas.Candidate, error) {
	s.Lock()
	defer s.Unlock()
	s.shown = shown
	return schemas.Candidate{Sentence: sentence, Neutral: strings.ReplaceAll(sentence.Text, " be ", " is "), Teacher: "stand-in"}, nil
}

type pool []schemas.Demonstration

func (p pool) Pool(context.Context, string) ([]schemas.Demonstration, bool, error) {
	return p, p != nil, nil
}

// Whole has been drafted from nine sentences.
func (p pool) Whole(context.Context, string) (schemas.Pool, error) {
	return schemas.Pool{Demonstrations: p, Sentences: 9}, nil
}

func TestEmbedPassesARedeliveryAndRefusesABadSentence(t *testing.T) {
	embedder, store := realParts(t)
	for range 2 {
		if got := embedded(t, embedder, store, "Ahoy"); len(got) != 1 || got[0].ID != schemas.SentenceID("s", "Ahoy") {
			t.Fatalf("got %v", got)
		}
	}
	if count, _ := store.Count(t.Context(), vectorstore.Filter{Style: "s"}); count != 1 {
		t.Errorf("the store has %d points", count)
	}
	for _, bad := range []schemas.Sentence{{Style: "../s", Text: "Ahoy"}, {Style: "s", Text: " "}} {
		if _, err := (embed.Processor{}).Process(t.Context(), []schemas.Sentence{bad}); !fault.IsPermanent(err) {
			t.Errorf("%v: got %v", bad, err)
		}
	}
}

func TestCurateDraftsOneSentenceOfEachTopicAndReleasesTheParked(t *testing.T) {
	embedder, store := realParts(t)
	var parked []schemas.Parked
	for _, s := range embedded(t, embedder, store,
		"The soup be hot.", "The soup be salty.", "The soup be cold.",
		"Me printer be broken.", "Me printer be jammed.", "Me printer be out o' ink.",
		"Heavy rain falls.", "Heavy rain is falling.", "Heavy rain fell.") {
		parked = append(parked, schemas.Parked{Accepted: schemas.Accepted{Embedded: s}, At: time.Now().UnixMilli()})
	}
	judge := gate.Processor{Embedder: embedder, MinSimilarity: 0.25, MaxLengthRatio: 2}
	p := curate.Processor{Pools: pool(nil), Store: store, Embedder: embedder, Teacher: new(teacher), Judge: judge.Process, Size: 3, Sentences: 10, Wait: time.Hour, Growth: 4}
	p.Standing = func(context.Context, string, string) (int, bool, error) { return 0, true, nil }
	var budget error
	p.Allow = func(context.Context, string) error { return budget }
	if _, err := p.Release(t.Context(), parked); err == nil || !strings.Contains(err.Error(), "waiting") {
		t.Fatalf("with too few sentences: %v", err)
	}
	p.Sentences = 9
	events, err := p.Release(t.Context(), parked)
	check(t, err)
	drafts := fmt.Sprint(events[0].(schemas.Pool).Demonstrations)
	if len(events) != 10 || strings.Count(drafts, "soup is") != 1 || strings.Count(drafts, "printer is") != 1 || strings.Contains(drafts, "rain") {
		t.Errorf("%d events; want a draft on soup and one on printers, and not the copy on rain: %s", len(events), drafts)
	}
	first := pool(events[0].(schemas.Pool).Demonstrations)
	first[0].Status, p.Pools, p.Size = schemas.ReviewApproved, first, 4
	embedded(t, embedder, store, "The cat be asleep.", "The cat be hungry.", "The cat be purring.")
	if events, err := p.Refresh(t.Context(), "s"); len(events) != 0 || err != nil {
		t.Errorf("too soon, a refresh gave %v, %v", events, err)
	}
	embedded(t, embedder, store, "The cat be outside.")
	events, err = p.Refresh(t.Context(), "s")
	check(t, err)
	if now := events[0].(schemas.Pool); len(now.Demonstrations) != 2 || now.Demonstrations[0] != first[1] || !strings.Contains(now.Demonstrations[1].Neutral, "cat is") ||
		now.Sentences != 13 || now.Silhouettes["4"] <= 0 {
		t.Errorf("want the draft that is still good, and one on cats: %+v", now)
	}
	if events, _ := p.Release(t.Context(), parked); len(events) != 9 {
		t.Errorf("with a pool: %d events", len(events))
	}
	budget = fault.ErrBudget
	if events, err := p.Release(t.Context(), parked); len(events) != 0 || !fault.Passes(err) {
		t.Errorf("with the budget spent: %d events, %v", len(events), err)
	}
}

func TestInvertShowsTheNearestLastAndParksWithoutAPool(t *testing.T) {
	embedder, store := realParts(t)
	sentence := []schemas.Accepted{{Embedded: embedded(t, embedder, store, "The soup be hot.")[0]}}
	asked := new(teacher)
	p := invert.Processor{Pools: pool(nil), Embedder: embedder, Model: "e", Store: store, Teacher: asked, Demonstrations: 2}
	events, err := p.Process(t.Context(), sentence)
	if _, parked := events[0].(schemas.Parked); err != nil || !parked {
		t.Fatalf("got %T, %v", events[0], err)
	}
	var demonstrations pool
	for _, text := range []string{"The soup be too hot.", "Me printer jammed.", "The soup be hot.", "Dinner be ready.", "Vote on Tuesday."} {
		demonstrations = append(demonstrations, schemas.Demonstration{SentenceID: schemas.SentenceID("s", text), Stylized: text})
	}
	p.Pools = demonstrations
	events, err = p.Process(t.Context(), sentence)
	check(t, err)
	if !slices.Equal(asked.shown, pool{demonstrations[3], demonstrations[0]}) || events[0].(schemas.Candidate).Neutral != "The soup is hot." {
		t.Errorf("shown %v, emitted %v", asked.shown, events)
	}
	p.Pools = demonstrations[1:]
	if _, err = p.Process(t.Context(), sentence); err != nil || len(asked.shown) != 2 || asked.shown[1] != demonstrations[3] {
		t.Errorf("without the nearest: %v, %v", asked.shown, err)
	}
	p.Pools, p.Fixed, demonstrations[4].Status = demonstrations, true, schemas.ReviewApproved
	for i := range 4 {
		demonstrations[i].Status = schemas.ReviewDraft
	}
	if _, err = p.Process(t.Context(), sentence); err != nil || len(asked.shown) != 2 || asked.shown[0] != demonstrations[4] {
		t.Errorf("fixed: %v, %v", asked.shown, err)
	}
}

func TestSentencesWithOneNearestDemonstrationShareAllOfThem(t *testing.T) {
	embedder, store := realParts(t)
	var demonstrations pool
	for _, text := range []string{"The soup be too hot.", "Me printer jammed.", "Dinner be ready.", "Vote on Tuesday.", "The copier be out o' paper."} {
		demonstrations = append(demonstrations, schemas.Demonstration{SentenceID: schemas.SentenceID("s", text), Stylized: text})
	}
	asked := new(teacher)
	p := invert.Processor{Pools: demonstrations, Embedder: embedder, Model: "e", Store: store, Teacher: asked, Demonstrations: 2}
	shown := func(text string) pool {
		_, err := p.Process(t.Context(), []schemas.Accepted{{Embedded: embedded(t, embedder, store, text)[0]}})
		check(t, err)
		return asked.shown
	}
	const voting, printing = "The soup be too hot on Tuesday.", "The soup be too hot by me printer."
	if a, b := shown(voting), shown(printing); slices.Equal(a, b) {
		t.Fatalf("their own nearest are the same: %v", a)
	}
	p.Shared = true
	if a, b := shown(voting), shown(printing); !slices.Equal(a, b) || !slices.Equal(a, pool{demonstrations[2], demonstrations[0]}) {
		t.Errorf("shown %v and %v", a, b)
	}
	for _, d := range demonstrations {
		if own := shown(d.Stylized); len(own) != 2 || slices.Contains(own, d) {
			t.Errorf("%s was shown %v", d.Stylized, own)
		}
	}
}

// sure finds every hypothesis entailed, though less surely if it mentions tea.
type sure struct{}

func (sure) Common(string) bool { return true }

func (sure) Infer(_ context.Context, _, hypotheses []string) (entailment, contradiction []float64, _ error) {
	for _, hypothesis := range hypotheses {
		entailment, contradiction = append(entailment, 1-0.3*float64(strings.Count(hypothesis, "tea"))), append(contradiction, 0)
	}
	return entailment, contradiction, nil
}

func TestAForwardPairMeetsTheJudgeOfWhatIsServed(t *testing.T) {
	embedder, _ := realParts(t)
	p := gate.Processor{Embedder: embedder, Inference: sure{}, MaxLengthRatio: 2, MaxContradiction: 0.95, Retry: true}
	for _, c := range [][3]string{
		{"You may have my soup.", "Thou mayst have my soup.", "pass"},
		{"We sail with 3 men.", "We sail with 4 men.", "pass"}, // numbers are off
		{"You may only have my soup.", "Thou mayst have my soup.", "unfaithful_qualifier"},
		{"You may have my tea.", "Thou mayst have my brew.", "unfaithful_entailment"},
	} {
		inverse := schemas.Candidate{Sentence: schemas.Sentence{Text: c[1]}, Neutral: c[0]}
		forward := inverse
		forward.Origin = "forward"
		events, err := p.Process(t.Context(), []schemas.Candidate{inverse, forward})
		check(t, err)
		if got := outcomes(events); !slices.Equal(got, []string{"pass", c[2]}) {
			t.Errorf("%q as %q: %q", c[0], c[1], got)
		} else if scores := events[0].(schemas.Pair).Scores; scores["entailment"] == 0 || scores["entailment_back"] == 0 {
			t.Errorf("scores: %v", scores)
		}
	}
}

func TestGate(t *testing.T) {
	embedder, _ := realParts(t)
	inference, err := inference.LoadNLI(trainertest.Graph(t, testkit.NLI, "logits"))
	check(t, err)
	defer func() { check(t, inference.Close()) }()
	p := gate.Processor{
		Embedder: embedder, Inference: inference, MinSimilarity: 0.25, MaxLengthRatio: 2, MaxContradiction: 0.95, MaxNegated: 0.1, MinEntailment: 0.3,
		MinNeutrality: 0.05, Names: true, Numbers: true, Retry: true, SameSpans: spans.Finder{}.Same,
		Classify: func(_ context.Context, texts []string) ([]float64, error) { // a stand-in
			return []float64{float64(strings.Count(texts[0], "matey"))}, nil
		},
	}
	const text = "Arr, me old printer be out o' ink again, and three reports for Matilda be due in {queue} afore noon, matey!"
	const sound = "My old printer is out of ink again, and 3 reports for Matilda are due in {queue} before noon."
	for want, candidate := range map[string]schemas.Candidate{
		"pass":            {Neutral: sound},
		"cut_off":         {Neutral: sound[:60], Flaw: "cut_off"},
		"empty":           {Neutral: "..."},
		"too_short":       {Neutral: "No ink."},
		"too_long":        {Neutral: strings.Repeat(sound, 3)},
		"meaning_changed": {Neutral: "Penguins huddle together through the long Antarctic winter to stay warm."},
		"number_changed":  {Neutral: strings.Replace(sound, "3", "four", 1)},
		"name_changed":    {Neutral: strings.Replace(sound, "Matilda", "her", 1)},
		"span_changed":    {Neutral: strings.Replace(sound, "{queue}", "the queue", 1)},
		"person_changed":  {Neutral: strings.Replace(sound, "My", "Your", 1)},
		"still_stylized":  {Neutral: text},
		"contradicted":    {Neutral: strings.Replace(sound, "is out", "is not out", 1)},
		"not_entailed":    {Neutral: sound + " She will fire me next winter."},
	} {
		candidate.Text = text
		second := candidate
		second.Attempt = 1
		first, err := p.Process(t.Context(), []schemas.Candidate{candidate})
		check(t, err)
		last, err := p.Process(t.Context(), []schemas.Candidate{second})
		check(t, err)
		if again, _ := first[0].(schemas.Accepted); outcomes(last)[0] != want || cmp.Or(again.Objection, "pass") != want {
			t.Errorf("want %s, got %+v and then %+v", want, first[0], last[0])
		}
	}
}
