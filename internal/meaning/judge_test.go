package meaning

import (
	"context"
	"errors"
	"slices"
	"testing"
)

// table is a model that is sure of every hypothesis but those it lists. It records its premises.
type table struct {
	doubted  map[string]float64
	premises []string
	err      error
}

func (m *table) Infer(_ context.Context, premises, hypotheses []string) (entailment, contradiction []float64, _ error) {
	m.premises = append(m.premises, premises...)
	for _, hypothesis := range hypotheses {
		entailment, contradiction = append(entailment, 1-m.doubted[hypothesis]), append(contradiction, 0)
	}
	return entailment, contradiction, m.err
}

func TestTheModelReadsOnlyWhatTheRulesPassAndDialectDoesNotExplain(t *testing.T) {
	model := &table{doubted: map[string]float64{"The soup is cold.": 0.5, "The bread is fresh-baked.": 0.999}}
	sources := []string{"It is late.", "It is late.", "The soup is cold.", "The bread is fresh.", "You have my old hat.", "You haven't my hat."}
	rewrites := []string{"It is late.", "It is not late.", "The soup is foul.", "The bread is fresh-baked.", "Thou hast my aged hat.", "Thou hast not my hat."}
	faults, err := Judge{NLI: model}.Check(t.Context(), sources, rewrites)
	if want := []string{"", "negation", Entailment, Entailment, "", ""}; err != nil || !slices.Equal(faults, want) {
		t.Errorf("got %q, %v", faults, err)
	}
	if want := []string{rewrites[2], rewrites[3], "You have my aged hat.", sources[3], sources[4]}; !slices.Equal(model.premises, want) {
		t.Errorf("it read %q", model.premises)
	}
	model.err = errors.New("closed")
	if _, err := (Judge{NLI: model}).Check(t.Context(), sources, rewrites); !errors.Is(err, model.err) {
		t.Errorf("got %v", err)
	}
}

func TestTheMarginGoesByModelAndByLostWords(t *testing.T) {
	const source = "The old horse stood by the gate."
	margin := func(j Judge, rewrite string) float64 {
		return j.Margin(source, rewrite, Scores{Keeps: 0.98, Follows: 0.98})
	}
	if strict, unmeasured, slack := margin(Judge{}, source), margin(Judge{Model: "mine"}, source), margin(Judge{Slack: 1}, source); strict >= 0 || unmeasured < 0 || slack < 0 {
		t.Errorf("margins of %v, %v and %v", strict, unmeasured, slack)
	}
	kept, replaced, lost := margin(Judge{}, "The old horse stood by the big gate."), margin(Judge{}, "The old nag stood by the gate."), margin(Judge{}, "The horse stood by the gate.")
	if kept != margin(Judge{}, source) || replaced >= kept || lost >= replaced {
		t.Errorf("margins of %v, %v and %v", kept, replaced, lost)
	}
}

func TestWithoutAModelLittleMayChange(t *testing.T) {
	for _, c := range [][3]string{
		{"I think you are hiding my old horse.", "Methinks thou art hiding my old horse.", ""},
		{"Please bring me the red coat before dinner.", "Prithee bring me the red coat ere we sup.", ""},
		{"Please bring me the red coat before dinner.", "Prithee bring me the coat ere dinner.", "omission"},
		{"Please bring me the red coat before dinner.", "Prithee bring me the cloak ere dinner.", "drift"},
		{"The clerk sold the red coat.", "The clerk burnt the blue coat.", "drift"},
		{"The horse refused to move.", "The horse wouldn't move.", "negation"},
		{"他听到这件事以后非常高兴。", "闻之甚喜。", ""},
		{"母亲说明天要去山里。", "母曰明日将入山。", ""},
		{"母亲说明天要去山里。", "王大怒，遂斩之。", "drift"},
	} {
		if got, err := (Judge{}).Check(t.Context(), c[:1], c[1:2]); err != nil || got[0] != c[2] {
			t.Errorf("%q as %q: %q, %v", c[0], c[1], got, err)
		}
	}
}

func TestDialectIsUndoneForTheModel(t *testing.T) {
	for _, c := range [][3]string{
		{"My neighbor is washing the car.", "Arr, me neighbor be washin' the car, ye scallywag!", "My neighbor is washing the car!"},
		{"You know that she loves art.", "Thou knowest that she loveth art.", "You know that she loves art."},
		{"I guess he wasn't going.", "I reckon he warn't a-going.", "I guess he wasn't going."},
		{"Yes, give me the rope.", "Aye, give me the rope.", "Yes, give me the rope."},
		{"Wait till noon.", "Wait till noon, with a lamp.", "Wait till noon, with a lamp."},
	} {
		if got := standardize(c[1], c[0]); got != c[2] {
			t.Errorf("%q for %q: %q", c[1], c[0], got)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("Yes, I don't see your 2 dogs; do you?", "Arr, , 'tis a-goin' me 's \"dogs'd\"")
	f.Add("", "İ'ſ, ’，好")
	f.Fuzz(func(t *testing.T, source, rewrite string) {
		for _, model := range []NLI{nil, new(table)} {
			j := Judge{NLI: model, Known: func(string) bool { return false }, Common: func(string) bool { return false }}
			if faults, err := j.Check(t.Context(), []string{source, source}, []string{rewrite, source}); err != nil || faults[1] != "" {
				t.Errorf("got %q, %v", faults, err)
			}
			for _, rule := range rules {
				rule.broken(j.read(source, rewrite))
			}
		}
	})
}
