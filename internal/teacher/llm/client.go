// Package llm asks a teacher, behind any OpenAI-compatible endpoint, for neutral rewrites, new sentences and marks.
package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// reasoningModel matches the OpenAI models that refuse temperature and max_tokens.
var reasoningModel = regexp.MustCompile(`(^|/)(o\d|gpt-[5-9])`)

// Config describes an endpoint.
type Config struct {
	BaseURL    string
	APIKey     string
	APIVersion string // selects Azure's deployment routes
	Model      string // if empty, the endpoint must offer exactly one
	Name       string // what replies call the teacher; the default is the model

	Concurrency       int // the ceiling
	RequestsPerMinute int // 0 is no limit
	TokensPerMinute   int
	Timeout           time.Duration
	// Grace is how long a request that has been sent, and so will be charged for, may outlive its context.
	Grace time.Duration

	Reasoning       string         // on, off, or else by the model's name
	ReasoningTokens int            // the allowance of a model that thinks
	Extra           map[string]any // further fields of each request; nil removes one

	InputPrice, CachedPrice, OutputPrice float64 // of a million tokens
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	api    *openai.Client
	pace   *pace
	thinks atomic.Bool // a reply has shown that the model thinks before it answers
	record record

	modelMu sync.Mutex
	model   string
}

// New does not contact the endpoint.
func New(config Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = config.Concurrency, config.Concurrency
	api := openai.DefaultConfig(config.APIKey)
	if config.APIVersion != "" {
		api = openai.DefaultAzureConfig(config.APIKey, "")
		api.APIVersion, api.AzureModelMapperFunc = config.APIVersion, func(deployment string) string { return deployment }
		config.BaseURL = strings.TrimSuffix(config.BaseURL, "/openai")
	}
	api.BaseURL, api.HTTPClient = config.BaseURL, exchange{&http.Client{Transport: transport}}
	return &Client{config: config, api: openai.NewClientWithConfig(api), pace: newPace(config), model: config.Model}
}

// Concurrency returns how many requests may be in flight at the moment.
func (c *Client) Concurrency() int { return c.pace.limit() }

// Ask pays for one reply. Its errors are those of package fault.
func (c *Client) Ask(ctx context.Context, q Question) (schemas.Reply, error) {
	model, err := c.findModel(ctx)
	if err != nil {
		return schemas.Reply{}, err
	}
	reply, starved, err := c.complete(ctx, model, q)
	if starved { // it thought until its tokens ran out, and gets its allowance from now on
		first := reply
		reply, _, err = c.complete(ctx, model, q)
		addUsage(&reply, first)
	}
	if err != nil {
		verdict := c.blame(q.ID, err, func() bool {
			probe := q
			probe.text, probe.allow, probe.hold = canary, nil, nil
			_, _, err := c.complete(ctx, model, probe)
			return err == nil
		})
		// The stage is about to pause, and those that wait for a turn would only meet the same.
		if f, sent := errors.AsType[*failure](err); sent && f.status != http.StatusTooManyRequests && fault.Pauses(verdict) {
			c.pace.dismiss(verdict)
		}
		return schemas.Reply{}, verdict
	}
	c.record.answered(q.ID)
	reply.SentenceID, reply.Style, reply.Revision, reply.Attempt = q.ID, q.Style, q.revision, q.attempt
	reply.Cost = (float64(reply.PromptTokens-reply.CachedTokens)*c.config.InputPrice +
		float64(reply.CachedTokens)*c.config.CachedPrice + float64(reply.CompletionTokens)*c.config.OutputPrice) / 1e6
	return reply, nil
}

// addUsage charges a reply for an earlier request that gave no answer.
func addUsage(reply *schemas.Reply, earlier schemas.Reply) {
	reply.PromptTokens += earlier.PromptTokens
	reply.CachedTokens += earlier.CachedTokens
	reply.CompletionTokens += earlier.CompletionTokens
	reply.Cost += earlier.Cost
}

// complete makes one request, when the limits allow.
func (c *Client) complete(ctx context.Context, model string, q Question) (reply schemas.Reply, starved bool, err error) {
	messages, ids := q.messages()
	text := q.text
	promptTokens := q.promptTokens()
	turn, err := c.pace.await(ctx, q, promptTokens+estimate(text))
	if err != nil {
		return reply, false, err
	}
	ctx, release := outlive(ctx, c.config.Grace)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()

	call := &call{fields: map[string]any{}}
	limit := 48 + cmp.Or(q.room, len(text)) // a token for each byte is several times what a rewrite needs
	reasons := c.config.Reasoning == "on" || c.config.Reasoning != "off" && reasoningModel.MatchString(model)
	allowed := reasons || c.thinks.Load()
	if allowed {
		limit += c.config.ReasoningTokens
	}
	if reasons {
		call.fields["max_completion_tokens"] = limit
	} else {
		call.fields["max_tokens"], call.fields["temperature"] = limit, q.temperature
	}
	response, err := c.api.CreateChatCompletion(call.in(ctx, c.config.Extra), openai.ChatCompletionRequest{Model: model, Messages: messages})
	if err == nil && (len(response.Choices) == 0 || response.Choices[0].FinishReason == "error") {
		err = errors.New("the answer holds no choices")
	}
	if err != nil {
		failure := c.describe(err, response.Header())
		turn.failed(failure)
		return reply, false, failure
	}

	choice, usage := response.Choices[0], response.Usage
	reply = schemas.Reply{
		Text: choice.Message.Content, FinishReason: string(choice.FinishReason), Teacher: cmp.Or(c.config.Name, model), Demonstrations: ids,
		PromptTokens: usage.PromptTokens, CompletionTokens: usage.CompletionTokens,
	}
	if choice.Message.Refusal != "" {
		reply.Text, reply.FinishReason = choice.Message.Refusal, finishRefusal
	}
	if usage.PromptTokens <= 0 || usage.CompletionTokens < 0 {
		reply.PromptTokens, reply.CompletionTokens, reply.Estimated = promptTokens, estimate(reply.Text), true
	} else if details := usage.PromptTokensDetails; details != nil {
		reply.CachedTokens = min(max(0, details.CachedTokens), usage.PromptTokens)
	}
	free := turn.answered(reply.PromptTokens + reply.CompletionTokens)
	if call.reasoned || thinkingTag.MatchString(reply.Text) && !thinkingTag.MatchString(text) {
		c.thinks.Store(true)
	}
	if starved = !allowed && c.thinks.Load() && reply.FinishReason == finishLength; starved {
		q.hold = nil // it needs another turn
	}
	q.freeing(free)
	return reply, starved, nil
}

// outlive returns a context that ends some time after its parent does.
func outlive(parent context.Context, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-ctx.Done():
		}
	})
	return ctx, func() { stop(); cancel() }
}
