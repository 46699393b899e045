// Package llm asks a teacher, behind any OpenAI-compatible endpoint, for neutral rewrites.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"golang.org/x/sync/semaphore"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

const maxResponseBytes = 512 << 10

// Config describes an endpoint.
type Config struct {
	BaseURL     string
	APIKey      string
	Model       string // if empty, the endpoint must offer exactly one
	Name        string // what replies call the teacher; the default is the model
	Concurrency int
	Timeout     time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	api    *openai.Client
	slots  *semaphore.Weighted

	modelMu sync.Mutex
	model   string

	mu        sync.Mutex
	successes int
	failedAt  map[string]int // by sentence, the count of successes when it last met a server error
}

// New does not contact the endpoint.
func New(config Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = config.Concurrency, config.Concurrency
	api := openai.DefaultConfig(config.APIKey)
	api.BaseURL, api.HTTPClient = config.BaseURL, zeroTemperature{&http.Client{Transport: transport}}
	return &Client{
		config: config, api: openai.NewClientWithConfig(api), slots: semaphore.NewWeighted(int64(config.Concurrency)),
		model: config.Model, failedAt: map[string]int{},
	}
}

// Ask makes one paid request. Its errors are those of package fault.
func (c *Client) Ask(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Reply, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return schemas.Reply{}, err
	}
	defer c.slots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	model, err := c.findModel(ctx)
	if err != nil {
		return schemas.Reply{}, err
	}
	messages, ids := prompt(sentence.Text, shown)
	response, err := c.api.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model: model, Messages: messages,
		// A token for each byte is several times what a rewrite needs.
		MaxTokens: 48 + len(sentence.Text), //nolint:staticcheck // not every compatible server knows its successor
	})
	if err == nil && len(response.Choices) == 0 {
		err = errors.New("the answer holds no choices")
	}
	if err != nil {
		return schemas.Reply{}, c.classify(sentence.ID, err, response.Header())
	}
	c.mu.Lock()
	c.successes++
	delete(c.failedAt, sentence.ID)
	c.mu.Unlock()
	return schemas.Reply{
		SentenceID: sentence.ID, Style: sentence.Style, Revision: sentence.Revision,
		Text: response.Choices[0].Message.Content, FinishReason: string(response.Choices[0].FinishReason),
		Teacher: cmp.Or(c.config.Name, model), Demonstrations: ids,
		PromptTokens: response.Usage.PromptTokens, CompletionTokens: response.Usage.CompletionTokens,
	}, nil
}

func (c *Client) findModel(ctx context.Context) (string, error) {
	c.modelMu.Lock()
	defer c.modelMu.Unlock()
	if c.model != "" {
		return c.model, nil
	}
	list, err := c.api.ListModels(ctx)
	if status := statusOf(err); err != nil && status != http.StatusNotFound && status != http.StatusMethodNotAllowed && status != http.StatusNotImplemented {
		return "", c.classify("", err, list.Header())
	}
	if len(list.Models) != 1 {
		return "", fault.Setup(fmt.Errorf("the teacher at %s lists %d models: name one with llm.model", c.address(), len(list.Models)))
	}
	c.model = list.Models[0].ID
	return c.model, nil
}

// zeroTemperature adds the field that go-openai leaves out when it is 0, and bounds the answer's size.
type zeroTemperature struct{ client *http.Client }

func (z zeroTemperature) Do(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodPost {
		var fields map[string]json.RawMessage
		if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
			return nil, err
		}
		fields["temperature"] = json.RawMessage("0")
		body, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	response, err := z.client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}
