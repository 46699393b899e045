//go:build proving

package proving

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// BenchmarkPeersAtTeaching sends evenly spaced sentences of a novel through the default teacher, and every twelfth of them through the
// same model on transformers' own server, in the paper's way. Both have one pool, and no second tries. The clock starts once a model is loaded.
func BenchmarkPeersAtTeaching(b *testing.B) {
	const sentences, every, drafts = 288, 12, 12
	open := func() *site {
		s := newSite(b, nil, newTeacher(b, 0))
		s.threads, s.settings = runtime.GOMAXPROCS(0), map[string]string{"kafka.prefix": s.kafka.Prefix, "kafka.partitions": "6", "gate.retry": "false", "curate.refresh": "0"}
		return s
	}
	write := func(name, text string) string {
		path := filepath.Join(b.TempDir(), name)
		check(b, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	drafter := open()
	novel := slices.Collect(strings.Lines(drafter.run("ingest", filepath.Join(*dataFolder, "austen", "1342-0.txt"), "--style", "austen", "--dry-run")))
	sample := func(n, offset int) (path string) {
		var text strings.Builder
		for i := range n {
			text.WriteString(novel[offset+i*len(novel)/n])
		}
		return write("novel.txt", text.String())
	}
	drafter.run("ingest", sample(drafts, 7), "--style", "austen", "--layout", "lines", "--wait")
	demonstrations := write("pool.tsv", drafter.run("export", "pairs", "--style", "austen", "--format", "tsv"))

	// passed is the share, in percent, of so many of those sentences that have a pair.
	passed := func(s *site, n int) (percent float64) {
		paired := map[string]bool{}
		for line := range strings.Lines(s.run("export", "pairs", "--style", "austen")) {
			var pair schemas.Pair
			check(b, json.Unmarshal([]byte(line), &pair))
			paired[pair.Stylized] = true
		}
		for i := range n {
			if paired[strings.TrimSpace(novel[i*len(novel)/n])] {
				percent += 100 / float64(n)
			}
		}
		return percent
	}
	teach := func(s *site, n int, server *process) (perSecond, peakGB float64) {
		s.run("import", "demos", demonstrations, "--style", "austen")
		client := s.connect()
		ingest := start(b, s.command(s.home, "ingest", sample(n, 0), "--style", "austen", "--layout", "lines", "--wait"))
		var began, ended time.Time
		var before, replies int64
		for ; ingest.running(); time.Sleep(2 * time.Second) {
			if now := count(b, client, topics.Replies); now > replies {
				replies, ended = now, time.Now()
			}
			if began.IsZero() && (replies > 0 || strings.Contains(ingest.output(), "the local teacher is ready")) {
				began, before = time.Now(), replies
			}
			pids := ingest.children()
			if server != nil {
				pids = append(server.children(), server.Process.Pid) // its model is in a child
			}
			for _, pid := range pids {
				peakGB = max(peakGB, ownGB(pid))
			}
		}
		if !ingest.ProcessState.Success() {
			b.Fatal(ingest.output())
		}
		return float64(replies-before) / ended.Sub(began).Seconds(), peakGB
	}
	local := open()
	ours, ourMemory := teach(local, sentences, nil)

	model, port := testkit.Model(b, language.Of(language.English).Teacher), fmt.Sprint(freePort())
	command := exec.Command(testkit.PythonWith(b, "transformers[serving]"), "testdata/plain_teacher.py", model, port)
	command.Env = append(os.Environ(), "HF_HUB_OFFLINE=1")
	_, err := command.StdinPipe() // it exits when this closes
	check(b, err)
	server, plain := start(b, command), open()
	eventually(b, "the plain server", func() bool { return listening("127.0.0.1:" + port) })
	for key, value := range map[string]string{"base_url": "http://127.0.0.1:" + port + "/v1", "model": model, "concurrency": "1", "pack": "1", "selection": "nearest", "reasoning": "off"} {
		plain.settings["llm."+key] = value
	}
	theirs, theirMemory := teach(plain, sentences/every, server)
	ourRate, theirRate := passed(local, sentences/every), passed(plain, sentences/every)

	const peer = "transformers' server, fp32, one at a time"
	row("The local teacher", peer, "sentences/s", ours, theirs, ours/theirs)
	row("Its memory", peer, "GB", ourMemory, theirMemory, ourMemory/theirMemory)
	row("Its gate pass rate, on the same sentences", peer, "%", ourRate, theirRate, ourRate/theirRate)
	b.Logf("On all %d sentences, its gate pass rate is %.1f%%.", sentences, passed(local, sentences))
}

// ownGB is a process's memory without the files that it maps, which the system takes back when it needs to.
func ownGB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)
	if match == nil { // it has ended
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes * 1024 / 1e9
}
