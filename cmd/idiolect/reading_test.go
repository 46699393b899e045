package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

func TestAFolderIsIngestedOnceAndFollowed(t *testing.T) {
	t.Parallel()
	u, folder := newUser(t), t.TempDir()
	write := func(name, text string) {
		file, err := os.OpenFile(filepath.Join(folder, name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		check(t, err)
		_, err = file.WriteString(text)
		check(t, err)
		check(t, file.Close())
	}
	write("a.md", "# Log\n\nWe sailed. It rained.\n")
	write("b.csv", "id;text\n1;Land ho!\n2;Too;many\n")
	write("c.txt", "\x00\x00\x00\x01")
	write("cover.png", "not read")
	ingest := []string{"ingest", folder, "--style", "pirate"}
	printed, said, _ := u.try("", append(ingest, "--dry-run", "--set", "llm.input_price=1000")...)
	if printed != "We sailed.\nIt rained.\nLand ho!\n" || !regexp.MustCompile(`estimated [1-9]\d+ tokens.* cost is 0\.[1-9]`).MatchString(said) {
		t.Errorf("a dry run printed %q and said %s", printed, said)
	}
	for _, want := range []string{"3 new, 0 repeated", "0 new, 3 repeated"} {
		_, said, code := u.try("", ingest...)
		for _, part := range []string{want, "b.csv:3: skipped", "Passed over 1", "c.txt is not a text file"} {
			if !strings.Contains(said, part) || code != 1 {
				t.Errorf("exit status %d, and no %q in:\n%s", code, part, said)
			}
		}
	}

	follow := u.command(append(ingest, "--follow")...)
	log := u.background(follow)
	testkit.Eventually(t, "the first pass", func() bool { return strings.Contains(log.String(), "Read ") })
	write("b.csv", "3;All hands!\n")
	write("d.txt", "Hoist the sail.")
	testkit.Eventually(t, "the new sentences", func() bool { return u.status().Sentences == 5 })
	check(t, follow.Process.Signal(syscall.SIGINT))
	check(t, follow.Wait())
}

func TestExportsComeBackAsTheyWereAndRunNoFormula(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("import", "pairs", u.file("neutral\tstylized", "=1+1\t\"Aye,\" said Zoë", "'-2; 3\t@ye"), "--style", "pirate")
	for _, format := range []string{"csv", "tsv", "jsonl"} {
		path := filepath.Join(t.TempDir(), "pairs."+format)
		u.run("export", "pairs", "--style", "pirate", "--output", path)
		if _, said, _ := u.try("", "import", "pairs", path, "--style", "pirate"); !strings.Contains(said, "Read 2 pairs: 0 new") {
			t.Errorf("%s: %s", format, said)
		}
	}
	for _, format := range []string{"csv", "tsv"} {
		if table := u.run("export", "pairs", "--style", "pirate", "--format", format); regexp.MustCompile(`[\n,\t]"?[=+@-]`).MatchString(table) {
			t.Errorf("a spreadsheet would run part of:\n%s", table)
		}
	}
	if offered := u.run("__complete", "train", "--style", ""); !strings.HasPrefix(offered, "pirate\n") {
		t.Errorf("a shell is offered %q", offered)
	}
}
