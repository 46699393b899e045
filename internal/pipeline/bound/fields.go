package bound

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/linkedin/goavro/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/schemas"
)

// kind is a field's type in each language of schemas. It may always be null.
type kind struct{ avro, jsonSchema, connect string }

var (
	oneText  = kind{`"string"`, `{"type":"string"}`, `"type":"string"`}
	textList = kind{`{"type":"array","items":"string"}`, `{"type":"array","items":{"type":"string"}}`, `"type":"array","items":{"type":"string"}`}
)

// field is one that a result has beyond its record's.
type field struct {
	name string
	kind
	value any
}

func (b *Binding) fields(answer schemas.TransferResult, deleted bool) []field {
	fields := []field{{b.Field, oneText, nil}, {b.Field + "_error", oneText, nil}, {b.Field + "_alternatives", textList, nil}}
	if answer.Error != "" {
		fields[1].value = answer.Error + ": " + answer.Message
	} else if !deleted {
		fields[0].value, fields[2].value = answer.Text, answer.Alternatives
		if len(answer.Alternatives) == 0 {
			fields[2].value = []string{answer.Text}
		}
	}
	if b.Alternatives == 0 {
		return fields[:2]
	}
	return fields
}

// addToJSON also declares the fields in the schema of Kafka Connect's envelope.
func addToJSON(value []byte, root string, fields []field) (_ []byte, err error) {
	for _, f := range fields {
		if declared := gjson.GetBytes(value, "schema.fields"); err == nil && root != "" && declared.IsArray() && !declared.Get(`#(field=="`+f.name+`")`).Exists() {
			value, err = sjson.SetBytes(value, "schema.fields.-1", json.RawMessage(fmt.Sprintf(`{"field":%q,"optional":true,%s}`, f.name, f.connect)))
		}
		if err == nil {
			value, err = sjson.SetBytes(value, root+f.name, f.value)
		}
	}
	return value, err
}

var (
	optionalText, _ = goavro.NewCodec(`["null",` + oneText.avro + `]`)
	optionalList, _ = goavro.NewCodec(`["null",` + textList.avro + `]`)
)

// layout is a schema of the registry's.
type layout struct {
	avro     *goavro.Codec // nil for a JSON Schema
	extended sr.Schema     // with the results' fields at its end
}

func (b *Binding) layoutOf(schema string, isJSON bool) (_ *layout, err error) {
	if known, ok := b.layouts.Load(schema); ok {
		return known.(*layout), nil
	}
	l := &layout{extended: sr.Schema{Schema: schema}}
	if isJSON {
		l.extended.Type = sr.TypeJSON
	} else if gjson.Get(schema, "type").Str != "record" {
		return nil, errors.New("its Avro schema is not a record's")
	} else if l.avro, err = goavro.NewCodecForStandardJSONFull(schema); err != nil {
		return nil, fmt.Errorf("its Avro schema cannot be used, as when it refers to another subject: %w", err)
	}
	for _, f := range b.fields(schemas.TransferResult{}, true) {
		path, declaration := "fields.-1", `{"name":"`+f.name+`","type":["null",`+f.avro+`],"default":null}`
		if isJSON {
			path, declaration = "properties."+f.name, `{"oneOf":[{"type":"null"},`+f.jsonSchema+`]}`
		}
		if b.Results != "" && gjson.Get(schema, `fields.#(name=="`+f.name+`")`).Exists() {
			return nil, fmt.Errorf("its Avro schema has a field %s already: set bind.%s.field to another name", f.name, b.Name)
		} else if l.extended.Schema, err = sjson.SetRaw(l.extended.Schema, path, declaration); err != nil {
			return nil, err
		}
	}
	b.layouts.Store(schema, l)
	return l, nil
}

// asJSON is for reading an Avro record's fields, and has no wrapper around a union's value.
func (l *layout) asJSON(value []byte) ([]byte, error) {
	native, rest, err := l.avro.NativeFromBinary(value[kafka.ConfluentFrame:])
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("%d bytes are left over", len(rest))
	}
	if err != nil {
		return nil, fmt.Errorf("damaged Avro: %w", err)
	}
	return l.avro.TextualFromNative(nil, native)
}

// addToAvro keeps the record's own bytes, since Avro writes a record as one field after another.
func addToAvro(record []byte, fields []field) (_ []byte, err error) {
	for _, f := range fields {
		codec, value := optionalText, f.value
		switch value.(type) {
		case string:
			value = goavro.Union("string", value)
		case []string:
			codec, value = optionalList, goavro.Union("array", value)
		}
		if record, err = codec.BinaryFromNative(record, value); err != nil {
			return nil, err
		}
	}
	return record, nil
}
