package restyle

import (
	"github.com/idiolect/idiolect/internal/text/spans"
)

// piece is a part of a text, with its protected spans.
type piece struct {
	text  string
	spans []spans.Span
}

func split(text string, found []spans.Span) (pieces []piece) {
	from := 0
	for _, sentence := range spans.Sentences(text, found) {
		pieces, from = append(pieces, piece{sentence, spans.Within(found, from, from+len(sentence))}), from+len(sentence)
	}
	return pieces
}
