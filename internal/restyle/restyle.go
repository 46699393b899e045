// Package restyle takes a text through a student: it splits the text, has rewrites proposed, checks them, chooses, and assembles the result.
// It knows nothing of where models or requests come from.
package restyle

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

const (
	// MaxBeams is the widest search that Restyle accepts.
	MaxBeams = 32

	// choosingBeams is the least width of a search for alternatives, or for a closer or a bolder rewrite.
	choosingBeams = 8
	// retryBeams is the width of the second search.
	retryBeams = 4
)

// Options say how rewrites are looked for.
type Options struct {
	Style string // which of a group's; a generator of one style ignores it
	Beams int    // 1 or less decodes greedily
	// With more than one candidate, the search is at least that wide, and Rerank picks one for each sentence.
	Candidates int
	Rerank     func(context.Context, []Choice) ([]int, error)
	Sampling   *inference.Sampling // if set, takes the place of the search

	Boldness     float64 // from -1 to 1: how much to favour rewrites that change more
	Alternatives int     // how many different rewrites of a text to list

	Protected spans.Finder
	// Judge refuses what says something else, and gets the generator's own vocabulary. Only training does without one.
	Judge *meaning.Judge
	// Correction, if set, gives what a person has said that a sentence becomes, or nothing. That comes before any rewrite, and is not checked.
	Correction func(string) string
	// Fallback, if set, is asked about the sentences that the student has not changed. Its answers meet the same checks; an empty one is none.
	Fallback func(context.Context, []string) []string
}

// Width is the beams that it takes.
func (o Options) Width() int {
	if o.Boldness != 0 || o.Alternatives > 1 {
		return max(o.Beams, o.Candidates, choosingBeams, 2*o.Alternatives)
	}
	return max(o.Beams, o.Candidates)
}

// Result is what has become of a text.
type Result struct {
	Texts    []string // one, or up to as many different ones as were asked for, the best first
	Replaced int      // its sentences whose likeliest rewrite was refused
	Skipped  int      // those that are left as they were, for want of any other or because they are in another language

	Sentences []prose.Rewrite // which add up to the text, and to its best rewrite
}

// Best returns each result's first text.
func Best(results []Result) (texts []string) {
	for _, r := range results {
		texts = append(texts, r.Texts[0])
	}
	return texts
}

// Restyle rewrites texts sentence by sentence, and keeps the white space between sentences. Protected spans, and characters that the
// student's vocabulary lacks, always come through. A sentence with no true rewrite, even after a wider search and detours, stays as it was.
func (g *Generator) Restyle(ctx context.Context, texts []string, o Options) ([]Result, error) {
	if o.Width() > MaxBeams {
		return nil, fmt.Errorf("%d beams is too many: the most is %d", o.Width(), MaxBeams)
	} else if err := g.knows(o.Style); err != nil {
		return nil, err
	}
	sentences := make([][]*sentence, len(texts))
	var pending, wanted []*sentence
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, p := range split(text, o.Protected.Find(text)) {
			s, fits := g.prepare(o.Style, p)
			s.correct(o.Correction)
			switch words := spans.Prose(p.text, p.spans); {
			case s.correction != "" && o.Alternatives <= 1: // which costs nothing, and is sent nowhere
			case !strings.ContainsFunc(words, unicode.IsLetter):
				s.rewrites = []string{s.lifted.Text}
			case s.prose && !g.familiar.foreign(words):
				if wanted = append(wanted, &s); fits {
					pending = append(pending, &s)
				}
			}
			sentences[i] = append(sentences[i], &s)
		}
	}
	pending, err := g.search(ctx, pending, g.student.Propose, o)
	if wider := o; err == nil && o.Width() < retryBeams {
		wider.Beams, wider.Sampling = retryBeams, nil
		pending, err = g.search(ctx, pending, g.student.Propose, wider)
	}
	if err == nil {
		_, err = g.search(ctx, pending, g.student.Detours, o)
	}
	if err == nil && o.Fallback != nil {
		err = g.fallBack(ctx, wanted, o)
	}
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(texts))
	for i := range results {
		results[i] = assemble(sentences[i], max(1, o.Alternatives))
	}
	return results, nil
}

// search gives each sentence its rewrites, and returns those that have none.
func (g *Generator) search(
	ctx context.Context, sentences []*sentence, propose func(context.Context, []string, Search) ([][]Candidate, error), o Options,
) (failed []*sentence, _ error) {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.text
	}
	proposed, err := propose(ctx, texts, Search{Style: o.Style, Beams: o.Width(), Sampling: o.Sampling, Boldness: o.Boldness, Guarded: o.Judge != nil})
	if err != nil {
		return nil, err
	}
	judge := g.informed(o.Judge)
	choices := make([]Choice, len(sentences))
	for i, s := range sentences {
		choices[i] = s.screen(proposed[i], o.Protected, judge).lean(o.Boldness)
	}
	if err := rerank(ctx, choices, o); err != nil {
		return nil, err
	}
	if err := accept(ctx, sentences, choices, judge, max(1, o.Alternatives)); err != nil {
		return nil, err
	}
	for _, s := range sentences {
		if len(s.rewrites) == 0 {
			failed = append(failed, s)
		}
	}
	return failed, nil
}

// fallBack gives the sentences that are still as they came the rewrites of the options' fallback.
func (g *Generator) fallBack(ctx context.Context, sentences []*sentence, o Options) error {
	if sentences = slices.DeleteFunc(sentences, func(s *sentence) bool { return s.changed() || s.correction != "" }); len(sentences) == 0 {
		return nil
	}
	texts, trials := make([]string, len(sentences)), make([]*sentence, len(sentences))
	for i, s := range sentences {
		texts[i], trials[i] = strings.TrimSpace(s.unmasked), &sentence{masked: s.masked}
	}
	choices := make([]Choice, len(sentences))
	for i, answer := range o.Fallback(ctx, texts) {
		if spaced := strings.Replace(sentences[i].unmasked, texts[i], answer, 1); answer != "" && sentences[i].whole(spaced, o.Protected) {
			choices[i].add(spaced, 0)
		}
	}
	err := accept(ctx, trials, choices, o.Judge, 1) // which does not hold a teacher to the student's vocabulary
	for i, s := range sentences {
		if trials[i].changed() {
			s.rewrites = append(trials[i].rewrites, s.rewrites...)
		}
	}
	return err
}
