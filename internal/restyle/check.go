package restyle

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// informed tells a judge, which may be nil, what words the generator knows.
func (g *Generator) informed(judge *meaning.Judge) *meaning.Judge {
	if judge == nil {
		return nil
	}
	own := *judge
	if own.Common = g.common; g.familiar != nil {
		own.Known = func(word string) bool { return g.familiar[word] || g.common(word) }
	}
	return &own
}

// screen keeps the candidates that pass the checks which need no model.
func (s *sentence) screen(candidates []Candidate, protected spans.Finder, judge *meaning.Judge) Choice {
	choice := Choice{Source: s.unmasked}
	for rank, c := range candidates {
		text, ok := s.restore(c.Text)
		if ok = ok && c.Text != "" && s.whole(text, protected) && (judge == nil || judge.Screen(s.unmasked, text) == ""); !ok {
			s.replaced = s.replaced || rank == 0
		} else if !slices.Contains(choice.Texts, text) {
			choice.add(text, c.Score)
		}
	}
	return choice
}

// whole reports whether a rewrite can take the sentence's tags, and then has all its protected spans and no others.
func (s *sentence) whole(rewrite string, protected spans.Finder) bool {
	dressed, ok := s.dressed(rewrite)
	return ok && (dressed == s.piece || protected.Keeps(s.piece, dressed))
}

// accept gives each sentence the first of its candidates that the judge passes, up to as many as are wanted. A candidate is checked
// only once those before it have left room for it. One that differs from an accepted one only in case and punctuation is passed over.
func accept(ctx context.Context, sentences []*sentence, choices []Choice, judge *meaning.Judge, wanted int) (err error) {
	for rank := 0; slices.ContainsFunc(choices, func(c Choice) bool { return rank < len(c.Texts) }); rank++ {
		var open []*sentence
		var sources, rewrites []string
		for i, s := range sentences {
			texts := choices[i].Texts
			if rank < len(texts) && len(s.rewrites) < wanted && !slices.ContainsFunc(s.rewrites, func(r string) bool { return prose.Same(r, texts[rank]) }) {
				open, sources, rewrites = append(open, s), append(sources, s.unmasked), append(rewrites, texts[rank])
			}
		}
		faults := make([]string, len(open))
		if judge != nil {
			if faults, err = judge.Check(ctx, sources, rewrites); err != nil {
				return err
			}
		}
		for i, s := range open {
			if faults[i] == "" {
				s.rewrites = append(s.rewrites, rewrites[i])
			} else if rank == 0 {
				s.replaced = true
			}
		}
	}
	return nil
}
