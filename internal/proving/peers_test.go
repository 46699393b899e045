//go:build proving

package proving

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/corpus"
	"github.com/idiolect/idiolect/internal/metrics"
	"github.com/idiolect/idiolect/internal/onnx"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/internal/testenv"
	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/internal/trainer"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

var dataFolder = flag.String("data", "", "the folder that holds shakespeare/train.tsv and valid.tsv")

const miniLM = "sentence-transformers/all-MiniLM-L6-v2"

// row prints a line of the table in docs/performance.md.
func row(work, peer, unit string, ours, theirs, ratio float64) {
	fmt.Printf("| %s | %s | %.4g | %.4g | %s | %.2f |\n", work, peer, ours, theirs, unit, ratio)
}

// shakespeare returns n evenly spaced pairs of a file, and their two sides.
func shakespeare(b *testing.B, file string, n int) (pairs []trainer.Pair, neutral, stylized []string) {
	if *dataFolder == "" {
		b.Fatal("give DATA, the folder of corpora that docs/quality.md describes")
	}
	var all []corpus.Row
	check(b, corpus.Pairs(filepath.Join(*dataFolder, "shakespeare", file), func(r corpus.Row) error { all = append(all, r); return r.Problem }))
	for i := range n {
		r := all[i*len(all)/n]
		pairs = append(pairs, trainer.Pair{Neutral: prose.Tidy(r.Neutral), Stylized: prose.Tidy(r.Stylized)})
		neutral, stylized = append(neutral, pairs[i].Neutral), append(stylized, pairs[i].Stylized)
	}
	return pairs, neutral, stylized
}

func pairsFile(b *testing.B, pairs []trainer.Pair) string {
	var text bytes.Buffer
	for _, pair := range pairs {
		check(b, json.NewEncoder(&text).Encode(pair))
	}
	path := filepath.Join(b.TempDir(), "pairs.jsonl")
	check(b, os.WriteFile(path, text.Bytes(), 0o600))
	return path
}

func peer[T any](b *testing.B, name string, args map[string]any) (answer map[string]T) {
	request, err := json.Marshal(map[string]any{"name": name, "args": args})
	check(b, err)
	command := exec.Command(testenv.PythonWith(b, "ctranslate2==4.9.4", "fastembed==0.10.0", "sentence-transformers==6.3.0", "accelerate==1.16.0"), "testdata/peers.py")
	command.Stdin, command.Env = bytes.NewReader(request), append(os.Environ(), "HF_HUB_OFFLINE=1")
	check(b, json.Unmarshal([]byte(output(b, command)), &answer))
	return answer
}

func seconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

func milliseconds(seconds []float64, percentile int) float64 {
	return 1000 * slices.Sorted(slices.Values(seconds))[len(seconds)*percentile/100]
}

func BenchmarkPeersAtEmbedding(b *testing.B) {
	_, _, texts := shakespeare(b, "train.tsv", 2000)
	check(b, onnx.Init(testenv.Runtime(b)))
	graph := testenv.ONNXModel(b, "Xenova/all-MiniLM-L6-v2")
	embedder, err := onnx.LoadEmbedder(graph)
	check(b, err)
	defer func() { check(b, embedder.Close()) }()
	ours := seconds(func() {
		for batch := range slices.Chunk(texts, 256) { // as the embed stage takes them
			_, err := embedder.Embed(b.Context(), batch)
			check(b, err)
		}
	})
	for name, theirs := range peer[float64](b, "embed", map[string]any{"folder": testenv.Model(b, miniLM), "graph": graph, "texts": texts, "threads": runtime.GOMAXPROCS(0)}) {
		row("Embedding", name, "sentences/s", 2000/ours, 2000/theirs, theirs/ours)
	}
}

