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
		Delete(ctx context.Context, kind string, ids []string) error
	}
}

// Process passes on every valid sentence, also one that the store already has: that is a redelivery.
// A retraction is passed on too, once its vectors are gone.
func (p Processor) Process(ctx context.Context, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
	var texts []string
	for _, s := range sentences {
		if err := Check(s); err != nil {
			return nil, fault.Permanent(err)
		}
		if !s.Retracted {
			texts = append(texts, s.Text)
		}
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	embedded, newest := make([]schemas.Embedded, len(sentences)), map[string]schemas.Embedded{}
	for i, s := range sentences {
		s.ID = schemas.SentenceID(s.Style, s.Text) // any producer may have written it
		if embedded[i] = (schemas.Embedded{Sentence: s, Embedder: p.Model}); !s.Retracted {
			embedded[i].Vector, vectors = vectors[0], vectors[1:]
		}
		if other, seen := newest[s.ID]; !seen || s.Revision > other.Revision {
			newest[s.ID] = embedded[i]
		}
	}
	return embedded, p.store(ctx, newest)
}

// Check reports why a sentence cannot enter the stream.
func Check(s schemas.Sentence) error {
	return errors.Join(schemas.CheckStyle(s.Style), schemas.CheckText(s.Text))
}

func (p Processor) store(ctx context.Context, sentences map[string]schemas.Embedded) error {
	var points []vectorstore.Point
	var retracted []string
	for id, s := range sentences {
		point := vectorstore.Point{ID: id, Style: s.Style, Kind: vectorstore.KindSentence, Text: s.Text, Vector: s.Vector}
		if s.Synthetic {
			point.Kind = vectorstore.KindSynthetic
		}
		if s.Retracted {
			retracted = append(retracted, id)
		} else {
			points = append(points, point)
		}
	}
	for _, kind := range []string{vectorstore.KindSentence, vectorstore.KindSynthetic, vectorstore.KindDemonstration} {
		if err := p.Store.Delete(ctx, kind, retracted); err != nil {
			return err
		}
	}
	return p.Store.Upsert(ctx, points)
}
