// Package mining makes pairs from two unaligned corpora, by iterative matching and translation (IMaT).
package mining

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/idiolect/idiolect/vectorstore"
)

const (
	// neighbours is the k of the ratio margin, as its authors chose it.
	neighbours = 4
	chunk      = 1024

	neutralKind, stylizedKind = "neutral", "stylized"
)

// Matcher finds the sentences of two corpora that say the same. It keeps only each one's nearest on the other side.
type Matcher struct {
	Store     vectorstore.Store // empty at first
	Embed     func(ctx context.Context, texts []string) ([][]float32, error)
	Cosine    bool    // whether a match is scored by plain similarity, and not by its ratio margin
	Threshold float64 // the least score of a match
	Progress  func(what string, done, total int)

	ofStylized []nearest
}

// Match is two sentences, by their places in the corpora.
type Match struct {
	Neutral, Stylized int
	Score             float64
}

// nearest is a sentence's neighbours on the other side. Their ids are their places.
type nearest = []vectorstore.Match

func placeOf(id string) int {
	place, _ := strconv.Atoi(id) // the store has only what the matcher has put there
	return place
}

// Match returns the matches, the best first. Each sentence proposes its best neighbour, and none is used twice.
func (m *Matcher) Match(ctx context.Context, neutral, stylized []string) (matches []Match, err error) {
	var ofNeutral []nearest
	if err = m.store(ctx, neutralKind, neutral); err == nil {
		err = m.store(ctx, stylizedKind, stylized)
	}
	if err == nil {
		ofNeutral, err = m.across(ctx, neutralKind, stylizedKind, len(neutral))
	}
	if err == nil {
		m.ofStylized, err = m.across(ctx, stylizedKind, neutralKind, len(stylized))
	}
	if err != nil {
		return nil, err
	}
	for i, own := range ofNeutral {
		if j, score := m.best(own, m.ofStylized); j >= 0 {
			matches = append(matches, Match{i, j, score})
		}
	}
	for j, own := range m.ofStylized {
		if i, score := m.best(own, ofNeutral); i >= 0 {
			matches = append(matches, Match{i, j, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	usedNeutral, usedStylized := make([]bool, len(neutral)), make([]bool, len(stylized))
	var kept []Match
	for _, match := range matches {
		if !usedNeutral[match.Neutral] && !usedStylized[match.Stylized] {
			usedNeutral[match.Neutral], usedStylized[match.Stylized], kept = true, true, append(kept, match)
		}
	}
	return kept, nil
}

// Rematch follows Match. It returns the place of each text's match in the stylized corpus, or -1.
func (m *Matcher) Rematch(ctx context.Context, texts []string) (places []int, _ error) {
	for some := range slices.Chunk(texts, chunk) {
		vectors, err := m.Embed(ctx, some)
		if err != nil {
			return nil, err
		}
		found, err := m.Store.Search(ctx, vectorstore.Filter{Kind: stylizedKind}, vectors, neighbours)
		if err != nil {
			return nil, err
		}
		for _, own := range found {
			place, _ := m.best(own, m.ofStylized)
			places = append(places, place)
		}
	}
	return places, nil
}

// best returns -1 if no neighbour reaches the threshold.
func (m *Matcher) best(own nearest, others []nearest) (place int, top float64) {
	place = -1
	for _, match := range own {
		other, score := placeOf(match.ID), float64(match.Score)
		if !m.Cosine {
			score = margin(match, own, others[other])
		}
		if score >= m.Threshold && (place < 0 || score > top) {
			place, top = other, score
		}
	}
	return place, top
}

func (m *Matcher) store(ctx context.Context, kind string, texts []string) error {
	for from := 0; from < len(texts); from += chunk {
		vectors, err := m.Embed(ctx, texts[from:min(from+chunk, len(texts))])
		if err != nil {
			return err
		}
		points := make([]vectorstore.Point, len(vectors))
		for i, vector := range vectors {
			points[i] = vectorstore.Point{ID: strconv.Itoa(from + i), Kind: kind, Vector: vector}
		}
		if err := m.Store.Upsert(ctx, points); err != nil {
			return err
		}
		m.Progress("embedding the "+kind+" sentences", from+len(points), len(texts))
	}
	return nil
}

// across finds the neighbours of each of one side's sentences.
func (m *Matcher) across(ctx context.Context, from, to string, total int) ([]nearest, error) {
	all, done := make([]nearest, total), 0
	var places []int
	var vectors [][]float32
	return all, m.Store.Scan(ctx, vectorstore.Filter{Kind: from}, func(point vectorstore.Point) error {
		places, vectors = append(places, placeOf(point.ID)), append(vectors, point.Vector)
		if done++; len(places) < chunk && done < total {
			return nil
		}
		found, err := m.Store.Search(ctx, vectorstore.Filter{Kind: to}, vectors, neighbours)
		for i, own := range found {
			all[places[i]] = own
		}
		places, vectors = places[:0], vectors[:0]
		m.Progress("matching the "+from+" sentences", done, total)
		return err
	})
}
