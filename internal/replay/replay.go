// Package replay is a stand-in teacher for tests and benchmarks. It speaks the chat format
// and answers from a file of pairs, so it measures the pipeline without an LLM's noise.
// The product never uses it.
package replay

import (
	"encoding/json"
	"net/http"
	"sync"

	"github.com/idiolect/idiolect/internal/corpus"
)

// Teacher is an http.Handler for /v1/models and /v1/chat/completions.
type Teacher struct {
	neutral map[string]string

	mu    sync.Mutex
	asked map[string]int
}

// Load reads a TSV file of pairs. The first row of a stylized sentence gives its answer.
func Load(path string) (*Teacher, error) {
	t := &Teacher{neutral: map[string]string{}, asked: map[string]int{}}
	return t, corpus.Pairs(path, func(row corpus.Row) error {
		if _, known := t.neutral[row.Stylized]; !known && row.Problem == nil {
			t.neutral[row.Stylized] = row.Neutral
		}
		return nil
	})
}

// Asked returns how many requests there have been, and for how many distinct sentences.
func (t *Teacher) Asked() (requests, sentences int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, n := range t.asked {
		requests += n
	}
	return requests, len(t.asked)
}

// ServeHTTP answers a sentence that the file lacks with nothing.
func (t *Teacher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/v1/models" {
		_ = json.NewEncoder(w).Encode(object{"data": []object{{"id": "replay"}}})
		return
	}
	var request struct{ Messages []struct{ Content string } }
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) == 0 {
		http.Error(w, "not a chat request", http.StatusBadRequest)
		return
	}
	sentence := request.Messages[len(request.Messages)-1].Content
	t.mu.Lock()
	t.asked[sentence]++
	t.mu.Unlock()
	_ = json.NewEncoder(w).Encode(object{"choices": []object{
		{"finish_reason": "stop", "message": object{"role": "assistant", "content": t.neutral[sentence]}},
	}})
}
