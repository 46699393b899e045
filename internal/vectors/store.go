package vectors

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/vectorstore"
)

// patientStore makes a failing vector store pause a stage, so that an outage dead-letters nothing.
// It opens the store again after a failure, which creates a collection that has been deleted.
type patientStore struct {
	open func(context.Context) (vectorstore.Store, error)

	mu      sync.Mutex
	current vectorstore.Store
}

func (s *patientStore) use(ctx context.Context, call func(vectorstore.Store) error) (err error) {
	if ctx.Err() != nil { // a call that has outlived its stage must not open the store again
		return ctx.Err()
	}
	s.mu.Lock()
	if s.current == nil {
		s.current, err = s.open(ctx)
	}
	store := s.current
	s.mu.Unlock()
	if err == nil {
		err = call(store)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.Is(err, vectorstore.ErrInvalid):
		return fault.Permanent(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if store != nil && s.current == store && !errors.Is(err, vectorstore.ErrUnavailable) {
		_, s.current = store.Close(), nil
	}
	return fault.Outage(2*time.Second, fmt.Errorf("the vector store is failing: %w", err))
}

func (s *patientStore) Upsert(ctx context.Context, points []vectorstore.Point) error {
	return s.use(ctx, func(store vectorstore.Store) error { return store.Upsert(ctx, points) })
}

func (s *patientStore) Delete(ctx context.Context, kind string, ids []string) error {
	return s.use(ctx, func(store vectorstore.Store) error { return store.Delete(ctx, kind, ids) })
}

func (s *patientStore) Search(ctx context.Context, filter vectorstore.Filter, vectors [][]float32, limit int) (matches [][]vectorstore.Match, err error) {
	err = s.use(ctx, func(store vectorstore.Store) (err error) {
		matches, err = store.Search(ctx, filter, vectors, limit)
		return err
	})
	return matches, err
}

func (s *patientStore) Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error {
	return s.use(ctx, func(store vectorstore.Store) error { return store.Scan(ctx, filter, visit) })
}

func (s *patientStore) Count(ctx context.Context, filter vectorstore.Filter) (count int, err error) {
	err = s.use(ctx, func(store vectorstore.Store) (err error) {
		count, err = store.Count(ctx, filter)
		return err
	})
	return count, err
}

// Close leaves the store to be opened again at its next use.
func (s *patientStore) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		err, s.current = s.current.Close(), nil
	}
	return err
}

// refilledStore keeps a stage from acting on the part of a style that a refill has reached.
type refilledStore struct {
	vectorstore.Store
	space Space
}

func (r refilledStore) Count(ctx context.Context, filter vectorstore.Filter) (int, error) {
	if full, err := r.space.full(ctx); err != nil {
		return 0, err
	} else if !full {
		return 0, fault.Wait(time.Second, "the vector store to be refilled")
	}
	return r.Store.Count(ctx, filter)
}
