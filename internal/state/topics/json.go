package topics

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Object returns a value without what may stand before its JSON, and whether it starts as an object. No Avro framing does.
func Object(value []byte) ([]byte, bool) {
	text := bytes.TrimLeft(value, " \t\r\n\ufeff")
	return text, bytes.HasPrefix(text, []byte("{"))
}

// Enveloped reports whether an object is Kafka Connect's, with the record as its payload.
func Enveloped(object []byte) bool {
	return gjson.GetBytes(object, "payload").Exists() && gjson.GetBytes(object, "schema").Exists() && len(gjson.ParseBytes(object).Map()) == 2
}

func payload(object []byte) []byte {
	if Enveloped(object) && json.Valid(object) {
		return []byte(gjson.GetBytes(object, "payload").Raw)
	}
	return object
}

// QuoteID makes an object's id a string, if it is a number.
func QuoteID(object []byte) []byte {
	if id := gjson.GetBytes(object, "id"); id.Type == gjson.Number {
		if quoted, err := sjson.SetBytes(object, "id", id.Raw); err == nil {
			return quoted
		}
	}
	return object
}

// alsoJSON lets a topic's records be JSON objects with the Avro fields' names, bare or in Kafka Connect's envelope.
func alsoJSON[E any](topic streams.Topic[E]) streams.Topic[E] {
	avro := topic.Codec.Decode
	topic.Codec.Decode = func(value []byte, schema string) (event E, err error) {
		text, isJSON := Object(value)
		if !isJSON {
			if event, err = avro(value, schema); err != nil && len(text) > 0 && text[0] >= ' ' && text[0] < utf8.RuneSelf {
				err = fmt.Errorf("%w, nor a JSON object", err)
			}
			return event, err
		}
		if !utf8.Valid(text) { // which the decoder would quietly replace
			return event, errors.New("the JSON is not valid UTF-8")
		}
		if err := json.Unmarshal(QuoteID(payload(text)), &event); err != nil {
			return *new(E), fmt.Errorf("damaged JSON: %w", err)
		}
		return event, nil
	}
	return topic
}

// ErrNoText is the answer to a request that lacks the field. An empty text is a text.
var ErrNoText = errors.New(`the request has no text: give it a field "text"`)

// Request is a TransferRequest as the serve stage reads it.
type Request struct {
	schemas.TransferRequest
	NoText bool
}

// Requests is TransferRequests for that stage.
var Requests = streams.Topic[Request]{Name: TransferRequests.Name, Key: func(r Request) string { return r.ID }, Codec: streams.Codec[Request]{
	Decode: func(value []byte, schema string) (r Request, err error) {
		if r.TransferRequest, err = TransferRequests.Codec.Decode(value, schema); r.Text != "" {
			return r, err
		} else if object, isJSON := Object(value); isJSON {
			r.NoText = gjson.GetBytes(payload(object), "text").Type != gjson.String
		} else {
			r.NoText = schema != "" && !gjson.Get(schema, `fields.#(name=="text")`).Exists()
		}
		return r, err
	},
}}
