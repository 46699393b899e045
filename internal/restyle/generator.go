package restyle

import (
	"context"
	"fmt"
	"strings"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// wordyVocabulary is the fewest tokens among which every common word is one.
const wordyVocabulary = 8000

// Student proposes rewrites. It sees single sentences, with placeholders for whatever it must not touch.
type Student interface {
	// Fits reports whether a sentence is short enough.
	Fits(style, text string) bool
	// Propose returns each sentence's candidates, the best first. They do not depend on the other sentences.
	Propose(ctx context.Context, texts []string, search Search) ([][]Candidate, error)
	// Detours is the last resort: small changes to sentences for which no search proposed anything usable.
	Detours(ctx context.Context, texts []string, search Search) ([][]Candidate, error)
	Close() error
}

// Search is one look for candidates.
type Search struct {
	Style    string
	Beams    int
	Sampling *inference.Sampling
	Boldness float64
	Guarded  bool // whether a loop will be refused, and so need not be finished
}

// Candidate is a rewrite with its mean log probability. Its text is empty if the student wrote nothing whole.
type Candidate struct {
	Text  string
	Score float64
}

// Generator is a checkpoint that is ready to restyle. It is safe for concurrent use.
type Generator struct {
	student    Student
	tokenizer  *tokenizer.Tokenizer
	prefixes   map[string][]int64
	vocabulary vocabulary
	familiar   familiar
}

// Load opens the folder that a generator job wrote. Only an adapter calls for an engine.
func Load(dir string, engines Engines) (*Generator, error) {
	m, tok, err := inference.ReadFolder(dir, "generator")
	if err != nil {
		return nil, err
	}
	g := &Generator{tokenizer: tok, prefixes: m.Prefixes, vocabulary: newVocabulary(m)}
	if g.familiar, err = readFamiliar(dir); err != nil {
		return nil, err
	}
	if c := (codec{m, tok}); m.BaseSHA256 == "" {
		g.student, err = loadCompact(dir, c)
	} else {
		g.student, err = loadAdapter(dir, c, engines)
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Warm shows that it runs, which a folder that merely loads may not.
func (g *Generator) Warm(ctx context.Context, style string) (err error) {
	defer fault.Recover(&err)
	if err := g.knows(style); err != nil {
		return err
	}
	_, err = g.student.Propose(ctx, []string{"Yes."}, Search{Style: style, Guarded: true})
	return err
}

func (g *Generator) knows(style string) error {
	if _, known := g.prefixes[style]; !known && len(g.prefixes) > 0 {
		return fmt.Errorf("the generator has not learnt the style %q", style)
	}
	return nil
}

// Close frees the model.
func (g *Generator) Close() error { return g.student.Close() }

// common reports whether a word in lower case is one token, as names seldom are.
func (g *Generator) common(word string) bool {
	return g.tokenizer.Size() < wordyVocabulary || len(g.tokenizer.EncodePlain(" "+strings.ToLower(word))) == 1
}
