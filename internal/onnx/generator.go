package onnx

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/tokenizer"
)

const (
	// MaxBeams is the widest beam search that Restyle accepts.
	MaxBeams = 32

	// retryBeams is the width of the second search for a sentence whose first had no usable rewrite.
	retryBeams = 4

	// maxTokenBytes is more than any real text has per token. It spares tokenizing what cannot fit.
	maxTokenBytes = 32
)

// Generator rewrites text in a style with a fine-tuned BART or T5 model.
type Generator struct {
	model      *seq2seq
	tokenizer  *tokenizer.Tokenizer
	vocabulary vocabulary
}

// sentence is one piece of a text on its way through the model.
type sentence struct {
	masked
	source []int64
	input  int     // which text it is from
	piece  *string // the original with its white space; the rewrite replaces it
}

// LoadGenerator loads the folder that a generator job wrote. It does not need the weights subfolder.
func LoadGenerator(dir string) (*Generator, error) {
	m, err := readManifest(dir, "generator")
	if err != nil {
		return nil, err
	}
	tok, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, err
	}
	model, err := openSeq2Seq(dir, m)
	if err != nil {
		return nil, err
	}
	return &Generator{model: model, tokenizer: tok, vocabulary: newVocabulary(m)}, nil
}

// Restyle returns a rewrite of each text. A beams of 1 or less decodes greedily.
//
// Text goes through the model sentence by sentence, and the white space between sentences is kept.
// Characters that the model's vocabulary lacks always come through. A sentence with no usable rewrite,
// even after a second and wider search, is left as it was and counted in its text's entry of skipped.
func (g *Generator) Restyle(ctx context.Context, texts []string, beams int) (outputs []string, skipped []int, err error) {
	if beams > MaxBeams {
		return nil, nil, fmt.Errorf("%d beams is too many: the most is %d", beams, MaxBeams)
	}
	pieces := make([][]string, len(texts))
	var pending []sentence
	skipped = make([]int, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		pieces[i] = split(text, func(piece string) bool { _, fits := g.prepare(piece); return fits })
		for j, piece := range pieces[i] {
			if s, fits := g.prepare(piece); !fits {
				skipped[i]++
			} else if s.prose {
				s.input, s.piece = i, &pieces[i][j]
				pending = append(pending, s)
			}
		}
	}

	pending, err = g.rewrite(ctx, pending, beams)
	if err == nil && beams < retryBeams {
		pending, err = g.rewrite(ctx, pending, retryBeams)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, s := range pending {
		skipped[s.input]++
	}

	outputs = make([]string, len(texts))
	for i := range outputs {
		outputs[i] = strings.Join(pieces[i], "")
	}
	return outputs, skipped, nil
}

// Close frees the model.
func (g *Generator) Close() error { return g.model.close() }

// prepare turns a piece of text into the model's input, and reports whether that is short enough.
func (g *Generator) prepare(piece string) (sentence, bool) {
	if piece = strings.TrimSpace(piece); len(piece) > maxTokenBytes*g.model.MaxSourceTokens {
		return sentence{}, false
	}
	s := sentence{masked: g.vocabulary.mask(piece)}
	s.source = g.tokenizer.Encode(s.text)
	return s, len(s.source) <= g.model.MaxSourceTokens
}

// rewrite replaces each sentence with its best usable hypothesis, and returns those that had none.
func (g *Generator) rewrite(ctx context.Context, sentences []sentence, beams int) ([]sentence, error) {
	sources := make([][]int64, len(sentences))
	for i, s := range sentences {
		sources[i] = s.source
	}
	hypotheses, err := g.model.generate(ctx, sources, beams)
	if err != nil {
		return nil, err
	}
	var failed []sentence
	for i, s := range sentences {
		if text, ok := g.firstUsable(s.masked, hypotheses[i]); ok {
			*s.piece = strings.Replace(*s.piece, strings.TrimSpace(*s.piece), text, 1)
		} else {
			failed = append(failed, s)
		}
	}
	return failed, nil
}

// firstUsable passes over hypotheses that loop, say nothing, are garbled or mishandle a placeholder.
func (g *Generator) firstUsable(source masked, hypotheses []hypothesis) (string, bool) {
	unknown, hasUnknown := g.tokenizer.Unknown()
	for _, h := range hypotheses {
		if !h.ended || hasUnknown && slices.Contains(h.tokens, unknown) {
			continue
		}
		text := singleSpaced(g.tokenizer.Decode(h.tokens))
		if !strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsRune(text, utf8.RuneError) {
			continue
		}
		if text, ok := source.restore(text); ok {
			return text, true
		}
	}
	return "", false
}
