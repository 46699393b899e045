package httpapi

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/schemas"
)

const (
	chatPath   = "/v1/chat/completions"
	modelsPath = "/v1/models"
)

type object = map[string]any

// models lists each style that is served, or describes one.
func (a api) models(w http.ResponseWriter, r *http.Request) {
	served, err := a.served(r.Context())
	if err != nil {
		refuse(w, r, errorUnavailable, err)
		return
	}
	models, wanted := []object{}, r.PathValue("model")
	for _, style := range slices.Sorted(maps.Keys(served)) {
		if cmp.Or(wanted, style) == style {
			models = append(models, object{"id": style, "object": "model", "created": served[style].At / 1000, "owned_by": "idiolect"})
		}
	}
	switch {
	case wanted == "":
		reply(w, http.StatusOK, object{"object": "list", "data": models})
	case len(models) == 0:
		refuse(w, r, schemas.ErrorNoModel, fmt.Errorf("no style %.100q is served: %s lists them", wanted, modelsPath))
	default:
		reply(w, http.StatusOK, models[0])
	}
}

type chatRequest struct {
	Model    string
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	Stream bool
	N      int
}

// text is the last user message, which is a string or a list of parts.
func (c chatRequest) text() (text string, _ error) {
	for _, message := range slices.Backward(c.Messages) {
		if message.Role != "user" {
			continue
		} else if json.Unmarshal(message.Content, &text) == nil {
			return text, nil
		}
		var parts []struct{ Type, Text string }
		err := json.Unmarshal(message.Content, &parts)
		texts := make([]string, len(parts))
		for i, part := range parts {
			if texts[i] = part.Text; part.Type != "text" {
				err = errors.ErrUnsupported
			}
		}
		if err != nil {
			return "", errors.New("the last user message must hold only text")
		}
		return strings.Join(texts, "\n"), nil
	}
	return "", errors.New("there is no message with the role user: the last of those is restyled")
}

func (a api) chat(w http.ResponseWriter, r *http.Request) {
	var request chatRequest
	if !decode(w, r, &request, `{"model": "STYLE", "messages": [{"role": "user", "content": "..."}]}`) {
		return
	}
	text, err := request.text()
	if err != nil {
		refuse(w, r, schemas.ErrorInvalid, err)
		return
	}
	result, err := a.batcher.transfer(r.Context(), schemas.TransferRequest{Style: request.Model, Text: text, Alternatives: max(1, request.N)})
	if err != nil || result.Error != "" {
		refuse(w, r, cmp.Or(result.Error, schemas.ErrorFailed), cmp.Or(err, errors.New(result.Message)))
		return
	}
	id, now := "chatcmpl-"+rand.Text(), time.Now().Unix()
	completion := func(kind, field string, finish any, message func(text string) object) object {
		choices := make([]object, max(1, request.N)) // clients count on that many, so where true rewrites are fewer they repeat
		for i := range choices {
			text := result.Alternatives[i%len(result.Alternatives)]
			choices[i] = object{"index": i, field: message(text), "finish_reason": finish, "logprobs": nil}
		}
		return object{"id": id, "object": kind, "created": now, "model": request.Model, "system_fingerprint": result.Checkpoint, "choices": choices}
	}
	whole := func(text string) object { return object{"role": "assistant", "content": text} }
	if !request.Stream {
		reply(w, http.StatusOK, completion("chat.completion", "message", "stop", whole))
		return
	}
	const chunk = "chat.completion.chunk"
	events := openEvents(w)
	_ = cmp.Or(
		events.data("", completion(chunk, "delta", nil, whole)), events.data("", completion(chunk, "delta", "stop", func(string) object { return object{} })),
		events.send("data: [DONE]"))
}
