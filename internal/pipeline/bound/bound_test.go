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
		{"after.b", "after.who", `{"before":{"b":"hi"},"after":null,"op":"d"}`, `{"before":{"b":"hi"},"after":null,"op":"d","out":null,"out_error":null}`},
		{"after.b", "", `{"schema":{"fields":[]},"payload":{"after":null}}`, `{"schema":{"fields":[` + added + `]},"payload":{"after":null,"out":null,"out_error":null}}`},
		{"b", "", `{"b":"hi","__deleted":"true"}`, `{"b":"hi","__deleted":"true","out":null,"out_error":null}`},
		{"b", "", `{"b":"hi","__deleted":"false"}`, `{"b":"hi","__deleted":"false","out":"s:HI","out_error":null}`},
		{"b", "", `{"b":"__debezium_unavailable_value"}`, `{"b":"__debezium_unavailable_value","out":"__debezium_unavailable_value","out_error":null}`},
		{"b", "", `{"schema":null,"payload":null}`, `{"schema":null,"payload":null}`},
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

func TestAResultListsItsAlternatives(t *testing.T) {
	b := Binding{Binding: config.Binding{Style: "s", Text: "b", Field: "out", Strength: new(0.8), Alternatives: 2}}
	record, err := b.decode([]byte(`{"schema":{"fields":[]},"payload":{"b":"hi"}}`), "")
	if err != nil {
		t.Fatal(err)
	}
	results, err := b.restyle(t.Context(), func(_ context.Context, asked []schemas.TransferRequest) ([]schemas.TransferResult, error) {
		return []schemas.TransferResult{{Text: "ho", Alternatives: []string{"ho", fmt.Sprint(*asked[0].Strength, asked[0].Alternatives)}}}, nil
	}, []Record{record})
	const want = `{"field":"out_alternatives","optional":true,"type":"array","items":{"type":"string"}}]},"payload":{"b":"hi","out":"ho","out_error":null,"out_alternatives":["ho","0.8 2"]}}`
	if err != nil || !strings.HasSuffix(string(results[0].value), want) {
		t.Errorf("got %s, %v", results[0].value, err)
	}
}

func TestATextIsLearntAsItsSentences(t *testing.T) {
	b := Binding{Binding: config.Binding{Name: "n", Topic: "shop.reviews", Text: "b", Style: "s"}}
	var batch []Record
	for _, value := range []string{`{"b": "Mr. Smee came. He left!\nFair winds\n***"}`, `{"b": null}`, "", `{"b": "Gone.", "__deleted": true}`, `{"b": "__debezium_unavailable_value"}`, `{"c": "Elsewhere."}`} {
		record, err := b.decode([]byte(value), "")
		if batch = append(batch, record); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := b.Sentences(batch[:5])
	if got := fmt.Sprintf("%q", corpus.Texts(rows)); err != nil || got != `["Mr. Smee came." "He left!" "Fair winds"]` || rows[0].File != b.Topic {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := b.Sentences(batch); err == nil || !strings.Contains(err.Error(), "bind.n.text") {
		t.Errorf("a record without the field gave %v", err)
	}
}
