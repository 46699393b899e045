// Package review shows a writer what has become of a document's sentences, and takes their edits of it back as corrections.
package review

import (
	"strings"

	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// Passage is one of a document's. Its sentences add up to its text, and to what the output has in its place.
type Passage struct {
	document.Passage
	Output    string
	Sentences []prose.Rewrite
}

// Log joins what serving says of a passage's sentences to what the document has taken. Its zero value is usable.
type Log struct {
	seen map[string][][]prose.Rewrite // of the passages that have yet to be written
}

// See is for the serve stage.
func (l *Log) See(text string, sentences []prose.Rewrite) {
	if l.seen == nil {
		l.seen = map[string][][]prose.Rewrite{}
	}
	l.seen[text] = append(l.seen[text], sentences)
}

// Written takes a passage that has been seen, as a document has written it.
func (l *Log) Written(passage document.Passage, output string) Passage {
	p, queue := Passage{Passage: passage, Output: output}, l.seen[passage.Text]
	if delete(l.seen, p.Text); len(queue) > 1 {
		l.seen[p.Text] = queue[1:]
	}
	if len(queue) == 0 || len(queue[0]) == 0 { // no request could hold it
		p.Sentences = []prose.Rewrite{{Input: p.Text, Text: output, Skipped: strings.TrimSpace(p.Text) != ""}}
		return p
	}
	p.Sentences = queue[0]
	for i := range p.Sentences {
		s := &p.Sentences[i]
		switch {
		case p.Output == p.Text && s.Text != s.Input: // the format cannot hold the rewrite
			*s = prose.Rewrite{Input: s.Input, Text: s.Input, Skipped: true}
		case i == len(p.Sentences)-1: // a document may drop a final stop, and change the first letter's case
			s.Text = output
		default:
			s.Text = output[:min(len(s.Text), len(output))]
		}
		output = output[min(len(s.Text), len(output)):]
	}
	return p
}
