package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
)

// The servers here are stand-ins that answer as each provider documents.

func TestEachProviderGetsItsOwnParameters(t *testing.T) {
	const plain = "/v1/chat/completions Bearer sk-secret "
	for want, change := range map[string]func(*Config){
		plain + "map[max_tokens:51 model:m temperature:0]":            func(*Config) {},
		plain + "map[max_completion_tokens:1051 model:gpt-5-mini]":    func(c *Config) { c.Model = "gpt-5-mini" },
		plain + "map[max_completion_tokens:1051 model:m]":             func(c *Config) { c.Reasoning = "on" },
		plain + "map[max_tokens:51 model:o3-lookalike temperature:0]": func(c *Config) { c.Model, c.Reasoning = "o3-lookalike", "off" },
		plain + "map[max_tokens:51 model:m seed:1]":                   func(c *Config) { c.Extra = map[string]any{"seed": 1, "temperature": nil} },
		"/openai/deployments/gpt-3.5/chat/completions?api-version=2024-10-21 sk-secret map[max_tokens:51 model:gpt-3.5 temperature:0]": func(c *Config) {
			c.BaseURL, c.APIVersion, c.Model = strings.TrimSuffix(c.BaseURL, "/v1"), "2024-10-21", "gpt-3.5"
		},
	} {
		var got string
		_, err := endpoint(t, func(w http.ResponseWriter, r *http.Request) {
			var fields map[string]any
			_ = json.NewDecoder(r.Body).Decode(&fields)
			delete(fields, "messages")
			delete(fields, "stream")
			got = fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), r.Header.Get("Api-Key"), " ", fields)
			_, _ = io.WriteString(w, cutOff)
		}, change).Ask(t.Context(), rewriting("en", aye, "", nil))
		if err != nil || got != want {
			t.Errorf("sent %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestSparseAndOddAnswers(t *testing.T) {
	for body, want := range map[string]string{
		`{"choices":[{"message":{"content":"Yes"}}]}`:                                        "Yes||true",
		`{"error":null,"choices":[{"finish_reason":null,"message":{"content":"Yes"}}]}`:      "Yes||true",
		`{"choices":[{"message":{"content":null}}],"usage":{"prompt_tokens":9}}`:             "||false",
		`{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`:  "No.|refused|true",
		`{"choices":[{"message":{"content":"Yes"},"error":{"message":"upstream dropped"}}]}`: "passes",
		`{"choices":[{"message":{"content":"Yes"}}],"error":{"message":"upstream dropped"}}`: "passes",
		`{"choices":[]}`:       "passes",
		`<html>Sign in</html>`: "passes",
	} {
		reply, err := endpoint(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) },
			func(c *Config) { c.InputPrice = 2 }).Ask(t.Context(), rewriting("en", aye, "", nil))
		text, flaw := answer(reply, aye.Text)
		got := fmt.Sprint(text, "|", flaw, "|", reply.Estimated)
		if fault.Passes(err) {
			got = "passes"
		} else if reply.PromptTokens == 0 || reply.Cost != float64(reply.PromptTokens)*2/1e6 {
			t.Errorf("%s was counted as %+v", body, reply)
		}
		if got != want {
			t.Errorf("%s gave %s, %v", body, got, err)
		}
	}
}

func TestAModelThatThinksIsGivenRoom(t *testing.T) {
	for _, thought := range []string{`"content":"","reasoning":"Hm"`, `"content":null,"reasoning_content":"Hm"`, `"content":"<think>Hm"`} {
		var limits []int
		client := endpoint(t, func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				MaxTokens int `json:"max_tokens"`
			}
			_ = json.NewDecoder(r.Body).Decode(&request)
			choice := `"finish_reason":"stop","message":{"content":"Yes"}`
			if limits = append(limits, request.MaxTokens); request.MaxTokens < 1000 {
				choice = `"finish_reason":"length","message":{` + thought + `}`
			}
			_, _ = io.WriteString(w, `{"choices":[{`+choice+`}],"usage":{"prompt_tokens":5}}`)
		})
		first, err := client.Ask(t.Context(), rewriting("en", aye, "", nil))
		_, _ = client.Ask(t.Context(), rewriting("en", aye, "", nil))
		if err != nil || first.Text != "Yes" || first.PromptTokens != 10 || fmt.Sprint(limits) != "[51 1051 1051]" {
			t.Errorf("%s: %+v, %v after limits %v", thought, first, err, limits)
		}
	}
}

