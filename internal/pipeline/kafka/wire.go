// Package kafka connects to the broker, and fits events to the platform around them: Confluent's
// wire format with a Schema Registry, and results as JSON.
package kafka

import (
	"context"
	"encoding/binary"
	"encoding/json"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

const (
	singleObjectFrame = 10 // two marker bytes and a fingerprint
	confluentFrame    = 5  // a zero byte and a schema's id
)

// Wire implements streams.Wire.
type Wire struct {
	Registry    *Registry // nil leaves records self-describing
	JSONResults bool
}

// Outgoing keeps the schema header on a Confluent record, so that what is stored can be read without the registry.
func (w Wire) Outgoing(ctx context.Context, record streams.Record) (streams.Record, error) {
	if w.JSONResults && record.Topic == topics.TransferResults.Name {
		result, err := topics.TransferResults.Codec.Decode(record.Value, record.Schema)
		if err == nil {
			record.Value, err = json.Marshal(result)
		}
		record.Schema = ""
		return record, err
	}
	if w.Registry == nil {
		return record, nil
	}
	id, err := w.Registry.idOf(ctx, record.Topic)
	record.Value = append(binary.BigEndian.AppendUint32([]byte{0}, id), record.Value[singleObjectFrame:]...)
	return record, err
}

// Incoming looks up the schema of another producer's Confluent record.
func (w Wire) Incoming(ctx context.Context, record streams.Record) (_ streams.Record, err error) {
	if w.Registry != nil && record.Schema == "" && len(record.Value) >= confluentFrame && record.Value[0] == 0 {
		record.Schema, err = w.Registry.schemaOf(ctx, binary.BigEndian.Uint32(record.Value[1:]))
	}
	return record, err
}
