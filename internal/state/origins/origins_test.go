package origins

import (
	"fmt"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/schemas"
)

func trained(t *testing.T, have map[string]int, weights, caps string) map[string]int {
	mix, err := ParseMix(strings.Fields(weights), strings.Fields(caps))
	if err != nil {
		t.Fatal(err)
	}
	var pairs []schemas.Pair
	for origin, n := range have {
		for i := range n {
			pairs = append(pairs, schemas.Pair{SentenceID: fmt.Sprint(i), Origin: origin})
		}
	}
	copies, err := mix.Copies(func(visit func(schemas.Pair, bool)) error {
		for _, pair := range pairs {
			visit(pair, false)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, pair := range pairs {
		counts[pair.Origin] += copies(pair)
	}
	return counts
}

func TestOriginsAreWeighedAndCapped(t *testing.T) {
	got := trained(t, map[string]int{"teacher": 100, "synthetic": 1000, "imported": 1000, "correction": 50}, "teacher=3 synthetic=0.25", "imported=7")
	if got["teacher"] != 300 || got["synthetic"] < 210 || got["synthetic"] > 290 || got["imported"] != 7 || got["correction"] != 50 {
		t.Errorf("got %v", got)
	}
	have := map[string]int{"mined": 60, "refined": 40, "correction": 300, "translated": 300}
	if got := trained(t, have, "", ""); got["correction"]+got["translated"] != 50 || got["translated"] < 10 || got["mined"] != 60 {
		t.Errorf("augmentation beside 100 mined pairs: %v", got)
	}
	if got := trained(t, have, "", "correction=200"); got["correction"] != 200 || got["translated"] != 50 {
		t.Errorf("with a cap of its own: %v", got)
	}
	for _, entry := range []string{"teacher", "teacher=-1", "teacher=NaN", "teacher=1000", "taecher=1"} {
		if _, err := ParseMix([]string{entry}, nil); err == nil || !strings.Contains(err.Error(), "train.weights") {
			t.Errorf("%s: %v", entry, err)
		}
	}
}
