package inference

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/text/spans"
)

const (
	// MaxBeams is the widest beam search that Restyle accepts.
	MaxBeams = 32

	// retryBeams is the width of the second search for a sentence whose first had no usable rewrite.
	retryBeams = 4

	// choosingBeams is the least width of a search for alternatives, or for a closer or a bolder rewrite.
	choosingBeams = 8

	// maxTokenBytes is more than any real text has per token. It spares tokenizing what cannot fit.
	maxTokenBytes = 32
)

// Generator rewrites text in a style with a fine-tuned BART, T5 or mT5 model.
type Generator struct {
	model      *seq2seq
	tokenizer  *tokenizer.Tokenizer
	vocabulary vocabulary
	familiar   familiar
	wordy      bool // whether the vocabulary has whole words
}

// Search says how rewrites are looked for.
type Search struct {
	Style string // which of a group's; a generator of one style ignores it
	Beams int    // 1 or less decodes greedily
	// With more than one candidate, the search is at least that wide, and Choose picks one for each sentence.
	Candidates int
	Choose     func(context.Context, []Choice) ([]int, error)
	Sampling   *Sampling // if set, takes the place of the search

	Boldness     float64 // from -1 to 1: how much to favour rewrites that change more
	Alternatives int     // how many different rewrites of a text to list

	Protected spans.Finder
	Guard     bool // whether to refuse a rewrite that plainly says something else: see meaning.Judge
	// Verify, if set, refuses more.
	Verify func(ctx context.Context, sources, rewrites []string) (passed []bool, err error)
}

// Width is the beams that it takes.
func (s Search) Width() int {
	if s.Boldness != 0 || s.Alternatives > 1 {
		return max(s.Beams, s.Candidates, choosingBeams, 2*s.Alternatives)
	}
	return max(s.Beams, s.Candidates)
}

// Rewrite is what has become of a text.
type Rewrite struct {
	Texts    []string // one, or up to as many different ones as were asked for, the best first
	Replaced int      // its sentences whose likeliest rewrite was refused
	Skipped  int      // those that are left as they were, for want of any other or because they are in another language
}

// sentence is one piece of a text on its way through the model.
type sentence struct {
	masked
	piece    string
	lifted   spans.Lifted
	source   []int64
	rewrites []string // of the lifted text, the best first
	replaced bool
}

// dressed gives a rewrite the piece's tags and outer white space.
func (s *sentence) dressed(rewrite string) (string, bool) {
	if rewrite == s.lifted.Text {
		return s.piece, true
	}
	return s.lifted.Drop(rewrite)
}

// LoadGenerator loads the folder that a generator job wrote. It does not need the weights subfolder.
func LoadGenerator(dir string) (*Generator, error) {
	m, tok, err := readFolder(dir, "generator")
	if err != nil {
		return nil, err
	}
	words, err := readFamiliar(dir)
	if err != nil {
		return nil, err
	}
	model, err := openSeq2Seq(dir, m)
	if err != nil {
		return nil, err
	}
	model.shortlist = newShortlist(m.Shortlist, tok)
	return &Generator{model: model, tokenizer: tok, vocabulary: newVocabulary(m), familiar: words, wordy: tok.Size() >= wordyVocabulary}, nil
}

// Restyle is Rewrite for a caller that wants one rewrite of each text.
func (g *Generator) Restyle(ctx context.Context, texts []string, search Search) (outputs []string, skipped []int, err error) {
	rewrites, err := g.Rewrite(ctx, texts, search)
	for _, r := range rewrites {
		outputs, skipped = append(outputs, r.Texts[0]), append(skipped, r.Skipped)
	}
	return outputs, skipped, err
}

