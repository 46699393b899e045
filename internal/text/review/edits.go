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
	words := make([][]string, len(edited))
	for j, p := range edited {
		words[j] = prose.Words(p.Text)
	}
	best := make([][]float64, len(served)+1) // of served[i:] and edited[j:]
	best[len(served)] = make([]float64, len(edited)+1)
	for i, p := range slices.Backward(served) {
		best[i] = make([]float64, len(edited)+1)
		input, output := prose.Words(p.Text), prose.Words(p.Output)
		for j := range slices.Backward(edited) {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if share := max(alike(input, words[j]), alike(output, words[j])); share >= leastAlike || len(served) == 1 && len(edited) == 1 {
				best[i][j] = max(best[i][j], 1+share+best[i+1][j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(served) || j < len(edited); {
		switch {
		case i < len(served) && best[i][j] == best[i+1][j]:
			e.Removed, i = append(e.Removed, served[i].Output), i+1
		case best[i][j] == best[i][j+1]:
			e.Added, j = append(e.Added, edited[j].Text), j+1
		default:
			e.correct(served[i], edited[j].Text)
			i, j = i+1, j+1
		}
	}
}

func alike(a, b []string) float64 {
	return 1 - float64(len(prose.Surplus(a, b))+len(prose.Surplus(b, a)))/float64(max(1, len(a)+len(b)))
}

// correct makes a correction of each sentence that was edited, or one of the whole passage if sentences were added, removed or joined.
func (e *Edits) correct(p Passage, edited string) {
	var own []schemas.Correction
	add := func(input, output string) {
		own = append(own, schemas.Correction{Style: p.Style, Input: strings.TrimSpace(input), Output: strings.TrimSpace(output)})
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
		text, from, to := strings.Join(after[g.Start:g.End], ""), g.To-g.From, g.End-g.Start
		switch {
		case from == 1 && to > 0:
			add(sentences[g.From].Input, text)
		case from == to:
			for i := range from {
				add(sentences[g.From+i].Input, after[g.Start+i])
			}
		default:
			own = nil
			add(p.Text, edited)
			e.Corrections = append(e.Corrections, own...)
			return
		}
	}
	e.Corrections = append(e.Corrections, own...)
}
