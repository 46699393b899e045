package topics

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/idiolect/idiolect/streams"
)

// alsoJSON lets a topic's records be plain JSON objects with the Avro fields' names. No Avro framing starts with a brace.
func alsoJSON[E any](topic streams.Topic[E]) streams.Topic[E] {
	avro := topic.Codec.Decode
	topic.Codec.Decode = func(value []byte, schema string) (event E, err error) {
		text := bytes.TrimLeft(value, " \t\r\n\ufeff")
		if !bytes.HasPrefix(text, []byte("{")) {
			if event, err = avro(value, schema); err != nil && len(text) > 0 && text[0] >= ' ' && text[0] < utf8.RuneSelf {
				err = fmt.Errorf("%w, nor a JSON object", err)
			}
			return event, err
		}
		if !utf8.Valid(text) { // which the decoder would quietly replace
			return event, errors.New("the JSON is not valid UTF-8")
		}
		if err := json.Unmarshal(text, &event); err != nil {
			return *new(E), fmt.Errorf("damaged JSON: %w", err)
		}
		return event, nil
	}
	return topic
}
