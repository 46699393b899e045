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
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

var dataFolder = flag.String("data", "", "the folder that holds shakespeare, austen and ood")

const miniLM, embedderModel = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"

// row prints a line of the table in docs/figures.md.
func row(work, peer, unit string, ours, theirs, ratio float64) {
	fmt.Printf("| %s | %s | %.4g | %.4g | %s | %.2f |\n", work, peer, ours, theirs, unit, ratio)
}

// shakespeare returns n evenly spaced pairs of a file, and their two sides.
func shakespeare(b *testing.B, file string, n int) (pairs []pytorch.Pair, neutral, stylized []string) {
	if *dataFolder == "" {
		b.Fatal("give DATA, the folder of corpora that docs/figures.md describes")
	}
	var all []corpus.Row
	check(b, corpus.Options{}.Read(filepath.Join(*dataFolder, "shakespeare", file), corpus.Pairs, func(r corpus.Row) error { all = append(all, r); return r.Problem }))
	for i := range n {
		r := all[i*len(all)/n]
		pairs = append(pairs, pytorch.Pair{Neutral: prose.Tidy(r.Neutral), Stylized: prose.Tidy(r.Stylized)})
		neutral, stylized = append(neutral, pairs[i].Neutral), append(stylized, pairs[i].Stylized)
	}
	return pairs, neutral, stylized
}

func pairsFile(b *testing.B, pairs []pytorch.Pair) string {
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
	command := exec.Command(testkit.PythonWith(b, "ctranslate2==4.9.4", "fastembed==0.10.0", "sentence-transformers==6.3.0"), "testdata/peers.py")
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
	check(b, inference.Init(testkit.Runtime(b)))
	graph := trainertest.Graph(b, embedderModel, "states")
	embedder, err := inference.LoadEmbedder(graph)
	check(b, err)
	defer func() { check(b, embedder.Close()) }()
	embed := func(texts []string) {
		for batch := range slices.Chunk(texts, 256) { // as the embed stage takes them
			_, err := embedder.Embed(b.Context(), batch)
			check(b, err)
		}
	}
	embed(texts[:4])
	ours := seconds(func() { embed(texts) })
	graphs := map[string]string{"fp32": testkit.ONNXModel(b, embedderModel), "int8": graph}
	for name, theirs := range peer[float64](b, "embed", map[string]any{"folder": testkit.Model(b, miniLM), "graphs": graphs, "texts": texts, "threads": runtime.GOMAXPROCS(0)}) {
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
	b.Run("Training", func(b *testing.B) {
		for name, theirs := range peer[float64](b, "train", map[string]any{"folder": testkit.Model(b, base), "pairs": few}) {
			row("Fine-tuning", "Seq2SeqTrainer "+name, "examples/s", ours, theirs, ours/theirs)
		}
	})
	folder := filepath.Join(s.home, "checkpoints", id)
	check(b, inference.Init(testkit.Runtime(b)))
	generator, err := restyle.Load(folder, nil)
	check(b, err)
	defer func() { check(b, generator.Close()) }()
	b.Run("Restyling", func(b *testing.B) { benchRestyling(b, folder, generator) })
	b.Run("Checks", func(b *testing.B) {
		nli, err := inference.LoadNLI(trainertest.Graph(b, language.Of(language.English).Entailment, "logits"))
		check(b, err)
		defer func() { check(b, nli.Close()) }()
		benchChecks(b, "t5-small", generator, &meaning.Judge{NLI: nli}, 1000)
	})
	b.Run("Table", func(b *testing.B) { benchTable(b, s) })
	b.Run("RoundTrip", func(b *testing.B) { benchRoundTrip(b, s, client, generator) })
}

// restyling is what an engine made of the benchmark's texts, and the seconds that it took.
type restyling struct {
	Batch   float64
	Singles []float64
	Outputs []string
	Foreign []string
}

func (r *restyling) add(turn restyling) {
	*r = restyling{r.Batch + turn.Batch, append(r.Singles, turn.Singles...), turn.Outputs, turn.Foreign}
}

// benchRestyling takes turns with each peer, so that both meet the same noise. The slow one has a single turn.
func benchRestyling(b *testing.B, folder string, generator *restyle.Generator) {
	_, texts, references := shakespeare(b, "valid.tsv", 1218)
	_, singles, _ := shakespeare(b, "valid.tsv", 100)
	kept, foreign := rareWords(b)
	restyle := func(texts ...string) []string { // the peers check nothing
		results, err := generator.Restyle(b.Context(), texts, restyle.Options{})
		check(b, err)
		return restyle.Best(results)
	}
	undrafted, agreed := restyle(singles...), 0
	for i, text := range singles {
		if restyle(text)[0] == undrafted[i] {
			agreed++
		}
	}
	fmt.Printf("With the input as the draft, %d of %d outputs are those of plain greedy decoding.\n", agreed, len(singles))
	bleu := func(outputs []string) float64 { return metrics.BLEU(outputs, references, metrics.Spaced).Value() }
	for name, turns := range map[string]int{"transformers": 1, "CTranslate2": 5} {
		var ours, theirs restyling
		for range turns {
			turn := restyling{Foreign: restyle(foreign...)}
			for _, text := range singles {
				turn.Singles = append(turn.Singles, seconds(func() { restyle(text) }))
			}
			turn.Batch = seconds(func() { turn.Outputs = restyle(texts...) })
			ours.add(turn)
			theirs.add(peer[restyling](b, "restyle", map[string]any{
				"engine": name, "folder": filepath.Join(folder, "weights"), "texts": texts, "singles": singles, "foreign": foreign, "threads": runtime.GOMAXPROCS(0),
			})[name])
		}
		n := float64(turns * len(texts))
		row("Restyling, batches", name, "sentences/s", n/ours.Batch, n/theirs.Batch, theirs.Batch/ours.Batch)
		for _, p := range []int{50, 95} {
			we, they := milliseconds(ours.Singles, p), milliseconds(theirs.Singles, p)
			row(fmt.Sprint("Restyling, one sentence, p", p), name, "ms", we, they, they/we)
		}
		row("Restyling, quality", name, "BLEU", bleu(ours.Outputs), bleu(theirs.Outputs), bleu(ours.Outputs)/bleu(theirs.Outputs))
		row("Restyling, rare words kept", name, "%", kept(ours.Foreign), kept(theirs.Foreign), kept(ours.Foreign)/kept(theirs.Foreign))
	}
}

// rareWords returns the sentences from out of distribution that have words, names included, which the training file
// lacks, and a function that says what share of those their outputs keep.
func rareWords(b *testing.B) (kept func(outputs []string) float64, sentences []string) {
	words := func(text string) []string { return regexp.MustCompile(`\pL+`).FindAllString(strings.ToLower(text), -1) }
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(*dataFolder, path))
		check(b, err)
		return string(text)
	}
	known := map[string]bool{}
	for _, word := range words(read("shakespeare/train.tsv")) {
		known[word] = true
	}
	var rare [][]string
	for line := range strings.Lines(read("ood/en.txt")) {
		if own := slices.DeleteFunc(words(line), func(word string) bool { return known[word] }); len(own) > 0 {
			sentences, rare = append(sentences, strings.TrimSpace(line)), append(rare, own)
		}
	}
	return func(outputs []string) float64 {
		var kept, all float64
		for i, output := range outputs {
			for _, word := range rare[i] {
				if all++; slices.Contains(words(output), word) {
					kept++
				}
			}
		}
		return 100 * kept / all
	}, sentences
}

