// Package local is the teacher that needs no setup: a small open model behind an
// OpenAI-compatible server, started at the first request and stopped when idle.
package local

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// Concurrency is about as many of a novel's sentences as the engine's cache holds.
	Concurrency = 64

	// SharedTimeouts is about how many lone requests take as long as a batch, and a request lasts as long as its whole batch.
	// One that is given up is still worked on, so on a busy machine early deadlines would pile up work.
	SharedTimeouts = 4

	// copyPenalty has a small model recast a sentence. Left alone, it keeps so much of the author's wording that the pair teaches little.
	copyPenalty = 1.5

	// idleLimit gives the model's several gigabytes back between bursts of sentences.
	idleLimit = 5 * time.Minute
	// gpuIdleLimit is shorter, because a job needs the card.
	gpuIdleLimit = 20 * time.Second
)

// Server is safe for concurrent use. Do not copy it after first use.
type Server struct {
	Name string // the model's name, for lineage
	Dir  string // where the Python source is unpacked
	// Locate returns the interpreter and the model's folder, fetching them if need be.
	Locate         func(ctx context.Context) (python, model string, err error)
	Timeout, Grace time.Duration

	mu       sync.Mutex
	process  *process
	client   *llm.Client
	asking   int
	idle     *time.Timer
	failure  error // of the last start. It answers all who waited for that one.
	failedAt time.Time
}

// Ask starts the server if it is not running, and makes one request.
func (s *Server) Ask(ctx context.Context, q llm.Question) (schemas.Reply, error) {
	p, client, err := s.enter(ctx)
	if err != nil {
		return schemas.Reply{}, err
	}
	defer s.leave()
	reply, err := client.Ask(ctx, q)
	if fault.Pauses(err) && p.endsWithin(100*time.Millisecond) {
		err = fault.Outage(time.Second, fmt.Errorf("the local teacher stopped: %w", p.ending()))
	}
	return reply, err
}

func (s *Server) enter(ctx context.Context) (*process, *llm.Client, error) {
	arrived := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if s.failedAt.After(arrived) {
		return nil, nil, s.failure
	}
	if s.process == nil || s.process.endsWithin(0) {
		if err := s.start(ctx); ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if err != nil {
			s.failure, s.failedAt = fault.Setup(fmt.Errorf("cannot start the local teacher: %w", err)), time.Now()
			return nil, nil, s.failure
		}
	}
	s.asking++
	return s.process, s.client, nil
}

func (s *Server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asking--; s.idle == nil {
		s.idle = time.AfterFunc(idleLimit, s.Close)
	}
	if s.idle.Reset(idleLimit); s.process != nil && s.process.Device != "cpu" {
		s.idle.Reset(gpuIdleLimit)
	}
}

// Close stops the server, unless a request is under way. A later Ask starts it again.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil && s.asking == 0 {
		s.process.stop()
	}
}

func (s *Server) start(ctx context.Context) error {
	python, model, err := s.Locate(ctx)
	if err != nil {
		return err
	}
	p, err := launch(ctx, python, s.Dir, model)
	if err != nil {
		return err
	}
	slog.Info("the local teacher is ready", "model", s.Name, "device", p.Device)
	concurrency, timeout := 1, s.Timeout
	if p.Batches {
		concurrency, timeout = Concurrency, SharedTimeouts*s.Timeout
	}
	s.process, s.client = p, llm.New(llm.Config{
		BaseURL: fmt.Sprintf("http://127.0.0.1:%d/v1", p.Port), Model: model, Name: s.Name, Concurrency: concurrency,
		Timeout: timeout, Grace: s.Grace, Reasoning: "off", ReasoningTokens: 1024, CopyPenalty: copyPenalty,
	})
	return nil
}
