package restyle

import (
	"strings"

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

// changed reports whether its best rewrite is no copy.
func (s *sentence) changed() bool { return len(s.rewrites) > 0 && s.rewrites[0] != s.unmasked }

// dressed gives a rewrite the piece's tags and outer white space.
func (s *sentence) dressed(rewrite string) (string, bool) {
	if rewrite == s.lifted.Text {
		return s.piece, true
	}
	return s.lifted.Drop(rewrite)
}

// assemble makes a text's nth rewrite of each sentence's nth, or its last.
func assemble(sentences []*sentence, wanted int) (r Result) {
	most := 1
	for _, s := range sentences {
		if most = max(most, len(s.rewrites)); len(s.rewrites) == 0 || s.replaced && !s.changed() {
			r.Skipped++
		}
		if s.replaced {
			r.Replaced++
		}
	}
	for n := range min(wanted, most) {
		var text strings.Builder
		for _, s := range sentences {
			piece := s.piece
			if len(s.rewrites) > 0 {
				piece, _ = s.dressed(s.rewrites[min(n, len(s.rewrites)-1)])
			}
			text.WriteString(piece)
		}
		r.Texts = append(r.Texts, text.String())
	}
	return r
}
