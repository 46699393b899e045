// Package teacher is the LLM as the rest of the product has it: an endpoint or the local model, with paid replies kept and budgets held.
package teacher

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/lazy"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/teacher/claims"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/internal/teacher/local"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// So many sentences wait beyond those in flight, for the ones that share a prefix to go together. The local teacher
// keeps few prefixes and takes seconds over each, so it needs longer runs than an endpoint does.
const (
	waitingForEndpoint = 256
	waitingForLocal    = 2048
)

// Service opens the teacher that the settings name, and holds it to each style's budget.
type Service struct {
	Kafka     *streams.Client
	Jobs      *state.Jobs
	Notices   *state.Notices
	Replies   *state.Replies
	Settings  config.LLM
	Mask      bool // whether contact details are kept from it
	OnCluster bool
	Grace     time.Duration // for a request that is under way at a stop
	Styles    *style.Service
	Library   *model.Library
	Spaces    *vectors.Spaces
	Metrics   prometheus.Registerer

	opened    lazy.Value[*Teacher]
	servers   sync.Map // the local ones, by model
	announced sync.Map // by style: when its parked sentences were last announced
	unfit     sync.Map // by style and base: why the base cannot write it, or nothing
	trying    sync.Mutex
}

// Teacher pays once for each question.
type Teacher struct {
	llm.Teacher
	Concurrency int // requests
	Sentences   int // how many to have under way, to fill those
}

// capacity is how many requests are in flight, how many sentences it takes to fill those, and how long a request may last.
func (svc *Service) capacity() (requests, sentences int, deadline time.Duration) {
	c := svc.Settings
	if c.Endpoint() == "" {
		return local.Concurrency, local.Concurrency*c.LLMPack + waitingForLocal, local.SharedTimeouts * c.LLMTimeout
	}
	return c.LLMConcurrency, c.LLMConcurrency*c.LLMPack + waitingForEndpoint, c.LLMTimeout
}

// LongestWait is how long a question may take while every request meets its deadline. All stages share one
// line, so it waits for a full line of sentences, and may then be asked twice.
func (svc *Service) LongestWait() time.Duration {
	requests, sentences, deadline := svc.capacity()
	return deadline * time.Duration(sentences/requests+2)
}

func (t *Teacher) use(endpoint llm.Endpoint, pack int) {
	if t.Endpoint = endpoint; pack > 1 {
		t.Endpoint, t.ForwardEndpoint = llm.NewPacker(endpoint, pack, t.Concurrency), llm.NewPacker(endpoint, pack, t.Concurrency)
	}
}

// Open contacts no endpoint, and starts no local server, until the first question.
func (svc *Service) Open(ctx context.Context) (*Teacher, error) {
	return svc.opened.Get(func() (*Teacher, error) {
		if err := svc.Styles.Reconsider(ctx); err != nil {
			return nil, err
		}
		c := svc.Settings
		t := &Teacher{Teacher: llm.Teacher{Replies: svc.Replies, Allow: svc.allow, Model: c.LLMModel, Instruction: c.LLMInstruction, Mask: svc.Mask, Grace: svc.Grace}}
		t.Identity, t.Language = svc.Settings.Endpoint()+" "+c.LLMModel, func(style string) string { return svc.Styles.Known(style).Language }
		t.Concurrency, t.Sentences, _ = svc.capacity()
		if svc.OnCluster { // on the embedded broker no partition ever moves
			board, err := claims.Open(ctx, svc.Kafka)
			if err != nil {
				return nil, err
			}
			svc.Library.Own(board.Close)
			t.Claim = board.Claim
		}
		if svc.Settings.Endpoint() == "" {
			t.use(localServers{svc}, c.LLMPack)
			return t, nil
		}
		endpoint, err := Endpoint(c, svc.Grace)
		if err != nil {
			return nil, err
		}
		client := llm.New(endpoint)
		t.use(client, c.LLMPack)
		return t, svc.Metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "idiolect_llm_concurrency", Help: "The requests that this process may have in flight at the moment.",
		}, func() float64 { return float64(client.Concurrency()) }))
	})
}

// Endpoint is the client's configuration for a teacher that is not the local one.
func Endpoint(c config.LLM, grace time.Duration) (llm.Config, error) {
	endpoint := llm.Config{
		BaseURL: c.Endpoint(), APIKey: c.LLMAPIKey, APIVersion: c.LLMAPIVersion, Model: c.LLMModel,
		Concurrency: c.LLMConcurrency, RequestsPerMinute: c.LLMRequestsPerMinute, TokensPerMinute: c.LLMTokensPerMinute,
		Timeout: c.LLMTimeout, Grace: grace, Reasoning: c.LLMReasoning, ReasoningTokens: c.LLMReasoningTokens,
		InputPrice: c.LLMInputPrice, CachedPrice: *cmp.Or(c.LLMCachedPrice, &c.LLMInputPrice), OutputPrice: c.LLMOutputPrice,
	}
	err := json.Unmarshal([]byte(cmp.Or(c.LLMExtra, "{}")), &endpoint.Extra)
	return endpoint, err
}

// localServers runs the local model that suits each question's language.
type localServers struct{ *Service }

func (l localServers) Ask(ctx context.Context, q llm.Question) (schemas.Reply, error) {
	name := l.Settings.Local(q.Language)
	server, _ := l.servers.LoadOrStore(name, &local.Server{
		Name: name, Dir: filepath.Join(l.Library.Cache.Dir, "teacher"), Timeout: l.Settings.LLMTimeout, Grace: l.Grace,
		Locate: func(ctx context.Context) (python, folder string, err error) {
			if python, err = l.Library.Python(ctx); err == nil {
				folder, err = l.Library.Cache.Model(ctx, name, assets.Safetensors)
			}
			return python, folder, err
		},
	})
	return server.(*local.Server).Ask(ctx, q)
}

// Rest frees the memory of the local servers that have nothing to answer.
func (svc *Service) Rest() {
	for _, server := range svc.servers.Range {
		server.(*local.Server).Close()
	}
}
