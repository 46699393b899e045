package document

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/idiolect/idiolect/internal/text/spans"
)

var yours = regexp.MustCompile(`\byour\b`)

// each stands in for a model.
func each(rewrite func(Passage) string) Restyler {
	return func(passages []Passage) (rewrites []string, _ error) {
		for _, p := range passages {
			rewrites = append(rewrites, rewrite(p))
		}
		return rewrites, nil
	}
}

var copying = each(func(p Passage) string { return p.Text })

// swapping turns "your" into "thy", or into the passage's style, outside the spans.
var swapping = each(func(p Passage) string {
	text, found := p.Text, spans.Finder{}.Find(p.Text)
	matches := yours.FindAllStringIndex(text, -1)
	for i := len(matches) - 1; i >= 0; i-- {
		if at := matches[i]; !spans.Inside(found, at[0]+1) {
			text = text[:at[0]] + map[bool]string{true: "thy", false: p.Style}[p.Style == ""] + text[at[1]:]
		}
	}
	return text
})

func restyled(o Options, text string, restyle Restyler) (string, Tally, error) {
	var out strings.Builder
	tally, err := o.Restyle(context.Background(), "f", strings.NewReader(text), &out, restyle)
	return out.String(), tally, err
}

// Each sample is written as it should come out. Its input has "your" for each "thy". All are model-written.
var samples = []struct {
	Options
	want string
}{
	{Options{Format: "text"}, "  Mind thy step on the old stairs, and keep a hand on\n  thy hat, because the wind is strong.\n\n- thy café\n- thy tea\n \nSee a.org/your now"},
	{Options{Format: "markdown"}, "---\ntitle: your page\n---\n\n# Open thy box ##\n\n## Close your box\n\nSee [thy guide](#close-your-box \"your tip\") and `your code`,\n" +
		"with **thy** ![your photo](a.png).  \nMind thy step.\n\n> Take your leave.\n\nOn your\n: Mind thy step.\n\n{% raw %}\n\nyour code\n{% endraw %}\n\n> [!NOTE]\n> It is thy turn.\n> - [ ] Take thy coat off the hook by the\n>   door and thy hat.\n\n" +
		"| Plan | For thy home |\n|---|--:|\n| a \\| b | thy own key |\n\n```sh\nyour command\n```\n\n    your code\n\n<div>\nyour block\n</div>\n\n[ref]: /your \"your title\"\n"},
	{Options{Format: "html"}, "<!DOCTYPE html>\n<TITLE>On thy way</TITLE><style>p{x:your y}</style><script>a = 'your b < c'</script>\n<p class='your p'>Take <B>thy</B> coat &amp; " +
		"<a\n href=your>thy hat</a>, <code>your <i>code</i></code>.<br>Go <!-- your note --><p translate=no>On your way<p>On thy way</p><li>\n  Hold on to thy hat in\n  the wind <li>On thy way <span translate=no>to your " +
		"<span>own</span> your home</span><blockquote><p>On your way</blockquote><pre>your\n text</pre><textarea>your text</textarea><div class=\"a notranslate\"><div>x</div>your own</div><p"},
	{Options{Format: "csv", Columns: []string{"Line"}}, "sep=;\nA title\nid;line;note\n007;\"Mind; thy \"\"step\"\"\nnow\";your note\n\n008; Take thy 5\" nail;\n009\n\"x\";\"thy own\";\"your, own\""},
	{Options{Format: "csv", Columns: []string{"3", "1"}}, "thy hat,your hat,thy coat\n"},
	{Options{Format: "tsv"}, "id\ttext\n1\t\"Go,\" said thy aunt.\n2\t\"Mind thy step\n3\t\"Take thy hat\"\n"},
	{Options{Format: "tsv"}, "text\tnote\n\"Mind\tthy\n\"\"step\"\"\"\tyour note\n"},
	{Options{Format: "json"}, "{\"your key\" : [\"thy hat\\nthy coat\", 1.50, null, {\"a\":\"your\"}],\n\t\"b\": \"thy caf\\u00e9 \\ud83d\\ude00 \\/ <b>\", \"c\": \"{n, plural, one {your coin}}\"} "},
	{Options{Format: "jsonl", Columns: []string{"a.text"}}, "{\"a\": {\"text\": [\"thy hat\"]}, \"text\": \"your hat\"}\n\n{\"a\":{\"text\":\"thy café\"}}\n"},
	{Options{Format: "po"}, "msgid \"\"\nmsgstr \"\"\n\"X-Note: your note\\n\"\n\n#. your note\nmsgctxt \"your menu\"\nmsgid \"Your hat\"\nmsgstr \"Take thy \\\"hat\\\"\\n\"\n\n" +
		"#, fuzzy\nmsgid \"Your cap\"\nmsgstr \"Take your cap\"\n\nmsgid \"Go home\"\nmsgstr \"\"\n#~ msgid \"your old\"\n#~ msgstr \"your old\""},
	{Options{Format: "srt"}, "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Take thy coat and\nthy hat.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n- Is it thy turn\n- No, thy turn\n3\n00:00:05,000 --> 00:00:06,000\n\n"},
	{Options{Format: "vtt"}, "WEBVTT your film\n\nNOTE your note\n\nyour cue\n00:01.000 --> 00:02.000 line:0\n<v Ann>Mind thy step.\n"},
}