func TestConcurrencyFallsAtA429AndRecovers(t *testing.T) {
	var limited atomic.Bool
	var together sync.WaitGroup
	client := endpoint(t, func(w http.ResponseWriter, _ *http.Request) {
		if limited.Load() {
			together.Done()
			together.Wait()
			w.Header().Set("Retry-After-Ms", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, cutOff)
	}, func(c *Config) { c.Concurrency = 8 })
	limited.Store(true)
	for _, want := range []int{4, 2, 1} { // each wave of 429s halves it once
		var wave sync.WaitGroup
		together.Add(2 * want)
		for range 2 * want {
			wave.Go(func() { _, _ = client.Ask(t.Context(), rewriting("en", aye, "", nil)) })
		}
		if wave.Wait(); client.Concurrency() != want {
			t.Fatalf("concurrency %d, want %d", client.Concurrency(), want)
		}
	}
	limited.Store(false)
	for range 50 {
		_, _ = client.Ask(t.Context(), rewriting("en", aye, "", nil))
	}
	if client.Concurrency() != 8 {
		t.Errorf("concurrency %d after 50 answers", client.Concurrency())
	}
}

func TestLimitsPerMinuteSpaceRequestsOut(t *testing.T) {
	// Each request is of about 230 tokens. A limit can only make these slower, however fast the machine.
	for name, change := range map[string]func(*Config){
		"requests": func(c *Config) { c.RequestsPerMinute = 600 },
		"tokens":   func(c *Config) { c.TokensPerMinute = 600 * 200 },
	} {
		client := endpoint(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, cutOff) }, change)
		began := time.Now()
		for range 16 {
			_, _ = client.Ask(t.Context(), rewriting("en", aye, "", nil))
		}
		if took := time.Since(began); took < 500*time.Millisecond {
			t.Errorf("%s: 16 requests went in %v, at a limit of 10 a second", name, took)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	date := time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)
	for value, want := range map[string]time.Duration{"1.5": 1500 * time.Millisecond, date: time.Hour, "-1": 0, "NaN": 0, "soon": 0, "1e99": time.Hour} {
		if got := retryAfter(http.Header{"Retry-After": {value}}); got != want {
			t.Errorf("%s gave %v", value, got)
		}
	}
}

func TestEachProvidersRefusalOfOneSentenceIsThatSentences(t *testing.T) {
	for provider, body := range map[string]string{
		"OpenAI":    `{"error":{"message":"Too long.","type":"invalid_request_error","param":"messages","code":"context_length_exceeded"}}`,
		"Azure":     `{"error":{"message":"Filtered.","code":"content_filter","status":400,"innererror":{"code":"ResponsibleAIPolicyViolation"}}}`,
		"vLLM":      `{"error":{"message":"Over the maximum context length.","type":"BadRequestError","code":400}}`,
		"old vLLM":  `{"object":"error","message":"Over the maximum context length.","type":"BadRequestError","param":null,"code":400}`,
		"llama.cpp": `{"error":{"code":400,"message":"Too long.","type":"exceed_context_size_error","n_prompt_tokens":900,"n_ctx":512}}`,
	} {
		_, err := endpoint(t, func(w http.ResponseWriter, r *http.Request) {
			answer := cutOff
			if request, _ := io.ReadAll(r.Body); !strings.Contains(string(request), canary) {
				w.WriteHeader(http.StatusBadRequest)
				answer = body
			}
			_, _ = io.WriteString(w, answer)
		}).Ask(t.Context(), rewriting("en", aye, "", nil))
		if !fault.IsPermanent(err) {
			t.Errorf("%s: %v", provider, err)
		}
	}
}
