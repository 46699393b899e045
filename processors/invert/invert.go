// Package invert has the teacher rewrite each sentence as neutral text, guided by the nearest demonstrations.
package invert

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Processor is the invert stage, for the styles of one embedder. Do not copy it after first use.
type Processor struct {
	Pools interface {
		// Pool returns a style's demonstrations, and whether the pool is ready for use.
		Pool(ctx context.Context, style string) ([]schemas.Demonstration, bool, error)
	}
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	Store interface {
		Upsert(ctx context.Context, points []vectorstore.Point) error
		Delete(ctx context.Context, kind string, ids []string) error
		Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error
		Search(ctx context.Context, filter vectorstore.Filter, vectors [][]float32, limit int) ([][]vectorstore.Match, error)
	}
	Teacher interface {
		// Rewrite pays for a sentence's revision once, however often it is called, and once more after an objection.
		Rewrite(ctx context.Context, sentence schemas.Sentence, objection string, shown []schemas.Demonstration) (schemas.Candidate, error)
	}
	Model          string // the embedder's name
	Demonstrations int    // how many to show
	Fixed          bool   // whether every sentence gets the same ones, and not its nearest
	// Shared gives a sentence its nearest demonstration and the ones nearest to that, so that the prompts of all
	// sentences with the same nearest start alike. Second tries are too few for that, and all get the fixed ones.
	Shared bool

	mu      sync.Mutex
	indexed map[string][]schemas.Demonstration            // by style, the pool that was last put in the store
	around  map[string]map[string][]schemas.Demonstration // by style and demonstration of that pool, what its sentences share
}

// Process emits a Candidate for each sentence, or parks it while its style has no pool or no budget.
func (p *Processor) Process(ctx context.Context, sentences []schemas.Accepted) ([]schemas.Event, error) {
	var events []schemas.Event
	for _, s := range sentences {
		pool, ready, err := p.Pools.Pool(ctx, s.Style)
		if err != nil {
			return nil, err
		}
		if !ready {
			events = append(events, schemas.Parked{Accepted: s, Reason: "no_pool", At: time.Now().UnixMilli()})
			continue
		}
		shown, err := p.choose(ctx, s, pool)
		if err != nil {
			return nil, err
		}
		candidate, err := p.Teacher.Rewrite(ctx, s.Sentence, s.Objection, shown)
		if errors.Is(err, fault.ErrBudget) {
			s.Embedder, s.Vector = "", nil // most of a record's size, and a backlog may be parked many times
			events = append(events, schemas.Parked{Accepted: s, Reason: "budget", At: time.Now().UnixMilli()})
			continue
		} else if err != nil {
			return nil, err
		}
		candidate.StyleScore = s.StyleScore
		events = append(events, candidate)
	}
	return events, nil
}
