package meaning

import (
	"fmt"
	"testing"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"Twenty-one men, two hundred and six horses":   "[{21 false} {206 false}]",
		"two or three dozen, and 1,200.5 or 3 million": "[{2 false} {36 false} {1200.5 true} {3e+06 true}]",
		"two hundred thousand":                         "[{200000 false}]",
		"年三十五，得钱二万三千，又１２文":                             "[{35 false} {23000 false} {12 true}]",
	} {
		if got := fmt.Sprint(numbers(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for pair, want := range map[[2]string]bool{
		{"Fourscore ducats!", "80 ducats."}: true, {"A thousand times good night.", "Good night."}: true, {"No one came.", "Nobody came."}: true,
		{"Three kegs be left.", "Five kegs are left."}: false, {"We sail at 6.", "We sail soon."}: false, {"We sail.", "We sail at 6."}: false,
		{"居三年。", "住了五年。"}: false, {"凡二人。", "一共两个人。"}: true,
	} {
		if SameNumbers(pair[0], pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestNames(t *testing.T) {
	common := func(word string) bool { return word == "Bring" }
	for _, c := range []struct {
		original, rewrite string
		knowing, blind    bool
	}{
		{"Go, my lord, Bring me to Verona.", "Take me to the Veronese.", true, true},
		{"Go tell Lord Tybalt.", "Go and tell the lord.", false, true},
		{"Go tell Tybalt.", "Go and tell Peter.", false, false},
		{"Prithee stay.", "Please stay.", true, true},
	} {
		if SameNames(c.original, c.rewrite, common) != c.knowing || SameNames(c.original, c.rewrite, nil) != c.blind {
			t.Errorf("%+v", c)
		}
	}
}
