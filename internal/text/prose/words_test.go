package prose

import (
	"slices"
	"testing"
)

func TestWhatARewriteGainsAndChanges(t *testing.T) {
	if got := Gained("And it’s good.", "Well, well, and it's good, and 好"); !slices.Equal(got, []string{"well", "and", "好"}) {
		t.Errorf("gained %q", got)
	}
	if copied, swapped, other := Change("I see you.", "i see you!"), Change("I see you.", "I see thee."), Change("I see you.", "Go home"); copied != 0 || swapped != 0.5 || other != 1 {
		t.Errorf("changes: %v, %v, %v", copied, swapped, other)
	}
}
