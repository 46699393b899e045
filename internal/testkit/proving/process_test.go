//go:build proving

package proving

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

var (
	check      = testkit.Check
	eventually = testkit.Eventually
)

// process is a server or a worker, with its output in a file.
type process struct {
	*exec.Cmd
	log    string
	exited chan struct{}
}

func start(t testing.TB, command *exec.Cmd) *process {
	t.Helper()
	log, err := os.CreateTemp(logFolder(t), filepath.Base(command.Path)+"-*.log")
	check(t, err)
	p := &process{command, log.Name(), make(chan struct{})}
	command.Stdout, command.Stderr = log, log
	check(t, command.Start())
	go func() {
		_, _ = command.Wait(), log.Close()
		close(p.exited)
	}()
	t.Cleanup(p.kill)
	return p
}

// logFolder outlives the test, for whoever has to find out why it failed.
func logFolder(t testing.TB) string {
	folder := filepath.Join("..", "..", "..", "bin", "logs", strings.ReplaceAll(t.Name(), "/", "-"))
	if _, known := logFolders.LoadOrStore(folder, true); !known {
		check(t, os.RemoveAll(folder))
		t.Cleanup(func() {
			if t.Failed() {
				t.Log("the processes' logs are in", filepath.Join("bin", "logs", filepath.Base(folder)))
			}
		})
	}
	check(t, os.MkdirAll(folder, 0o755))
	return folder
}

var logFolders sync.Map

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.exited
}

func (p *process) signal(signal syscall.Signal) { _ = p.Process.Signal(signal) }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await returns the first match of a pattern in the output.
func (p *process) await(t testing.TB, pattern string) (match []string) {
	t.Helper()
	compiled := regexp.MustCompile(pattern)
	eventually(t, pattern, func() bool {
		running := p.running()
		if match = compiled.FindStringSubmatch(p.output()); match == nil && !running {
			t.Fatalf("%s ended:\n%s", p.Path, p.output())
		}
		return match != nil
	})
	return match
}

func (p *process) peakMiB(t testing.TB) float64 { return peakMiB(t, p.Process.Pid) }

func peakMiB(t testing.TB, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(t, err)
	peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return peak / 1024
}

// children lists the processes that it has started.
func (p *process) children() (pids []int) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for field := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
	}
	return pids
}

func output(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	var log strings.Builder
	command.Stderr = &log
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command.Args, err, printed, log.String())
	}
	return string(printed)
}

// need returns what the Makefile passes in a variable.
func need(t testing.TB, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Fatalf("%s is not set: run this through the Makefile", variable)
	}
	return os.Getenv(variable)
}

var lastPort = 20000 + os.Getpid()%100*100

// freePort stays below the ports that connections get, since a server is started on its port again later.
func freePort() int {
	for {
		lastPort++
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", lastPort)); err == nil && listener.Close() == nil {
			return lastPort
		}
	}
}

func listening(address string) bool {
	connection, err := net.Dial("tcp", address)
	return err == nil && connection.Close() == nil
}

// link stands between the workers and a server, and can be cut.
type link struct {
	address string

	mu   sync.Mutex
	down bool
	open []net.Conn
}

func newLink(t testing.TB, server string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	l := &link{address: listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close(); l.cut(true) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server)
			l.mu.Lock()
			if err == nil {
				l.open = append(l.open, near, far)
			}
			if err != nil || l.down {
				_ = near.Close()
			} else {
				go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
				go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			}
			l.mu.Unlock()
		}
	}()
	return l
}

func (l *link) cut(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, connection := range l.open {
		_ = connection.Close()
	}
	l.down, l.open = down, nil
}
