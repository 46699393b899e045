//go:build proving

package proving

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// BenchmarkPeersAtAdapter trains the default student on the demo's pairs, and restyles with and without the check of meaning.
func BenchmarkPeersAtAdapter(b *testing.B) {
	settings, err := config.Load(config.Files{}, nil, nil)
	check(b, err)
	library, err := app.OpenLibrary(b.TempDir(), &settings, io.Discard)
	check(b, err)
	defer func() { check(b, library.Close()) }()
	base := language.Of(language.English).Teacher
	job := pytorch.Job{Kind: pytorch.Generator, Base: testkit.Model(b, base), Epochs: 1}
	check(b, corpus.Options{}.Read("../../../examples/pirate/pairs.tsv", corpus.Pairs, func(row corpus.Row) error {
		job.New = append(job.New, pytorch.Pair{Neutral: row.Neutral, Stylized: row.Stylized})
		return row.Problem
	}))
	check(b, os.MkdirAll(library.Store.String(), 0o700))
	checkpoint, err := library.Store.Publish(b.Context(), trainertest.Train(b, job), schemas.Checkpoint{Job: "pirate-0001", Base: base})
	check(b, err)
	generator, err := library.Generator(b.Context(), checkpoint)
	check(b, err)
	defer func() { check(b, generator.Close()) }()
	judge, err := library.Judge(b.Context(), schemas.Style{Language: language.English}, checkpoint)
	check(b, err)
	benchChecks(b, "an adapter", generator, judge, 200)
}

// benchChecks has the searches take turns on everyday sentences, so that all meet the same noise.
func benchChecks(b *testing.B, student string, generator *restyle.Generator, judge *meaning.Judge, sentences int) {
	text, err := os.ReadFile(filepath.Join(*dataFolder, "ood", "en.txt"))
	check(b, err)
	texts := strings.Split(strings.TrimSpace(string(text)), "\n")[:sentences]
	var took [2]float64
	var replaced int
	for batch := range slices.Chunk(texts, sentences/2) {
		for i, options := range []restyle.Options{{}, {Judge: judge}} {
			took[i] += seconds(func() {
				results, err := generator.Restyle(b.Context(), batch, options)
				check(b, err)
				for _, r := range results {
					replaced += i * r.Replaced
				}
			})
		}
	}
	n := float64(len(texts))
	row("Restyling with "+student+", checked", "unchecked", "sentences/s", n/took[1], n/took[0], took[0]/took[1])
	fmt.Printf("Of %.0f rewrites, the check replaces %d.\n", n, replaced)
}
