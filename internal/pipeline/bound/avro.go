package bound

import (
	"context"
	"errors"
	"fmt"

	"github.com/linkedin/goavro/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
)

var optionalString, _ = goavro.NewCodec(`["null", "string"]`)

// layout is a schema of the registry's.
type layout struct {
	codec    *goavro.Codec
	extended string // with the results' two fields at its end
}

func (b *Binding) layoutOf(schema string) (*layout, error) {
	if known, ok := b.layouts.Load(schema); ok {
		return known.(*layout), nil
	} else if gjson.Get(schema, "type").Str != "record" {
		return nil, errors.New("its Avro schema is not a record's")
	}
	codec, err := goavro.NewCodecForStandardJSONFull(schema)
	if err != nil {
		return nil, fmt.Errorf("its Avro schema cannot be used, as when it refers to another subject: %w", err)
	}
	l := &layout{codec, schema}
	for _, name := range []string{b.Field, b.Field + errorSuffix} {
		if b.Results != "" && gjson.Get(schema, `fields.#(name=="`+name+`")`).Exists() {
			return nil, fmt.Errorf("its Avro schema has a field %s already: set bind.%s.field to another name", name, b.Name)
		} else if l.extended, err = sjson.SetRaw(l.extended, "fields.-1", `{"name":"`+name+`","type":["null","string"],"default":null}`); err != nil {
			return nil, err
		}
	}
	b.layouts.Store(schema, l)
	return l, nil
}

// asJSON is for reading fields, and has no wrapper around a union's value.
func (l *layout) asJSON(value []byte) ([]byte, error) {
	native, rest, err := l.codec.NativeFromBinary(value[kafka.ConfluentFrame:])
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("%d bytes are left over", len(rest))
	}
	if err != nil {
		return nil, fmt.Errorf("damaged Avro: %w", err)
	}
	return l.codec.TextualFromNative(nil, native)
}

// extend keeps the record's own bytes, since Avro writes a record as one field after another.
func (b *Binding) extend(ctx context.Context, r Record, fields ...any) ([]byte, error) {
	value, err := b.Registry.Frame(ctx, b.Results, r.avro.extended)
	if err != nil {
		return nil, err
	}
	value = append(value, r.value[kafka.ConfluentFrame:]...)
	for _, field := range fields {
		if field != nil {
			field = goavro.Union("string", field)
		}
		if value, err = optionalString.BinaryFromNative(value, field); err != nil {
			return nil, fault.Permanent(err)
		}
	}
	return value, nil
}
