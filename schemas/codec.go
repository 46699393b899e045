package schemas

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/linkedin/goavro/v2"
)

// SchemaHeader is the Kafka header that holds the writer's schema.
const SchemaHeader = "avro.schema"

// Schema returns the schema that E is written with, in Avro's canonical form.
func Schema[E Event]() string {
	return current(reflect.TypeFor[E]().Name()).CanonicalSchema()
}

// Marshal encodes an event.
func Marshal[E Event](event E) ([]byte, error) {
	value := reflect.ValueOf(event)
	return current(value.Type().Name()).SingleFromNative(nil, toNative(value))
}

// Unmarshal decodes an event with the schema that wrote it. Fields that the writer lacked are
// zero, and fields that E lacks are skipped. The schema is the record's [SchemaHeader]; it may
// be empty for a record written with a schema of this release or an earlier one.
func Unmarshal[E Event](data []byte, schema string) (E, error) {
	var event, zero E
	want := reflect.TypeFor[E]().Name()
	fingerprint, body, err := goavro.FingerprintFromSOE(data)
	if err != nil {
		return zero, errors.New("the record is not in Avro's single-object encoding")
	}
	writer, err := lookUp(fingerprint, schema)
	if err != nil {
		return zero, err
	}
	if writer.name != want {
		return zero, fmt.Errorf("the record holds a %s, not a %s", writer.name, want)
	}
	native, rest, err := writer.codec.NativeFromBinary(body)
	if err != nil {
		return zero, fmt.Errorf("damaged %s: %w", want, err)
	}
	if len(rest) > 0 {
		return zero, fmt.Errorf("damaged %s: %d bytes are left over", want, len(rest))
	}
	if err := fromNative(native, reflect.ValueOf(&event).Elem()); err != nil {
		return zero, fmt.Errorf("unreadable %s: %w", want, err)
	}
	return event, nil
}
