package eval_test

import (
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

func TestOutputsAndTheGateAreScoredForAStyleThatHasNoModel(t *testing.T) {
	a, task := apptest.Open(t), eval.Task{Style: "s"}
	testkit.Check(t, corpus.Options{}.Read("../../examples/pirate/pairs.tsv", corpus.Pairs, func(row corpus.Row) error {
		if len(task.Inputs) < 20 {
			task.Inputs, task.References = append(task.Inputs, row.Neutral), append(task.References, row.Stylized)
		}
		return nil
	}))
	if _, err := a.Eval.Evaluate(t.Context(), eval.Examination{Task: task}); err == nil || !strings.Contains(err.Error(), "no model yet") {
		t.Errorf("got %v", err)
	}
	r := apptest.Must(a.Eval.Evaluate(t.Context(), eval.Examination{Task: task, Outputs: task.References}))(t)
	if r.Metrics["bleu"] != 100 || r.Baselines["copy"].Metrics["bleu"] > 60 || r.Skipped["style_accuracy"] == "" {
		t.Errorf("got %+v", r)
	}
	if trials := apptest.Must(a.Eval.TryGate(t.Context(), task))(t); trials[0].Stopped > 2 || trials[1].Stopped <= trials[0].Stopped {
		t.Errorf("got %+v", trials)
	}
}
