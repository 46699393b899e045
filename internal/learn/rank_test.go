package learn

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/testkit"
)

// The sentences are model-written.
func TestRankPrefersStyleVarietyAndALearnableLength(t *testing.T) {
	vocabulary, err := tokenizer.Load(filepath.Join(testkit.Vocabulary(t, "Xenova/all-MiniLM-L6-v2"), "tokenizer.json"))
	testkit.Check(t, err)
	var sentences, kinds []string
	add := func(kind, frame string, n int) {
		for i := range n {
			sentences, kinds = append(sentences, fmt.Sprintf(frame, i)), append(kinds, kind)
		}
	}
	add("plain", "He was at the house with them for %d of the days.", 8)
	add("names", "He saw Quimby and Zephyrine at Throgmorton with Ozymandias on day %d.", 8)
	add("short", "Thou knave %d", 8)
	add("long", "Thou art %d "+strings.Repeat("a knave, and thy folly doth vex me, ", 20), 8)
	add("styled", "Thou art a knave, and thy folly doth vex me %d times.", 8)
	add("otherwise styled", "Alas, whither hath mine weary soul wandered these %d nights?", 8)
	sentences, kinds = append(sentences, "", "…"), append(kinds, "empty", "empty")

	order := Rank(sentences, vocabulary)
	var ranked []string
	for _, i := range order {
		ranked = append(ranked, kinds[i])
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(order))); len(distinct) != len(sentences) || len(order) != len(sentences) {
		t.Fatalf("the order %v is not of each sentence once", order)
	}
	if top := slices.Sorted(slices.Values(ranked[:2])); !slices.Equal(top, []string{"otherwise styled", "styled"}) {
		t.Errorf("the first two are not one of each style: %v", ranked)
	}
	if slices.ContainsFunc(ranked[:8], func(kind string) bool { return !strings.HasSuffix(kind, "styled") }) {
		t.Errorf("the first eight are %v", ranked[:8])
	}
}
