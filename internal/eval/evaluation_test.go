package eval

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

// judge is a stand-in whose behaviour follows the input.
type judge struct{}

func (judge) Restyle(_ context.Context, _, text string, _ []schemas.Demonstration) (string, string, error) {
	return strings.TrimPrefix(text, "mute"), "stand-in", nil
}

func (judge) Mark(_ context.Context, _, input, output string, _ bool, _ []schemas.Demonstration) (float64, string, error) {
	problem := map[string]error{"down": fault.Outage(0, errors.New("down")), "filtered": fault.Permanent(errors.New("no")), "key": fault.Setup(errors.New("bad key"))}[input]
	if problem != nil || input == "mute" {
		return 0, "", problem
	}
	return float64(len(output)), "stand-in", nil
}

func TestFailedCallsAreCountedAndLeftOut(t *testing.T) {
	models := Models{Concurrency: 4, Teacher: func(context.Context) (Teacher, []schemas.Demonstration, error) { return judge{}, nil, nil }}
	task := Task{Inputs: []string{"ab", "abcd", "mute", "down", "filtered"}, Metrics: []string{"judge"}}
	subject := System{Outputs: []string{"123456", "12345678", "x", "x", "x"}}
	r, err := Run(t.Context(), task, subject, true, models)
	testkit.Check(t, err)
	if r.Metrics["judge"] != 7 || r.Baselines[Copy].Metrics["judge"] != 3 || math.Abs(r.OverCopy["judge"][0]-4) > 1e-9 ||
		*r.Judge != (teacher.Calls{Model: "stand-in", Calls: 15, Failed: 9}) || r.Baselines[Forward].Failed != 1 {
		t.Errorf("got %+v, copy %+v, %+v", r.System, r.Baselines[Copy], r.Judge)
	}
	task.Inputs[0] = "key"
	if _, err := Run(t.Context(), task, subject, false, models); !fault.NeedsUser(err) {
		t.Errorf("with a bad key: %v", err)
	}
}

func TestAMetricThatCannotBeHadIsSkippedUnlessNamed(t *testing.T) {
	task := Task{Inputs: []string{"a b c d"}}
	r, err := Run(t.Context(), task, System{Outputs: task.Inputs}, false, Models{})
	if testkit.Check(t, err); len(r.Metrics) != 2 || r.Metrics["copy_rate"] != 1 || r.Skipped["bleu"] == "" || r.Skipped["style_change"] == "" {
		t.Errorf("got %v, skipped %v", r.Metrics, r.Skipped)
	}
	for name, hint := range map[string]string{"bleu": "references", "style_change": "classifier", "nli": "gate.nli_model", "blue": "choose from"} {
		if task.Metrics = []string{name}; !strings.Contains(errors.Join(Check(task, Models{}), errors.New("")).Error(), hint) {
			t.Errorf("%s: %v", name, Check(task, Models{}))
		}
	}
}

func TestEachSystemIsClassifiedOnceForAllMetrics(t *testing.T) {
	calls := 0
	models := Models{Classifier: schemas.Checkpoint{ID: "c", Threshold: 0.9}, Classify: func(_ context.Context, texts []string) ([]float64, error) {
		calls++
		return slices.Repeat([]float64{float64(len(texts[0])) / 8}, len(texts)), nil
	}}
	task := Task{Inputs: []string{"ab"}, References: []string{"abcdefgh"}, Metrics: []string{"style_accuracy", "style_change", "filter_pass", "joint"}}
	r, err := Run(t.Context(), task, System{Outputs: []string{"abcdef"}}, false, models)
	testkit.Check(t, err)
	if m := r.Metrics; calls != 3 || m["style_accuracy"] != 1 || m["style_change"] != 0.5 || m["filter_pass"] != 0 || m["joint"] == 0 || r.Signatures["classifier"] != "c" {
		t.Errorf("%d calls gave %v", calls, m)
	}
	if m := r.Baselines[Reference].Metrics; len(m) != 3 || m["filter_pass"] != 1 {
		t.Errorf("the references score %v", m)
	}
}

func TestSpoiling(t *testing.T) {
	for _, c := range [][3]string{
		{"We have two ships and I don't care.", "We have two ships and I do care.", "We have eleven ships and I don't care."},
		{"It's 5 now.", "It's not 5 now.", "It's 8 now."},
		{"他是三个人之一。", "他不是三个人之一。", "他是七个人之一。"},
		{"Go away.", "Go away.", "Go away."},
	} {
		if negated(c[0]) != c[1] || renumbered(c[0]) != c[2] {
			t.Errorf("%q gives %q and %q", c[0], negated(c[0]), renumbered(c[0]))
		}
	}
}
