package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// voice stands in for a model.
var voice = strings.NewReplacer("your", "thy", "Stop.", "Avast! Stop.")

func serve(texts ...string) (served []Passage) {
	var log Log
	for _, text := range texts {
		var sentences []prose.Rewrite
		for _, s := range spans.Sentences(text, spans.Finder{}.Find(text)) {
			sentences = append(sentences, prose.Rewrite{Input: s, Text: voice.Replace(s)})
		}
		log.See(text, sentences)
	}
	for _, text := range texts {
		served = append(served, log.Written(document.Passage{Text: text}, voice.Replace(text)))
	}
	return served
}

func compare(served []Passage, edited ...string) string {
	var passages []document.Passage
	for _, text := range edited {
		passages = append(passages, document.Passage{Text: text})
	}
	e := Compare(served, passages)
	var found []string
	for _, c := range e.Corrections {
		found = append(found, c.Input+" > "+c.Output)
	}
	return fmt.Sprintf("%s +%s -%s", strings.Join(found, " | "), e.Added, e.Removed)
}

func TestEditsBecomeTheSmallestCorrections(t *testing.T) {
	const hat, boat, tide = "Take thy hat. Avast! Stop. Mind thy step.", "Thy boat is in the harbour.", "The tide turns at six."
	served := serve("Take your hat. Stop. Mind your step.", boat, tide)
	for want, edited := range map[string][]string{
		" +[] -[]": {"Take thy hat.\nAvast!  Stop. Mind thy step.", boat, tide},
		"Mind your step. > Mind your step. +[] -[]":                        {"Take thy hat. Avast! Stop. Mind your step.", boat, tide},
		"Take your hat. Stop. Mind your step. > Take thy hat. +[] -[]":     {"Take thy hat.", boat, tide},
		"Stop. > Halt. +[] -[]":                                            {"Take thy hat. Halt. Mind thy step.", boat, tide},
		boat + " > Gone! +[] -[]":                                          {hat, "Gone!", tide},
		tide + " > The tide turns at seven. +[] -[" + boat + "]":           {hat, "The tide turns at seven."},
		boat + " > Thy boat lies in the harbour. +[A word of my own.] -[]": {hat, "A word of my own.", "Thy boat lies in the harbour.", tide},
	} {
		if got := compare(served, edited...); got != want {
			t.Errorf("%q gives\n%s, and not\n%s", edited, got, want)
		}
	}
}

func TestALongTableKeepsInStepAfterALostRow(t *testing.T) {
	var rows []string
	for i := range 3 * window {
		rows = append(rows, fmt.Sprintf("Row %d is your row.", i))
	}
	edited := prose.Each(rows, voice.Replace)
	edited[700] = "Row 700 be thine."
	if got, want := compare(serve(rows...), slices.Delete(edited, 5, 6)...), "Row 700 is your row. > Row 700 be thine. +[] -[Row 5 is thy row.]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestThePassageIsShownAsTheDocumentHasIt(t *testing.T) {
	for output, want := range map[string]string{
		"go. Thy way":  "[{go.  go.  false false} {Your way Thy way false false}]",
		"go. Your way": "[{go.  go.  true false} {Your way Your way true false}]",
	} {
		var log Log
		log.See("go. Your way", []prose.Rewrite{{Input: "go. ", Text: "Go. "}, {Input: "Your way", Text: "Thy way."}})
		if got := fmt.Sprint(log.Written(document.Passage{Text: "go. Your way"}, output).Sentences); got != want {
			t.Errorf("%q is shown as %s", output, got)
		}
	}
}
