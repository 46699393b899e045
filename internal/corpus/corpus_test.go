package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// outcome gives each row as line:neutral>stylized, or line! if it has a problem, and then any error.
func outcome(t *testing.T, read func(string, func(Row) error) error, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var rows []string
	err := read(path, func(row Row) error {
		if row.Problem != nil {
			rows = append(rows, fmt.Sprintf("%d!", row.Line))
		} else {
			rows = append(rows, fmt.Sprintf("%d:%s>%s", row.Line, row.Neutral, row.Stylized))
		}
		return nil
	})
	if err != nil {
		rows = append(rows, strings.ReplaceAll(err.Error(), path, name))
	}
	return strings.Join(rows, " ")
}

func TestSentences(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Zoë\r\nb\r\n")
	for _, c := range []struct{ name, content, want string }{
		{"a.txt", "\ufeff a \r\n\r\nb\rc", "1:>a 3:>b 4:>c"},
		{"a.txt", utf16, "1:>Zoë 2:>b"},
		{"a.txt", "a\ncaf\xe9\n" + strings.Repeat("x", 2001) + "\nb", "1:>a 2! 3! 4:>b"},
		{"a.txt", "\ufeffa\ncaf\xe9\n", "1:>a 2!"},
		{"a.tsv", "neutral\tstylized\nyes\taye\n", "2:>aye"},
		{"a.bin", "PK\x03\x04\x00\x00", "a.bin is not a text file"},
		{"a.csv", "a,b\n", "a.csv: .csv files cannot be read"},
	} {
		if got := outcome(t, Sentences, c.name, c.content); got != c.want && (!strings.HasPrefix(c.want, c.name) || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%.30q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestPairs(t *testing.T) {
	for content, want := range map[string]string{
		"Title\n\nStylized\tid\tNeutral\naye\t1\tyes\n":                 "1! 4:yes>aye",
		"neutral\tstylized\n\"Yes,\" I said.\t\"Aye\"\n":                `2:"Yes," I said.>"Aye"`,
		"neutral\tstylized\n\"Say \"\"yes\"\".\"\taye\t\n":              `2:Say "yes".>aye`,
		"\"neutral\"\t\"stylized\"\n\"yes\"\t\"aye\"\n":                 "2:yes>aye",
		"neutral\tstylized\nalone\n\taye\na\tb\tc\nno\tnay\n":           "2! 3! 4! 5:no>nay",
		"neutral\tstylized\nyes\taye\n\ufeffneutral\tstylized\nno\tnay": "2:yes>aye 4:no>nay",
	} {
		if got := outcome(t, Pairs, "a.tsv", content); got != want {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
	if got := outcome(t, Pairs, "a.tsv", "yes\taye\n"); !strings.HasPrefix(got, "a.tsv has no header") {
		t.Errorf("got %s", got)
	}
}

func TestDemonstrationsAsJSONLinesAndOutputs(t *testing.T) {
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var got []string
	err := Demonstrations(write(`{"neutral":"Yes","stylized":"Aye","status":" Approve"}
{"stylized":"Nay","status":"rejected"}
{"stylized":"Nay"}
{"neutral":"No","stylized":"Nay","status":"maybe"}
{"neutral":`), func(row Row) error {
		got = append(got, fmt.Sprint(row.Status, row.Problem == nil))
		return nil
	})
	if fmt.Sprint(got) != "[approvedtrue rejectedtrue false false false]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for text, fits := range map[string]bool{"a\n\nc": true, "a\r\n\r\nc\r\n\r\n": true, "a\n\n": false, "a\n\nc\nd\n": false} {
		if lines, err := Outputs(write(text), 3); (err == nil) != fits || fits && fmt.Sprint(lines) != "[a  c]" {
			t.Errorf("%q gave %q, %v", text, lines, err)
		}
	}
}
