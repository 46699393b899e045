package corpus

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Such files have only a few bytes to tell their encoding by, and those are often near the end.
func TestEnglishInWindows1252IsNotTakenForAnotherEncoding(t *testing.T) {
	plain := []string{"We left before dawn.", "The road was wet, and nobody spoke.", "Yes.", "It was the last time that I saw the house."}
	marked := []string{
		"Zoë came too.", "He was naïve.", "We met at the café.", "It’s late.", "“Go,” she said.", "It cost £5.", "I waited—and waited.", "Señor Muñoz knew.",
		"Her résumé was short.", "Brontë’s sister wrote.", "Well…", "It was 20°C.", "The façade fell.", "Müller didn’t.", "A tête-à-tête.", "Don’t.",
		"“Émile!”", "No…”",
	}
	random, wrong := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		var lines []string
		for range 1 + random.IntN(8) {
			from := [][]string{plain, marked}[random.IntN(2)]
			lines = append(lines, from[random.IntN(len(from))])
		}
		text := strings.Join(lines, "\n")
		var got []string
		err := Options{Layout: LayoutLines}.Stream("a.txt", strings.NewReader(encoded("windows-1252", text)), Sentences, func(row Row) error {
			got = append(got, row.Stylized)
			return nil
		})
		if read := strings.Join(got, "\n"); err != nil || read != text {
			if wrong++; wrong <= 12 {
				t.Errorf("%q is read as %q, %v", text, read, err)
			}
		}
	}
	if wrong > 0 {
		t.Errorf("%d of 2,000 are wrong", wrong)
	}
}
