package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/httpapi/relay"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

const (
	chatPath      = "/v1/chat/completions"
	modelsPath    = "/v1/models"
	responsesPath = "/v1/responses"
)

type object = map[string]any

// models lists each style that is served, or describes one.
func (a api) models(w http.ResponseWriter, r *http.Request) error {
	served, err := a.served(r.Context())
	if err != nil {
		return refusal{errorUnavailable, err}
	}
	models, wanted := []object{}, r.PathValue("model")
	for _, style := range slices.Sorted(maps.Keys(served)) {
		if cmp.Or(wanted, style) == style {
			models = append(models, object{"id": style, "object": "model", "created": served[style].At / 1000, "owned_by": "idiolect"})
		}
	}
	switch {
	case wanted == "":
		return answer(w, http.StatusOK, object{"object": "list", "data": models}, nil)
	case len(models) == 0:
		return refusal{schemas.ErrorNoModel, fmt.Errorf("no style %.100q is served: %s lists them", wanted, modelsPath)}
	default:
		return answer(w, http.StatusOK, models[0], nil)
	}
}

type message struct {
	Role    string
	Content json.RawMessage
}

// lastSaid is the last user message, which is a string or a list of parts.
func lastSaid(messages []message) (text string, _ error) {
	for _, message := range slices.Backward(messages) {
		if message.Role != "user" {
			continue
		} else if json.Unmarshal(message.Content, &text) == nil {
			return text, nil
		}
		var parts []struct{ Type, Text string }
		err := json.Unmarshal(message.Content, &parts)
		texts := make([]string, len(parts))
		for i, part := range parts {
			if texts[i] = part.Text; part.Type != "text" && part.Type != "input_text" {
				err = errors.ErrUnsupported
			}
		}
		if err != nil {
			return "", invalid(errors.New("the last user message must hold only text"))
		}
		return strings.Join(texts, "\n"), nil
	}
	return "", invalid(errors.New("there is no message with the role user: the last of those is restyled"))
}

// inParts restyles a text, by sentence if it is to be streamed. Its own error is the first part's, which comes before anything is written.
func (a api) inParts(ctx context.Context, whole schemas.TransferRequest, stream bool) (iter.Seq2[schemas.TransferResult, error], error) {
	const mostAtOnce = 32
	requests := []schemas.TransferRequest{whole}
	// The limit of length, alternatives and corrections are all of the whole text.
	if stream && whole.Alternatives <= 1 && serve.Check(schemas.TransferRequest{Style: cmp.Or(whole.Style, "any"), Text: whole.Text}) == nil {
		correction, err := a.correction(ctx, whole.Style, whole.Text)
		if err != nil {
			return nil, err
		} else if correction == "" {
			requests = nil
			for _, whole.Text = range relay.Sentences(whole.Text, a.protected) {
				requests = append(requests, whole)
			}
		}
	}
	results, err := a.batcher.transferAll(ctx, requests[:1])
	if err = failure(results, err); err != nil {
		return nil, err
	}
	return func(yield func(schemas.TransferResult, error) bool) {
		for done := 0; err == nil; err = failure(results, err) {
			for _, result := range results {
				if done++; !yield(result, nil) || done == len(requests) {
					return
				}
			}
			results, err = a.batcher.transferAll(ctx, requests[done:min(len(requests), done+min(done, mostAtOnce))]) // batches grow, as they are faster
		}
		yield(schemas.TransferResult{}, err)
	}, nil
}

// words stand for tokens in a reply's usage.
func words(text string) int { return len(prose.Words(text)) }
