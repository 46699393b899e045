package bound

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/speaker"
	"github.com/idiolect/idiolect/schemas"
)

// errorSuffix makes the name of the field that says why a record has no restyled text.
const errorSuffix = "_error"

// Record is one of the topic's.
type Record struct {
	Style, Text string

	problem error // why it has no text or style
	null    bool  // whether that is on purpose
	value   []byte
	avro    *layout // if it is Avro
	root    string  // if it is JSON, what stands before a field's path
}

func (b *Binding) decode(value []byte, schema string) (r Record, err error) {
	r.Style, r.value = b.Style, value
	object, isJSON := topics.Object(value)
	switch isJSON = isJSON && json.Valid(object); {
	case len(value) == 0:
		r.problem, r.null = errors.New("it is a tombstone"), true
		return r, nil
	case schema != "":
		if r.avro, err = b.layoutOf(schema); err == nil {
			object, err = r.avro.asJSON(value)
		}
		if err != nil {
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
	case topics.Enveloped(object):
		r.value, r.root = object, "payload."
		if payload := gjson.GetBytes(object, "payload"); payload.Type == gjson.String && b.Text == "" {
			r.Text = payload.Str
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
	text := gjson.GetBytes(object, r.root+b.Text)
	if r.Text = text.Str; text.Type != gjson.String {
		r.problem, r.null = fmt.Errorf("the record has no text in its field %s: check bind.%s.text", b.Text, b.Name), text.Raw == "null"
	} else if b.StyleField != "" {
		if r.Style = speaker.StyleOf(gjson.GetBytes(object, r.root+b.StyleField).String()); schemas.CheckStyle(r.Style) != nil {
			r.Style, r.problem = "", fmt.Errorf("the record has no style in its field %s: check bind.%s.style_field", b.StyleField, b.Name)
		}
	}
}

// answer returns a record with two more fields. One that has no fields is replaced by the text.
func (b *Binding) answer(ctx context.Context, r Record, result schemas.TransferResult) (_ []byte, err error) {
	var text, problem any = result.Text, nil
	if result.Error != "" {
		text, problem = nil, result.Error+": "+result.Message
	}
	switch {
	case r.avro != nil:
		return b.extend(ctx, r, text, problem)
	case b.Text == "" && problem != nil:
		return nil, fault.Permanent(errors.New(result.Message))
	case b.Text == "" && r.root == "":
		return []byte(result.Text), nil
	case b.Text == "":
		return sjson.SetBytes(r.value, "payload", text)
	}
	value := r.value
	for i, name := range []string{b.Field, b.Field + errorSuffix} {
		if fields := gjson.GetBytes(value, "schema.fields"); err == nil && r.root != "" && fields.IsArray() && !fields.Get(`#(field=="`+name+`")`).Exists() {
			value, err = sjson.SetBytes(value, "schema.fields.-1", map[string]any{"field": name, "type": "string", "optional": true})
		}
		if err == nil {
			value, err = sjson.SetBytes(value, r.root+name, []any{text, problem}[i])
		}
	}
	return value, err
}
