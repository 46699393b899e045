package httpapi

import (
	"crypto/rand"
	"net/http"
	"time"

	"github.com/idiolect/idiolect/internal/httpapi/relay"
	"github.com/idiolect/idiolect/schemas"
)

// chat restyles the last user message, in the form of OpenAI's chat API.
func (a api) chat(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Model    string
		Messages []message
		Stream   bool
		Options  struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
		N int
	}
	if err := decode(r, &request, `{"model": "STYLE", "messages": [{"role": "user", "content": "..."}]}`); err != nil {
		return err
	}
	text, err := lastSaid(request.Messages)
	if err != nil {
		return err
	}
	n := max(1, request.N)
	parts, err := a.inParts(r.Context(), schemas.TransferRequest{Style: request.Model, Text: text, Alternatives: n}, request.Stream)
	if err != nil {
		return err
	}
	body, written := object{"id": "chatcmpl-" + rand.Text(), "object": "chat.completion", "created": time.Now().Unix(), "model": request.Model}, 0
	choose := func(field string, finish any, message func(i int) object) object {
		choices := make([]object, n)
		for i := range choices {
			choices[i] = object{"index": i, field: message(i), "finish_reason": finish, "logprobs": nil}
		}
		body["choices"] = choices
		return body
	}
	say := func(field string, finish any, result schemas.TransferResult) object {
		body["system_fingerprint"] = result.Checkpoint
		return choose(field, finish, func(i int) object {
			text := result.Alternatives[i%len(result.Alternatives)] // clients count on n, so where true rewrites are fewer they repeat
			written += words(text)
			return object{"role": "assistant", "content": text}
		})
	}
	counted := func(body object) object {
		body["usage"] = object{"prompt_tokens": words(text), "completion_tokens": written, "total_tokens": words(text) + written}
		return body
	}
	if !request.Stream {
		for result := range parts {
			body = counted(say("message", "stop", result))
		}
		return answer(w, http.StatusOK, body, nil)
	}
	events := openEvents(w)
	body["object"] = "chat.completion.chunk"
	for result, err := range parts {
		if err != nil {
			_ = events.data("", relay.Failure(err))
			return nil
		} else if events.data("", say("delta", nil, result)) != nil {
			return nil
		}
	}
	_ = events.data("", choose("delta", "stop", func(int) object { return object{} }))
	if body["choices"] = []object{}; request.Options.Usage {
		_ = events.data("", counted(body))
	}
	_ = events.send("data: [DONE]")
	return nil
}
