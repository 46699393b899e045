package review

import (
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/internal/text/worddiff"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// window is how many passages are compared at a time. That takes time with its square.
	window = 300
	// leastAlike is the share of their words that a passage and its edit have in common, where others could be meant.
	leastAlike = 0.3
	mostOfOne  = 8 // sentences in the rewrite of one
)

// Edits are what a writer has done to a restyled document.
type Edits struct {
	Corrections []schemas.Correction // with an empty style where the passage names none
	// No correction adds or removes a whole passage.
	Added, Removed []string
}

// Compare takes a document's passages as they are served, and those of the edited one.
func Compare(served []Passage, edited []document.Passage) (e Edits) {
	var before, after []string
	for _, p := range served {
		before = append(before, spaced(p.Output))
	}
	for _, p := range edited {
		after = append(after, spaced(p.Text))
	}
	for len(before)+len(after) > 0 {
		g := worddiff.Gap{From: 1, To: 1, Start: 1, End: 1}
		if len(before) == 0 || len(after) == 0 || before[0] != after[0] {
			g = worddiff.Gaps(before[:min(window, len(before))], after[:min(window, len(after))])[0]
			e.pair(served[g.From:g.To], edited[g.Start:g.End])
		}
		before, served, after, edited = before[g.To:], served[g.To:], after[g.End:], edited[g.End:]
	}
	return e
}

// spaced takes no notice of how a text is wrapped.
func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// pair matches some passages with their edits, in order, so that they have the most in common.
func (e *Edits) pair(served []Passage, edited []document.Passage) {
	var versions [][2][]string // the words of each passage, and of its output
	for _, p := range served {
		versions = append(versions, [2][]string{prose.Words(p.Text), prose.Words(p.Output)})
	}
	var edits [][]string
	for _, p := range edited {
		edits = append(edits, prose.Words(p.Text))
	}
	partners := worddiff.Align(edits, versions, func(edit []string, of [2][]string) float64 {
		if share := max(alike(of[0], edit), alike(of[1], edit)); share >= leastAlike || len(served) == 1 && len(edited) == 1 {
			return 1 + share
		}
		return 0
	})
	for j, i := range partners {
		if i < 0 {
			e.Added = append(e.Added, edited[j].Text)
		} else {
			e.Corrections = append(e.Corrections, corrections(served[i], edited[j].Text)...)
		}
	}
	for i, p := range served {
		if !slices.Contains(partners, i) {
			e.Removed = append(e.Removed, p.Output)
		}
	}
}

func alike(a, b []string) float64 {
	return 1 - float64(len(prose.Surplus(a, b))+len(prose.Surplus(b, a)))/float64(max(1, len(a)+len(b)))
}

// corrections has one for each sentence that was edited, or one for the whole passage if sentences were added, removed or joined.
func corrections(p Passage, edited string) (all []schemas.Correction) {
	correction := func(input, output string) schemas.Correction {
		return schemas.Correction{Style: p.Style, Input: strings.TrimSpace(input), Output: strings.TrimSpace(output)}
	}
	sentences := slices.DeleteFunc(slices.Clone(p.Sentences), func(s prose.Rewrite) bool { return spaced(s.Text) == "" })
	var before, after []string
	for _, s := range sentences {
		before = append(before, spaced(s.Text))
	}
	for _, piece := range spans.Sentences(edited, spans.Finder{}.Find(edited)) {
		if spaced(piece) != "" {
			after = append(after, piece)
		}
	}
	for i := 0; i < len(after); i++ { // the model may have made several sentences of one
		for end := i + 2; end <= min(len(after), i+mostOfOne); end++ {
			if joined := strings.Join(after[i:end], ""); slices.Contains(before, spaced(joined)) {
				after = slices.Replace(after, i, end, joined)
				break
			}
		}
	}
	for _, g := range worddiff.Gaps(before, prose.Each(after, spaced)) {
		switch from, to := g.To-g.From, g.End-g.Start; {
		case from == 1 && to > 0:
			all = append(all, correction(sentences[g.From].Input, strings.Join(after[g.Start:g.End], "")))
		case from == to:
			for i := range from {
				all = append(all, correction(sentences[g.From+i].Input, after[g.Start+i]))
			}
		default:
			return []schemas.Correction{correction(p.Text, edited)}
		}
	}
	return all
}
