package app

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/claims"
	"github.com/idiolect/idiolect/internal/language"
	"github.com/idiolect/idiolect/internal/llm"
	"github.com/idiolect/idiolect/internal/localllm"
	"github.com/idiolect/idiolect/schemas"
)

const openAIURL = "https://api.openai.com/v1"

type teacher struct {
	llm.Teacher
	concurrency int            // requests
	sentences   int            // how many to have under way, to fill those
	local       *localTeachers // nil with an endpoint
}

func (t *teacher) use(endpoint llm.Endpoint, concurrency, pack int) {
	if t.Endpoint, t.concurrency, t.sentences = endpoint, concurrency, concurrency; pack > 1 {
		t.Endpoint, t.sentences = llm.NewPacker(endpoint, pack, concurrency), (concurrency+llm.SparePacks)*pack
	}
}

// localTeachers runs the local model that suits each question's language.
type localTeachers struct {
	app     *App
	servers sync.Map // by model
}

func (l *localTeachers) Ask(ctx context.Context, q llm.Question) (schemas.Reply, error) {
	c := l.app.config
	name := cmp.Or(c.LLMModel, language.Of(q.Language).Teacher)
	server, _ := l.servers.LoadOrStore(name, &localllm.Server{
		Name: name, Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout,
		Locate: func(ctx context.Context) (string, string, error) { return l.app.locateTeacher(ctx, name) },
	})
	return server.(*localllm.Server).Ask(ctx, q)
}

// endpoint is empty for the local teacher. A key alone, which many users have exported for
// other programs, sends no text to OpenAI: one of its models must be named too.
func (a *App) endpoint() string {
	c := a.config
	if c.LLMBaseURL == "" && c.LLMAPIKey != "" && c.LLMModel != "" && !strings.Contains(c.LLMModel, "/") {
		return openAIURL
	}
	return strings.TrimRight(c.LLMBaseURL, "/")
}

func (a *App) teacher(ctx context.Context) (*teacher, error) {
	return a.teacherPart.get(func() (*teacher, error) {
		c := a.config
		t := &teacher{Teacher: llm.Teacher{Replies: a.State.Replies, Allow: a.allow, Grace: c.ShutdownTimeout}}
		t.Identity, t.Language = a.endpoint()+" "+c.LLMModel, func(style string) string { return a.State.Styles.Known(style).Language }
		if a.onCluster() { // on the embedded broker no partition ever moves
			board, err := claims.Open(ctx, a.Kafka)
			if err != nil {
				return nil, err
			}
			a.onClose(board.Close)
			t.Claim = board.Claim
		}
		if a.endpoint() == "" {
			t.local = &localTeachers{app: a}
			t.use(t.local, 1, c.LLMPack)
			return t, nil
		}
		endpoint, err := a.endpointConfig()
		if err != nil {
			return nil, err
		}
		client := llm.New(endpoint)
		t.use(client, c.LLMConcurrency, c.LLMPack)
		return t, a.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "idiolect_llm_concurrency", Help: "The requests that this process may have in flight at the moment.",
		}, func() float64 { return float64(client.Concurrency()) }))
	})
}

func (a *App) endpointConfig() (llm.Config, error) {
	c := a.config
	endpoint := llm.Config{
		BaseURL: a.endpoint(), APIKey: c.LLMAPIKey, APIVersion: c.LLMAPIVersion, Model: c.LLMModel,
		Concurrency: c.LLMConcurrency, RequestsPerMinute: c.LLMRequestsPerMinute, TokensPerMinute: c.LLMTokensPerMinute,
		Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout, Reasoning: c.LLMReasoning, ReasoningTokens: c.LLMReasoningTokens,
		InputPrice: c.LLMInputPrice, OutputPrice: c.LLMOutputPrice,
	}
	err := json.Unmarshal([]byte(cmp.Or(c.LLMExtra, "{}")), &endpoint.Extra)
	return endpoint, err
}

// restTeacher frees the local server's memory.
func (a *App) restTeacher() {
	if t, opened := a.teacherPart.peek(); opened && t.local != nil {
		for _, server := range t.local.servers.Range {
			server.(*localllm.Server).Close()
		}
	}
}

func (a *App) locateTeacher(ctx context.Context, name string) (python, model string, err error) {
	if python, err = a.python(ctx); err == nil {
		model, err = a.cache.Model(ctx, name, assets.Safetensors)
	}
	return python, model, err
}
