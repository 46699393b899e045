package inference

import (
	"math/rand/v2"
	"testing"
)

func TestADrawFollowsTheTemperature(t *testing.T) {
	random, second := rand.New(rand.NewPCG(1, 1)), 0
	for range 10_000 {
		second += draw(random, []float32{-1, -1.7}, 0.7)
	}
	if second < 2550 || second > 2830 { // 1 / (1 + e)
		t.Errorf("a token that lies one temperature behind is drawn %d times in 10,000", second)
	}
}