// Rewrite takes text through the model sentence by sentence, and keeps the white space between sentences.
// Protected spans, and characters that the model's vocabulary lacks, always come through.
// A sentence with no sound rewrite, even after a second and wider search, is left as it was.
func (g *Generator) Rewrite(ctx context.Context, texts []string, search Search) ([]Rewrite, error) {
	if search.Width() > MaxBeams {
		return nil, fmt.Errorf("%d beams is too many: the most is %d", search.Width(), MaxBeams)
	}
	prefix, known := g.model.Prefixes[search.Style]
	if !known && len(g.model.Prefixes) > 0 {
		return nil, fmt.Errorf("the generator has not learnt the style %q", search.Style)
	}
	sentences := make([][]*sentence, len(texts))
	var pending []*sentence
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, p := range split(text, search.Protected.Find(text), func(p piece) bool { _, fits := g.prepare(prefix, p); return fits }) {
			s, fits := g.prepare(prefix, p)
			switch words := spans.Prose(p.text, p.spans); {
			case !strings.ContainsFunc(words, unicode.IsLetter):
				s.rewrites = []string{s.lifted.Text}
			case fits && s.prose && !g.familiar.foreign(words):
				pending = append(pending, &s)
			}
			sentences[i] = append(sentences[i], &s)
		}
	}
	pending, err := g.rewrite(ctx, pending, search)
	if err == nil && search.Width() < retryBeams {
		search.Beams, search.Sampling = retryBeams, nil
		_, err = g.rewrite(ctx, pending, search)
	}
	if err != nil {
		return nil, err
	}
	rewrites := make([]Rewrite, len(texts))
	for i := range rewrites {
		rewrites[i] = assemble(sentences[i], max(1, search.Alternatives))
	}
	return rewrites, nil
}

// assemble makes a text's nth rewrite of each sentence's nth, or its last.
func assemble(sentences []*sentence, wanted int) (r Rewrite) {
	most := 1
	for _, s := range sentences {
		if most = max(most, len(s.rewrites)); len(s.rewrites) == 0 {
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

// Close frees the model.
func (g *Generator) Close() error { return g.model.close() }

// prepare turns a piece of text into the model's input, and reports whether that is short enough.
func (g *Generator) prepare(prefix []int64, p piece) (sentence, bool) {
	s := sentence{piece: p.text, lifted: spans.Lift(p.text, p.spans)}
	if len(s.lifted.Text) > maxTokenBytes*g.model.MaxSourceTokens {
		return s, false
	}
	s.masked = g.vocabulary.mask(s.lifted.Text, s.lifted.Atoms)
	s.source = slices.Insert(g.tokenizer.Encode(s.text), len(g.model.DecoderPrefix)-1, prefix...) // after any opening token
	return s, len(s.source) <= g.model.MaxSourceTokens
}

// rewrite gives each sentence its rewrites, and returns those that had none.
func (g *Generator) rewrite(ctx context.Context, sentences []*sentence, search Search) (failed []*sentence, err error) {
	sources := make([][]int64, len(sentences))
	for i, s := range sentences {
		sources[i] = s.source
	}
	var hypotheses [][]hypothesis
	switch {
	case search.Sampling != nil:
		hypotheses, err = g.model.sample(ctx, sources, *search.Sampling)
	case search.Guard:
		hypotheses, err = g.model.generate(ctx, sources, search.Width(), g.looping)
	default:
		hypotheses, err = g.model.generate(ctx, sources, search.Width(), never)
	}
	if err != nil {
		return nil, err
	}
	all, err := g.sound(ctx, sentences, hypotheses, search)
	if err != nil {
		return nil, err
	}
	var rewritten []*sentence
	var choices, candidates []Choice
	for i, choice := range all {
		if len(choice.Texts) == 0 {
			failed = append(failed, sentences[i])
			continue
		} else if search.Boldness != 0 {
			choice = choice.lean(search.Boldness)
		}
		n := min(search.Candidates, len(choice.Texts))
		rewritten, choices = append(rewritten, sentences[i]), append(choices, choice)
		candidates = append(candidates, Choice{choice.Source, choice.Texts[:n], choice.LogProbs[:n]})
	}
	best := make([]int, len(choices))
	if search.Candidates > 1 && len(choices) > 0 {
		if best, err = search.Choose(ctx, candidates); err != nil {
			return nil, err
		}
	}
	for i, s := range rewritten {
		s.rewrites = choices[i].ranked(best[i])
	}
	return failed, nil
}
