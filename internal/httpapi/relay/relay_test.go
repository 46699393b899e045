package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

// shout is a stand-in for a model.
func shout(_ context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) {
	for _, request := range requests {
		if strings.Contains(request.Text, "Break") {
			return []schemas.TransferResult{{Error: schemas.ErrorFailed, Message: "it broke"}}, nil
		}
		results = append(results, schemas.TransferResult{Text: strings.ToUpper(request.Text)})
	}
	return results, nil
}

func TestAWholeReplyChangesOnlyInItsProse(t *testing.T) {
	for _, want := range []string{
		`{"x": 1.0, "choices":[{"message":{"content":"GO ON.\n\n    Go on.","reasoning_content":"Go on.","tool_calls":[{"function":{"arguments":"Go on."}}]}},` +
			`{"message":{"content":null,"refusal":"Go on."}},{"message":{"content":[{"type":"thinking","text":"Go on."},{"type":"text","text":"GO ON."}]}}],"usage":{"total_tokens":3}}`,
		`{"output":[{"type":"reasoning","content":[{"type":"text","text":"Go on."}]},{"type":"message","content":[{"type":"output_text","text":"GO ON."}]}],"text":{}}`,
		`{"choices":[{"message":{"content":"{\"say\": \"Go on.\"}"}}]}`,
	} {
		if got, err := New(t.Context(), "s", shout, spans.Finder{}).Whole(strings.ReplaceAll(want, "GO ON.", "Go on.")); err != nil || got != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func chunk(index int, delta, finish string) string {
	return fmt.Sprintf(`data: {"id":"c","choices":[{"index":%d,"delta":%s,"finish_reason":%s}]}`+"\n\n", index, delta, finish)
}

func says(text string) string { return chunk(0, fmt.Sprintf(`{"content":%q}`, text), "null") }

func step(number int, kind, fields string) string {
	return fmt.Sprintf("event: response.%s\n"+`data: {"type":"response.%[1]s","sequence_number":%d,"output_index":0,%s}`+"\n\n", kind, number, fields)
}

func TestAStreamChangesOnlyInItsProse(t *testing.T) {
	const (
		done   = "data: [DONE]\n\n"
		usage  = `data: {"choices":[],"usage":{"total_tokens":3}}` + "\n\n"
		failed = `data: {"error":{"message":"busy"}}` + "\n\n"
		item   = `{"type":"message","content":[{"type":"output_text","text":"Go on. Do so."}]}`
	)
	stop, tool := chunk(0, "{}", `"stop"`), chunk(0, `{"tool_calls":[{"function":{"arguments":"Go on."}}]}`, "null")
	thought := ": alive\n\n" + chunk(0, `{"reasoning_content":"Go on. Do so."}`, "null")
	ending := func(n int) string {
		return step(n, "output_text.done", `"text":"Go on. Do so."`) + step(n+1, "content_part.done", `"part":{"type":"output_text","text":"Go on. Do so."}`) +
			step(n+2, "output_item.done", `"item":`+item) + step(n+3, "completed", `"response":{"output":[`+item+`]}`)
	}
	reasoned := step(0, "reasoning_text.delta", `"delta":"Think so."`) + step(1, "reasoning_text.done", `"text":"Think so."`)
	for name, c := range map[string][2]string{
		"sentences":      {thought + says("Go on.") + says(" Do so.") + stop + usage + done, thought + says("") + says("GO ON. ") + says("DO SO.") + stop + usage + done},
		"text at finish": {says("Go") + chunk(0, `{"content":" on."}`, `"length"`), says("") + chunk(0, `{"content":"GO ON."}`, `"length"`)},
		"a tool":         {says("Go on.") + tool, says("") + says("GO ON.") + tool},
		"no finish":      {says("Go on.") + done, says("") + says("GO ON.") + done},
		"an error":       {says("Go on.") + failed, says("") + says("GO ON.") + failed},
		"other endings":  {strings.TrimSpace(strings.ReplaceAll(says("Go")+says(" on."), "\n", "\r\n")), says("") + says("") + says("GO ON.")},
		"two choices": {
			says("Go") + chunk(1, `{"content":"Do so."}`, "null") + says(" on.") + stop + done,
			says("") + chunk(1, `{"content":""}`, "null") + says("") + says("GO ON.") + stop + chunk(1, `{"content":"DO SO."}`, "null") + done,
		},
		"our failure": {
			says("Go on. Do so") + says(". Break it.") + stop + done,
			says("GO ON. ") + says("DO SO. ") +
				`data: {"code":"failed","error":{"code":"failed","message":"it broke","param":null,"type":"server_error"},"message":"it broke","param":null,"type":"error"}` + "\n\n",
		},
		"a response": {
			reasoned + step(2, "output_text.delta", `"delta":"Go on. Do so.","logprobs":[]`) + ending(3),
			reasoned + step(2, "output_text.delta", `"delta":"GO ON. ","logprobs":[]`) + step(3, "output_text.delta", `"delta":"DO SO.","logprobs":[]`) +
				strings.ReplaceAll(ending(4), "Go on. Do so.", "GO ON. DO SO."),
		},
	} {
		var got strings.Builder
		if err := New(t.Context(), "s", shout, spans.Finder{}).Stream(strings.NewReader(c[0]), &got); err != nil || got.String() != c[1] {
			t.Errorf("%s: %v\ngot:\n%swant:\n%s", name, err, &got, c[1])
		}
	}
}

func TestAStreamThatBreaksOffKeepsItsTextAndItsError(t *testing.T) {
	var got strings.Builder
	err := New(t.Context(), "s", shout, spans.Finder{}).Stream(io.MultiReader(strings.NewReader(says("Go on.")+"data: {"), iotest.ErrReader(io.ErrUnexpectedEOF)), &got)
	if !errors.Is(err, io.ErrUnexpectedEOF) || got.String() != says("")+says("GO ON.") {
		t.Errorf("got %s, %v", &got, err)
	}
}

func TestASentenceDoesNotWaitToStartForThoseBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, proceed := make(chan string, 3), make(chan struct{})
		slow := func(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) { // a stand-in
			started <- requests[0].Text
			<-proceed
			return shout(ctx, requests)
		}
		go func() {
			_ = New(t.Context(), "s", slow, spans.Finder{}).Stream(strings.NewReader(says("Go on. Do ")+says("so. Stop now.")), io.Discard)
		}()
		if synctest.Wait(); len(started) != 3 {
			t.Errorf("%d have started", len(started))
		}
		close(proceed)
	})
}