func inputOf(want string) string { return strings.ReplaceAll(want, "thy", "your") }

// dialects are ways in which the same file is saved.
var dialects = map[string]func(string) string{
	"as it is": func(s string) string { return s },
	"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"BOM":      func(s string) string { return "\ufeff" + s },
	"UTF-16": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return s
	},
	"Windows-1252": func(s string) string {
		s, _ = charmap.Windows1252.NewEncoder().String(s)
		return s
	},
}

func TestOnlyTheProseChanges(t *testing.T) {
	for _, sample := range samples {
		for name, saved := range dialects {
			if got, _, err := restyled(sample.Options, saved(inputOf(sample.want)), swapping); err != nil || got != saved(sample.want) {
				t.Errorf("%s, %s: %v\n got %q\nwant %q", sample.Format, name, err, got, saved(sample.want))
			}
		}
	}
}

// sameOrRefused also has the rewrites written, which may not panic. It reports whether the text was read.
func sameOrRefused(t *testing.T, o Options, text string) bool {
	got, _, err := restyled(o, text, copying)
	if err == nil && got != text {
		t.Fatalf("%s: %q came back as %q", o.Format, text, got)
	}
	_, _, _ = restyled(o, text, swapping)
	return err == nil
}

func TestACopyIsTheSameByteForByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples {
		read := 0
		for range 100 {
			text := inputOf(sample.want)
			for range 1 + random.IntN(3) { // a stretch of any sample takes the place of one of this
				other := samples[random.IntN(len(samples))].want
				at, from := random.IntN(len(text)), random.IntN(len(other))
				text = text[:at] + other[from:min(len(other), from+1+random.IntN(12))] + text[min(len(text), at+random.IntN(4)):]
			}
			if sameOrRefused(t, sample.Options, dialects[[]string{"as it is", "CRLF", "CR", "BOM"}[random.IntN(4)]](text)) {
				read++
			}
		}
		if read < 5 {
			t.Errorf("%s: only %d files were read", sample.Format, read)
		}
	}
}

func FuzzCopy(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), inputOf(sample.want))
		if sample.Format == "json" {
			f.Add(uint8(i), strings.Repeat(`{"a":[`, 20_000))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		o := samples[int(which)%len(samples)].Options
		if o.Encoding = "utf-8"; !strings.Contains(text, "\x00") && (text == "" || text[0] < 0xfe) && !strings.HasPrefix(text, "\ufeff\ufeff") {
			sameOrRefused(t, o, text)
		}
	})
}

