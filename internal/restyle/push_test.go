package restyle

import (
	"slices"
	"testing"
)

func TestThePushFavoursPlausibleUnusedWordsOfTheAuthor(t *testing.T) {
	const neutral, authors, copied, used, unlikely, half = 1, 2, 3, 4, 5, 6
	odds := map[int64]float32{neutral: -1, authors: 9, copied: 1, used: 2, unlikely: 2, half: 1.5}
	for _, c := range []struct {
		size     float32
		boldness float64
		output   []int64
		want     []float32
	}{
		{detourPush, 0, []int64{used}, []float32{-1.5, 0, -1.5, -3, -6}},
		{beamPush, 0, []int64{used}, []float32{-1.25, -1, -1.75, -3, -6}},
		{beamPush, 1, []int64{used}, []float32{-1.5, 0, -1.5, -3, -6}},
		{beamPush, -1, []int64{used}, []float32{-1, -2, -2, -3, -6}},
		{detourPush, 0, nil, []float32{-1.2, -1.2, -1.8, -2.6, -6}},
		{detourPush, 0, []int64{used, half}, []float32{-1.25, -1, -1.75, -3, -6}},
		{detourPush, 0, []int64{used, authors}, []float32{-1, -2, -2, -3, -6}},
	} {
		scores := []float32{-1, -2, -2, -3, -6}
		push(odds, c.size, c.boldness)([]int64{copied, used}, c.output, []int64{neutral, authors, copied, used, unlikely}, scores)
		if !slices.EqualFunc(scores, c.want, func(a, b float32) bool { return max(a-b, b-a) < 1e-5 }) {
			t.Errorf("%v at %v after %v: %v, want %v", c.size, c.boldness, c.output, scores, c.want)
		}
	}
}
