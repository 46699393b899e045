package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/streams"
)

const piratePairs = "../../examples/pirate/pairs.tsv"

var check = testkit.Check

// TestMain lets the test binary stand for the command, so that the race detector covers it.
func TestMain(m *testing.M) {
	if os.Getenv("IDIOLECT_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
	_ = os.RemoveAll(taughtBase)
}

// user runs the command as a process, on a home of its own, with a replay teacher.
type user struct {
	t       *testing.T
	home    string
	dir     string // the working folder, if not the tests' own
	kafka   streams.Config
	env     []string
	teacher *replay.Teacher
	rows    []corpus.Row
}

func newUser(t *testing.T) *user {
	kafka := testkit.Kafka(t)
	u := &user{t: t, home: kafka.Dir, kafka: kafka}
	u.kafka.Dir = filepath.Join(u.home, "broker")
	var err error
	u.teacher, err = replay.Load(piratePairs)
	check(t, err)
	check(t, corpus.Options{}.Read(piratePairs, corpus.Pairs, func(row corpus.Row) error { u.rows = append(u.rows, row); return nil }))
	server := httptest.NewServer(u.teacher)
	t.Cleanup(server.Close)
	u.env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENAI_") || strings.HasPrefix(v, "IDIOLECT_") && !strings.HasPrefix(v, "IDIOLECT_CACHE=")
	})
	u.env = append(u.env, "IDIOLECT_TEST_MAIN=1", "GORACE=atexit_sleep_ms=0 halt_on_error=1", "IDIOLECT_HOME="+u.home,
		"OPENAI_BASE_URL="+server.URL+"/v1", "IDIOLECT_KAFKA_BROKERS="+strings.Join(kafka.Brokers, ","), "IDIOLECT_KAFKA_PREFIX="+u.kafka.Prefix,
		"IDIOLECT_CURATE_WAIT=1s", "IDIOLECT_HTTP_ADDR=127.0.0.1:0", "IDIOLECT_TRAIN_EPOCHS=1", "IDIOLECT_TRAIN_DEVICE=cpu",
		"IDIOLECT_GATE_NLI_MODEL=none", "IDIOLECT_GATE_RETRY=false", "IDIOLECT_LLM_PACK=1") // the tests that are about these turn them on
	return u
}

// file writes lines to a new file.
func (u *user) file(lines ...string) string {
	path := filepath.Join(u.t.TempDir(), "lines.txt")
	check(u.t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

// pirate writes the stylized side of a range of the example pairs to a new file.
func (u *user) pirate(from, to int) string {
	var lines []string
	for _, row := range u.rows[from:to] {
		lines = append(lines, row.Stylized)
	}
	return u.file(lines...)
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), os.Args[0], args...)
	command.Env, command.Dir = u.env, u.dir
	return command
}

func (u *user) try(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, log bytes.Buffer
	command := u.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &log
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(u.t, err)
	}
	return out.String(), log.String(), command.ProcessState.ExitCode()
}

func (u *user) run(args ...string) string {
	u.t.Helper()
	stdout, stderr, code := u.try("", args...)
	if code != 0 {
		u.t.Fatalf("idiolect %v exited with %d:\n%s", args, code, stderr)
	}
	return stdout
}

// fails expects an exit code, and one message that holds the hint.
func (u *user) fails(code int, hint string, args ...string) {
	u.t.Helper()
	if stdout, stderr, got := u.try("", args...); got != code || strings.Count(stderr, "idiolect: ") != 1 || !strings.Contains(stderr, hint) {
		u.t.Errorf("idiolect %v exited with %d, want %d and %q:\n%s%s", args, got, code, hint, stdout, stderr)
	}
}

func events[T any](u *user, args ...string) (all []T) {
	u.t.Helper()
	for line := range strings.Lines(u.run(args...)) {
		var event T
		check(u.t, json.Unmarshal([]byte(line), &event))
		all = append(all, event)
	}
	return all
}

// up returns once the process is ready.
func (u *user) up(args ...string) (process *exec.Cmd, brokers, base string) {
	process = u.command(append([]string{"up"}, args...)...)
	log := u.background(process)
	ready := regexp.MustCompile(`kafka=(\S+) http=(\S+)`)
	testkit.Eventually(u.t, "up", func() bool { return ready.MatchString(log.String()) })
	addresses := ready.FindStringSubmatch(log.String())
	return process, addresses[1], addresses[2]
}

// output collects what a running process prints.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return fmt.Fprintf(&o.text, "%s", p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// background starts a process whose output is shown if the test fails.
func (u *user) background(command *exec.Cmd) *output {
	printed := new(output)
	command.Stdout, command.Stderr = printed, printed
	check(u.t, command.Start())
	u.t.Cleanup(func() {
		if _ = command.Wait(); u.t.Failed() {
			u.t.Logf("%v printed:\n%.5000s", command.Args[1:], printed)
		}
	})
	return printed
}
