// Package replay is a stand-in teacher for tests and benchmarks. It speaks the chat format
// and answers from a file of pairs, so it measures the pipeline without an LLM's noise.
// The product never uses it.
package replay

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/text/corpus"
)

// Teacher is an http.Handler for /v1/models and /v1/chat/completions.
type Teacher struct {
	neutral map[string]string

	mu       sync.Mutex
	requests int
	asked    map[string]bool
}

// Of knows some pairs. The first row of a stylized sentence gives its answer.
func Of(rows []corpus.Row) *Teacher {
	t := &Teacher{neutral: map[string]string{}, asked: map[string]bool{}}
	for _, row := range slices.Backward(rows) {
		if row.Problem == nil {
			t.neutral[row.Stylized] = row.Neutral
		}
	}
	return t
}

// Load reads the pairs from a file.
func Load(path string) (*Teacher, error) {
	var rows []corpus.Row
	err := corpus.Options{}.Read(path, corpus.Pairs, func(row corpus.Row) error { rows = append(rows, row); return nil })
	return Of(rows), err
}

// Asked returns how many requests there have been, and for how many distinct sentences.
func (t *Teacher) Asked() (requests, sentences int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests, len(t.asked)
}

// ServeHTTP answers a sentence, or a JSON object of them. It answers one that the file lacks with nothing.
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
	work := request.Messages[len(request.Messages)-1].Content
	var pack map[string]string
	t.mu.Lock()
	defer t.mu.Unlock()
	answer := t.neutral[work]
	if t.requests++; json.Unmarshal([]byte(work), &pack) != nil || pack == nil {
		t.asked[work] = true
	} else {
		for key, sentence := range pack {
			t.asked[sentence], pack[key] = true, t.neutral[sentence]
		}
		text, _ := json.Marshal(pack)
		answer = string(text)
	}
	_ = json.NewEncoder(w).Encode(object{"choices": []object{
		{"finish_reason": "stop", "message": object{"role": "assistant", "content": answer}},
	}})
}
