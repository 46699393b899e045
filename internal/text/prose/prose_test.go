package prose

import (
	"fmt"
	"testing"
)

func TestTidy(t *testing.T) {
	for text, want := range map[string]string{
		"Madam , he is well ( I hope ) .": "Madam, he is well (I hope).",
		"What ? ! No . . .":               "What?! No...",
		"Use .NET, or pay .50 :)":         "Use .NET, or pay .50 :)",
		"One .\n\nTwo":                    "One.\n\nTwo",
	} {
		if got := Tidy(text); got != want {
			t.Errorf("Tidy(%q) = %q", text, got)
		}
	}
}

func TestPlainHidesTypographyAndNothingElse(t *testing.T) {
	want := Plain(`"Don't go," he said - twice.`)
	for _, typed := range []string{"“Don’t go,” he said—twice.", "`` Do n't  go , '' he said -- twice .", "\"Don't\u00a0go ,\" he said – twice ."} {
		if got := Plain(typed); got != want {
			t.Errorf("Plain(%q) = %q, want %q", typed, got, want)
		}
	}
	if Plain("Go, sir!") == Plain("Go, sir.") || Plain("o' er") == Plain("oer") {
		t.Error("punctuation is part of style")
	}
}

func TestHeldOutTakesOneInTwentyHoweverTyped(t *testing.T) {
	held := 0
	for i := range 4000 {
		if HeldOut(fmt.Sprintf("Line %d, sir.", i)) {
			held++
			if !HeldOut(fmt.Sprintf("line %d sir !", i)) {
				t.Fatalf("line %d leaks", i)
			}
		}
	}
	if held < 160 || held > 240 {
		t.Errorf("%d of 4000 are held out", held)
	}
}
