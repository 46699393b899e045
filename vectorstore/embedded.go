package vectorstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// OpenEmbedded opens the store in dir, creating it if need be. It holds every
// point in memory, and keeps them in a file that survives a crash at any moment.
// One process at a time can have it open. A search of up to 8,192 points is
// exact; a larger one may miss a match that is little nearer than the rest.
func OpenEmbedded(dir string, space Space) (Store, error) {
	s := &embedded{space: space, lock: flock.New(filepath.Join(dir, "lock")), path: filepath.Join(dir, journalName)}
	if err := s.open(); err != nil {
		return nil, fmt.Errorf("open the vector store in %s: %w", dir, err)
	}
	return s, nil
}

type embedded struct {
	space Space
	path  string // of the journal
	lock  *flock.Flock

	// writing orders writers, so that readers need not wait for the disk.
	writing sync.Mutex
	journal *journal
	deleted bool // whether the journal still holds points that were deleted

	// Changing the fields below takes both writing and mu; reading takes either.
	// A stored Point is never changed, so readers keep using it without a lock.
	mu       sync.RWMutex
	points   []*Point
	position map[identity]int
	byKind   map[string][]int // positions, so that a search of the few demonstrations skips the many sentences
	counts   map[Filter]int
	closed   bool

	sketches  map[Filter]*sketch // for the large searches; a reader that uses it also takes sketching
	sketching sync.Mutex
}

func (s *embedded) open() error {
	if err := s.space.check(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o750); err != nil {
		return err
	}
	if locked, err := s.lock.TryLock(); !locked {
		return cmp.Or(err, errors.New("another process has it open; stop that process, or use Qdrant to share vectors between processes"))
	}
	s.hold(nil)
	if err := s.load(); err != nil {
		return errors.Join(err, s.lock.Unlock())
	}
	return nil
}

// load reads the journal, and writes it afresh if it holds deleted points, or most of it is superseded.
func (s *embedded) load() (err error) {
	records := 0
	s.journal, err = openJournal(s.path, s.space, func(p *Point) {
		s.put(p)
		records++
		s.deleted = s.deleted || p.isTombstone()
	})
	if err != nil || !s.deleted && records <= 2*len(s.points) {
		return err
	}
	s.hold(slices.DeleteFunc(s.points, (*Point).isTombstone))
	if err := errors.Join(s.journal.close(), writeJournal(s.path, s.space, s.points)); err != nil {
		return err
	}
	s.journal, err = openJournal(s.path, s.space, func(*Point) {})
	s.deleted = false
	return err
}

// hold replaces the points in memory.
func (s *embedded) hold(points []*Point) {
	s.points, s.position, s.byKind, s.counts = nil, map[identity]int{}, map[string][]int{}, map[Filter]int{}
	s.sketches = map[Filter]*sketch{}
	for _, p := range points {
		s.put(p)
	}
}

func (s *embedded) put(p *Point) {
	s.counts[Filter{p.Style, p.Kind}]++
	if i, ok := s.position[p.identity()]; ok {
		s.counts[Filter{s.points[i].Style, p.Kind}]--
		s.points[i] = p
		clear(s.sketches)
		return
	}
	s.position[p.identity()] = len(s.points)
	s.byKind[p.Kind] = append(s.byKind[p.Kind], len(s.points))
	s.points = append(s.points, p)
}

func (s *embedded) holds(p *Point) bool {
	i, ok := s.position[p.identity()]
	return ok && s.points[i].Style == p.Style && s.points[i].Text == p.Text && slices.Equal(s.points[i].Vector, p.Vector)
}

func (s *embedded) ready(ctx context.Context) error {
	if s.closed {
		return errClosed
	}
	return ctx.Err()
}

