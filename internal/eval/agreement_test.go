//go:build proving

package eval_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

var (
	dataFolder = flag.String("data", "", "the folder that holds huck")
	tuning     = flag.Bool("tuning", false, "measure on the half of the inputs that is for choosing")
)

func inHalf(input string) bool { return sha256.Sum256([]byte(input))[0]%2 == 0 == *tuning }

// A reading is a rewrite with each reader's labels.
type reading struct {
	Plain, Rewrite          string
	Meaning, Grammar, Voice []int
}

// shares gives how many of the readers found the rewrite good, and how many faulty.
func (r reading) shares() (good, faulty float64) {
	for i, voice := range r.Voice {
		if r.Meaning[i] == 2 || r.Grammar[i] == 1 {
			faulty++
		} else if voice > 0 {
			good++
		}
	}
	return good / float64(len(r.Voice)), faulty / float64(len(r.Voice))
}

// agreement is between a test and the readers, who share one vote on each rewrite.
type agreement struct{ rewrites, test, readers, both float64 }

func (a *agreement) add(test bool, readers float64) {
	a.rewrites, a.readers = a.rewrites+1, a.readers+readers
	if test {
		a.test, a.both = a.test+1, a.both+readers
	}
}

func (a agreement) String() string {
	chance := a.test * a.readers / a.rewrites
	return fmt.Sprintf("precision %.2f, recall %.2f, kappa %.2f", a.both/a.test, a.both/a.readers, (a.both-chance)/((a.test+a.readers)/2-chance))
}

// preferences compares as promotion does. Of two rewrites of one input, where every reader found the first good and none
// the second, it counts which of them succeed.
func preferences(readings []reading, verdicts []success.Verdict) (right, wrong, tied int) {
	for i, first := range readings {
		for j, second := range readings {
			better, _ := first.shares()
			worse, _ := second.shares()
			switch {
			case first.Plain != second.Plain || better < 1 || worse > 0:
			case verdicts[i].Succeeds() == verdicts[j].Succeeds():
				tied++
			case verdicts[i].Succeeds():
				right++
			default:
				wrong++
			}
		}
	}
	return right, wrong, tied
}

// BenchmarkAgreementWithReaders compares success and its parts with a blind reading, and tries them on a strong teacher's rewrites.
func BenchmarkAgreementWithReaders(b *testing.B) {
	if *dataFolder == "" {
		b.Fatal("give -data, the folder of corpora that docs/figures.md describes")
	}
	folder := filepath.Join(*dataFolder, "huck")
	pairs := func(file string) (all []schemas.Pair) {
		testkit.Check(b, corpus.Options{}.Read(filepath.Join(folder, file), corpus.Pairs, func(row corpus.Row) error {
			all = append(all, schemas.Pair{SentenceID: schemas.SentenceID("s", row.Stylized), Neutral: row.Neutral, Stylized: row.Stylized})
			return nil
		}))
		return all
	}
	var readings []reading
	var inputs, outputs, plain, bold []string
	for line := range strings.Lines(string(apptest.Must(os.ReadFile(filepath.Join(folder, "labels.jsonl")))(b))) {
		var r reading
		if testkit.Check(b, json.Unmarshal([]byte(line), &r)); inHalf(r.Plain) {
			readings, inputs, outputs = append(readings, r), append(inputs, r.Plain), append(outputs, r.Rewrite)
		}
	}
	for i, pair := range pairs("forward-large.tsv") {
		if i%5 == 0 && inHalf(pair.Neutral) {
			plain, bold = append(plain, pair.Neutral), append(bold, pair.Stylized)
		}
	}
	a := apptest.Open(b, "gate.nli_model="+testkit.NLI)
	for _, file := range []string{"inverse-default.tsv", "inverse-large.tsv"} {
		successJudges, closeJudges, err := eval.SuccessJudges(b.Context(), a.Catalog.Library, schemas.Style{Name: "s", Language: "en"}, pairs(file))
		testkit.Check(b, err)
		read, strong := apptest.Must(successJudges.Judge(b.Context(), inputs, outputs))(b), apptest.Must(successJudges.Judge(b.Context(), plain, bold))(b)
		testkit.Check(b, closeJudges())
		fmt.Printf("%s: %d labelled rewrites, and %d of the teacher's, who overuses %v\n", file, len(inputs), len(plain), strong.Overused)
		right, wrong, tied := preferences(readings, read.Verdicts)
		fmt.Printf("  of two rewrites, success prefers the good one %d times, the other %d, and neither %d\n", right, wrong, tied)
		for _, test := range []struct {
			name  string
			holds func(success.Verdict) bool
		}{
			{"success", success.Verdict.Succeeds},
			{"meaning_kept", func(v success.Verdict) bool { return v.Meaning }},
			{"authorlike", func(v success.Verdict) bool { return v.Authorlike }},
			{"own_words", func(v success.Verdict) bool { return v.OwnWords }},
		} {
			var withGood, withFaulty agreement
			for i, r := range readings {
				good, faulty := r.shares()
				withGood.add(test.holds(read.Verdicts[i]), good)
				withFaulty.add(!test.holds(read.Verdicts[i]), faulty)
			}
			fmt.Printf("  %-12s passes the good: %v; fails the faulty: %v; passes %.0f%% of the teacher's\n", test.name, withGood, withFaulty, 100*strong.Share(test.holds).Value())
		}
	}
}
