package bound

import (
	"errors"
	"fmt"

	"github.com/linkedin/goavro/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/schemas"
)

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
