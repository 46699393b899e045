//go:build proving

package proving

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

// benchGuards has the searches take turns on everyday sentences, so that all meet the same noise.
func benchGuards(b *testing.B, generator *inference.Generator) {
	text, err := os.ReadFile(filepath.Join(*dataFolder, "ood", "en.txt"))
	check(b, err)
	texts := strings.Split(strings.TrimSpace(string(text)), "\n")
	nli, err := inference.LoadNLI(trainertest.Graph(b, testkit.NLI, "logits"))
	check(b, err)
	defer func() { check(b, nli.Close()) }()
	verify := func(ctx context.Context, sources, rewrites []string) ([]bool, error) {
		return rerank.Verify(ctx, nli, sources, rewrites)
	}
	searches := []inference.Search{{}, {Guard: true}, {Guard: true, Verify: verify}}
	var took [3]float64
	var replaced [3]int
	for batch := range slices.Chunk(texts, 250) {
		for i, search := range searches {
			took[i] += seconds(func() {
				rewrites, err := generator.Rewrite(b.Context(), batch, search)
				check(b, err)
				for _, r := range rewrites {
					replaced[i] += r.Replaced
				}
			})
		}
	}
	n := float64(len(texts))
	row("Restyling with the guard", "without", "sentences/s", n/took[1], n/took[0], took[0]/took[1])
	row("Restyling with --verify", "without the guard", "sentences/s", n/took[2], n/took[0], took[0]/took[2])
	fmt.Printf("Of %.0f rewrites, the guard replaces %d and --verify %d.\n", n, replaced[1], replaced[2])
}
