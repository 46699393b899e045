// Package vllm has a vLLM server run adapters. The server reads each from its folder, so it must see that under the same path.
package vllm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
)

const (
	mostTop  = 20 // vLLM's default for --max-logprobs
	deadline = 5 * time.Minute
)

var errNotFound = errors.New("404")

// Server is at a URL that ends in /v1.
type Server struct{ URL, Key string }

// Adapter is one that a server has loaded. It is safe for concurrent use.
type Adapter struct {
	inference.Remote
	server    Server
	name, dir string
}

// Load has the server load an adapter's folder, if it runs a base of that name.
func (s Server) Load(ctx context.Context, base, dir string, m inference.Manifest) (*Adapter, error) {
	type card struct{ ID, Root, Parent string }
	var models struct{ Data []card }
	if err := s.call(ctx, "/models", nil, &models); err != nil {
		return nil, err
	} else if !slices.ContainsFunc(models.Data, func(c card) bool { return c.Parent == "" && (c.ID == base || c.Root == base) }) {
		return nil, fault.Setup(fmt.Errorf("the server at serve.base_url does not run the adapter's base: start it as `vllm serve %s --enable-lora`", base))
	}
	a := &Adapter{server: s, name: fmt.Sprintf("idiolect-%.8x", sha256.Sum256([]byte(dir))), dir: dir}
	a.Remote = inference.Remote{Manifest: m, Continue: a.complete}
	return a, a.load(ctx)
}

func (a *Adapter) load(ctx context.Context) error {
	err := a.server.call(ctx, "/load_lora_adapter", map[string]any{"lora_name": a.name, "lora_path": a.dir}, nil)
	if err == nil || strings.Contains(err.Error(), "already been loaded") { // by another worker
		return nil
	} else if fault.Passes(err) {
		return err
	}
	return fault.Setup(fmt.Errorf("%w: vLLM needs --enable-lora, VLLM_ALLOW_RUNTIME_LORA_UPDATING=1, and to see the folder %s", err, a.dir))
}

// Close has the server let it go. Another worker that still uses it loads it again.
func (a *Adapter) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if err := a.server.call(ctx, "/unload_lora_adapter", map[string]any{"lora_name": a.name}, nil); !errors.Is(err, errNotFound) && !fault.Passes(err) {
		return err
	}
	return nil
}

func (a *Adapter) complete(ctx context.Context, prompts [][]int64, limit, top int) ([][]inference.Next, error) {
	request := map[string]any{
		"model": a.name, "prompt": prompts, "max_tokens": limit, "temperature": 0, "repetition_penalty": 1,
		"logprobs": min(top, mostTop), "return_tokens_as_token_ids": true, "stop_token_ids": []int64{a.Manifest.EOSID},
	}
	var reply struct {
		Choices []struct {
			Index    int
			LogProbs struct {
				Top []map[token]float32 `json:"top_logprobs"`
				Own []token             `json:"tokens"`
			}
		}
	}
	err := a.server.call(ctx, "/completions", request, &reply)
	if errors.Is(err, errNotFound) { // the server has restarted, or another worker has closed it
		if err = a.load(ctx); err == nil {
			err = a.server.call(ctx, "/completions", request, &reply)
		}
	}
	if err != nil {
		return nil, err
	}
	answers := make([][]inference.Next, len(prompts))
	for _, c := range reply.Choices {
		for i := 0; i < min(len(c.LogProbs.Top), len(c.LogProbs.Own)) && c.Index >= 0 && c.Index < len(answers); i++ {
			answers[c.Index] = append(answers[c.Index], ranked(c.LogProbs.Own[i], c.LogProbs.Top[i]))
		}
	}
	if slices.ContainsFunc(answers, func(places []inference.Next) bool { return len(places) == 0 }) {
		return nil, errors.New("the server at serve.base_url gives no log probabilities: it must be vLLM")
	}
	return answers, nil
}

type token int64

func (t *token) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "token_id:%d", t)
	return err
}

// ranked starts with the token that the server went on with, which matters where two are as likely.
func ranked(taken token, top map[token]float32) inference.Next {
	next := inference.Next{Tokens: []int64{int64(taken)}, LogProbs: []float32{top[taken]}}
	delete(top, taken)
	for _, t := range slices.SortedFunc(maps.Keys(top), func(a, b token) int { return cmp.Or(cmp.Compare(top[b], top[a]), cmp.Compare(a, b)) }) {
		next.Tokens, next.LogProbs = append(next.Tokens, int64(t)), append(next.LogProbs, top[t])
	}
	return next
}

// call posts a request, or gets the route if there is none.
func (s Server) call(ctx context.Context, route string, request, reply any) error {
	limited, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	method, body := http.MethodGet, []byte(nil)
	if request != nil {
		method = http.MethodPost
		body, _ = json.Marshal(request) // of strings and numbers
	}
	r, err := http.NewRequestWithContext(limited, method, strings.TrimSuffix(s.URL, "/")+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if r.Header.Set("Content-Type", "application/json"); s.Key != "" {
		r.Header.Set("Authorization", "Bearer "+s.Key)
	}
	response, err := http.DefaultClient.Do(r)
	if err == nil {
		body, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
	}
	if err != nil {
		return cmp.Or(ctx.Err(), fault.Outage(time.Second, fmt.Errorf("vLLM does not answer (%w): check serve.base_url, and that it is running", err)))
	}
	switch refusal := fmt.Errorf("vLLM answers %s with %d %.300s", route, response.StatusCode, body); response.StatusCode {
	case http.StatusOK:
		if reply == nil {
			return nil
		}
		return json.Unmarshal(body, reply)
	case http.StatusNotFound:
		return fmt.Errorf("vLLM answers %s with %w %.300s", route, errNotFound, body)
	case http.StatusUnauthorized:
		return fault.Setup(fmt.Errorf("%w: check serve.api_key", refusal))
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fault.Outage(time.Second, refusal)
	default:
		return refusal
	}
}
