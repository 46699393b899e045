package inference

import (
	"math"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

func TestClassifierLearns(t *testing.T) {
	t.Parallel()
	c := load(t, LoadClassifier, trainertest.Train(t, pytorch.Job{
		Kind: pytorch.Classifier,
		Base: testkit.Model(t, "sentence-transformers/all-MiniLM-L6-v2"),
		New:  trainertest.Pairs(60),
	}))
	// Neutral and stylized in turn. The last is longer than the model has positions.
	texts := []string{
		"You have a visitor at the door.", "Thou hast a visitor at the door.",
		"I think it will rain.", "Methinks it will rain.",
		"She has eaten your bread.", "She hath eaten thy bread.",
		"Please sit down.", strings.Repeat("Prithee, thou hast my ring. ", 100),
	}
	scores, err := c.Score(t.Context(), texts)
	check(t, err)
	for i, score := range scores {
		if stylized := i%2 == 1; score < 0 || score > 1 || score > 0.5 != stylized {
			t.Errorf("%.40q scores %v", texts[i], score)
		}
	}
	alone, err := c.Score(t.Context(), texts[:1])
	check(t, err)
	if math.Abs(alone[0]-scores[0]) > 0.01 {
		t.Errorf("a text scores %v alone and %v when padded", alone[0], scores[0])
	}
}
