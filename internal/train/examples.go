package train

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

var withoutQuotes = strings.NewReplacer(`"`, "", "“", "", "”", "")

// example is a pair as the trainer takes it. It is masked here too, for other producers and earlier releases have stored contact details.
func example(pair schemas.Pair, normalise, mask func(string) string) pytorch.Pair {
	e, edited := pytorch.Pair{Neutral: mask(normalise(pair.Neutral)), Stylized: mask(normalise(pair.Stylized))}, pair.Origin == schemas.OriginEdited
	switch _, judged := pair.Scores[origins.EntailsBack]; {
	case edited, pair.Origin == schemas.OriginForward, pair.Origin == schemas.OriginDistilled: // which have met the judge of what is served
		e.Fit = pytorch.Close
	case judged && (origins.Loose(pair) || prose.Same(e.Neutral, e.Stylized)):
		e.Fit = pytorch.Loose
	case judged:
		e.Fit = pytorch.Close
	}
	// Dialogue that is split into sentences has lone quotation marks, which a teacher drops or completes.
	if !edited && (quotes(e.Neutral) != quotes(e.Stylized) || quotes(e.Neutral)%2 == 1) {
		e.Neutral, e.Stylized = strings.TrimSpace(withoutQuotes.Replace(e.Neutral)), strings.TrimSpace(withoutQuotes.Replace(e.Stylized))
	}
	return e
}

// endedAlike gives both sides of a pair a final stop, or neither. Else a classifier of lyrics or chat would learn only that those have none.
func endedAlike(pairs []pytorch.Pair) []pytorch.Pair {
	for i, pair := range pairs {
		if stop := prose.LostStop(pair.Neutral, pair.Stylized); i%2 == 0 {
			pairs[i].Neutral = strings.TrimSuffix(pair.Neutral, stop)
		} else {
			pairs[i].Stylized += stop
		}
	}
	return pairs
}

// shielded gives a pair the form in which serving shows a sentence to a generator: no tags, and a placeholder for each atom that both sides have.
func shielded(protected spans.Finder, pair pytorch.Pair) pytorch.Pair {
	neutral, stylized := spans.Lift(pair.Neutral, protected.Find(pair.Neutral)), spans.Lift(pair.Stylized, protected.Find(pair.Stylized))
	if !protected.Keeps(pair.Neutral, pair.Stylized) { // from which it would learn to drop or invent them
		pair.Fit = pytorch.Loose
	}
	names, number := map[string]string{}, 0
	for _, atom := range atoms(neutral) {
		for slices.Contains(atoms(stylized), atom) && (names[atom] == "" || strings.Contains(strings.ToUpper(neutral.Text+stylized.Text), names[atom])) {
			number++
			names[atom] = fmt.Sprint("X", number)
		}
	}
	pair.Neutral, pair.Stylized = named(neutral, names), named(stylized, names)
	return pair
}

func atoms(l spans.Lifted) (texts []string) {
	for _, atom := range l.Atoms {
		texts = append(texts, l.Text[atom.Start:atom.End])
	}
	return texts
}

func named(l spans.Lifted, names map[string]string) string {
	text := l.Text
	for _, atom := range slices.Backward(l.Atoms) {
		text = text[:atom.Start] + cmp.Or(names[text[atom.Start:atom.End]], text[atom.Start:atom.End]) + text[atom.End:]
	}
	return text
}

func quotes(text string) int {
	return strings.Count(text, `"`) + strings.Count(text, "“") + strings.Count(text, "”")
}