func TestARewriteIsWrittenAsItsFormatNeeds(t *testing.T) {
	for _, c := range []struct {
		format, text, seen, rewrite, want string // an empty want is the text
	}{
		{"text", "The wind is strong, so\nhold on.\n", "The wind is strong, so hold on.", "Marry, the wind is strong, so hold on.", "Marry, the wind is\nstrong, so hold on.\n"},
		{"text", "风很大，所以要\n抓紧。", "风很大，所以要抓紧。", "风甚大矣，故当紧握之。", "风甚大矣，故当\n紧握之。"},
		{"markdown", "- Run `a b` and then\n  stop.", "Run `a b` and then stop.", "Marry, do run `a b` and stop.", "- Marry, do run\n  `a b` and stop."},
		{"markdown", "# Open the box {#box}", "Open the box", "Ope the box", "# Ope the box {#box}"},
		{"markdown", "It is late.[^1]", "It is late.", "Late it is.", "Late it is.[^1]"},
		{"html", "<p>I don&rsquo;t know.", "I don’t know.", "I don’t wot.", "<p>I don&rsquo;t wot."},
		{"srt", "0:01,0 --> 0:02,0\n-Yes.\n<i>- It is late.</i>\n", "It is late.", "Late it is.", "0:01,0 --> 0:02,0\n-Yes.\n<i>- Late it is.</i>\n"},
		{"po", "msgid \"\"\nmsgstr \"charset=CHARSET\"\n", "", "", "msgid \"\"\nmsgstr \"charset=UTF-8\"\n"},
		{"markdown", "# Open the box", "Open the box", "Ope the box.", "# Ope the box"},
		{"markdown", "It is late.", "It is late.", "1. It is late.", ""},
		{"markdown", "|a|\n|-|\n|It is late.|", "It is late.", "Late | it is.", ""},
		{"html", "<p>Salt and pepper", "Salt and pepper", "Salt & pepper", ""},
		{"srt", "0:01,0 --> 0:02,0\nand you are\nlate", "and you are late", "And thou art very very late.", "0:01,0 --> 0:02,0\nand thou art\nvery very late"},
		{"csv", "text,n\nGo home.,1", "Go home.", `Arr, go "home".`, "text,n\n\"Arr, go \"\"home\"\".\",1"},
		{"csv", "text\nGo home.", "Go home.", "=Go home.", ""},
		{"po", "msgid \"One %d\"\nmsgid_plural \"All %d\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"\n", "All %d", "Each %d", "msgid \"One %d\"\nmsgid_plural \"All %d\"\nmsgstr[0] \"One %d\"\nmsgstr[1] \"Each %d\"\n"},
		{"text", "The caf\xe9 is good.", "The café is good.", "Café 好.", ""},
	} {
		got, tally, err := restyled(Options{Format: c.format}, c.text, each(func(p Passage) string { return map[bool]string{true: c.rewrite, false: p.Text}[p.Text == c.seen] }))
		if c.want == "" && (got != c.text || tally.Unfit != 1) || c.want != "" && got != c.want || err != nil {
			t.Errorf("%s %q became %q, with %+v, %v", c.format, c.text, got, tally, err)
		}
	}
}

func TestAColumnNamesEachRecordsStyle(t *testing.T) {
	many := strings.Repeat(`"your hat",`, 2*batchPassages) // before the style is known
	for format, texts := range map[string][2]string{
		"csv":  {"text,voice\nyour hat, yer\nyour hat,\n", "text,voice\nyer hat, yer\nthy hat,\n"},
		"json": {`[{"t":[` + many + `1],"voice":"yer"},{"t":"your hat"}]`, `[{"t":[` + strings.ReplaceAll(many, "your", "yer") + `1],"voice":"yer"},{"t":"thy hat"}]`},
	} {
		if got, _, err := restyled(Options{Format: format, StyleColumn: "voice"}, texts[0], swapping); err != nil || got != texts[1] {
			t.Errorf("%s: %.200q, %v", format, got, err)
		}
	}
}

func TestAFaultNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		Options
		text, hint string
	}{
		{Options{Format: "csv"}, "id;line\n1;Go home.\n", `starts "id;line"`},
		{Options{Format: "csv"}, "text,n\nGo,1\n\"Go home.,2\nStay.,3\n", "on line 3 a quotation mark"},
		{Options{Format: "csv"}, "text,n\nGo, now,1\n", "line 2 it has 3 columns"},
		{Options{Format: "json"}, "{\n\"a\": 1,\n// note\n}", "line 3 is not JSON"},
		{Options{Format: "json"}, `{"a": "Go home."`, "not JSON"},
		{Options{Format: "json"}, strings.Repeat(`{"a":`, 40_000), "nested more than 100 deep"},
		{Options{Format: "jsonl", Columns: []string{"line"}}, `{"text": "Go home."}`, "field named line"},
		{Options{Format: "po"}, "msgid \"a\"\nmsgstr b\n", "line 2"},
		{Options{Format: "srt"}, "Go home.\n\nStay.\n", "no cue"},
		{Options{Format: "text"}, "%PDF-1.7", "not a text file"},
	} {
		if _, _, err := restyled(c.Options, c.text, copying); err == nil || !strings.Contains(err.Error(), c.hint) {
			t.Errorf("%q gives %v", c.text, err)
		}
	}
}

// endless is a table that counts the bytes that are read of it.
type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	const row = "text,n\n"
	for i := range into {
		into[i] = row[(e.read+i)%len(row)]
	}
	e.read += len(into)
	return len(into), nil
}

type full struct{}

func (full) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAFileIsWrittenWhileItIsRead(t *testing.T) {
	for _, format := range []string{"csv", "text"} {
		in := new(endless)
		if _, err := (Options{Format: format}).Restyle(t.Context(), "f", in, full{}, copying); !errors.Is(err, io.ErrShortWrite) || in.read > 2*batchBytes {
			t.Errorf("%s: %v after %d bytes", format, err, in.read)
		}
	}
}
