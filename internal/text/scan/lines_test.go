package scan

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// The long line would take minutes if each byte had all those before it searched again.
func TestLinesDoNotDependOnHowTheyArrive(t *testing.T) {
	want := []string{"one\r\r\n", "two\r", "\r", "three\r\n", "\n", strings.Repeat("x", 1<<20) + "\n", "y"}
	var got []string
	for line, err := range Lines(iotest.OneByteReader(strings.NewReader(strings.Join(want, ""))), 0) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, line.Raw)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %.20q", got)
	}
}
