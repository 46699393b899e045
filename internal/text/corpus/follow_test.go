package corpus

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

// However a file is written, following it gives the rows that reading it whole does.
func TestFollowingAFileAsItGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, parts := range map[string][2]string{
		"lines.txt": {"", "The gull numbered %d came home to the harbour wall.\n"},
		"prose.txt": {"", "The gull numbered %d came home at last, long\nafter all the others had gone to sleep on the\nwall.\n\n"},
		"a.csv":     {"id,text\n", "7,\"The gull numbered %d, a grey one, came home.\"\n"},
		"a.jsonl":   {"", `{"text": "The gull numbered %d came home to the wall."}` + "\n"},
		"a.txt.gz":  {"", "The gull numbered %d came home.\n"},
	} {
		content := parts[0]
		for i := range 3000 {
			content += fmt.Sprintf(parts[1], i)
		}
		if strings.HasSuffix(name, ".gz") {
			content = gzipped(content)
		}
		path := filepath.Join(t.TempDir(), name)
		file, err := os.Create(path)
		testkit.Check(t, err)
		got, want, visits := map[Row]bool{}, map[Row]bool{}, 0
		follower := Follower{Kind: Sentences}
		poll := func() {
			visits = 0
			testkit.Check(t, follower.Poll(path, func(row Row) error { got[row] = true; visits++; return nil }))
		}
		for rest := content; rest != ""; poll() {
			n := min(len(rest), 2000+random.IntN(20_000))
			_, err := file.WriteString(rest[:n])
			testkit.Check(t, err)
			rest = rest[n:]
		}
		last := visits
		poll()
		testkit.Check(t, Options{}.Read(path, Sentences, func(row Row) error { want[row] = true; return nil }))
		if !maps.Equal(got, want) || len(want) != 3000 || last > 1000 && !strings.HasSuffix(name, ".gz") {
			t.Errorf("%s: followed %d rows of %d, and %d for the last part", name, len(got), len(want), last)
		}
		testkit.Check(t, file.Close())
		testkit.Check(t, os.WriteFile(path, []byte(parts[0]+fmt.Sprintf(parts[1], -1)), 0o600))
		if poll(); visits == 0 {
			poll()
		}
		if len(got) != len(want)+1 {
			t.Errorf("%s: %d rows after it was replaced", name, len(got))
		}
	}
}

func TestUTF16IsFollowedByAnyOfItsNames(t *testing.T) {
	path, got := filepath.Join(t.TempDir(), "a.txt"), map[string]bool{}
	follower := Follower{Options: Options{Encoding: "UTF-16LE"}, Kind: Sentences}
	text := strings.Repeat("The gull came home.\n", 2000)
	for _, content := range []string{text, text + "It slept.\n"} {
		testkit.Check(t, os.WriteFile(path, []byte(encoded("utf-16le", content)), 0o600))
		for range 2 {
			testkit.Check(t, follower.Poll(path, func(row Row) error { got[row.Stylized] = true; return nil }))
		}
	}
	if !maps.Equal(got, map[string]bool{"The gull came home.": true, "It slept.": true}) {
		t.Errorf("followed %v", got)
	}
}
