package restyle

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/inference/vllm"
)

// standInVLLM has the routes, fields and refusals that vLLM 0.36 has in its source. This process's engine is behind them.
type standInVLLM struct {
	sync.Mutex
	engine      Engine
	loaded      map[string]string
	completions int
}

func (s *standInVLLM) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	var q struct {
		Model    string
		Prompt   [][]int64
		LogProbs int
		Limit    int    `json:"max_tokens"`
		AsIDs    bool   `json:"return_tokens_as_token_ids"`
		Name     string `json:"lora_name"`
		Path     string `json:"lora_path"`
	}
	_ = json.NewDecoder(r.Body).Decode(&q)
	switch route := r.Method + " " + r.URL.Path; {
	case r.Header.Get("Authorization") != "Bearer key":
		http.Error(w, `{"error":"Unauthorized"}`, http.StatusUnauthorized)
	case route == "GET /v1/models":
		_, _ = fmt.Fprint(w, `{"data":[{"id":"tiny","root":"tiny","parent":null}]}`)
	case route == "POST /v1/load_lora_adapter" && s.loaded[q.Name] != "":
		http.Error(w, `{"error":{"message":"The lora adapter has already been loaded."}}`, http.StatusBadRequest)
	case route == "POST /v1/load_lora_adapter":
		s.loaded[q.Name] = q.Path
	case route == "POST /v1/unload_lora_adapter" && s.loaded[q.Name] != "":
		delete(s.loaded, q.Name)
	case route != "POST /v1/completions" || s.loaded[q.Model] == "":
		http.NotFound(w, r)
	case q.LogProbs > 20 || !q.AsIDs:
		http.Error(w, `{"error":{"message":"too many logprobs"}}`, http.StatusBadRequest)
	default:
		var choices []any
		for i, prompt := range q.Prompt {
			var taken []string
			var tops []map[string]float32
			_, _ = s.engine.Generate(r.Context(), [][]int64{prompt}, inference.Decoding{Bias: func(_, output, tokens []int64, scores []float32) {
				top := map[string]float32{}
				for j, token := range tokens[:min(len(tokens), q.LogProbs)] {
					top[fmt.Sprint("token_id:", token)] = scores[j]
				}
				if len(output) < q.Limit {
					taken, tops = append(taken, fmt.Sprint("token_id:", tokens[0])), append(tops, top)
				}
			}})
			choices = append(choices, map[string]any{"index": i, "logprobs": map[string]any{"tokens": taken, "top_logprobs": tops}})
		}
		slices.Reverse(choices)
		s.completions++
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": choices})
	}
}

func testRemote(t *testing.T, local *Generator, dir string) {
	standIn := &standInVLLM{engine: local.student.(adapter).model, loaded: map[string]string{}}
	server := httptest.NewServer(standIn)
	defer server.Close()
	open := func(base, key string) (*Generator, error) {
		return Load(dir, func(dir string, m inference.Manifest) (Engine, func() error, error) {
			a, err := vllm.Server{URL: server.URL + "/v1", Key: key}.Load(t.Context(), base, dir, m)
			return a, a.Close, err
		})
	}
	for hint, args := range map[string][2]string{"vllm serve other": {"other", "key"}, "serve.api_key": {"tiny", ""}} {
		if _, err := open(args[0], args[1]); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%v gives %v", args, err)
		}
	}
	remote, err := open("tiny", "key")
	check(t, err)
	other, err := open("tiny", "key")
	check(t, err)
	if check(t, other.Close()); len(standIn.loaded) > 0 {
		t.Error("it stays loaded")
	}
	texts := []string{"You have the old horse.", "Where is your red letter?", "He has lost his little ring again."}
	for _, o := range []Options{{}, {Beams: 4}} {
		if got, want := restyle(t, remote, o, texts...), restyle(t, local, o, texts...); !slices.Equal(got, want) || slices.Equal(got, texts) {
			t.Errorf("with %d beams it writes %q, for %q", o.Beams, got, want)
		} else if o.Beams == 0 && standIn.completions > 3 {
			t.Errorf("greedy decoding took %d requests", standIn.completions)
		}
	}
	testDetours(t, remote)
	server.Close()
	if _, err := remote.Restyle(t.Context(), texts, Options{}); !fault.Pauses(err) {
		t.Errorf("a server that is down gives %v", err)
	}
}
