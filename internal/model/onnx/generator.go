package onnx

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/model/tokenizer"
)

const (
	// MaxBeams is the widest beam search that Restyle accepts.
	MaxBeams = 32

	// retryBeams is the width of the second search for a sentence whose first had no usable rewrite.
	retryBeams = 4

	// maxTokenBytes is more than any real text has per token. It spares tokenizing what cannot fit.
	maxTokenBytes = 32
)

// Generator rewrites text in a style with a fine-tuned BART, T5 or mT5 model.
type Generator struct {
	model      *seq2seq
	tokenizer  *tokenizer.Tokenizer
	vocabulary vocabulary
}

// Search says how rewrites are looked for.
type Search struct {
	Style string // which of a group's; a generator of one style ignores it
	Beams int    // 1 or less decodes greedily
	// With more than one candidate, the search is at least that wide, and Choose picks one for each sentence.
	Candidates int
	Choose     func(context.Context, []Choice) ([]int, error)
	Sampling   *Sampling // if set, takes the place of the search
}

// Choice is a sentence and its candidate rewrites, the likeliest first, with their mean log probabilities.
type Choice struct {
	Source   string
	Texts    []string
	LogProbs []float64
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
	m, tok, err := readFolder(dir, "generator")
	if err != nil {
		return nil, err
	}
	model, err := openSeq2Seq(dir, m)
	if err != nil {
		return nil, err
	}
	model.shortlist = newShortlist(m.Shortlist, tok)
	return &Generator{model: model, tokenizer: tok, vocabulary: newVocabulary(m)}, nil
}

// Restyle returns a rewrite of each text.
//
// Text goes through the model sentence by sentence, and the white space between sentences is kept.
// Characters that the model's vocabulary lacks always come through. A sentence with no usable rewrite,
// even after a second and wider search, is left as it was and counted in its text's entry of skipped.
func (g *Generator) Restyle(ctx context.Context, texts []string, search Search) (outputs []string, skipped []int, err error) {
	beams := max(search.Beams, search.Candidates)
	if beams > MaxBeams {
		return nil, nil, fmt.Errorf("%d beams is too many: the most is %d", beams, MaxBeams)
	}
	prefix, known := g.model.Prefixes[search.Style]
	if !known && len(g.model.Prefixes) > 0 {
		return nil, nil, fmt.Errorf("the generator has not learnt the style %q", search.Style)
	}
	pieces := make([][]string, len(texts))
	var pending []sentence
	skipped = make([]int, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		pieces[i] = split(text, func(piece string) bool { _, fits := g.prepare(prefix, piece); return fits })
		for j, piece := range pieces[i] {
			if s, fits := g.prepare(prefix, piece); !fits {
				skipped[i]++
			} else if s.prose {
				s.input, s.piece = i, &pieces[i][j]
				pending = append(pending, s)
			}
		}
	}

	pending, err = g.rewrite(ctx, pending, search)
	if err == nil && beams < retryBeams {
		search.Beams, search.Sampling = retryBeams, nil
		pending, err = g.rewrite(ctx, pending, search)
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
func (g *Generator) prepare(prefix []int64, piece string) (sentence, bool) {
	if piece = strings.TrimSpace(piece); len(piece) > maxTokenBytes*g.model.MaxSourceTokens {
		return sentence{}, false
	}
	s := sentence{masked: g.vocabulary.mask(piece)}
	s.source = slices.Insert(g.tokenizer.Encode(s.text), len(g.model.DecoderPrefix)-1, prefix...) // after any opening token
	return s, len(s.source) <= g.model.MaxSourceTokens
}

// rewrite replaces each sentence with its best usable hypothesis, and returns those that had none.
func (g *Generator) rewrite(ctx context.Context, sentences []sentence, search Search) ([]sentence, error) {
	sources := make([][]int64, len(sentences))
	for i, s := range sentences {
		sources[i] = s.source
	}
	var hypotheses [][]hypothesis
	var err error
	if search.Sampling != nil {
		hypotheses, err = g.model.sample(ctx, sources, *search.Sampling)
	} else {
		hypotheses, err = g.model.generate(ctx, sources, max(search.Beams, search.Candidates))
	}
	if err != nil {
		return nil, err
	}
	var failed, rewritten []sentence
	var choices []Choice
	for i, s := range sentences {
		choice := Choice{Source: strings.TrimSpace(*s.piece)}
		for _, h := range hypotheses[i] {
			if len(choice.Texts) == max(1, search.Candidates) {
				break
			}
			if text, ok := g.usable(s.masked, h); ok {
				choice.Texts, choice.LogProbs = append(choice.Texts, text), append(choice.LogProbs, float64(h.score))
			}
		}
		if len(choice.Texts) == 0 {
			failed = append(failed, s)
		} else {
			rewritten, choices = append(rewritten, s), append(choices, choice)
		}
	}
	best := make([]int, len(choices))
	if search.Candidates > 1 && len(choices) > 0 {
		if best, err = search.Choose(ctx, choices); err != nil {
			return nil, err
		}
	}
	for i, s := range rewritten {
		*s.piece = strings.Replace(*s.piece, choices[i].Source, choices[i].Texts[best[i]], 1)
	}
	return failed, nil
}

var gapByChinese = regexp.MustCompile(` ?([\p{Han}\x{3000}-\x{303f}\x{ff00}-\x{ffef}“”‘’…—]) ?`)

// usable refuses a hypothesis that loops, says nothing, is garbled or mishandles a placeholder.
func (g *Generator) usable(source masked, h hypothesis) (string, bool) {
	if unknown, has := g.tokenizer.Unknown(); !h.ended || has && slices.Contains(h.tokens, unknown) {
		return "", false
	}
	text := singleSpaced(g.tokenizer.Decode(h.tokens))
	if g.model.SpacesChinese {
		text = gapByChinese.ReplaceAllString(text, "$1")
	}
	if !strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsRune(text, utf8.RuneError) {
		return "", false
	}
	return source.restore(text)
}