// BenchmarkPeersAtModels trains t5-small, and restyles with what that gives.
func BenchmarkPeersAtModels(b *testing.B) {
	const base = "google-t5/t5-small"
	broker := newCluster(b, 1, "", "").up()
	s := newSite(b, broker.addresses, newTeacher(b, 0))
	s.settings["train.base"], s.threads = base, runtime.GOMAXPROCS(0)
	pairs, _, _ := shakespeare(b, "train.tsv", 1200)
	s.run("import", "pairs", pairsFile(b, pairs), "--style", "bard")
	id := strings.TrimSpace(s.run("train", "--style", "bard", "--set", "train.batch_size=32"))
	client := s.connect()
	all := read(b, client, topics.Checkpoints)
	examples, err := strconv.ParseFloat(all[len(all)-1].Settings["examples"], 64)
	check(b, err)
	ours := examples / all[len(all)-1].Scores["train_seconds"]
	few, _, _ := shakespeare(b, "train.tsv", 256)
	for name, theirs := range peer[float64](b, "train", map[string]any{"folder": testenv.Model(b, base), "pairs": few}) {
		row("Fine-tuning", "Seq2SeqTrainer "+name, "examples/s", ours, theirs, ours/theirs)
	}
	singles, alone := benchRestyling(b, filepath.Join(s.home, "checkpoints", id))
	benchRoundTrip(b, s, client, singles, alone)
}

// benchRestyling returns the sentences that it restyled one at a time, and their seconds.
func benchRestyling(b *testing.B, folder string) (singles []string, alone []float64) {
	_, texts, references := shakespeare(b, "valid.tsv", 400)
	_, singles, _ = shakespeare(b, "valid.tsv", 80)
	check(b, onnx.Init(testenv.Runtime(b)))
	generator, err := onnx.LoadGenerator(folder)
	check(b, err)
	defer func() { check(b, generator.Close()) }()
	var outputs []string
	restyle := func(texts ...string) float64 {
		return seconds(func() {
			outputs, _, err = generator.Restyle(b.Context(), texts, onnx.Search{})
			check(b, err)
		})
	}
	restyle(texts[:4]...)
	for _, text := range singles {
		alone = append(alone, restyle(text))
	}
	batch := restyle(texts...)
	bleu := func(outputs []string) float64 { return metrics.BLEU(outputs, references, metrics.Spaced).Value() }
	for name, theirs := range peer[struct {
		Batch   float64
		Singles []float64
		Outputs []string
	}](b, "restyle", map[string]any{"folder": filepath.Join(folder, "weights"), "texts": texts, "singles": singles, "threads": runtime.GOMAXPROCS(0)}) {
		row("Restyling, batches", name, "sentences/s", 400/batch, 400/theirs.Batch, theirs.Batch/batch)
		for _, p := range []int{50, 95} {
			row(fmt.Sprint("Restyling, one sentence, p", p), name, "ms", milliseconds(alone, p), milliseconds(theirs.Singles, p), milliseconds(theirs.Singles, p)/milliseconds(alone, p))
		}
		row("Restyling, quality", name, "BLEU", bleu(outputs), bleu(theirs.Outputs), bleu(outputs)/bleu(theirs.Outputs))
	}
	return singles, alone
}

func benchRoundTrip(b *testing.B, s *site, client *streams.Client, singles []string, alone []float64) {
	w := s.up(s.home, "--stages", "serve")
	w.url(b)
	results := make(chan schemas.TransferResult, 1)
	defer topics.TransferResults.Follow(client, func(result schemas.TransferResult, _ streams.Record) { results <- result }).Close()
	var took []float64
	for i, text := range slices.Concat(singles[:20], singles) { // the first load the model, and warm the broker up
		took = append(took, seconds(func() {
			check(b, topics.TransferRequests.Publish(b.Context(), client, schemas.TransferRequest{ID: fmt.Sprint(i), Style: "bard", Text: text}))
			if result := <-results; result.Error != "" {
				b.Fatal(result.Message)
			}
		}))
	}
	through, call := milliseconds(took[20:], 95), milliseconds(alone, 95)
	row("Request topic to result topic, p95", "the model call alone", "ms", through, call, call/through)
	fmt.Printf("A worker that serves t5-small peaks at %.0f MiB.\n", w.peakMiB(b))
}
