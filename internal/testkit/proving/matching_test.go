//go:build proving

package proving

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/mining"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/vectorstore"
)

const trainingPairs = 18_395

// BenchmarkMatchingKnownPairs drops a different third of each side of the shuffled training pairs, and matches what is left.
func BenchmarkMatchingKnownPairs(b *testing.B) {
	pairs, _, _ := shakespeare(b, "train.tsv", trainingPairs)
	rand.New(rand.NewPCG(6, 6)).Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	var neutral, stylized []string
	for i, pair := range pairs {
		if i%3 != 0 {
			neutral = append(neutral, pair.Neutral)
		}
		if i%3 != 1 {
			stylized = append(stylized, pair.Stylized)
		}
	}
	neutral, stylized = slices.Compact(slices.Sorted(slices.Values(neutral))), slices.Compact(slices.Sorted(slices.Values(stylized)))
	truth := map[[2]string]bool{}
	for _, pair := range pairs {
		_, hasNeutral := slices.BinarySearch(neutral, pair.Neutral)
		if _, hasStylized := slices.BinarySearch(stylized, pair.Stylized); hasNeutral && hasStylized {
			truth[[2]string{pair.Neutral, pair.Stylized}] = true
		}
	}
	fmt.Printf("%d neutral and %d stylized sentences hold %d true pairs.\n", len(neutral), len(stylized), len(truth))

	check(b, inference.Init(testkit.Runtime(b)))
	embedder, err := inference.LoadEmbedder(trainertest.Graph(b, embedderModel, "states"))
	check(b, err)
	for score, thresholds := range map[string][]float64{"margin": {1, 1.05, 1.1, 1.15, 1.2, 1.3}, "cosine": {0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8}} {
		store, err := vectorstore.OpenEmbedded(b.TempDir(), vectorstore.Space{Embedder: miniLM, Dimensions: embedder.Dimensions()})
		check(b, err)
		matcher := mining.Matcher{Store: store, Embed: embedder.Embed, Cosine: score == "cosine", Progress: func(string, int, int) {}}
		matches, err := matcher.Match(b.Context(), neutral, stylized)
		check(b, err)
		check(b, store.Close())
		for _, threshold := range thresholds {
			var found, right float64
			for _, m := range matches {
				if m.Score < threshold {
					break
				} else if found++; truth[[2]string{neutral[m.Neutral], stylized[m.Stylized]}] {
					right++
				}
			}
			all := float64(len(truth))
			fmt.Printf("| %s | %g | %.0f | %.1f%% | %.1f%% | %.3f |\n", score, threshold, found, 100*right/found, 100*right/all, 2*right/(found+all))
		}
	}
}

// BenchmarkMatchingAtScale runs the command on 100,000 sentences a side, each the first words of two lines.
func BenchmarkMatchingAtScale(b *testing.B) {
	_, neutral, stylized := shakespeare(b, "train.tsv", trainingPairs)
	file := func(lines []string) string {
		start := func(n int) string {
			words := strings.Fields(lines[n])
			return strings.Join(words[:min(4, len(words))], " ")
		}
		random, made := rand.New(rand.NewPCG(1, uint64(len(lines[0])))), map[string]bool{}
		var text strings.Builder
		for len(made) < 100_000 {
			if line := start(random.IntN(len(lines))) + " " + start(random.IntN(len(lines))) + "\n"; !made[line] {
				made[line] = true
				text.WriteString(line)
			}
		}
		path := filepath.Join(b.TempDir(), "lines.txt")
		check(b, os.WriteFile(path, []byte(text.String()), 0o600))
		return path
	}
	s := newSite(b, nil, newTeacher(b, 0))
	s.settings["embed.model"] = ""
	command := s.command(s.home, "mine", "--neutral", file(neutral), "--stylized", file(stylized), "--style", "bard", "--iterations", "0", "--threshold", "1.2")
	took := seconds(func() { fmt.Print(output(b, command)) })
	fmt.Printf("That took %.0f s, and %d MiB at the peak.\n", took, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
}
