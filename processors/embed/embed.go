// Package embed gives each sentence a vector and puts it in the vector store.
package embed

import (
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Processor is the embed stage.
type Processor struct {
	Model    string // the embedder's name
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	Store interface {
		Upsert(ctx context.Context, points []vectorstore.Point) error
	}
}

// Process passes on every valid sentence, also one that the store already has: that is a redelivery.
func (p Processor) Process(ctx context.Context, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		if err := errors.Join(schemas.CheckStyle(s.Style), schemas.CheckText(s.Text)); err != nil {
			return nil, fault.Permanent(err)
		}
		texts[i] = s.Text
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	embedded := make([]schemas.Embedded, len(sentences))
	points := make([]vectorstore.Point, len(sentences))
	for i, s := range sentences {
		s.ID = schemas.SentenceID(s.Style, s.Text) // any producer may have written it
		embedded[i] = schemas.Embedded{Sentence: s, Embedder: p.Model, Vector: vectors[i]}
		points[i] = vectorstore.Point{ID: s.ID, Style: s.Style, Kind: vectorstore.KindSentence, Text: s.Text, Vector: vectors[i]}
	}
	return embedded, p.Store.Upsert(ctx, points)
}
