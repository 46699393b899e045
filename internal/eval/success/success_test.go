package success

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/schemas"
)

// entailing takes every text to entail every other, but one denial to entail nothing.
type entailing struct{}

func (entailing) Infer(_ context.Context, premises, _ []string) (entailment, _ []float64, _ error) {
	entailment = slices.Repeat([]float64{1}, len(premises))
	if at := slices.Index(premises, "I reckon not."); at >= 0 {
		entailment[at] = 0
	}
	return entailment, nil, nil
}

func TestVerdicts(t *testing.T) {
	const replacing, padding = "I reckon it is %d, mate.", "I think it is %d, mate."
	for _, c := range []struct {
		author, output string
		want           Verdict
	}{
		{replacing, "I reckon so.", Verdict{Meaning: true, Authorlike: true, OwnWords: true}},
		{replacing, "I reckon so, pard.", Verdict{Meaning: true, Authorlike: true}},
		{replacing, "I THINK SO!", Verdict{Meaning: true, OwnWords: true}},
		{replacing, "I think so, mate.", Verdict{Meaning: true, OwnWords: true}},
		{padding, "I think so, mate.", Verdict{Meaning: true, Authorlike: true, OwnWords: true}},
		{replacing, "I reckon not.", Verdict{Authorlike: true}},
	} {
		var pairs []schemas.Pair
		for i := range 100 {
			pairs = append(pairs, schemas.Pair{Neutral: fmt.Sprintf("I think it is %d.", i), Stylized: fmt.Sprintf(c.author, i)})
		}
		f, err := Judges{NewAuthor(pairs), entailing{}}.Judge(t.Context(), []string{"I think so."}, []string{c.output})
		if err != nil || f.Verdicts[0] != c.want || f.Verdicts[0].Succeeds() != (c.want.Meaning && c.want.Authorlike) {
			t.Errorf("%q after %q: got %+v, %v", c.output, c.author, f, err)
		}
	}
}
