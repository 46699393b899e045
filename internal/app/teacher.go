package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/idiolect/idiolect/internal/assets"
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
	rest        func() // frees the local server's memory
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

func (a *App) teacher() *teacher {
	t, _ := a.teacherPart.get(func() (*teacher, error) {
		c := a.config
		t := &teacher{Teacher: llm.Teacher{Replies: a.State.Replies}, concurrency: c.LLMConcurrency, rest: func() {}}
		if url := a.endpoint(); url != "" {
			t.Endpoint = llm.New(llm.Config{BaseURL: url, APIKey: c.LLMAPIKey, Model: c.LLMModel, Concurrency: c.LLMConcurrency, Timeout: c.LLMTimeout})
			return t, nil
		}
		server := &localllm.Server{Name: cmp.Or(c.LLMModel, localModel), Locate: a.locateTeacher, Timeout: c.LLMTimeout}
		t.Endpoint, t.concurrency, t.rest = server, 1, server.Close
		return t, nil
	})
	return t
}

func (a *App) locateTeacher(ctx context.Context) (python, model string, err error) {
	if python, err = a.python(ctx); err == nil {
		model, err = a.cache.Model(ctx, cmp.Or(a.config.LLMModel, localModel), assets.Safetensors)
	}
	return python, model, err
}
