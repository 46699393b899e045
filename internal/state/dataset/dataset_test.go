package dataset

import "testing"

func TestASampleIsBoundedAndEvenlySpaced(t *testing.T) {
	for given, step := range map[int]int{7: 1, MostSampled: 1, MostSampled + 1: 2, 2 * MostSampled: 2, 1_000_000: 64} {
		var sample Sample[int]
		for i := range given {
			sample.Add(i)
		}
		if want := (given + step - 1) / step; len(sample.Items) != want || want > MostSampled || sample.Given != given {
			t.Errorf("of %d it keeps %d, want %d", given, len(sample.Items), want)
		}
		for i, item := range sample.Items {
			if item != i*step {
				t.Fatalf("of %d, item %d is %d", given, i, item)
			}
		}
	}
}
