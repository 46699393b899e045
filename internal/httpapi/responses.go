package httpapi

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"time"

	"github.com/idiolect/idiolect/internal/httpapi/relay"
	"github.com/idiolect/idiolect/schemas"
)

// respond restyles the input, or its last user message, in the form of OpenAI's Responses API.
func (a api) respond(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Model  string
		Input  json.RawMessage
		Stream bool
	}
	if err := decode(r, &request, `{"model": "STYLE", "input": "..."}`); err != nil {
		return err
	}
	var messages []message
	if json.Unmarshal(request.Input, &messages) != nil && request.Input != nil {
		messages = []message{{"user", request.Input}}
	}
	text, err := lastSaid(messages)
	if err != nil {
		return err
	}
	parts, err := a.inParts(r.Context(), schemas.TransferRequest{Style: request.Model, Text: text}, request.Stream)
	if err != nil {
		return err
	}
	none, written := []object{}, ""
	part := object{"type": "output_text", "text": "", "annotations": none, "logprobs": none}
	item := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "status": "in_progress", "content": none}
	response := object{
		"id": "resp_" + rand.Text(), "object": "response", "created_at": time.Now().Unix(), "model": request.Model, "status": "in_progress", "output": none,
		"error": nil, "incomplete_details": nil, "tools": none, "tool_choice": "none", "parallel_tool_calls": false, "store": false,
	}
	send := func(string, object) {}
	if request.Stream {
		events, number := openEvents(w), 0
		send = func(kind string, fields object) {
			event := object{"type": kind, "sequence_number": number}
			if number++; fields["response"] == nil {
				maps.Copy(event, object{"item_id": item["id"], "output_index": 0, "content_index": 0})
			}
			maps.Copy(event, fields)
			_ = events.data("event: "+kind+"\n", event) // a failure also ends the request's context, and so the work
		}
	}
	send("response.created", object{"response": response})
	send("response.output_item.added", object{"item": item})
	send("response.content_part.added", object{"part": part})
	for result, err := range parts {
		if err != nil {
			send("error", relay.Failure(err))
			return nil
		}
		written, response["metadata"] = written+result.Text, object{"checkpoint": result.Checkpoint}
		send("response.output_text.delta", object{"delta": result.Text, "logprobs": none})
	}
	part["text"], item["content"], item["status"], response["output"], response["status"] = written, []object{part}, "completed", []object{item}, "completed"
	response["usage"] = object{
		"input_tokens": words(text), "output_tokens": words(written), "total_tokens": words(text) + words(written),
		"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
	}
	send("response.output_text.done", object{"text": written, "logprobs": none})
	send("response.content_part.done", object{"part": part})
	send("response.output_item.done", object{"item": item})
	send("response.completed", object{"response": response})
	if request.Stream {
		return nil
	}
	return answer(w, http.StatusOK, response, nil)
}
