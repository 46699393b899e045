package app

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/claims"
	"github.com/idiolect/idiolect/internal/llm"
	"github.com/idiolect/idiolect/internal/localllm"
)

const (
	localModel = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
	openAIURL  = "https://api.openai.com/v1"
)

type teacher struct {
	llm.Teacher
	concurrency int
	local       *localllm.Server // nil with an endpoint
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
		t := &teacher{Teacher: llm.Teacher{Replies: a.State.Replies, Allow: a.allow, Grace: c.ShutdownTimeout}, concurrency: c.LLMConcurrency}
		if a.onCluster() { // on the embedded broker no partition ever moves
			board, err := claims.Open(ctx, a.Kafka)
			if err != nil {
				return nil, err
			}
			a.onClose(board.Close)
			t.Claim = board.Claim
		}
		if a.endpoint() == "" {
			server := &localllm.Server{Name: cmp.Or(c.LLMModel, localModel), Locate: a.locateTeacher, Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout}
			t.Endpoint, t.concurrency, t.local = server, 1, server
			return t, nil
		}
		endpoint := llm.Config{
			BaseURL: a.endpoint(), APIKey: c.LLMAPIKey, APIVersion: c.LLMAPIVersion, Model: c.LLMModel,
			Concurrency: c.LLMConcurrency, RequestsPerMinute: c.LLMRequestsPerMinute, TokensPerMinute: c.LLMTokensPerMinute,
			Timeout: c.LLMTimeout, Grace: c.ShutdownTimeout, Reasoning: c.LLMReasoning, ReasoningTokens: c.LLMReasoningTokens,
			InputPrice: c.LLMInputPrice, OutputPrice: c.LLMOutputPrice,
		}
		if err := json.Unmarshal([]byte(cmp.Or(c.LLMExtra, "{}")), &endpoint.Extra); err != nil {
			return nil, err
		}
		client := llm.New(endpoint)
		t.Endpoint = client
		return t, a.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "idiolect_llm_concurrency", Help: "The requests that this process may have in flight at the moment.",
		}, func() float64 { return float64(client.Concurrency()) }))
	})
}

// restTeacher frees the local server's memory.
func (a *App) restTeacher() {
	if t := a.teacherPart.peek(); t != nil && t.local != nil {
		t.local.Close()
	}
}

func (a *App) locateTeacher(ctx context.Context) (python, model string, err error) {
	if python, err = a.python(ctx); err == nil {
		model, err = a.cache.Model(ctx, cmp.Or(a.config.LLMModel, localModel), assets.Safetensors)
	}
	return python, model, err
}
