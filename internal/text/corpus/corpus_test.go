package corpus

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/schemas"
)

// All the text in these tests is model-written.

// outcome gives each row as line:neutral>stylized, or line! if it has a problem, and then any error.
func outcome(o Options, kind Kind, name, content string) string {
	var rows []string
	err := o.Stream(name, strings.NewReader(content), kind, func(row Row) error {
		if row.Problem == nil {
			rows = append(rows, strings.Replace(fmt.Sprintf("%d:%s>%s", row.Line, row.Neutral, row.Stylized), ":>", ":", 1))
		} else if !errors.Is(row.Problem, ErrNotProse) {
			rows = append(rows, fmt.Sprintf("%d!", row.Line))
		}
		return nil
	})
	if err != nil {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, "|")
}

type example struct{ name, content, want string }

// expect takes a want that ends in three dots for the start of an error.
func expect(t *testing.T, o Options, kind Kind, examples ...example) {
	t.Helper()
	for _, e := range examples {
		got := outcome(o, kind, e.name, e.content)
		if start, open := strings.CutSuffix(e.want, "..."); got != e.want && (!open || !strings.HasPrefix(got, start)) {
			t.Errorf("%s %.60q\ngot  %.300s\nwant %s", e.name, e.content, got, e.want)
		}
	}
}

