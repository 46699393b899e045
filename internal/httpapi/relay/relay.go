// Package relay restyles the prose in an LLM's reply, in the forms of OpenAI's chat and Responses APIs, and leaves all else in it as it was.
package relay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

// mostAtOnce bounds the sentences of one reply that are being restyled.
const mostAtOnce = 32

// Constrained reports a request whose reply must keep to a schema or a grammar, in the words of OpenAI, vLLM, SGLang or llama.cpp.
func Constrained(request []byte) bool {
	return slices.ContainsFunc(gjson.GetManyBytes(request,
		"response_format.type", "text.format.type", "structured_outputs", "guided_json", "guided_choice", "guided_regex", "guided_grammar", "regex", "ebnf", "grammar", "json_schema",
	), func(field gjson.Result) bool { return field.String() != "" && field.String() != "text" })
}

// Reply is the state of one reply.
type Reply struct {
	ctx       context.Context
	style     string
	transfer  document.Transfer
	protected spans.Finder
	running   chan struct{}
	said      map[string]rewrite // by the upstream's text, which the Responses API repeats: each repeat must read as the first
}

// New works until ctx ends, which it must in the end.
func New(ctx context.Context, style string, transfer document.Transfer, protected spans.Finder) *Reply {
	return &Reply{ctx, style, transfer, protected, make(chan struct{}, mostAtOnce), map[string]rewrite{}}
}

// rewrite waits for each piece of a text.
type rewrite []func() (string, error)

// start sets to work on all the sentences at once, so that they can share a batch.
func (r *Reply) start(pieces []piece) (all rewrite) {
	for _, p := range pieces {
		if !p.prose {
			all = append(all, func() (string, error) { return p.text, nil })
			continue
		}
		var text string
		var err error
		done := make(chan struct{})
		r.running <- struct{}{}
		go func() {
			text, err = r.restyle(p.text)
			<-r.running
			close(done)
		}()
		all = append(all, func() (string, error) { <-done; return text, err })
	}
	return all
}

// restyle takes a sentence as a document, so that a rewrite which would break its Markdown is refused.
func (r *Reply) restyle(sentence string) (_ string, err error) {
	defer fault.Recover(&err)
	var out strings.Builder
	restyle := document.Through(r.ctx, r.transfer, schemas.TransferRequest{Style: r.style}, new(schemas.TransferResult))
	_, err = document.Options{Format: "markdown", Encoding: "utf-8"}.Restyle(r.ctx, "the reply", strings.NewReader(sentence), &out, restyle)
	return out.String(), err
}

// edited is some JSON, and the rewrites that its texts are waiting for, by their paths.
type edited struct {
	json  string
	edits map[string]rewrite
}

func (e edited) wait() (_ string, err error) {
	for path, pieces := range e.edits {
		texts := make([]string, len(pieces))
		for i, piece := range pieces {
			if texts[i], err = piece(); err != nil {
				return "", err
			}
		}
		if text := strings.Join(texts, ""); text != gjson.Get(e.json, path).Str {
			if e.json, err = sjson.Set(e.json, path, text); err != nil {
				return "", err
			}
		}
	}
	return e.json, nil
}

// Whole restyles a reply that is not a stream.
func (r *Reply) Whole(body string) (string, error) { return r.whole(body).wait() }

// whole finds the finished texts in a reply, or in an event of the Responses API.
func (r *Reply) whole(json string) edited {
	e, root := edited{json, map[string]rewrite{}}, gjson.Parse(json)
	var paths []string
	for i, choice := range root.Get("choices").Array() {
		paths = append(paths, texts(choice.Get("message.content"), fmt.Sprintf("choices.%d.message.content", i))...)
	}
	items := []string{"item"}
	for _, list := range []string{"output", "response.output"} {
		for i := range root.Get(list + ".#").Int() {
			items = append(items, fmt.Sprint(list, ".", i))
		}
	}
	for _, item := range items {
		if root.Get(item+".type").Str == "message" {
			paths = append(paths, texts(root.Get(item+".content"), item+".content")...)
		}
	}
	paths = append(paths, "output_text")
	if root.Get("type").Str == "response.output_text.done" {
		paths = append(paths, "text")
	} else if root.Get("part.type").Str == "output_text" {
		paths = append(paths, "part.text")
	}
	for _, path := range paths {
		if text := root.Get(path).Str; text != "" {
			if r.said[text] == nil {
				r.said[text] = r.start((&cutter{protected: r.protected}).add(text, true))
			}
			e.edits[path] = r.said[text]
		}
	}
	return e
}

// texts gives the paths of what a message says. Its content is a string, or a list of parts among which may be reasoning.
func texts(content gjson.Result, path string) (paths []string) {
	if content.Type == gjson.String {
		return []string{path}
	}
	for i, part := range content.Array() {
		if kind := part.Get("type").Str; kind == "text" || kind == "output_text" {
			paths = append(paths, fmt.Sprint(path, ".", i, ".text"))
		}
	}
	return paths
}
