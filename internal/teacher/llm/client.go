// Package llm asks a teacher, behind any OpenAI-compatible endpoint, for neutral rewrites, new sentences and marks.
package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/lazy"
	"github.com/idiolect/idiolect/schemas"
)

// reasoningModel matches the OpenAI models that refuse temperature and max_tokens.
var reasoningModel = regexp.MustCompile(`(^|/)(o\d|gpt-[5-9])`)

// smallestContext is Ollama's, in tokens.
const smallestContext = 2048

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
	CopyPenalty     float64        // for the local teacher: what it takes off the logit of a word that a paraphrase would go on copying

	InputPrice, CachedPrice, OutputPrice float64 // of a million tokens
}

func (c Config) under(domain string) bool {
	address, err := url.Parse(c.BaseURL)
	return err == nil && strings.HasSuffix(address.Hostname(), "."+domain)
}

func (c Config) azure() bool { return c.APIVersion != "" || c.under("azure.com") }

// Client is safe for concurrent use.
type Client struct {
	config         Config
	api            *openai.Client
	pace           *pace
	thinks         atomic.Bool // a reply has shown that the model thinks before it answers
	reached        atomic.Bool // it has answered
	ownTemperature atomic.Bool // it has refused ours
	truncation     sync.Once
	lanes          sync.Map // by style
	model          lazy.Value[string]
}

// New does not contact the endpoint.
func New(config Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = config.Concurrency, config.Concurrency
	return newClient(config, transport)
}

func newClient(config Config, transport http.RoundTripper) *Client {
	api := openai.DefaultConfig(config.APIKey)
	if config.APIVersion != "" {
		api = openai.DefaultAzureConfig(config.APIKey, "")
		api.APIVersion, api.AzureModelMapperFunc = config.APIVersion, func(deployment string) string { return deployment }
		config.BaseURL = strings.TrimSuffix(config.BaseURL, "/openai")
	}
	through := exchange{client: &http.Client{Transport: transport}}
	if config.under("anthropic.com") { // whose list of models is no part of its OpenAI interface
		through.listing = http.Header{"X-Api-Key": {config.APIKey}, "Anthropic-Version": {"2023-06-01"}}
	}
	api.BaseURL, api.HTTPClient = config.BaseURL, through
	return &Client{config: config, api: openai.NewClientWithConfig(api), pace: newPace(config)}
}

// Concurrency returns how many requests may be in flight at the moment.
func (c *Client) Concurrency() int { return c.pace.limit() }

// Ask pays for one reply. Its errors are those of package fault.
func (c *Client) Ask(ctx context.Context, q Question) (schemas.Reply, error) {
	model, err := c.findModel(ctx)
	if err == nil {
		err = c.admit(ctx, model, q)
	}
	if err != nil {
		return schemas.Reply{}, err
	}
	reply, starved, err := c.complete(ctx, model, q)
	if starved { // it thought until its tokens ran out, and gets its allowance from now on
		first := reply
		if reply, _, err = c.complete(ctx, model, q); err != nil {
			err = cmp.Or(c.charge(ctx, q, first), err)
		}
		addUsage(&reply, first)
	}
	if err != nil {
		verdict := c.blame(ctx, model, q, err)
		// The stage is about to pause, and those that wait for a turn would only meet the same.
		if f, sent := errors.AsType[*failure](err); sent && !f.crowded && fault.Pauses(verdict) {
			c.pace.dismiss(verdict)
		}
		return schemas.Reply{}, verdict
	}
	c.laneOf(q.Style).answered(q.key())
	reply.SentenceID, reply.Style, reply.Revision, reply.Attempt, reply.Cost = q.ID, q.Style, q.revision, q.attempt, c.cost(reply)
	return reply, nil
}

func (c *Client) cost(reply schemas.Reply) float64 {
	return (float64(reply.PromptTokens-reply.CachedTokens)*c.config.InputPrice +
		float64(reply.CachedTokens)*c.config.CachedPrice + float64(reply.CompletionTokens)*c.config.OutputPrice) / 1e6
}

// charge has a style pay for a request that answers none of its questions.
func (c *Client) charge(ctx context.Context, q Question, usage schemas.Reply) error {
	if q.charge == nil {
		return nil
	}
	usage.SentenceID, usage.Style, usage.Text, usage.Demonstrations, usage.Cost = "unanswered/"+rand.Text(), q.Style, "", nil, c.cost(usage)
	return q.charge(ctx, usage)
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
	limit := 48 + cmp.Or(q.room, len(text)) // a token for each byte is several times what a rewrite needs
	reasons := c.config.Reasoning == "on" || c.config.Reasoning != "off" && reasoningModel.MatchString(model)
	allowed := reasons || c.thinks.Load()
	if allowed {
		limit += c.config.ReasoningTokens
	}
	promptTokens, expected := q.promptTokens(), estimate(text)
	if c.config.azure() { // whose rate limit counts the allowance
		expected = limit
	}
	turn, err := c.pace.await(ctx, q, promptTokens+expected)
	if err != nil {
		return reply, false, err
	}
	ctx, release := outlive(ctx, c.config.Grace)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()

	call := &call{fields: map[string]any{}}
	if reasons {
		call.fields["max_completion_tokens"] = limit
	} else if call.fields["max_tokens"] = limit; !c.ownTemperature.Load() {
		call.fields["temperature"] = q.temperature
	}
	if q.recasts() && c.config.CopyPenalty > 0 {
		call.fields["copy_penalty"] = c.config.CopyPenalty
	}
	response, err := c.api.CreateChatCompletion(call.in(ctx, c.config.Extra), openai.ChatCompletionRequest{Model: model, Messages: messages})
	if err == nil && (len(response.Choices) == 0 || response.Choices[0].FinishReason == "error") {
		err = errors.New("the answer holds no choices")
	}
	if err != nil {
		failure := c.describe(err, response.Header())
		defer turn.failed(failure)
		if failure.status == http.StatusBadRequest && aboutTemperature.MatchString(failure.detail) && !c.ownTemperature.Swap(true) {
			slog.Warn("the teacher takes no temperature, so it is asked without one, and its rewrites may vary")
		}
		if failure.charged() {
			err = c.charge(ctx, q, schemas.Reply{Teacher: cmp.Or(c.config.Name, model), PromptTokens: promptTokens, Estimated: true})
			return reply, false, cmp.Or[error](err, failure)
		}
		return reply, false, failure
	}

	c.reached.Store(true)
	choice, usage := response.Choices[0], response.Usage
	reply = schemas.Reply{
		Text: choice.Message.Content, FinishReason: string(choice.FinishReason), Teacher: cmp.Or(c.config.Name, model), Demonstrations: ids,
		PromptTokens: usage.PromptTokens, CompletionTokens: max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens),
	}
	for _, part := range choice.Message.MultiContent {
		reply.Text, call.reasoned = reply.Text+part.Text, call.reasoned || part.Type == "thinking"
	}
	// Gemini's thoughts show only in the total.
	call.reasoned = call.reasoned || usage.PromptTokens > 0 && reply.CompletionTokens > usage.CompletionTokens
	if response.SystemFingerprint == "fp_ollama" && promptTokens > smallestContext && usage.PromptTokens < promptTokens/2 {
		c.truncation.Do(func() {
			slog.Warn("Ollama has read much less than was sent, so it has probably dropped demonstrations: raise OLLAMA_CONTEXT_LENGTH, or lower llm.pack",
				"tokens_read", usage.PromptTokens, "estimated", promptTokens)
		})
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
		fault.Sleep(ctx, grace)
		cancel()
	})
	return ctx, func() { stop(); cancel() }
}
