package corpus

import (
	"cmp"
	"strings"
	"testing"
)

func TestACastChoosesAmongAllOfARunsSpeakers(t *testing.T) {
	files := map[string]string{
		"baker.txt": "[1/2/24, 09:00:00] The Baker: One.\n", "miller.txt": "[1/2/24, 09:00:00] Miller: Two.\n[1/2/24, 09:00:00] Miller: Three.\n",
		"book.txt": "Four.\n", "lines.csv": "Character,text\nThe Baker,Five.\nMiller,Six.\n,Seven.\n", "posts.jsonl": `{"author": {"name": "Miller"}, "text": "Eight."}`,
		"cases.csv": "speaker,text\nmiller,One.\nMiller,Two.\n", "a.eml": mailHead + "\nNine.\n", "twins.csv": "speaker,text\nZoë,Ten.\nZoe,Eleven.\n",
	}
	for _, c := range []struct {
		files string
		cast  Cast
		want  string
	}{
		{"baker.txt", Cast{}, "One."},
		{"baker.txt book.txt miller.txt", Cast{}, `Four. there are several speakers, with so many sentences: "Miller" (2), "The Baker" (1).`},
		{"book.txt baker.txt miller.txt a.eml", Cast{Wanted: []string{"the  baker"}}, "Four. Nine. One. Left out 2 sentences of other speakers. What names no"},
		{"book.txt baker.txt", Cast{Wanted: []string{"The Baker"}, given: map[string]bool{"baker.txt": true}}, "One. Left out 0 sentences of other speakers. Left out 1 files that name no speakers: book.txt"},
		{"cases.csv", Cast{Wanted: []string{"Miller"}}, "Two. Left out 1"},
		{"cases.csv", Cast{Wanted: []string{"MILLER"}}, "One. Two. Left out 0"},
		{"baker.txt miller.txt", Cast{Wanted: []string{Everyone}}, "One. Two. Three."},
		{"book.txt baker.txt", Cast{Wanted: []string{"Bakr"}}, `nobody is called "Bakr": --speaker takes one of "The Baker" (1)`},
		{"book.txt", Cast{Wanted: []string{"Baker"}}, "the text names no speakers"},
		{"lines.csv", Cast{}, "Five. Six. Seven. These are the words of several speakers"},
		{"lines.csv", Cast{Ask: true}, "there are several speakers"},
		{"lines.csv posts.jsonl", Cast{Wanted: []string{"miller"}}, "Six. Eight. Left out 2"},
		{"lines.csv miller.txt", Cast{Apart: true}, "The-Baker Five. Miller Six. Seven. Miller Two. Miller Three."},
		{"twins.csv", Cast{Apart: true}, `Zoe Ten. "Zoë" and "Zoe" would both be the style Zoe`},
	} {
		var got []string
		var err error
		c.cast.Note = func(note string) { got = append(got, note) }
		use := func(row Row) error { got = append(got, strings.TrimSpace(row.Style+" "+row.Stylized)); return nil }
		for name := range strings.FieldsSeq(c.files) {
			err = cmp.Or(err, Options{}.Stream(name, strings.NewReader(files[name]), Sentences, func(row Row) error { return c.cast.Add(row, use) }))
		}
		if err = cmp.Or(err, c.cast.Flush(use)); err != nil {
			got = append(got, err.Error())
		}
		if all := strings.Join(got, " "); !strings.HasPrefix(all, c.want) || strings.HasSuffix(c.want, "e.") && all != c.want {
			t.Errorf("%s with %q gave %s", c.files, c.cast.Wanted, all)
		}
	}
}
