//go:build proving

package proving

import (
	"fmt"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/vectorstore"
)

const fewer, more = 10_000, 100_000

// BenchmarkPeersAtGrowthOfTheStream takes one style from nothing to its pairs, with every clustering, and reads those.
// The embedder and the teacher are stand-ins that take no time, so they hide nothing.
func BenchmarkPeersAtGrowthOfTheStream(b *testing.B) {
	each := func(sentences int) float64 {
		s := newSite(b, nil, newTeacher(b, 0))
		s.settings["curate.size"] = "80"
		return 1000 / float64(sentences) * seconds(func() {
			s.ingest("pirate", 0, sentences, "--wait")
			s.run("export", "pairs", "--style", "pirate")
		})
	}
	small, large := each(fewer), each(more)
	row("The stream, at 100,000", "at 10,000", "ms/sentence", large, small, large/small)
}

// BenchmarkPeersAtGrowthOfTheSearch embeds sentences and looks for their near-duplicates, in rounds as synthesis does.
// Beyond the corpus, each stored vector is a blend of two real ones.
func BenchmarkPeersAtGrowthOfTheSearch(b *testing.B) {
	check(b, inference.Init(testkit.Runtime(b)))
	embedder, err := inference.LoadEmbedder(trainertest.Graph(b, embedderModel, "states"))
	check(b, err)
	store, err := vectorstore.OpenEmbedded(b.TempDir(), vectorstore.Space{Embedder: miniLM, Dimensions: embedder.Dimensions()})
	check(b, err)
	defer func() { check(b, embedder.Close()); check(b, store.Close()) }()
	_, neutral, stylized := shakespeare(b, "train.tsv", fewer)
	genuine, err := embedder.Embed(b.Context(), stylized)
	check(b, err)

	var points []vectorstore.Point
	each := func(stored int) float64 {
		for n := len(points); n < stored; n++ {
			vector := slices.Clone(genuine[n%fewer])
			for d := 0; n >= fewer && d < len(vector); d++ {
				vector[d] += genuine[(n+n/fewer*997)%fewer][d]
			}
			points = append(points, vectorstore.Point{ID: fmt.Sprint(n), Style: "bard", Kind: vectorstore.KindSentence, Vector: vector})
		}
		check(b, store.Upsert(b.Context(), points))
		var queries [][]float32
		var matches [][]vectorstore.Match
		took := seconds(func() {
			for round := range slices.Chunk(neutral[:4000], 16) {
				vectors, err := embedder.Embed(b.Context(), round)
				check(b, err)
				found, err := store.Search(b.Context(), vectorstore.Filter{Style: "bard"}, vectors, 1)
				check(b, err)
				queries, matches = append(queries, vectors...), append(matches, found...)
			}
		})
		missed := make([]bool, 500)
		check(b, store.Scan(b.Context(), vectorstore.Filter{}, func(p vectorstore.Point) error {
			for i := range missed {
				missed[i] = missed[i] || kmeans.Dot(queries[8*i], p.Vector) > matches[8*i][0].Score+1e-5
			}
			return nil
		}))
		fmt.Printf("Among %d points, %d of 500 searches found the nearest.\n", stored, len(slices.DeleteFunc(missed, func(m bool) bool { return m })))
		return 1000 * took / float64(len(queries))
	}
	small, large := each(fewer), each(more)
	row("Embedding and near-duplicate search, at 100,000", "at 10,000", "ms/sentence", large, small, large/small)
}
