package relay

import (
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/text/spans"
)

// marked has « and » around each piece of prose, and ' for a backtick.
var marked = []string{
	"«Hello there. »«Ask Dr. Smith, e.g. on Monday! »«It is 3.5 m long»",
	"«你好。»«今天天气很好。»",
	"# «A title\n»\n1. «One. »«Two.\n»    - «Inner one.\n»\n      «More of it.\n»\n> «Quoted. »«Twice.»",
	"«Run this:\n»'''go\n// One. Two.\n\n''' not yet\n    '''\nsay(\"Hi. There.\")\n'''\n«Done.»",
	"''''md\n'''\nIn it. Still.\n'''\n''''\n~~~ sh\nOne. Two.\n~~~\r\n«Done.»",
	"1. «Run:\n»   '''\n   One. Two.\n   '''\n2. «Stop.»",
	"«Here it is: »'''sh\nOne. Two.\n'''\n«Done.»",
	"'''\nNever closed. At all.",
	"«Code:\n»\n    One. Two.\n\tThree. Four.\n\n«Done.»",
	"«Type 'One. Two' now. »«See [One. Two](http://a.example) (or not. Really) too. »«Go.»",
	"«Use '<think>' or <code>One. Two</code> here.\n»«It costs $$ there.\n»«Go.»",
	"<think>\nI wonder. Do I?\n\nYes.\n</think>«So. »«It is.»",
	"«Let me look. »<tool_call>\nfind it. Now.\n</tool_call>\n«Done.»",
	"{\n  \"say\": \"One. Two }\",\n  \"list\": [\n    \"Three. Four.\"\n  ]\n}\n«Done.»",
	"[\"One. Two.\", \"Three.\"]",
	"[\n\"One. Two.\"\n]\n«Done.»",
	"$$\na = b. C\n$$\n\\[\nd. E\n\\]\n«Done.»",
	"| One. Two | b |\n| --- | --- |\n\n«Done.»",
	"«We use Yahoo! Mail here. »«Go.»",
	strings.Repeat("long ", 1000) + "\n«Done.»",
}

func cutInto(text string, size int) string {
	protected, _ := spans.New(nil, []string{"Yahoo! Mail"})
	c, out := cutter{protected: protected}, ""
	for runes := []rune(text); len(runes) > 0; {
		n := min(size, len(runes))
		for _, p := range c.add(string(runes[:n]), n == len(runes)) {
			if p.prose {
				p.text = "«" + p.text + "»"
			}
			out += p.text
		}
		runes = runes[n:]
	}
	return out
}

var unmarked = strings.NewReplacer("«", "", "»", "")

func TestOnlyProseIsCutOutHoweverItArrives(t *testing.T) {
	for _, want := range marked {
		want = strings.ReplaceAll(want, "'", "`")
		for _, size := range []int{1, 2, 3, 7, len(want)} {
			if got := cutInto(unmarked.Replace(want), size); got != want {
				t.Errorf("%d characters at a time:\n got %.300q\nwant %.300q", size, got, want)
				break
			}
		}
	}
}

func FuzzThePiecesAddUpToTheText(f *testing.F) {
	for _, text := range marked[:len(marked)-1] {
		f.Add(strings.ReplaceAll(text, "'", "`"), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		text = unmarked.Replace(string([]rune(text)))
		if got := unmarked.Replace(cutInto(text, int(size)+1)); got != text {
			t.Errorf("got %q", got)
		}
	})
}