func encoded(name, text string) string {
	encoding, _ := htmlindex.Get(name)
	out, _ := encoding.NewEncoder().String(text)
	return out
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zipped(parts ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(parts); i += 2 {
		part, _ := w.Create(parts[i])
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = w.Close()
	return out.String()
}

func epub(second string, more ...string) string {
	return zipped(append(more, "META-INF/container.xml", `<container><rootfiles><rootfile full-path="o/c.opf"/></rootfiles></container>`,
		"o/c.opf", `<package><manifest><item id="n" href="n" media-type="application/xhtml+xml" properties="nav"/>
<item id="b" href="b" media-type="application/xhtml+xml"/><item id="a" href="a%201" media-type="application/xhtml+xml"/></manifest>
<spine><itemref idref="n"/><itemref idref="a"/><itemref idref="b"/><itemref idref="a"/></spine></package>`,
		"o/b", second, "o/a 1", "<html><head><title/></head><body><h1>One</h1><p>It began.</p></body></html>")...)
}

const (
	russian  = "Вчера вечером мы пошли к реке, чтобы посмотреть, как солнце садится за холмами."
	polish   = "Wczoraj wieczorem poszliśmy nad rzekę, żeby zobaczyć, jak słońce zachodzi za wzgórzami, i nikt nie chciał wracać do domu."
	french   = "Hier soir, nous sommes allés près de la rivière pour voir le soleil se coucher derrière les collines."
	chinese  = "昨天傍晚，我们去河边看太阳落到山的后面。"
	japanese = "昨日の夕方、私たちは川へ行って、丘の向こうに日が沈むのを見ました。"
)

var encodings = []example{
	{"a.txt", "\ufeff a \r\n\r\nb\rc\r\r\nd\u2028e", "1:a|3:b|4:c|5:d e"},
	{"a.txt", encoded("utf-16le", "\ufeffZoë\r\nb\r\n"), "1:Zoë|2:b"},
	{"a.txt", encoded("utf-16be", "\ufeffZoë came.\n"), "1:Zoë came."},
	{"a.txt", encoded("windows-1252", "a\n“Café,” he said\n"), "1:a|2:“Café,” he said"},
	{"a.txt", encoded("gb18030", chinese), "1:" + chinese},
	{"a.txt", encoded("windows-1251", "a\nон пришёл вчера"), "1:a|2:он пришёл вчера"},
	{"a.txt", encoded("koi8-r", russian), "1:" + russian},
	{"a.txt", encoded("windows-1250", polish), "1:" + polish},
	{"a.txt", encoded("windows-1252", french), "1:" + french},
	{"a.txt", encoded("shift_jis", japanese), "1:" + japanese},
	{"a.txt", "\ufeffa\ncaf\xe9\nb", "1:a|2!|3:b"},
	{"a.txt", "“Zoë’s”\ncaf\xe9\n", "1:“Zoë’s”|2!"},
	{"a.txt", "It’s late.", "1:It’s late."},
	{"a.txt", "好", "1:好"},
	{"a.txt", "Caf\xe9.", "a.txt is not UTF-8, and its encoding cannot be told..."},
	{"a.txt", encoded("gb18030", "他来了。\n我走了。"), "a.txt is not UTF-8, and its encoding cannot be told..."},
	{"a.csv.gz", gzipped("text\nAye.\n"), "2:Aye."},
}

func TestEncodings(t *testing.T) {
	expect(t, Options{}, Sentences, encodings...)
	expect(t, Options{Encoding: "windows-1251"}, Sentences, example{"a.txt", encoded("windows-1251", "он пришёл"), "1:он пришёл"})
	unmarked := encoded("utf-16be", "Zoë came.\n")
	expect(t, Options{}, Sentences, example{"a.txt", unmarked, "a.txt is not a text file..."})
	expect(t, Options{Encoding: "utf-16be"}, Sentences, example{"a.txt", unmarked, "1:Zoë came."})
	late := outcome(Options{}, Sentences, "a.txt", strings.Repeat("It was the last of the houses.\n", 7000)+"Caf\xe9.")
	if !strings.HasSuffix(late, "|7001:Café.") {
		t.Errorf("got %s", late[len(late)-50:])
	}
}

const wrappedBook = `The Project Gutenberg eBook of Gulls
*** START OF THE PROJECT GUTENBERG EBOOK GULLS ***

Produced by volunteers

CHAPTER I. How the gulls came to the town and
what they did.

THEY came at dawn, and Mr. Reed, who had _never
once_ been early, saw them from the harbour
wall. He ran.

GLOSSARY

Gull, a bird,
Wall, a wall.

*** END OF THE PROJECT GUTENBERG EBOOK GULLS ***

This licence is long.
`

var layouts = []example{
	{"a.txt", wrappedBook, "9:They came at dawn, and Mr. Reed, who had never once been early, saw them from the harbour wall.|11:He ran."},
	{"a.txt", "The tide goes out beyond the bar,\nAnd takes the little boats as far\nAs any boat can go.\n", "1:The tide goes out beyond the bar,|2:And takes the little boats as far|3:As any boat can go."},
	{"a.txt", "oh the rain is falling\nall along the shore\n", "1:oh the rain is falling|2:all along the shore"},
	{"a.txt", "Go. Now.\nThe ship is waiting.\nSo is the tide.\n", "1:Go. Now.|2:The ship is waiting.|3:So is the tide."},
	{"a.txt", "<strong>第一回</strong>\n他来了。我走了。\n天黑了。雨停了。", "2:他来了。|2:我走了。|3:天黑了。|3:雨停了。"},
	{"a.txt", "他从很远的地方来到这\n座城里。我走了。", "1:他从很远的地方来到这座城里。|2:我走了。"},
	{"a.txt", "A.\n" + strings.Repeat("x", 2001) + "\nB.", "1:A.|2!|3:B."},
	{"a.md", "---\ntitle: x\n---\n# Gulls\n\nThey *came* [home](http://x) &amp;\nslept. ![a gull](g.png)All.\n\n```\nNot this.\n```\n\n- One `item`\n\n| a |\n|---|\n| b |\n",
		"6:They came home & slept.|7:All.|13:One item"},
	{"page", "<!DOCTYPE html><title>T</title><nav><p>Home</nav><h1>Gulls</h1>\n<p>They <b>ca</b>me &amp;\nslept. All<span class=pagenum>3</span> did<p>Next<script>x()</script>",
		"2:They came & slept.|3:All did|3:Next"},
	{"a.epub", epub("<p>It ended.</p>"), "1:It began.|1:It ended."},
}

func TestRunningText(t *testing.T) {
	expect(t, Options{}, Sentences, layouts...)
	expect(t, Options{Layout: LayoutProse}, Sentences, example{"a.txt", "The tide goes out,\nAnd in. So.", "1:The tide goes out, And in.|2:So."})
	expect(t, Options{Layout: LayoutLines}, Sentences, example{"a.txt", "CHAPTER I\nGo. Now.", "1:CHAPTER I|2:Go. Now."}, example{"a.html", "<p>Out,\nout<br>And in", "1:Out, out|2:And in"})
	if got := strings.Count(outcome(Options{}, Sentences, "a.txt", strings.Repeat("The gulls came home. ", 50_000)), "1:The gulls came home."); got != 50_000 {
		t.Errorf("a line of 1 MB gave %d sentences", got)
	}
}

var tablesOfPairs = []example{
	{"a.tsv", "Title\n\nStylized\tid\tNeutral\naye\t1\tyes\n", "4:yes>aye"},
	{"a.tsv", "neutral\tstylized\n\"Yes,\" I said.\t\"Aye\"\n\"No\tnay\nso\tso\"\n", `2:"Yes," I said.>"Aye"|3:"No>nay|4:so>so"`},
	{"a.tsv", "neutral\tstylized\n\"Say \"\"yes\"\".\"\taye\t\nno\t\"nay,\nnay\"\n", `2:Say "yes".>aye|3:no>nay, nay`},
	{"a.tsv", "\"neutral\"\t\"stylized\"\n\"yes\"\t\"aye\"\n", "2:yes>aye"},
	{"a.tsv", "neutral\tstylized\nalone\n\taye\na\tb\tc\nno\tnay\n", "2!|3!|4!|5:no>nay"},
	{"a.tsv", "neutral\tstylized\nyes\taye\n\ufeffneutral\tstylized\nno\tnay", "2:yes>aye|4:no>nay"},
	{"a.csv", "sep=;\nMy pairs;\n;\nNEUTRAL;Stylized\n\"yes; no\";aye, nay\n;\n'=1;'-2\n", "5:yes; no>aye, nay|7:=1>-2"},
	{"a.csv", "neutral,stylized\n\"a\nb\",\"c \"\"d\"\"\"\n\"open,e\nf,g\n\"h\",i\nj,k,l\n", `2:a b>c "d"|4!|5:f>g|6:h>i|7!`},
	{"stdin", "neutral,stylized\nyes,aye\n", "2:yes>aye"},
	{"a.tsv", "yes\taye\n", "a.tsv has no header..."},
	{"a.jsonl", "{\"Neutral\":\"a\u2028b\",\"stylized\":\"c\"}\n{\"neutral\":\n{\"neutral\":1,\"stylized\":\"c\"}\n{}", "1:a b>c|2!|3!|4!"},
	{"a.json", "[\n{\"neutral\":\"a\",\n\"stylized\":\"b\"},\n7,\n{\"neutral\":\"c\",\"stylized\":\"d\"}]", "2:a>b|4!|5:c>d"},
	{"a.json", "{\"name\":\"x\",\"data\": [{\"neutral\":\"a\",\"stylized\":\"b\"}],\n\"more\":[1]}", "1:a>b|2!"},
	{"a.json", "[{\"neutral\":\"a\",\"stylized\":\"b\"},\n{\"neu", "1:a>b|a.json:..."},
}

func TestTables(t *testing.T) {
	expect(t, Options{}, Pairs, tablesOfPairs...)
	expect(t, Options{}, Sentences,
		example{"a.txt", "neutral\tstylized\nyes\tAye. Aye.\n", "2:Aye. Aye."},
		example{"a.txt", "Text, he said\nGo", "1:Text, he said|2:Go"},
		example{"a.csv", "text\nAye, aye\n\"Nay, nay\"\n", "2:Aye, aye|3:Nay, nay"},
		example{"a.csv", "id,body\n1,Aye\n", "a.csv has no header with a column named stylized or text..."},
		example{"stdin", `{"tags": ["x"], "text": "Aye"}`, "1:Aye"},
		example{"a.json", `{"text": ["Aye", "Nay"]}`, "1:Aye|1:Nay"},
		example{"a.json", `["Aye", {"text": "Nay", "tags": ["x"]}]`, "1:Aye|1:Nay"})
	expect(t, Options{Columns: []string{"Body"}}, Sentences, example{"a.csv", "id,body\n1,Aye\n", "2:Aye"}, example{"a.jsonl", `{"body":"Aye"}`, "1:Aye"})
	expect(t, Options{Columns: []string{"2", "1"}}, Pairs, example{"a.csv", "aye,yes\n", "1:yes>aye"})
	expect(t, Options{}, Cases, example{"a.txt", "Yes.", "1:Yes.>"})
	expect(t, Options{}, Demonstrations, example{"file", `{"neutral":"Yes","stylized":"Aye","status":" Approve"}
{"stylized":"Nay","status":"rejected"}
{"stylized":"Nay"}
{"neutral":"No","stylized":"Nay","status":"maybe"}`, "1:Yes>Aye|2:Nay|3!|4!"})
}

func TestRefusals(t *testing.T) {
	bomb := strings.Repeat(" \n", 8<<20)
	expect(t, Options{Layout: LayoutLines}, Sentences,
		example{"a.txt", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xff\xff\xff\xff\xff\xff\xff", "a.txt is not a text file..."},
		example{"a.docx", zipped("word/document.xml", "x"), "a.docx cannot be read as a Word document..."},
		example{"a.gz", gzipped(bomb), "a.gz unpacks to more than..."},
		example{"a.gz", gzipped("Aye.\nAye")[:20], "a.gz is damaged..."},
		example{"a.epub", epub(bomb), "a.epub unpacks to more than..."},
		example{"a.epub", epub("", "META-INF/encryption.xml", `<e><EncryptedData><CipherData><CipherReference URI="o/b"/></CipherData></EncryptedData></e>`), "a.epub is encrypted..."},
		example{"a.txt", "Aye.\n" + strings.Repeat("x", scan.MostBytes+1), "1:Aye.|a.txt:2 is longer than 16 MiB..."})
}

func TestOutputsHaveALineForEachInput(t *testing.T) {
	for text, fits := range map[string]bool{"a\n\nc": true, "a\r\n\r\nc\r\n\r\n": true, "a\n\n": false, "a\n\nc\nd\n": false} {
		path := filepath.Join(t.TempDir(), "file")
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
		if lines, err := Outputs(path, 3); (err == nil) != fits || fits && fmt.Sprint(lines) != "[a  c]" {
			t.Errorf("%q gave %q, %v", text, lines, err)
		}
	}
}

func FuzzStream(f *testing.F) {
	for i, examples := range [][]example{encodings, layouts, tablesOfPairs, nil, slices.Concat(chats, mails, scripts, documents)} {
		for _, e := range examples {
			f.Add(e.name, e.content, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, name, content string, kind uint8) {
		_ = Options{}.Stream(name, strings.NewReader(content), []Kind{Sentences, Cases, Pairs, Demonstrations}[kind%4], func(row Row) error {
			text := row.Neutral + row.Stylized
			if row.Problem == nil && (row.Line < 1 || strings.ContainsAny(text, "\r\n\t") || schemas.CheckText(max(row.Neutral, row.Stylized)) != nil) {
				t.Errorf("a usable row is %+v", row)
			}
			return nil
		})
	})
}
