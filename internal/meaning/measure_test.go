//go:build proving

package meaning_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

var (
	data  = flag.String("data", "", "the folder that holds huck")
	half  = flag.Int("half", 1, "of the labelled inputs: 0 is for calibration, and 1 for the report")
	pairs = flag.String("pairs", "", "files of true pairs, with commas between; each has a header, then neutral and stylized")
	nli   = flag.String("nli", "", "as gate.nli_model")
)

// labelled is a rewrite with each reader's labels.
type labelled struct {
	Plain, Rewrite          string
	Meaning, Grammar, Voice []int
}

// kind goes by most of the readers. It is empty where they are split, or the rewrite has no voice.
func (l labelled) kind() string {
	majority := func(labels []int, least int) (lead int) {
		for _, label := range labels {
			if lead--; label >= least {
				lead += 2
			}
		}
		return lead
	}
	switch wrong, broken := majority(l.Meaning, 2), majority(l.Grammar, 1); {
	case wrong > 0:
		return "false"
	case wrong < 0 && broken > 0:
		return "broken"
	case wrong < 0 && broken < 0 && majority(l.Voice, 1) > 0:
		return "good"
	}
	return ""
}

func TestMeasureLabelledRewrites(t *testing.T) {
	if *data == "" {
		t.Skip("give -data")
	}
	judge, authors := open(t), map[string]bool{}
	for _, word := range prose.Words(read(t, filepath.Join(*data, "huck", "76.txt"))) {
		authors[word] = true
	}
	judge.Known = func(word string) bool { return authors[word] || judge.Common(strings.ToUpper(word)) }
	sources, rewrites := map[string][]string{}, map[string][]string{}
	for line := range strings.Lines(read(t, filepath.Join(*data, "huck", "labels.jsonl"))) {
		var l labelled
		testkit.Check(t, json.Unmarshal([]byte(line), &l))
		if kind := l.kind(); int(sha256.Sum256([]byte(l.Plain))[0])%2 == *half {
			sources[kind], rewrites[kind] = append(sources[kind], l.Plain), append(rewrites[kind], l.Rewrite)
		}
	}
	margins := map[string][]float64{}
	for _, kind := range []string{"good", "false", "broken"} {
		report(t, judge, kind, sources[kind], rewrites[kind])
		scores, err := meaning.Score(t.Context(), judge.NLI, sources[kind], rewrites[kind])
		testkit.Check(t, err)
		for i, s := range scores {
			margins[kind] = append(margins[kind], judge.Margin(sources[kind][i], rewrites[kind][i], s))
		}
	}
	var above float64
	for _, good := range margins["good"] {
		for _, wrong := range margins["false"] {
			if good > wrong {
				above++
			}
		}
	}
	fmt.Printf("The margin's area under the curve, good against false: %.3f\n", above/float64(len(margins["good"])*len(margins["false"])))
}

func TestMeasureTruePairs(t *testing.T) {
	if *pairs == "" {
		t.Skip("give -pairs")
	}
	const most = 300
	judge := open(t)
	for path := range strings.SplitSeq(*pairs, ",") {
		var sources, rewrites []string
		rows := strings.Split(strings.TrimSpace(read(t, path)), "\n")[1:]
		for i := range min(most, len(rows)) {
			neutral, stylized, _ := strings.Cut(rows[i*len(rows)/min(most, len(rows))], "\t")
			sources, rewrites = append(sources, neutral), append(rewrites, stylized)
		}
		report(t, judge, filepath.Base(path), sources, rewrites)
	}
}

// open loads the model as a home does.
func open(t *testing.T) meaning.Judge {
	c, err := config.Load(config.Files{}, nil, []string{"gate.nli_model=" + *nli})
	testkit.Check(t, err)
	library, style := &pretrained.Models{Settings: c.Models, Cache: testkit.Cache(t)}, schemas.Style{Language: language.English}
	t.Cleanup(func() { testkit.Check(t, library.Close()) })
	loaded, err := library.Inference(t.Context(), style)
	testkit.Check(t, err)
	return meaning.Judge{NLI: loaded, Word: loaded.Word, Common: loaded.Common, Model: library.InferenceName(style)}
}

func report(t *testing.T, judge meaning.Judge, name string, sources, rewrites []string) {
	start, counts := cpu(t), map[string]int{}
	faults, err := judge.Check(t.Context(), sources, rewrites)
	testkit.Check(t, err)
	for _, fault := range faults {
		counts[fault]++
	}
	passed, n := counts[""], len(faults)
	delete(counts, "")
	fmt.Printf("%s: %d of %d pass (%.0f%%), at %.3f CPU seconds each; refused: %v\n", name, passed, n, 100*float64(passed)/float64(n), (cpu(t)-start).Seconds()/float64(n), counts)
}

func cpu(t *testing.T) time.Duration {
	var usage syscall.Rusage
	testkit.Check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(text)
}
