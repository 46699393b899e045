//go:build proving

package proving

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// BenchmarkPeersAtAdapter trains the default student on the demo's pairs. It restyles in twenty styles, with the check of meaning,
// through each interface, and beside llama.cpp.
func BenchmarkPeersAtAdapter(b *testing.B) {
	s := newSite(b, nil, newTeacher(b, 0))
	s.threads, s.settings = runtime.GOMAXPROCS(0), map[string]string{"kafka.prefix": s.kafka.Prefix, "kafka.partitions": "6", "http.addr": "127.0.0.1:0"}
	s.run("import", "pairs", "../../../examples/pirate/pairs.tsv", "--style", "pirate")
	s.run("train", "--style", "pirate", "--set", "train.epochs=1")
	all := read(b, s.connect(), topics.Checkpoints)
	checkpoint := all[len(all)-1]

	settings, err := config.Load(config.Files{}, nil, nil)
	check(b, err)
	library, err := app.OpenLibrary(s.home, &settings, io.Discard)
	check(b, err)
	defer func() { check(b, library.Close()) }()
	generator, err := library.Generator(b.Context(), checkpoint)
	check(b, err)
	defer func() { check(b, generator.Close()) }()
	texts := everydayTexts(b, 200)
	b.Run("Styles", func(b *testing.B) { benchStyles(b, library, checkpoint, generator, texts) }) // first, for its memory
	b.Run("Peer", func(b *testing.B) {
		dir, err := library.Store.Verify(b.Context(), checkpoint, false)
		check(b, err)
		benchLlamaCpp(b, testkit.Model(b, checkpoint.Base), dir, generator, texts)
	})
	judge, err := library.Judge(b.Context(), schemas.Style{Language: language.English}, checkpoint)
	check(b, err)
	checked := func(texts ...string) {
		_, err := generator.Restyle(b.Context(), texts, restyle.Options{Judge: judge})
		check(b, err)
	}
	b.Run("Checks", func(b *testing.B) { benchChecks(b, "an adapter", generator, judge, len(texts)) })
	b.Run("Command", func(b *testing.B) { benchCommand(b, s, texts[:80], checked) })
	b.Run("Requests", func(b *testing.B) { benchRequests(b, s, texts[:15], checked) })
}

func everydayTexts(b *testing.B, n int) []string {
	text, err := os.ReadFile(filepath.Join(*dataFolder, "ood", "en.txt"))
	check(b, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")[:n]
}

func restyled(b *testing.B, generator *restyle.Generator, texts []string) []string {
	results, err := generator.Restyle(b.Context(), texts, restyle.Options{})
	check(b, err)
	return restyle.Best(results)
}

// benchStyles loads one adapter twenty times, and asks all the copies at once.
func benchStyles(b *testing.B, library *model.Library, checkpoint schemas.Checkpoint, first *restyle.Generator, texts []string) {
	debug.FreeOSMemory()
	check(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600)) // so that the peak is not that of converting the base
	const styles = 20
	var generators []*restyle.Generator
	for range styles {
		generator, err := library.Generator(b.Context(), checkpoint)
		check(b, err)
		defer func() { check(b, generator.Close()) }()
		generators = append(generators, generator)
	}
	one := seconds(func() { restyled(b, first, texts) })
	all := seconds(func() {
		var asking sync.WaitGroup
		for i, own := range slices.Collect(slices.Chunk(texts, len(texts)/styles)) {
			asking.Go(func() { restyled(b, generators[i], own) })
		}
		asking.Wait()
	})
	n := float64(len(texts))
	row("Restyling in twenty styles at once", "one style", "sentences/s", n/all, n/one, one/all)
	fmt.Printf("With twenty styles, the process peaks at %.1f GB.\n", peakMiB(b, os.Getpid())*(1<<20)/1e9)
}

// benchLlamaCpp has pip build the peer for this machine.
func benchLlamaCpp(b *testing.B, base, adapter string, generator *restyle.Generator, texts []string) {
	merged := b.TempDir()
	check(b, pytorch.Trainer{Python: testkit.Python(b), Dir: b.TempDir()}.Merge(b.Context(), base, adapter, "pirate", merged))
	b.Setenv("CMAKE_ARGS", "-DGGML_NATIVE=ON -DLLAVA_BUILD=OFF")
	command := exec.Command(testkit.PythonWith(b, "llama-cpp-python==0.3.38"), "testdata/llama_peer.py", merged)
	command.Stdin = strings.NewReader(strings.Join(texts, "\n"))
	var peer struct {
		Seconds float64
		Singly  []float64
		Outputs []string
	}
	check(b, json.Unmarshal([]byte(output(b, command)), &peer))

	var outputs []string
	var singly []float64
	took, n := seconds(func() { outputs = restyled(b, generator, texts) }), float64(len(texts))
	for _, text := range texts[:len(peer.Singly)] {
		singly = append(singly, seconds(func() { restyled(b, generator, []string{text}) }))
	}
	row("Restyling with an adapter, in batches", "llama.cpp, Q8_0", "sentences/s", n/took, n/peer.Seconds, peer.Seconds/took)
	ours, theirs := milliseconds(singly, 50), milliseconds(peer.Singly, 50)
	row("One sentence with an adapter", "llama.cpp, Q8_0", "median ms", ours, theirs, theirs/ours)
	fmt.Printf("idiolect wrote %d bytes, and llama.cpp %d.\n", len(strings.Join(outputs, "")), len(strings.Join(peer.Outputs, "")))
}

// benchChecks has the searches take turns on everyday sentences, so that all meet the same noise.
func benchChecks(b *testing.B, student string, generator *restyle.Generator, judge *meaning.Judge, sentences int) {
	texts := everydayTexts(b, sentences)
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
