package onnx

import (
	"slices"
	"strings"
	"testing"
)

func asciiVocabulary() vocabulary {
	return newVocabulary(manifest{
		Alphabet: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,!?'</>",
		Reserved: []string{"</s>"},
	})
}

func TestPlaceholders(t *testing.T) {
	for _, c := range []struct{ text, masked, rewrite, want string }{
		{"Zoë's dog bit Łukasz.", "X1's dog bit X2.", "X2 was bit by x1's cur.", "Łukasz was bit by Zoë's cur."},
		{"Zoë Łoś has {n} of X1.", "X2 has X3 of X1.", "X2 hath X3 of X1.", "Zoë Łoś hath {n} of X1."},
		{"Type </s> or <b>.", "Type X1 or <b>.", "Pen X1.", "Pen </s>."},
		{"😀 Hello\tthere 🎉", "Hello there", "Hail.", "😀 Hail. 🎉"},
		{"Zoë met Zoë.", "X1 met X1.", "X1 did meet X1.", "Zoë did meet Zoë."},
		{"Zoë met Zoë.", "X1 met X1.", "X1 did meet her.", ""},
		{"Zoë left.", "X1 left.", "She is gone.", ""},
		{"Zoë left.", "X1 left.", "X1 X1 is gone.", ""},
		{"Zoë left.", "X1 left.", "X1 is gone with X12.", ""},
		{"It is 😀 today.", "It is X1 today.", "'Tis today.", ""},
	} {
		m := asciiVocabulary().mask(c.text)
		got, ok := m.restore(c.rewrite)
		if m.text != c.masked || ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q is masked as %q; %q is restored as %q, %v", c.text, m.text, c.rewrite, got, ok)
		}
	}
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		limit  int
		pieces string // separated by bars
	}{
		{99, "It rained. |We left!  |Did you? |\"Yes.\" |Good."},
		{99, "Mr. and Mrs. J. R. Hale met Dr. Ames, e.g. On No. 5 in the U.S. Senate. |So did I. |No. |It cost 3.50."},
		{99, "\"Stop!\" she cried. |Well... maybe."},
		{99, "1. Boil the water.\r|\n|\n|  2. Wait"},
		{99, "下雨了。|我们走吧！"},
		{30, "one, two, three and four; |five, six, seven and eight"},
		{30, "one two three four five, |six seven eight nine"},
		{20, "so, one two three |four five six"},
		{12, "一二三四|五六七八"},
		{8, "see |abcdefghijklmnop |now"},
	} {
		want := strings.Split(c.pieces, "|")
		got := split(strings.Join(want, ""), func(piece string) bool { return len(piece) <= c.limit })
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzTextSurvives checks that a model that copies its input gets back exactly what went in.
func FuzzTextSurvives(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text)
	}
	f.Add("xé 1X2é X01 x1\u00a0é</s></s>. . A")
	v := asciiVocabulary()
	f.Fuzz(func(t *testing.T, text string) {
		pieces := split(text, func(piece string) bool { return len(piece) <= 24 })
		if strings.Join(pieces, "") != text {
			t.Fatalf("%q was split into %q", text, pieces)
		}
		m := v.mask(text)
		if strings.Contains(m.text, "</s>") || strings.ContainsFunc(m.text, func(r rune) bool { return r > '~' }) {
			t.Fatalf("%q was masked as %q", text, m.text)
		}
		if got, ok := m.restore(m.text); !ok || singleSpaced(got) != singleSpaced(text) {
			t.Fatalf("%q was masked as %q and restored as %q, %v", text, m.text, got, ok)
		}
	})
}
