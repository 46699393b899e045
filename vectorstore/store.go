// Package vectorstore keeps sentence embeddings and finds the nearest ones.
//
// [OpenEmbedded] gives a store inside the process that needs no server, and
// [OpenQdrant] one that many processes share. Both keep the contract of [Store].
package vectorstore

import (
	"context"
	"errors"
)

// ErrInvalid is wrapped by errors that a point or query itself causes: a vector
// of the wrong size, with a NaN or infinity, or all zeros; a missing id; invalid
// UTF-8; more than 16 MiB of text; a negative limit. Repeating such a call
// cannot help. Any other error from a [Store] may pass.
var ErrInvalid = errors.New("invalid input for the vector store")

// ErrUnavailable is wrapped by errors that say that the server did not answer.
var ErrUnavailable = errors.New("the server does not answer")

// A Space says which vectors a store holds. Vectors of different embedders
// cannot be compared, so a store opens only with the Space that created it.
type Space struct {
	Embedder   string
	Dimensions int
}

// A Point is a text with its embedding. Kind and ID together identify it.
type Point struct {
	ID, Style, Kind, Text string
	Vector                []float32
}

// A Filter selects points. An empty field matches every value.
type Filter struct {
	Style, Kind string
}

// A Match is a point found by a search.
type Match struct {
	ID, Text string
	// Score is the cosine similarity to the query, from -1 to 1 up to rounding.
	Score float32
}

// A Store holds the points of one [Space]. It is safe for concurrent use, and
// shares no slice with its callers.
type Store interface {
	// Upsert stores points, replacing any with the same identity; within one call
	// the last wins. They are durable and searchable when it returns nil. If one
	// is invalid, none is stored. After any other error some may be, and the call
	// is safe to repeat.
	Upsert(ctx context.Context, points []Point) error

	// Delete removes the points of a kind that have these ids, where there are any. Like
	// Upsert it is durable when it returns nil, and safe to repeat.
	Delete(ctx context.Context, kind string, ids []string) error

	// Search returns up to limit matches for each vector, nearest first. The
	// order of equal scores is not defined.
	Search(ctx context.Context, filter Filter, vectors [][]float32, limit int) ([][]Match, error)

	// Scan calls visit once for each point, in no defined order, with its vector
	// scaled to length 1. It stops at visit's first error and returns it. visit
	// may use the store; points written meanwhile may or may not be visited.
	Scan(ctx context.Context, filter Filter, visit func(Point) error) error

	// Count returns the exact number of points.
	Count(ctx context.Context, filter Filter) (int, error)

	// Close releases the store. Later calls fail, except further calls of Close.
	Close() error
}
