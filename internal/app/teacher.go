package app

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/teacher/claims"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/internal/teacher/local"
	"github.com/idiolect/idiolect/schemas"
)

// So many sentences wait beyond those in flight, for the ones that share a prefix to go together. The local teacher
// keeps few prefixes and takes seconds over each, so it needs longer runs than an endpoint does.
const (
	waitingForEndpoint = 256
	waitingForLocal    = 2048
)

type teacher struct {
	llm.Teacher
	concurrency int            // requests
	sentences   int            // how many to have under way, to fill those
	local       *localTeachers // nil with an endpoint
}

func (t *teacher) use(endpoint llm.Endpoint, concurrency, pack, waiting int) {
	if t.Endpoint, t.concurrency, t.sentences = endpoint, concurrency, concurrency*pack+waiting; pack > 1 {
		t.Endpoint = llm.NewPacker(endpoint, pack, concurrency)
	}
}

// localTeachers runs the local model that suits each question's language.
type localTeachers struct {
	app     *App
	servers sync.Map // by model
}

func (l *localTeachers) Ask(ctx context.Context, q llm.Question) (schemas.Reply, error) {
	c := l.app.config
	name := l.app.localTeacher(q.Language)
	server, _ := l.servers.LoadOrStore(name, &local.Server{
		Name: name, Dir: filepath.Join(l.app.cache.Dir, "teacher"), Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout,
		Locate: func(ctx context.Context) (string, string, error) { return l.app.locateTeacher(ctx, name) },
	})
	return server.(*local.Server).Ask(ctx, q)
}

func (a *App) teacher(ctx context.Context) (*teacher, error) {
	return a.teacherPart.get(func() (*teacher, error) {
		c := a.config
		t := &teacher{Teacher: llm.Teacher{Replies: a.State.Replies, Allow: a.allow, Grace: c.ShutdownTimeout}}
		t.Identity, t.Language = a.config.Endpoint()+" "+c.LLMModel, func(style string) string { return a.State.Styles.Known(style).Language }
		if a.onCluster() { // on the embedded broker no partition ever moves
			board, err := claims.Open(ctx, a.Kafka)
			if err != nil {
				return nil, err
			}
			a.onClose(board.Close)
			t.Claim = board.Claim
		}
		if a.config.Endpoint() == "" {
			t.local = &localTeachers{app: a}
			t.use(t.local, local.Concurrency, c.LLMPack, waitingForLocal)
			return t, nil
		}
		endpoint, err := a.endpointConfig()
		if err != nil {
			return nil, err
		}
		client := llm.New(endpoint)
		t.use(client, c.LLMConcurrency, c.LLMPack, waitingForEndpoint)
		return t, a.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "idiolect_llm_concurrency", Help: "The requests that this process may have in flight at the moment.",
		}, func() float64 { return float64(client.Concurrency()) }))
	})
}

func (a *App) endpointConfig() (llm.Config, error) {
	c := a.config
	endpoint := llm.Config{
		BaseURL: a.config.Endpoint(), APIKey: c.LLMAPIKey, APIVersion: c.LLMAPIVersion, Model: c.LLMModel,
		Concurrency: c.LLMConcurrency, RequestsPerMinute: c.LLMRequestsPerMinute, TokensPerMinute: c.LLMTokensPerMinute,
		Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout, Reasoning: c.LLMReasoning, ReasoningTokens: c.LLMReasoningTokens,
		InputPrice: c.LLMInputPrice, CachedPrice: *cmp.Or(c.LLMCachedPrice, &c.LLMInputPrice), OutputPrice: c.LLMOutputPrice,
	}
	err := json.Unmarshal([]byte(cmp.Or(c.LLMExtra, "{}")), &endpoint.Extra)
	return endpoint, err
}

// restTeacher frees the local server's memory.
func (a *App) restTeacher() {
	if t, opened := a.teacherPart.peek(); opened && t.local != nil {
		for _, server := range t.local.servers.Range {
			server.(*local.Server).Close()
		}
	}
}

func (a *App) locateTeacher(ctx context.Context, name string) (python, model string, err error) {
	if python, err = a.python(ctx); err == nil {
		model, err = a.cache.Model(ctx, name, assets.Safetensors)
	}
	return python, model, err
}
