package bound

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/speaker"
	"github.com/idiolect/idiolect/schemas"
)

// unavailable is what Debezium sends for a long column that an update did not change.
const unavailable = "__debezium_unavailable_value"

// Record is one of the topic's.
type Record struct {
	Style, Text string

	problem error // why it has no text or style
	null    bool  // whether that is on purpose
	deleted bool  // it tells of a row that is gone, and so rightly has neither
	value   []byte
	layout  *layout // if the registry has its schema
	root    string  // if it is JSON, what stands before a field's path
}

// asks reports whether it has a text for the model.
func (r Record) asks() bool { return r.problem == nil && !r.deleted && r.Text != unavailable }

func (b *Binding) decode(value []byte, schema string) (r Record, err error) {
	r.Style, r.value = b.Style, value
	object, isJSON := topics.Object(value)
	if isJSON = isJSON && json.Valid(object); schema != "" {
		if r.layout, err = b.layoutOf(schema, isJSON); err != nil {
			return r, err
		}
	}
	switch {
	case len(value) == 0:
		r.deleted = true
		return r, nil
	case schema != "" && !isJSON:
		if object, err = r.layout.asJSON(value); err != nil {
			return r, err
		}
	case value[0] <= 1:
		return r, errors.New("the record looks like Confluent's wire format: set registry.url")
	case !utf8.Valid(value):
		return r, errors.New("the record is not valid UTF-8")
	case !isJSON && b.Text != "":
		return r, fmt.Errorf("the record is no JSON object, so it has no field %s: for plain text, leave bind.%s.text out", b.Text, b.Name)
	case !isJSON:
		r.Text = string(value)
		return r, nil
	case schema == "" && topics.Enveloped(object):
		r.value, r.root = object, "payload."
		if payload := gjson.GetBytes(object, "payload"); payload.Type == gjson.Null || payload.Type == gjson.String && b.Text == "" {
			r.Text, r.deleted = payload.Str, payload.Type == gjson.Null
			return r, nil
		}
	default:
		r.value = object
	}
	if b.Text == "" {
		return r, fmt.Errorf("the record has fields: name the one with the text in bind.%s.text", b.Name)
	}
	b.readFields(&r, object)
	return r, nil
}

func (b *Binding) readFields(r *Record, object []byte) {
	// Debezium's delete has a null where the row was, or else a mark if its events are flattened.
	r.deleted = gjson.GetBytes(object, r.root+"__deleted").Bool()
	for i, letter := range b.Text {
		r.deleted = r.deleted || letter == '.' && gjson.GetBytes(object, r.root+b.Text[:i]).Raw == "null"
	}
	if r.deleted {
		return
	}
	text := gjson.GetBytes(object, r.root+b.Text)
	if r.Text = text.Str; text.Type != gjson.String {
		r.problem, r.null = fmt.Errorf("the record has no text in its field %s: check bind.%s.text", b.Text, b.Name), text.Raw == "null"
	} else if b.StyleField != "" {
		if r.Style = speaker.StyleOf(gjson.GetBytes(object, r.root+b.StyleField).String()); schemas.CheckStyle(r.Style) != nil {
			r.Style, r.problem = "", fmt.Errorf("the record has no style in its field %s: check bind.%s.style_field", b.StyleField, b.Name)
		}
	}
}

// answer returns a record with more fields. One that has no fields is replaced by the text.
func (b *Binding) answer(ctx context.Context, r Record, result schemas.TransferResult) (value []byte, err error) {
	switch fields := b.fields(result, r.deleted); {
	case r.root != "" && gjson.GetBytes(r.value, "payload").Type == gjson.Null: // Kafka Connect's tombstone
		return r.value, nil
	case b.Text == "" && result.Error != "":
		return nil, fault.Permanent(errors.New(result.Message))
	case b.Text == "" && r.root == "":
		return []byte(result.Text), nil
	case b.Text == "":
		return sjson.SetBytes(r.value, "payload", result.Text)
	case r.layout != nil && r.layout.avro != nil:
		value, err = addToAvro(slices.Clone(r.value[kafka.ConfluentFrame:]), fields)
	default:
		value, err = addToJSON(r.value, r.root, fields)
	}
	if err != nil || r.layout == nil {
		return value, err
	}
	frame, err := b.Registry.Frame(ctx, b.Results, r.layout.extended)
	return append(frame, value...), err
}
