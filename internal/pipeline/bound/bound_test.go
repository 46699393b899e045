package bound

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// shout is a stand-in for a model. The platform test has a real one, on Apache Kafka.
func shout(_ context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) {
	for _, request := range requests {
		results = append(results, schemas.TransferResult{Text: request.Style + ":" + strings.ToUpper(request.Text)})
	}
	return results, nil
}

func TestEachKindOfValueComesBackAsItsOwnKind(t *testing.T) {
	const added = `{"field":"out","optional":true,"type":"string"},{"field":"out_error","optional":true,"type":"string"}`
	for _, c := range []struct{ text, styleField, value, want string }{
		{"", "", "{name} is here", "s:{NAME} IS HERE"},
		{"", "", `{"schema":{"type":"string"},"payload":"hi"}`, `{"schema":{"type":"string"},"payload":"s:HI"}`},
		{"a.b", "", `{"z": 1.10, "a": {"b": "<é>"}}`, `{"z": 1.10, "a": {"b": "<é>"},"out":"s:\u003cÉ\u003e","out_error":null}`},
		{"b", "who", `{"b":"hi","who":"Old Tom"}`, `{"b":"hi","who":"Old Tom","out":"Old-Tom:HI","out_error":null}`},
		{"b", "", `{"schema":{"fields":[{"field":"b"}]},"payload":{"b":"hi"}}`, `{"schema":{"fields":[{"field":"b"},` + added + `]},"payload":{"b":"hi","out":"s:HI","out_error":null}}`},
		{"payload", "", `{"id":1,"schema":2,"payload":"hi"}`, `{"id":1,"schema":2,"payload":"hi","out":"s:HI","out_error":null}`},
		{"b", "", `{"b":7}`, `{"b":7,"out":null,"out_error":"invalid_request: the record has no text in its field b: check bind.n.text"}`},
		{"b", "who", `{"b":"hi"}`, `{"b":"hi","out":null,"out_error":"invalid_request: the record has no style in its field who: check bind.n.style_field"}`},
		{"", "", `{"b":"hi"}`, "the record has fields: name the one with the text in bind.n.text"},
		{"b", "", `{"b":"cut`, "the record is no JSON object, so it has no field b: for plain text, leave bind.n.text out"},
		{"b", "", "\x00\x00\x00\x00\x01\x02", "the record looks like Confluent's wire format: set registry.url"},
		{"", "", "caf\xe9", "the record is not valid UTF-8"},
	} {
		b := Binding{Binding: config.Binding{Name: "n", Text: c.text, StyleField: c.styleField, Field: "out"}}
		if c.styleField == "" {
			b.Style = "s"
		}
		results := []Result{{}}
		record, err := b.decode([]byte(c.value), "")
		if err == nil {
			results, err = b.restyle(t.Context(), shout, []Record{record})
		}
		if got := string(results[0].value); err == nil && got != c.want || err != nil && err.Error() != c.want {
			t.Errorf("%s\ngave %s, %v\nwant %s", c.value, got, err, c.want)
		}
	}
}

func TestATextIsLearntAsItsSentences(t *testing.T) {
	b := Binding{Binding: config.Binding{Name: "n", Topic: "shop.reviews", Text: "b", Style: "s"}}
	var batch []Record
	for _, value := range []string{`{"b": "Mr. Smee came. He left!\nFair winds\n***"}`, `{"b": null}`, "", `{"c": "Elsewhere."}`} {
		record, err := b.decode([]byte(value), "")
		if batch = append(batch, record); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := b.Sentences(batch[:3])
	if got := fmt.Sprintf("%q", corpus.Texts(rows)); err != nil || got != `["Mr. Smee came." "He left!" "Fair winds"]` || rows[0].File != b.Topic {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := b.Sentences(batch); err == nil || !strings.Contains(err.Error(), "bind.n.text") {
		t.Errorf("a record without the field gave %v", err)
	}
}
