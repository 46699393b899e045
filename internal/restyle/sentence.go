package restyle

import (
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// longestPiece is in bytes, and more than any student takes. It spares masking and tokenizing what cannot fit.
const longestPiece = 8192

// sentence is one piece of a text on its way through the student.
type sentence struct {
	masked
	piece    string
	lifted   spans.Lifted
	rewrites []string // of the lifted text, the best first
	replaced bool

	correction string // of the piece
}

// prepare turns a piece of text into the student's input, and reports whether that is short enough.
func (g *Generator) prepare(style string, p piece) (sentence, bool) {
	s := sentence{piece: p.text, lifted: spans.Lift(p.text, p.spans)}
	if len(s.lifted.Text) > longestPiece {
		return s, false
	}
	s.masked = g.vocabulary.mask(s.lifted.Text, s.lifted.Atoms)
	return s, g.student.Fits(style, s.text)
}

// correct looks the sentence up with its tags, and then without.
func (s *sentence) correct(correction func(string) string) {
	if bare := strings.TrimSpace(s.piece); correction == nil || s.lifted.Text == "" {
		return
	} else if text := correction(bare); text != "" {
		s.correction = strings.Replace(s.piece, bare, text, 1)
	} else if text := correction(s.lifted.Text); text != "" {
		s.correction, _ = s.dressed(text)
	}
}

// changed reports whether its best rewrite is no copy.
func (s *sentence) changed() bool { return len(s.rewrites) > 0 && s.rewrites[0] != s.unmasked }

// dressed gives a rewrite the piece's tags and outer white space.
func (s *sentence) dressed(rewrite string) (string, bool) {
	if rewrite == s.lifted.Text {
		return s.piece, true
	}
	return s.lifted.Drop(rewrite)
}

// choices are what the piece may become, the best first.
func (s *sentence) choices() (texts []string) {
	if s.correction != "" {
		texts = append(texts, s.correction)
	}
	for _, rewrite := range s.rewrites {
		if text, _ := s.dressed(rewrite); s.correction == "" || !prose.Same(text, s.correction) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return []string{s.piece}
	}
	return texts
}

// assemble makes a text's nth rewrite of each sentence's nth, or its last.
func assemble(sentences []*sentence, wanted int) (r Result) {
	most, choices := 1, make([][]string, len(sentences))
	for i, s := range sentences {
		choices[i] = s.choices()
		own := prose.Rewrite{Input: s.piece, Text: choices[i][0], Corrected: s.correction != ""}
		if own.Skipped = !own.Corrected && (len(s.rewrites) == 0 || s.replaced && !s.changed()); own.Skipped {
			r.Skipped++
		}
		if s.replaced && !own.Corrected {
			r.Replaced++
		}
		most, r.Sentences = max(most, len(choices[i])), append(r.Sentences, own)
	}
	for n := range min(wanted, most) {
		var text strings.Builder
		for _, own := range choices {
			text.WriteString(own[min(n, len(own)-1)])
		}
		r.Texts = append(r.Texts, text.String())
	}
	return r
}
