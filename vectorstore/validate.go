package vectorstore

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

const maxTextBytes = 16 << 20

var errClosed = errors.New("the vector store is closed")

type identity struct{ kind, id string }

func (p *Point) identity() identity { return identity{p.Kind, p.ID} }

func (s Space) check() error {
	if s.Embedder == "" || !utf8.ValidString(s.Embedder) || s.Dimensions < 1 {
		return fmt.Errorf("a vector store needs an embedder's name and a positive number of dimensions, not %s", s.describe())
	}
	return nil
}

func (s Space) describe() string {
	return fmt.Sprintf("%q (%d dimensions)", s.Embedder, s.Dimensions)
}

// preparePoints checks points and returns copies with unit vectors, keeping the
// last of each identity.
func (s Space) preparePoints(points []Point) ([]*Point, error) {
	prepared := make([]*Point, 0, len(points))
	position := make(map[identity]int, len(points))
	for _, p := range points {
		err := checkText(&p)
		if err == nil {
			p.Vector, err = s.unit(p.Vector)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: point %.80q: %w", ErrInvalid, p.ID, err)
		}
		if i, seen := position[p.identity()]; seen {
			prepared[i] = &p
			continue
		}
		position[p.identity()] = len(prepared)
		prepared = append(prepared, &p)
	}
	return prepared, nil
}

func checkText(p *Point) error {
	switch {
	case p.ID == "":
		return errors.New("it has no id")
	case len(p.ID)+len(p.Style)+len(p.Kind)+len(p.Text) > maxTextBytes:
		return fmt.Errorf("it has more than %d MiB of text", maxTextBytes>>20)
	case !utf8.ValidString(p.ID) || !utf8.ValidString(p.Style) || !utf8.ValidString(p.Kind) || !utf8.ValidString(p.Text):
		return errors.New("it is not valid UTF-8")
	}
	return nil
}

func checkIdentities(kind string, ids []string) error {
	for _, id := range ids {
		if err := checkText(&Point{ID: id, Kind: kind}); err != nil {
			return fmt.Errorf("%w: point %.80q: %w", ErrInvalid, id, err)
		}
	}
	return nil
}

// prepareSearch checks a search and returns its vectors as unit vectors.
func (s Space) prepareSearch(filter Filter, vectors [][]float32, limit int) ([][]float32, error) {
	err := filter.check()
	if err != nil {
		return nil, err
	}
	if limit < 0 {
		return nil, fmt.Errorf("%w: the limit %d is negative", ErrInvalid, limit)
	}
	queries := make([][]float32, len(vectors))
	for i, vector := range vectors {
		if queries[i], err = s.unit(vector); err != nil {
			return nil, fmt.Errorf("%w: query %d: %w", ErrInvalid, i, err)
		}
	}
	return queries, nil
}

func (f Filter) check() error {
	if !utf8.ValidString(f.Style) || !utf8.ValidString(f.Kind) {
		return fmt.Errorf("%w: the filter is not valid UTF-8", ErrInvalid)
	}
	return nil
}

// unit returns a copy of vector with length 1. It sums in float64, where no
// float32's square overflows or vanishes.
func (s Space) unit(vector []float32) ([]float32, error) {
	if len(vector) != s.Dimensions {
		return nil, fmt.Errorf("its vector has %d dimensions, not %d", len(vector), s.Dimensions)
	}
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	length := math.Sqrt(squares)
	switch {
	case math.IsNaN(length) || math.IsInf(length, 0):
		return nil, errors.New("its vector holds a NaN or an infinity")
	case length == 0:
		return nil, errors.New("its vector is all zeros")
	case math.Abs(length-1) < 1e-6:
		length = 1 // so that a scanned point, upserted again, is unchanged
	}
	scaled := make([]float32, len(vector))
	for i, x := range vector {
		scaled[i] = float32(float64(x) / length)
	}
	return scaled, nil
}
