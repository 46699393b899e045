package relay

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// mostAhead is how many events are read while one waits for its sentence.
const mostAhead = 4096

// event is a server-sent one.
type event struct {
	head  string // its lines other than data
	added bool   // whether it is ours, and not the upstream's
	edited
}

// flow is one text of a stream: a choice, or a part of a response.
type flow struct {
	cutter
	original strings.Builder
	restyled rewrite
	blank    event  // like its latest event, for what is still held when the text ends
	path     string // of the text in that
}

// stream is the reading side of Stream.
type stream struct {
	*Reply
	queue chan event
	flows map[string]*flow
}

// Stream passes on each event in its order. A sentence's text is held back, and is all in the event that shows its end.
// If restyling fails, the last event says so. If the upstream breaks off, that is returned after all the text that came.
func (r *Reply) Stream(from io.Reader, to io.Writer) error {
	s := stream{r, make(chan event, mostAhead), map[string]*flow{}}
	var broken error
	go func() {
		defer close(s.queue)
		defer fault.Recover(&broken)
		broken = s.read(bufio.NewReader(from))
		s.endAll()
	}()
	var added int64 // events of ours, which those after them make room for in the numbering
	for e := range s.queue {
		data, err := e.wait()
		if err != nil {
			failure, _ := json.Marshal(Failure(err))
			_, err = fmt.Fprintf(to, "data: %s\n\n", failure)
			return err
		}
		if number := gjson.Get(data, "sequence_number"); number.Exists() {
			if e.added {
				added++
			}
			data, _ = sjson.Set(data, "sequence_number", number.Int()+added)
		}
		if data != "" {
			e.head += "data: " + strings.ReplaceAll(data, "\n", "\ndata: ") + "\n"
		}
		if _, err := io.WriteString(to, e.head+"\n"); err != nil {
			return err
		}
	}
	return broken
}

// Failure is the event that ends a stream with an error. The two APIs have that in different places.
func Failure(err error) map[string]any {
	problem := map[string]any{"type": "server_error", "code": schemas.ErrorFailed, "message": err.Error(), "param": nil}
	both := maps.Clone(problem)
	both["type"], both["error"] = "error", problem
	return both
}

func (s stream) read(from *bufio.Reader) error {
	var head string
	var data []string
	for {
		line, err := from.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = strings.TrimRight(line, "\r\n")
		if value, ok := strings.CutPrefix(line, "data:"); ok {
			data = append(data, strings.TrimPrefix(value, " "))
		} else if line != "" {
			head += line + "\n"
		}
		if (line == "" || err != nil) && (head != "" || data != nil) {
			s.take(head, strings.Join(data, "\n"))
			head, data = "", nil
		}
		if err != nil {
			return nil
		}
	}
}

func (s stream) send(e event) {
	select {
	case s.queue <- e:
	case <-s.ctx.Done():
	}
}

func (s stream) take(head, data string) {
	e, root := event{head: head, edited: edited{data, map[string]rewrite{}}}, gjson.Parse(data)
	part := root.Get("output_index").Raw + "." + root.Get("content_index").Raw
	switch kind := root.Get("type").Str; {
	case kind == "response.output_text.delta":
		blank, _ := sjson.Set(data, "logprobs", []any{})
		e.edits["delta"] = s.add(part, root.Get("delta").Str, head, blank, "delta")
	case strings.HasPrefix(kind, "response.") && !strings.HasSuffix(kind, ".delta"):
		if strings.HasSuffix(kind, ".done") {
			s.end(part)
		}
		if root.Get("response").Exists() || kind == "response.output_item.done" {
			s.endAll()
		}
		if !strings.HasSuffix(kind, ".added") {
			e.edited = s.whole(data)
		}
	case data == "[DONE]" || kind == "error" || root.Get("error").Type != gjson.Null:
		s.endAll()
	default:
		s.chunk(e, root)
	}
	s.send(e)
}

// chunk edits one of the chat API.
func (s stream) chunk(e event, root gjson.Result) {
	for i, choice := range root.Get("choices").Array() {
		index, last := fmt.Sprint(choice.Get("index").Int()), ""
		for _, last = range texts(choice.Get("delta.content"), fmt.Sprintf("choices.%d.delta.content", i)) {
			blank, _ := sjson.SetRaw(e.json, "choices", `[{"index":`+index+`,"delta":{},"finish_reason":null}]`)
			blank, _ = sjson.Delete(blank, "usage")
			e.edits[last] = s.add(index, root.Get(last).Str, e.head, blank, "choices.0.delta.content")
		}
		if choice.Get("finish_reason").Str == "" && !choice.Get("delta.tool_calls.0").Exists() && !choice.Get("delta.function_call").IsObject() {
			continue
		} else if last == "" || root.Get(last).Str == "" {
			s.end(index)
		} else {
			e.edits[last] = append(e.edits[last], s.finish(index)...)
		}
	}
}

// add gives a flow more text, and returns what that completes.
func (s stream) add(key, text, head, blank, path string) rewrite {
	if s.flows[key] == nil {
		s.flows[key] = &flow{cutter: cutter{protected: s.protected}}
	}
	f := s.flows[key]
	f.blank, f.path = event{head: head, edited: edited{json: blank}, added: true}, path
	f.original.WriteString(text)
	completed := s.start(f.add(text, false))
	f.restyled = append(f.restyled, completed...)
	return completed
}

// finish closes a flow, and returns what it still held.
func (s stream) finish(key string) rewrite {
	f := s.flows[key]
	rest := s.start(f.add("", true))
	s.said[f.original.String()] = append(f.restyled, rest...)
	delete(s.flows, key)
	return rest
}

// end sends that in an event of its own.
func (s stream) end(key string) {
	if f := s.flows[key]; f != nil {
		if rest := s.finish(key); len(rest) > 0 {
			f.blank.edits = map[string]rewrite{f.path: rest}
			s.send(f.blank)
		}
	}
}

func (s stream) endAll() {
	for _, key := range slices.Sorted(maps.Keys(s.flows)) {
		s.end(key)
	}
}
