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

// Definition returns the same schema as its .avsc file has it, with defaults and documentation.
func Definition[E Event]() string {
	return current(reflect.TypeFor[E]().Name()).Schema()
}

// Marshal encodes an event in Avro's single-object encoding.
func Marshal[E Event](event E) ([]byte, error) {
	value := reflect.ValueOf(event)
	return current(value.Type().Name()).SingleFromNative(nil, toNative(value))
}

// Unmarshal decodes an event with the schema that wrote it. Fields that the writer lacked are
// zero, and fields that E lacks are skipped. The schema is the record's [SchemaHeader]; it may
// be empty for a single object written with a schema of this release or an earlier one.
func Unmarshal[E Event](data []byte, schema string) (E, error) {
	var event, zero E
	want := reflect.TypeFor[E]().Name()
	writer, body, err := unframe(data, schema)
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

// confluentFrame is a zero byte and a schema's id in the registry.
const confluentFrame = 5

func unframe(data []byte, schema string) (writer writerSchema, body []byte, err error) {
	if len(data) >= confluentFrame && data[0] == 0 {
		if schema == "" {
			return writer, nil, fmt.Errorf("the record looks like Confluent's wire format and has no %s header: name its Schema Registry", SchemaHeader)
		}
		writer, err = learn(schema)
		return writer, data[confluentFrame:], err
	}
	fingerprint, body, err := goavro.FingerprintFromSOE(data)
	if err != nil {
		return writer, nil, errors.New("the record is neither in Avro's single-object encoding nor in Confluent's wire format")
	}
	writer, err = lookUp(fingerprint, schema)
	return writer, body, err
}
