// Package match gives each sentence its neutral side from a reference corpus, in place of a teacher.
package match

import (
	"context"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/mining"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	kind         = "reference"
	storedAtOnce = 1024
)

// Processor matches for the styles of one embedder. Do not copy it after first use.
type Processor struct {
	// Corpus returns the sentences of a style's reference corpus.
	Corpus    func(ctx context.Context, style schemas.Style) ([]string, error)
	Embed     func(ctx context.Context, texts []string) ([][]float32, error)
	Store     vectorstore.Store
	Threshold float64 // the least ratio margin

	mu     sync.Mutex
	stored map[string]corpus // by style
}

type corpus struct {
	id        string
	sentences int
}

// Process emits a Candidate or a Rejection for each sentence of one style.
func (p *Processor) Process(ctx context.Context, style schemas.Style, sentences []schemas.Accepted) ([]schemas.Event, error) {
	if err := p.Keep(ctx, style); err != nil {
		return nil, err
	}
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.Text
	}
	matches, err := mining.Against(ctx, p.Store, p.Embed, texts,
		vectorstore.Filter{Style: style.Name, Kind: vectorstore.KindSentence}, vectorstore.Filter{Style: style.Name, Kind: kind})
	events := make([]schemas.Event, len(matches))
	for i, match := range matches {
		s := sentences[i]
		if match.Text != "" && match.Margin >= p.Threshold { // as a second attempt, which the gate does not send to a teacher
			events[i] = schemas.Candidate{Sentence: s.Sentence, Neutral: match.Text, Origin: schemas.OriginMatched, Attempt: 1, StyleScore: s.StyleScore}
		} else {
			events[i] = schemas.Rejection{Sentence: s.Sentence, Stage: "filter", Reason: "no_match", Neutral: match.Text, Scores: map[string]float64{"match": match.Margin}}
		}
	}
	return events, err
}

// Keep makes the store hold a style's reference corpus and no other, also after it was wiped. Interrupted, it goes on.
func (p *Processor) Keep(ctx context.Context, style schemas.Style) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	filter := vectorstore.Filter{Style: style.Name, Kind: kind}
	if count, err := p.Store.Count(ctx, filter); err != nil || p.stored[style.Name] == (corpus{style.Reference, count}) {
		return err
	}
	texts, err := p.Corpus(ctx, style)
	if err != nil {
		return err
	}
	missing := map[string]bool{}
	for _, text := range texts {
		missing[schemas.SentenceID(style.Name, text)] = true
	}
	var stale []string
	err = p.Store.Scan(ctx, filter, func(point vectorstore.Point) error {
		if !missing[point.ID] {
			stale = append(stale, point.ID)
		}
		missing[point.ID] = false
		return nil
	})
	if err == nil {
		err = p.Store.Delete(ctx, kind, stale)
	}
	wanted := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !missing[schemas.SentenceID(style.Name, text)] })
	for some := range slices.Chunk(wanted, storedAtOnce) {
		if err == nil {
			err = p.store(ctx, style.Name, some)
		}
	}
	if p.stored == nil {
		p.stored = map[string]corpus{}
	}
	if err == nil {
		p.stored[style.Name] = corpus{style.Reference, len(texts)}
	}
	return err
}

func (p *Processor) store(ctx context.Context, style string, texts []string) error {
	vectors, err := p.Embed(ctx, prose.Each(texts, prose.Tidy))
	if err != nil {
		return err
	}
	points := make([]vectorstore.Point, len(texts))
	for i, text := range texts {
		points[i] = vectorstore.Point{ID: schemas.SentenceID(style, text), Style: style, Kind: kind, Text: text, Vector: vectors[i]}
	}
	return p.Store.Upsert(ctx, points)
}
