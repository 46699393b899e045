// Package localllm is the teacher that needs no setup: a small open model behind transformers'
// OpenAI-compatible server, started at the first request and stopped when idle.
package localllm

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/llm"
	"github.com/idiolect/idiolect/schemas"
)

//go:embed serve.py
var script string

// idleLimit gives the model's several gigabytes back between bursts of sentences.
const idleLimit = 5 * time.Minute

// Server answers one request at a time. Do not copy it after first use.
type Server struct {
	Name string // the model's name, for lineage
	// Locate returns the interpreter and the model's folder, fetching them if need be.
	Locate         func(ctx context.Context) (python, model string, err error)
	Timeout, Grace time.Duration

	mu     sync.Mutex // held for the whole of a request
	client *llm.Client
	kill   context.CancelFunc
	exited chan struct{}
	idle   *time.Timer
}

// Ask starts the server if it is not running, and makes one request.
func (s *Server) Ask(ctx context.Context, q llm.Question) (schemas.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return schemas.Reply{}, ctx.Err()
	}
	if !s.running() {
		if err := s.start(ctx); err != nil {
			s.stop()
			return schemas.Reply{}, fault.Setup(fmt.Errorf("cannot start the local teacher: %w", err))
		}
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleLimit, s.Close)
	}
	s.idle.Stop()
	defer s.idle.Reset(idleLimit)
	return s.client.Ask(ctx, q)
}

// Close stops the server. A later Ask starts it again.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

func (s *Server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.exited != nil
	}
}

func (s *Server) stop() {
	if s.exited != nil {
		s.kill()
		<-s.exited
	}
}

func (s *Server) start(ctx context.Context) error {
	python, model, err := s.Locate(ctx)
	if err != nil {
		return err
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	slog.Info("starting the local teacher", "model", s.Name)
	alive, kill := context.WithCancel(context.Background())
	command := exec.CommandContext(alive, python, "-I", "-c", script, model, strconv.Itoa(port))
	// The malloc settings keep glibc from returning, and faulting in again, each layer's buffers.
	// Threads that spin while they wait are several times slower once training shares the cores.
	command.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1",
		"OMP_WAIT_POLICY=PASSIVE", "MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=268435456")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must let the request under way finish
	var output bytes.Buffer
	command.Stderr, command.WaitDelay = &output, time.Second
	if _, err = command.StdinPipe(); err == nil { // the script exits when this closes
		err = command.Start()
	}
	if err != nil {
		kill()
		return fmt.Errorf("%w: check python.interpreter", err)
	}
	exited := make(chan struct{})
	s.kill, s.exited = kill, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	address := "http://127.0.0.1:" + strconv.Itoa(port)
	for !healthy(ctx, address) {
		select {
		case <-exited:
			lines := strings.Split(strings.TrimSpace(output.String()), "\n")
			return fmt.Errorf("its server ended (%s: %s); if memory is short, choose a smaller llm.model, or set llm.base_url",
				command.ProcessState, lines[len(lines)-1])
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
	s.client = llm.New(llm.Config{BaseURL: address + "/v1", Model: model, Name: s.Name, Concurrency: 1, Timeout: s.Timeout, Grace: s.Grace, Reasoning: "off", ReasoningTokens: 1024})
	return nil
}

func healthy(ctx context.Context, address string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/health", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
