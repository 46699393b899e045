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
	answers map[string]string

	mu       sync.Mutex
	requests int
	asked    map[string]bool
}

// Of knows some pairs, and some forward pairs. The first row of a sentence gives its answer: the neutral side for
// a stylized one of the former, and otherwise the stylized side for a neutral one of the latter.
func Of(rows []corpus.Row, forward ...corpus.Row) *Teacher {
	t := &Teacher{answers: map[string]string{}, asked: map[string]bool{}}
	for _, row := range slices.Backward(forward) {
		if row.Problem == nil {
			t.answers[row.Neutral] = row.Stylized
		}
	}
	for _, row := range slices.Backward(rows) {
		if row.Problem == nil {
			t.answers[row.Stylized] = row.Neutral
		}
	}
	return t
}

// Load reads the pairs from a file, and the forward pairs from any others.
func Load(path string, forward ...string) (*Teacher, error) {
	rows := make([][]corpus.Row, 1+len(forward))
	for i, path := range append([]string{path}, forward...) {
		if err := (corpus.Options{}).Read(path, corpus.Pairs, func(row corpus.Row) error { rows[i] = append(rows[i], row); return nil }); err != nil {
			return nil, err
		}
	}
	return Of(rows[0], slices.Concat(rows[1:]...)...), nil
}

// Asked returns how many requests there have been, and for how many distinct sentences.
func (t *Teacher) Asked() (requests, sentences int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests, len(t.asked)
}

// ServeHTTP answers a sentence, or a JSON object of them. It answers one that the files lack with nothing.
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
	answer := t.answers[work]
	if t.requests++; json.Unmarshal([]byte(work), &pack) != nil || pack == nil {
		t.asked[work] = true
	} else {
		for key, sentence := range pack {
			t.asked[sentence], pack[key] = true, t.answers[sentence]
		}
		text, _ := json.Marshal(pack)
		answer = string(text)
	}
	_ = json.NewEncoder(w).Encode(object{"choices": []object{
		{"finish_reason": "stop", "message": object{"role": "assistant", "content": answer}},
	}})
}
