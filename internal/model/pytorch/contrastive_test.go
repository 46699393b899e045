package pytorch_test

import (
	"encoding/json"
	"math"
	"os/exec"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

func TestTheContrastiveLossOfAWorkedExample(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), testkit.Python(t), "-B", "-c", `
import torch
from idiolect_trainer.contrastive import loss
print(loss(torch.tensor([[2., 0], [3, 4]]), torch.tensor([[0., 1], [-1, 0]])).item())`)
	command.Dir = "python"
	printed, err := command.Output()
	check(t, err)
	var got float64
	check(t, json.Unmarshal(printed, &got))
	// The positives' cosine is 0.6. The first has 0 and -1 with the negatives, the second 0.8 and -0.6.
	e := math.Exp
	want := -(math.Log(e(0.6)/(e(0.6)+e(0)+e(-1))) + math.Log(e(0.6)/(e(0.6)+e(0.8)+e(-0.6)))) / 2
	if math.Abs(got-want) > 1e-6 {
		t.Errorf("the loss is %v, want %v", got, want)
	}
}

// testContrast repeats a plain job with rivals.
func testContrast(t *testing.T, tr pytorch.Trainer, plain pytorch.Job) {
	job := inNewFolders(t, plain)
	job.New, job.Contrastive = trainertest.Pairs(40), 1
	for i := range job.New {
		job.New[i].Positive, job.New[i].Negatives = "Lo! "+job.New[i].Stylized, []string{job.New[i].Neutral}
	}
	_, err := tr.Run(t.Context(), job, nil)
	check(t, err)
	with, without := weights(t, job), weights(t, plain)
	if len(with) != len(without) || string(with) == string(without) {
		t.Errorf("the weights must differ from the plain ones in their values alone: %d bytes against %d", len(with), len(without))
	}
}
