package assets

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestAnInterruptedUnpackingIsDoneAgainAndOtherSourceGetsItsOwnFolder(t *testing.T) {
	dir := t.TempDir()
	unpacked := func(code string) string {
		folder, err := unpack(fstest.MapFS{"python/p/main.py": {Data: []byte(code)}}, dir)
		if got, _ := os.ReadFile(filepath.Join(folder, "p", "main.py")); err != nil || string(got) != code {
			t.Fatalf("%q was unpacked as %q: %v", code, got, err)
		}
		return folder
	}
	first := unpacked("one")
	if os.Remove(filepath.Join(first, marker)) != nil || os.Truncate(filepath.Join(first, "p", "main.py"), 1) != nil {
		t.Fatal("cannot damage the copy")
	}
	if unpacked("one") != first || unpacked("two") == first {
		t.Error("the folders are not named by their content")
	}
}
