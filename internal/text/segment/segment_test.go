package segment

import (
	"slices"
	"strings"
	"testing"
)

// The cases are model-written. A bar stands where a sentence ends.
var cases = []string{
	"The tide turned. |Did you see it? |I did!",
	"Mrs. Hale met Dr. J. A. Okoro on Mt. Kenya. |They talked.",
	"She moved to the U.K. |Then she joined the U.K. Navy, e.g. Portsmouth's fleet.",
	"We bought nails, glue, etc. |It came to $4.50. |See fig. 2 and p. 9. |I said no. |Nobody minded.",
	"Put it in the .Rprofile file. |It runs on .NET too.",
	"So do I. |Mary told Simon I. Park.",
	"“Is it late?” asked Tom. |“Go home.” |He went.",
	"Well . . . I suppose so. |It faded . . . . |Night came... |Nobody spoke… |Then it rained.",
	"It broke (Why? Nobody knows.) in May. |(We wept. |We left.)",
	"1) Wash the pot |2) Dry it",
	"a. Sift flour |b. Add salt. |c. Stir",
	"It isn't. |'Tis mine. |Write to a.b@c.example. |Thanks.",
	"他问：“你去吗？”|我说不去。|“为什么？”|我在读《谁来？何时！》呢。",
	"Madam , he is well . |What ? |No .",
}

func TestEnds(t *testing.T) {
	for _, want := range cases {
		text := strings.ReplaceAll(want, "|", "")
		var got []string
		start := 0
		for _, end := range Ends(text) {
			got, start = append(got, text[start:end]), end
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), want)
		}
	}
}

func FuzzEnds(f *testing.F) {
	for _, text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ends := Ends(text); !slices.IsSorted(ends) || ends[0] < 0 || ends[len(ends)-1] != len(text) {
			t.Errorf("%q ends at %v", text, ends)
		}
	})
}
