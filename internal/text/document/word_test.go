package document

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/text/scan"
)

const bold = `<w:rPr><w:b/></w:rPr>`

func run(format, text string) string {
	return `<w:r>` + format + `<w:t xml:space="preserve">` + text + `</w:t></w:r>`
}

func wordFile(t *testing.T, body string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"word/document.xml": `<w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`, "word/media/a.png": "your picture",
		"word/styles.xml": `<w:styles xmlns:w="w"><w:style w:styleId="Zitat"><w:name w:val="Quote"/></w:style></w:styles>`,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// shown writes a body's paragraphs with an asterisk before each bold word.
func shown(t *testing.T, body string) string {
	var lines []string
	if _, err := scan.Word(body, func(g scan.WordParagraph) error {
		line := ""
		for _, text := range g.Texts {
			if text.Format == bold {
				text.Text = regexp.MustCompile(`\w+`).ReplaceAllString(text.Text, "*$0")
			}
			line += text.Text
		}
		lines = append(lines, line)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}

func TestWordsChangesAreTrackedAndKeepTheirFormats(t *testing.T) {
	paragraphs := []struct{ xml, want string }{
		{run("", "Take yo") + `<w:bookmarkStart w:id="7"/>` + run("", "ur hat &amp; ") + run(bold, "your coat") + `<w:r><w:tab/><w:t>and your bag.</w:t></w:r>`, "Take thy hat & *thy *coat\tand thy bag."},
		{run("", "You are ") + run(bold, "late") + run("", " again."), "*Late thou art again."},
		{run("", "Read your ") + `<w:hyperlink>` + run("", "your link") + `</w:hyperlink>` + run("", " now."), "Read thy your link now."},
		{`<w:pPr><w:pStyle w:val="Zitat"/></w:pPr>` + run("", "Mind your step."), "Mind your step."},
		{run("", "Mind your ") + `<w:ins w:id="9">` + run("", "own ") + `</w:ins>` + run("", "step."), "Mind your own step."},
		{run("", "Go home."), "Go home now."},
	}
	var body string
	var want []string
	for _, p := range paragraphs {
		body, want = body+"<w:p>"+p.xml+"</w:p>", append(want, p.want)
	}
	out, tally, err := restyled(Options{Format: "docx"}, wordFile(t, body), func(passages []Passage) ([]string, error) {
		texts, err := swapping(passages)
		for i, text := range texts {
			texts[i] = strings.NewReplacer("You are late", "Late thou art", "home.", "home now.").Replace(text)
		}
		return texts, err
	})
	if err != nil || tally != (Tally{Passages: 5, Changed: 4, Unfit: 1}) {
		t.Fatal(tally, err)
	}
	archive, err := zip.NewReader(strings.NewReader(out), int64(len(out)))
	if err != nil {
		t.Fatal(err)
	}
	changed, _ := fs.ReadFile(archive, "word/document.xml")
	if got := shown(t, string(changed)); got != strings.Join(want, "\n") {
		t.Errorf("accepted, it reads\n%s", got)
	}
	rejected := regexp.MustCompile(`<w:ins [^>]*idiolect">.*?</w:ins>|</?w:del\b[^>]*>`).ReplaceAllString(strings.ReplaceAll(string(changed), "w:delText", "w:t"), "")
	if got := shown(t, rejected); got != shown(t, body) {
		t.Errorf("rejected, it reads\n%s", got)
	}
	if picture, _ := fs.ReadFile(archive, "word/media/a.png"); string(picture) != "your picture" || !strings.Contains(string(changed), `<w:del w:id="10" `) {
		t.Errorf("the picture is %q, and the body %s", picture, changed)
	}
}

func TestWhatIsNoWordDocumentIsRefused(t *testing.T) {
	for file, want := range map[string]string{"plain text": "save it as .docx", wordFile(t, "<w:p>"): "save it again", wordFile(t, strings.Repeat("<w:p>", 2000)): "too deeply"} {
		if _, _, err := restyled(Options{Format: "docx"}, file, copying); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, and not %q", err, want)
		}
	}
}
