package restyle

import (
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/spans"
)

func asciiVocabulary() vocabulary {
	return newVocabulary(inference.Manifest{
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
		{"Zoë left.", "X1 left.", "X1e is gone.", ""},
		{"Ask Zoë.", "Ask X1.", "AskX1.", ""},
		{"It is 😀 today.", "It is X1 today.", "'Tis today.", ""},
	} {
		m := asciiVocabulary().mask(c.text, nil)
		got, ok := m.restore(c.rewrite)
		if m.text != c.masked || ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q is masked as %q; %q is restored as %q, %v", c.text, m.text, c.rewrite, got, ok)
		}
	}
}

func splitTexts(text string) (texts []string) {
	for _, p := range split(text, spans.Finder{}.Find(text)) {
		texts = append(texts, p.text)
	}
	return texts
}

func TestAnotherLanguageIsToldByThePairsWords(t *testing.T) {
	var pairs []string
	if err := (corpus.Options{}).Read("../../examples/pirate/pairs.tsv", corpus.Pairs, func(row corpus.Row) error {
		pairs = append(pairs, row.Neutral+"\n"+row.Stylized)
		return row.Problem
	}); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := WriteFamiliar(dir, append(pairs, "Tell Okonkwo that I'm here.", "Okonkwo's ship is late, and I'm cold.", "It is Okonkwo's, said Okonkwo.")); err != nil {
		t.Fatal(err)
	}
	f, err := readFamiliar(dir)
	if f["okonkwo"] || f["okonkwo's"] || !f["i'm"] || !f["i"] || !f["arr"] {
		t.Error("it lists a name, or takes I or an opening for one")
	}
	for _, text := range []string{
		"Où est votre argent, mon ami ?", "Ich habe keine Zeit für solche Spiele.", "No tengo tiempo para estos juegos.", "Waar is je geld, mijn vriend?", "你要去哪里？",
	} {
		if err != nil || !f.foreign(text) {
			t.Errorf("%q is taken for English: %v", text, err)
		}
	}
	english, _ := everyday.Sentences()
	if mistaken := slices.DeleteFunc(slices.Clone(english), func(text string) bool { return !f.foreign(text) }); len(mistaken) > len(english)/50 {
		t.Errorf("%d of %d are taken for foreign: %q", len(mistaken), len(english), mistaken)
	}
}

func TestSplit(t *testing.T) {
	for _, pieces := range []string{ // separated by bars
		"It rained. |We left!  |Did you? |\"Yes.\" |Good.",
		"Mr. and Mrs. J. R. Hale met Dr. Ames, e.g. On No. 5 in the U.S. Senate. |So did I. |No. |It cost 3.50.",
		"\"Stop!\" she cried. |Well... maybe.",
		"1. |Boil the water.\r|\n|\n|  2. |Wait",
		"<b>Stop.</b> |Run `a. B` or {n, one {No.\nYes.}}|<br>|now. |<i>Go</i>",
		"下雨了。|我们走吧！",
		strings.Repeat("one, two, three and four; ", 50),
	} {
		want := strings.Split(pieces, "|")
		if got := splitTexts(strings.Join(want, "")); !slices.Equal(got, want) {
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
		pieces := splitTexts(text)
		if strings.Join(pieces, "") != text {
			t.Fatalf("%q was split into %q", text, pieces)
		}
		m := v.mask(text, nil)
		if strings.Contains(m.text, "</s>") || strings.ContainsFunc(m.text, func(r rune) bool { return r > '~' }) {
			t.Fatalf("%q was masked as %q", text, m.text)
		}
		if got, ok := m.restore(m.text); !ok || got != text {
			t.Fatalf("a copy of %q was restored as %q", text, got)
		}
		if got, ok := m.restore(m.text + " "); !ok || strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("%q was masked as %q and restored as %q, %v", text, m.text, got, ok)
		}
	})
}