func (s *embedded) Upsert(ctx context.Context, points []Point) error {
	prepared, err := s.space.preparePoints(points)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.ready(ctx); err != nil {
		return err
	}
	for batch := range slices.Chunk(slices.DeleteFunc(prepared, s.holds), pointsPerFrame) {
		if err := s.journal.append(batch); err != nil {
			return fmt.Errorf("write to the vector store: %w", err)
		}
		s.mu.Lock()
		for _, p := range batch {
			s.put(p)
		}
		s.mu.Unlock()
	}
	return nil
}

func (s *embedded) Delete(ctx context.Context, kind string, ids []string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := cmp.Or(checkIdentities(kind, ids), s.ready(ctx)); err != nil {
		return err
	}
	var tombstones []*Point
	doomed, zeros := map[*Point]bool{}, make([]float32, s.space.Dimensions)
	for _, id := range ids {
		if i, ok := s.position[identity{kind, id}]; ok {
			doomed[s.points[i]], tombstones = true, append(tombstones, &Point{ID: id, Kind: kind, Vector: zeros})
		}
	}
	for batch := range slices.Chunk(tombstones, pointsPerFrame) {
		if err := s.journal.append(batch); err != nil {
			return fmt.Errorf("write to the vector store: %w", err)
		}
	}
	if len(doomed) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hold(slices.DeleteFunc(s.points, func(p *Point) bool { return doomed[p] }))
		s.deleted = true
	}
	return nil
}

func (f Filter) matches(style, kind string) bool {
	return (f.Style == "" || f.Style == style) && (f.Kind == "" || f.Kind == kind)
}

// snapshot returns the points that pass a filter, with their signs if those are wanted and the points are many.
func (s *embedded) snapshot(ctx context.Context, filter Filter, signs bool) (sketch, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if err := s.ready(ctx); err != nil {
		return sketch{}, err
	}
	if !signs || s.count(filter) <= exactPoints {
		return sketch{points: s.selectPoints(filter)}, nil
	}
	s.sketching.Lock()
	defer s.sketching.Unlock()
	if s.sketches[filter] == nil {
		s.sketches[filter] = newSketch(s.selectPoints(filter))
	}
	s.sketches[filter].extend(s.points, filter)
	return *s.sketches[filter], nil
}

func (s *embedded) selectPoints(filter Filter) []*Point {
	selected := make([]*Point, 0, s.count(filter))
	for kind, positions := range s.byKind {
		if filter.Kind != "" && filter.Kind != kind {
			continue
		}
		for _, i := range positions {
			if p := s.points[i]; filter.matches(p.Style, p.Kind) {
				selected = append(selected, p)
			}
		}
	}
	return selected
}

func (s *embedded) Search(ctx context.Context, filter Filter, vectors [][]float32, limit int) ([][]Match, error) {
	queries, err := s.space.prepareSearch(filter, vectors, limit)
	if err != nil {
		return nil, err
	}
	among, err := s.snapshot(ctx, filter, true)
	if err != nil {
		return nil, err
	}
	return nearest(ctx, among, queries, limit)
}

func (s *embedded) Scan(ctx context.Context, filter Filter, visit func(Point) error) error {
	if err := filter.check(); err != nil {
		return err
	}
	selected, err := s.snapshot(ctx, filter, false)
	if err != nil {
		return err
	}
	for _, stored := range selected.points {
		if err := ctx.Err(); err != nil {
			return err
		}
		p := *stored
		p.Vector = slices.Clone(p.Vector)
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

func (s *embedded) Count(ctx context.Context, filter Filter) (int, error) {
	if err := filter.check(); err != nil {
		return 0, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if err := s.ready(ctx); err != nil {
		return 0, err
	}
	return s.count(filter), nil
}

func (s *embedded) count(filter Filter) int {
	total := 0
	for group, n := range s.counts {
		if filter.matches(group.Style, group.Kind) {
			total += n
		}
	}
	return total
}

func (s *embedded) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	err := s.journal.close()
	if s.deleted && err == nil {
		err = writeJournal(s.path, s.space, s.points)
	}
	s.closed, s.points, s.position, s.byKind, s.sketches = true, nil, nil, nil, nil
	return errors.Join(err, s.lock.Unlock())
}
