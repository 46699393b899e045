package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/vectorstore"
)

// patientStore makes a failing vector store pause a stage, so that an outage dead-letters nothing.
type patientStore struct{ vectorstore.Store }

func (s patientStore) Upsert(ctx context.Context, points []vectorstore.Point) error {
	return blame(s.Store.Upsert(ctx, points))
}

func (s patientStore) Search(ctx context.Context, filter vectorstore.Filter, vectors [][]float32, limit int) ([][]vectorstore.Match, error) {
	matches, err := s.Store.Search(ctx, filter, vectors, limit)
	return matches, blame(err)
}

func (s patientStore) Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error {
	return blame(s.Store.Scan(ctx, filter, visit))
}

func (s patientStore) Count(ctx context.Context, filter vectorstore.Filter) (int, error) {
	count, err := s.Store.Count(ctx, filter)
	return count, blame(err)
}

func blame(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, vectorstore.ErrInvalid):
		return fault.Permanent(err)
	}
	return fault.Outage(2*time.Second, fmt.Errorf("the vector store is failing: %w", err))
}
