package httpapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/config"
)

func TestOurOwnStreamsComeBySentence(t *testing.T) {
	base := serving(t, config.HTTP{}, nil)
	for text, want := range map[string][]string{
		"Go on. Ask Dr. Who.\n\nStop [it. Now](a).\n```\nOne. Two.\n```\nEnd": {"GO ON. ", "ASK DR. WHO.\n", "\nSTOP [IT. NOW](A).\n", "```\nONE. TWO.\n```\nEND"},
		"Hello. Sit down.": {"Ahoy, sit."},
		"Go on. Break it.": {"GO ON. ", "failed"},
		"":                 nil,
	} {
		for path, field := range map[string]string{chatPath: "choices.0.delta.content", responsesPath: "delta"} {
			var got []string
			for line := range strings.Lines(ask(t, "POST", base+path, fmt.Sprintf(`{"model":"loud","stream":true,"input":%q,"messages":[{"role":"user","content":%[1]q}]}`, text)).body) {
				line = strings.TrimPrefix(line, "data: ")
				if said := cmp.Or(gjson.Get(line, field).Str, gjson.Get(line, "error.code").Str); said != "" {
					got = append(got, said)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
		}
	}
}

func TestChoicesAreStreamedWhole(t *testing.T) {
	got := ask(t, "POST", serving(t, config.HTTP{}, nil)+chatPath, `{"model":"loud","stream":true,"n":3,"messages":[{"role":"user","content":"Go on. Do so."}]}`)
	if first := gjson.Get(strings.TrimPrefix(got.body, "data: "), "choices.#.delta.content").Raw; first != `["GO ON. DO SO.","Go on. Do so.","GO ON. DO SO."]` || strings.Contains(got.body, "usage") {
		t.Errorf("got %+v", got)
	}
}

func TestErrorsHaveOpenAIsForm(t *testing.T) {
	base := serving(t, config.HTTP{}, nil)
	for _, c := range []struct {
		status                   int
		method, path, body, code string
	}{
		{404, "POST", "/v1/embeddings", "{}", "not_found"},
		{404, "POST", "/chat/completions", "{}", "not_found"},
		{405, "GET", "/v1/transfer", "", "wrong_method"},
		{404, "POST", responsesPath, `{"model": "quiet", "input": "Go on. Do so.", "stream": true}`, "no_model"},
		{400, "POST", responsesPath, `{"model": "loud"}`, "invalid_request"},
		{400, "POST", responsesPath, `{"model": "loud", "input": [{"role": "user", "content": [{"type": "input_image"}]}]}`, "invalid_request"},
		{400, "POST", responsesPath, `{"model": "loud", "stream": true, "input": "` + strings.Repeat("Go on. ", 15_000) + `"}`, "invalid_request"},
	} {
		if got := ask(t, c.method, base+c.path, c.body); got.status != c.status || got.get("error.code") != c.code {
			t.Errorf("%s %.50s: got %.300v", c.path, c.body, got)
		}
	}
}
