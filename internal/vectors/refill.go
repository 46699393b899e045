package vectors

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	checkInterval = 5 * time.Second
	// lease is how long a partition is left to the worker that last moved its marker.
	lease      = 30 * time.Second
	chunkBytes = 64 << 10
	batch      = 256
)

// marker says how far a partition of the sentences topic has been refilled, and is stored as a point's text. A wipe takes the markers
// with it, which is how it is noticed. Workers share the partitions, and a refill resumes. Losing one only causes a refill.
type marker struct {
	Next   int64  `json:"next"`
	End    int64  `json:"end"` // the embed stage stores what lies beyond
	Worker string `json:"worker"`
	At     int64  `json:"at"`
}

func (m marker) done() bool { return m.Next >= m.End }

// prepare marks a new stream's store as full, so it must come before the first sentence is embedded.
func (s Space) prepare(ctx context.Context) error {
	embedded, err := topics.Embedded.Ends(ctx, s.spaces.Kafka)
	if err != nil || slices.Max(embedded) > 0 {
		return err
	}
	ends, err := topics.Sentences.Ends(ctx, s.spaces.Kafka)
	for partition := 0; err == nil && partition < len(ends); partition++ {
		err = s.mark(ctx, partition, marker{})
	}
	return err
}

// full reports whether the store has every sentence that has been embedded.
func (s Space) full(ctx context.Context) (bool, error) {
	markers, err := s.markers(ctx)
	return !slices.ContainsFunc(markers, func(m marker) bool { return !m.done() }), err
}

// refill fills the store again whenever it has lost its points, until ctx ends.
func (s Space) refill(ctx context.Context) {
	for worker := rand.Text(); ctx.Err() == nil; {
		// The stages report a store that fails.
		if worked, err := s.step(ctx, worker); !worked || err != nil {
			fault.Sleep(ctx, checkInterval)
		}
	}
}

// step refills a chunk of one partition, if one is free.
func (s Space) step(ctx context.Context, worker string) (worked bool, err error) {
	markers, err := s.markers(ctx)
	partition := slices.IndexFunc(markers, func(m marker) bool {
		return !m.done() && (m.Worker == worker || time.Since(time.UnixMilli(m.At)) > lease)
	})
	if err != nil || partition < 0 {
		return false, err
	}
	m := markers[partition]
	if m.Worker != worker {
		slog.Info("refilling the vector store from the sentences topic", "partition", partition, "from", m.Next, "to", m.End)
		m.Worker, m.At = worker, time.Now().UnixMilli()
		return true, s.mark(ctx, partition, m)
	}
	chunk, err := topics.Sentences.Read(ctx, s.spaces.Kafka, partition, m.Next, chunkBytes)
	var sentences []schemas.Sentence
	for _, entry := range chunk.Entries {
		if embed.Check(entry.Event) == nil {
			sentences = append(sentences, entry.Event)
		}
	}
	for some := range slices.Chunk(sentences, batch) {
		if err == nil {
			_, err = topics.ByLane(s.embedOwn)(ctx, some)
		}
	}
	if err != nil {
		return false, err
	}
	// If the marker has changed, the store was wiped again, or another worker has taken over.
	if markers, err = s.markers(ctx); err != nil || markers[partition] != m {
		return true, err
	}
	m.Next, m.At = chunk.Next, time.Now().UnixMilli()
	return true, s.mark(ctx, partition, m)
}

// embedOwn passes over a style of another embedder. The embed stage has yet to reach one without a language, and will store all of it.
func (s Space) embedOwn(ctx context.Context, name string, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
	v := s.spaces
	if style, err := v.Styles.Get(ctx, name); err != nil || !v.Styles.HasLanguage(name) || v.Library.EmbedderName(style) != s.Model {
		return nil, err
	}
	return s.Embed(ctx, sentences)
}

// markers makes up one for each partition that has none.
func (s Space) markers(ctx context.Context) ([]marker, error) {
	stored := map[string]string{}
	err := s.Store.Scan(ctx, vectorstore.Filter{Kind: vectorstore.KindMarker}, func(point vectorstore.Point) error {
		stored[point.ID] = point.Text
		return nil
	})
	if err != nil {
		return nil, err
	}
	ends, err := topics.Sentences.Ends(ctx, s.spaces.Kafka)
	markers := make([]marker, len(ends))
	for partition, end := range ends {
		if json.Unmarshal([]byte(stored[s.markerID(partition)]), &markers[partition]) != nil {
			markers[partition] = marker{End: end}
		}
	}
	return markers, err
}

func (s Space) mark(ctx context.Context, partition int, m marker) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	point := vectorstore.Point{ID: s.markerID(partition), Kind: vectorstore.KindMarker, Text: string(text), Vector: make([]float32, s.Embedder.Dimensions())}
	point.Vector[0] = 1
	return s.Store.Upsert(ctx, []vectorstore.Point{point})
}

func (s Space) markerID(partition int) string {
	if s.Embedder.ByFirstToken { // so that a collection which such a model once filled with means is filled again
		return fmt.Sprint("refill-first-", partition)
	}
	return fmt.Sprint("refill-1-", partition)
}