// benchRoundTrip takes turns with the call alone, so that both meet the same noise.
func benchRoundTrip(b *testing.B, s *site, client *streams.Client, generator *restyle.Generator) {
	_, singles, _ := shakespeare(b, "valid.tsv", 200)
	w := s.up(s.home, "--stages", "serve")
	w.url(b)
	results := make(chan schemas.TransferResult, 1)
	defer topics.TransferResults.Follow(client, func(result schemas.TransferResult, _ streams.Record) { results <- result }).Close()
	var took, alone []float64
	for i, text := range slices.Concat(singles[:20], singles) { // the first load the model, and warm the broker up
		alone = append(alone, seconds(func() {
			_, err := generator.Restyle(b.Context(), []string{text}, restyle.Options{Judge: &meaning.Judge{}})
			check(b, err)
		}))
		took = append(took, seconds(func() {
			check(b, topics.TransferRequests.Publish(b.Context(), client, schemas.TransferRequest{ID: fmt.Sprint(i), Style: "bard", Text: text}))
			if result := <-results; result.Error != "" {
				b.Fatal(result.Message)
			}
		}))
	}
	through, call := milliseconds(took[20:], 95), milliseconds(alone[20:], 95)
	row("Request topic to result topic, p95", "the model call alone", "ms", through, call, call/through)
	fmt.Printf("A worker that serves t5-small peaks at %.0f MiB.\n", w.peakMiB(b))
}
