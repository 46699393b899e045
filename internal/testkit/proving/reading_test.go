//go:build proving

package proving

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func BenchmarkReadingTheGoldenRules(b *testing.B) {
	s := newSite(b, nil, newTeacher(b, 0))
	for _, language := range []string{"en", "zh"} {
		rules, err := os.ReadFile(filepath.Join(*dataFolder, "formats", "sentences", "golden-rules-"+language+".jsonl"))
		check(b, err)
		var failed []int
		count := 0
		for line := range strings.Lines(string(rules)) {
			var rule struct {
				Input    string
				Expected []string
			}
			check(b, json.Unmarshal([]byte(line), &rule))
			command := s.command(s.home, "ingest", "-", "--style", "bard", "--dry-run")
			command.Stdin = strings.NewReader(rule.Input)
			if count++; !slices.Equal(strings.Split(strings.TrimSpace(output(b, command)), "\n"), rule.Expected) {
				failed = append(failed, count)
			}
		}
		fmt.Printf("%s: %d of %d rules pass; not %v.\n", language, count-len(failed), count, failed)
	}
}

// BenchmarkReadingAGigabyte has a file of each kind repeat a model-written part.
func BenchmarkReadingAGigabyte(b *testing.B) {
	s := newSite(b, nil, newTeacher(b, 0))
	for name, parts := range map[string][2]string{
		"prose.txt": {"", "The gulls came home at last, long after all the others had gone to\nsleep on the harbour wall. Mr. Reed saw them, and he wrote it down in\n"},
		"a.csv":     {"id,text\n", "7,\"The gulls came home at last, long after all the others had gone to sleep on the harbour wall.\"\n"},
	} {
		file, err := os.Create(filepath.Join(b.TempDir(), name))
		check(b, err)
		out := bufio.NewWriter(file)
		_, _ = out.WriteString(parts[0])
		for range (1 << 30) / len(parts[1]) {
			_, _ = out.WriteString(parts[1])
		}
		check(b, out.Flush())
		check(b, file.Close())
		command := s.command(s.home, "ingest", file.Name(), "--style", "bard", "--dry-run")
		took := seconds(func() { check(b, command.Run()) })
		fmt.Printf("%s took %.0f s, and %d MiB at the peak.\n", name, took, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		check(b, os.Remove(file.Name()))
	}
}
