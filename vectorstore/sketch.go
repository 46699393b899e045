package vectorstore

import "math/bits"

const (
	// exactPoints is the most points that a search compares with its query in full.
	exactPoints = 8192
	// Beyond that it does so for the points with the nearest sketches: so many, and some more for each match.
	leastCandidates, candidatesPerMatch = 512, 16
)

// sketch holds a bit for each dimension of each point: which side of the centre it lies on. Near
// points differ in few bits. It only grows, so a copy stays usable.
type sketch struct {
	centre []float32
	points []*Point
	signs  []uint64
	seen   int // how many of the store's points it has been offered
}

func newSketch(points []*Point) *sketch {
	centre := make([]float32, len(points[0].Vector))
	for _, p := range points {
		for d, x := range p.Vector {
			centre[d] += x / float32(len(points))
		}
	}
	return &sketch{centre: centre}
}

// extend takes in those of the store's points that are new to it and pass the filter.
func (s *sketch) extend(all []*Point, filter Filter) {
	for _, p := range all[s.seen:] {
		if filter.matches(p.Style, p.Kind) {
			s.points, s.signs = append(s.points, p), s.appendSigns(s.signs, p.Vector)
		}
	}
	s.seen = len(all)
}

func (s *sketch) appendSigns(signs []uint64, vector []float32) []uint64 {
	for d, x := range vector {
		if d%64 == 0 {
			signs = append(signs, 0)
		}
		if x > s.centre[d] {
			signs[len(signs)-1] |= 1 << (d % 64)
		}
	}
	return signs
}

// candidates returns the points that may be among a query's limit nearest. Distances is room for a value a point.
func (s *sketch) candidates(query []float32, limit int, distances []int32) (near []*Point) {
	own, tally := s.appendSigns(nil, query), make([]int, len(query)+1)
	for i := range distances {
		distance, signs := 0, s.signs[i*len(own):][:len(own)]
		for w, word := range own {
			distance += bits.OnesCount64(word ^ signs[w])
		}
		distances[i] = int32(distance)
		tally[distance]++
	}
	farthest := -1
	for wanted := min(len(s.points), leastCandidates+candidatesPerMatch*min(limit, len(s.points))); wanted > 0; wanted -= tally[farthest] {
		farthest++
	}
	for i, distance := range distances {
		if int(distance) <= farthest {
			near = append(near, s.points[i])
		}
	}
	return near
}
