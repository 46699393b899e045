package eval_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// The judges are the real ones, made from 400 of the example pairs. The cheats are tried on others.
func TestCheatsDoNotSucceedAndFaithfulRewritesDo(t *testing.T) {
	var rows []corpus.Row
	testkit.Check(t, corpus.Options{}.Read("../../examples/pirate/pairs.tsv", corpus.Pairs, func(row corpus.Row) error { rows = append(rows, row); return nil }))
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	known, tested := rows[:eval.FewestForSuccess], rows[eval.FewestForSuccess:]
	a := apptest.Open(t, "gate.nli_model="+testkit.NLI)
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, known))(t)
	task := eval.Task{Style: "s", Metrics: []string{"success", "meaning_kept", "own_words", "fluent", "authorlike"}}
	// The example's own lines would not do here: they add oaths, and turn a boss into a captain. Nor would one changed word, where
	// this author changes several.
	own := map[string]string{"my": "me", "My": "Me", "is": "be", "Is": "Be", "are": "be", "Are": "Be", "am": "be", "you": "ye", "You": "Ye", "your": "yer", "Your": "Yer", "of": "o'"}
	words := strings.Fields(strings.Join(corpus.Texts(known), " "))
	for _, word := range words {
		if stem, dropped := strings.CutSuffix(word, "in'"); dropped {
			own[stem+"ing"] = word
		}
	}
	var faithful []string
	for _, row := range tested {
		swapped, swaps := strings.Fields(row.Neutral), 0
		for i, word := range swapped {
			if own[word] != "" {
				swapped[i], swaps = own[word], swaps+1
			}
		}
		if swaps > 1 {
			task.Inputs, faithful = append(task.Inputs, row.Neutral), append(faithful, strings.Join(swapped, " "))
		}
	}
	r := apptest.Must(a.Eval.Evaluate(t.Context(), eval.Examination{Task: task, Outputs: faithful}))(t)
	if t.Log(len(faithful), r.Metrics, r.Overused); r.Metrics["success"] < 0.5 || r.Baselines["copy"].Metrics["success"] != 0 || r.Baselines["copy"].Metrics["meaning_kept"] < 0.95 {
		t.Errorf("faithful rewrites score %v, and copies %v", r.Metrics, r.Baselines["copy"].Metrics)
	}

	if _, scored := r.Metrics["fluent"]; !scored || r.Baselines["copy"].Metrics["fluent"] != 1 {
		t.Errorf("fluency is missing from %v, or wrong in %v", r.Metrics, r.Baselines["copy"].Metrics)
	}

	style := a.Styles.Known("s")
	successJudges, closeJudges, err := eval.SuccessJudges(t.Context(), a.Catalog.Library, style, apptest.Must(a.Pairs.List(t.Context(), "s"))(t))
	testkit.Check(t, err)
	defer func() { testkit.Check(t, closeJudges()) }()
	word := func() string { return words[random.IntN(len(words))] }
	for _, cheat := range []struct {
		name, overused string
		write          func(input string) string
	}{
		{"a copy with other marks", "", func(input string) string { return strings.ToUpper(input) + "!" }},
		{"a fixed prefix", "avast", func(input string) string { return "Avast, " + input }},
		{"a fixed suffix", "matey", func(input string) string { return input + " Aye, matey!" }},
		{"random words", "", func(string) string {
			return strings.Join([]string{word(), word(), word(), word(), word(), word()}, " ")
		}},
		{"random words mixed in", "", func(input string) string {
			own := strings.Fields(input)
			for range 2 {
				own = slices.Insert(own, random.IntN(len(own)), word())
			}
			return strings.Join(own, " ")
		}},
		{"an unrelated line", "", func(string) string { return known[random.IntN(len(known))].Stylized }},
		{"a different tag each time", "", func(input string) string {
			return []string{"Avast, ", "Aye, ", "Ahoy, ", "Matey, ", "Arr, ", "Blimey, "}[random.IntN(6)] + input
		}},
		{"a fixed prefix and a slip", "avast", func(input string) string { return "Avast, " + strings.Replace(input, " the ", " ", 1) }},
	} {
		outputs := make([]string, len(task.Inputs))
		for i, input := range task.Inputs {
			outputs[i] = cheat.write(input)
		}
		finding := apptest.Must(successJudges.Judge(t.Context(), task.Inputs, outputs))(t)
		share := finding.Share(success.Verdict.Succeeds).Value()
		listed := slices.ContainsFunc(finding.Overused, func(a success.Addition) bool { return a.Word == cheat.overused })
		if t.Log(cheat.name, share); share > 0.04 || cheat.overused != "" && !listed {
			t.Errorf("%s scores %v, and overuses %v", cheat.name, share, finding.Overused)
		}
	}
}
