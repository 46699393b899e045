// Package kafka connects to the broker, and fits events to the platform around them: Confluent's
// wire format with a Schema Registry, and results as JSON.
package kafka

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

const (
	// ConfluentFrame is a zero byte and a schema's id. Incoming leaves each Avro value whose schema it has found behind so many bytes.
	ConfluentFrame    = 5
	guidFrame         = 17 // a byte of 1 and a schema's GUID
	singleObjectFrame = 10 // two marker bytes and a fingerprint

	// frameHeader holds either of Confluent's frames, for a value that has none.
	frameHeader = "__value_schema_id"
)

// Wire implements streams.Wire.
type Wire struct {
	Registry    *Registry // nil leaves records self-describing
	JSONResults bool
}

func holdsFrame(header streams.Header) bool { return header.Key == frameHeader }

// Outgoing keeps the schema header on a Confluent record, so that what is stored can be read without the registry.
func (w Wire) Outgoing(ctx context.Context, record streams.Record) (streams.Record, error) {
	record.Headers = slices.DeleteFunc(slices.Clone(record.Headers), holdsFrame) // a request's is not its result's
	if w.JSONResults && record.Topic == topics.TransferResults.Name {
		result, err := topics.TransferResults.Codec.Decode(record.Value, record.Schema)
		if err == nil {
			record.Value, err = json.Marshal(result)
		}
		record.Schema = ""
		return record, err
	}
	if w.Registry == nil || IsForeign(record.Topic) {
		return record, nil
	}
	frame, err := w.Registry.ownFrame(ctx, record.Topic)
	record.Value = append(frame, record.Value[singleObjectFrame:]...)
	return record, err
}

// Incoming looks up the schema of another producer's Confluent record. In another program's topic, only the registry's schemas count.
// A JSON object loses its frame, and can be read without the registry.
func (w Wire) Incoming(ctx context.Context, record streams.Record) (_ streams.Record, err error) {
	if IsForeign(record.Topic) {
		record.Schema = ""
	}
	if record.Schema != "" || len(record.Value) == 0 {
		return record, nil
	}
	frame := frameOf(record.Value)
	body := record.Value[len(frame):]
	for _, header := range record.Headers {
		if holdsFrame(header) {
			frame, body = frameOf(header.Value), record.Value
		}
	}
	switch object, isJSON := topics.Object(body); {
	case frame == nil:
	case isJSON && json.Valid(object):
		if record.Value = object; w.Registry != nil && IsForeign(record.Topic) {
			record.Schema, err = w.Registry.schemaOf(ctx, frame, sr.TypeJSON)
		}
	case w.Registry != nil:
		record.Value = append(make([]byte, ConfluentFrame), body...)
		record.Schema, err = w.Registry.schemaOf(ctx, frame, sr.TypeAvro)
	}
	return record, err
}

func frameOf(data []byte) []byte {
	for magic, size := range []int{ConfluentFrame, guidFrame} {
		if len(data) >= size && int(data[0]) == magic {
			return data[:size]
		}
	}
	return nil
}
