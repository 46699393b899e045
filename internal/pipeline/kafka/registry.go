package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
)

// schemaNotFound is the registry's own code, which tells an unknown id from a wrong address.
const schemaNotFound = 40403

// Registry is a Confluent Schema Registry. Subjects are named after their topics, as its clients do by default.
type Registry struct {
	client      *sr.Client
	url, prefix string
	ids         sync.Map // a subject and a schema, to its id
	schemas     sync.Map // a frame and a type, to its schema
}

// RegistryOf is nil if the settings name none. It does not contact the server.
func RegistryOf(c config.Kafka) (*Registry, error) {
	if c.RegistryURL == "" {
		return nil, nil
	}
	options := []sr.ClientOpt{sr.URLs(c.RegistryURL), sr.UserAgent("idiolect"), sr.HTTPClient(&http.Client{Timeout: 15 * time.Second})}
	if c.RegistryUsername != "" {
		options = append(options, sr.BasicAuth(c.RegistryUsername, c.RegistryPassword))
	}
	client, err := sr.NewClient(options...)
	if err != nil {
		return nil, fmt.Errorf("registry.url cannot be used: %w", err)
	}
	return &Registry{client: client, url: c.RegistryURL, prefix: c.KafkaPrefix}, nil
}

// Register sees to every topic's schema, so that producers find them and a refusal shows at start.
func (r *Registry) Register(ctx context.Context) error {
	for _, entry := range topics.All {
		if _, err := r.ownFrame(ctx, entry.Name); err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) ownFrame(ctx context.Context, topic string) ([]byte, error) {
	entry, _ := topics.Named(topic)
	return r.Frame(ctx, r.prefix+topic, sr.Schema{Schema: entry.Definition})
}

// Frame returns what starts a topic's values that have a schema. It registers only one that the subject lacks, since many registries let no client do so.
func (r *Registry) Frame(ctx context.Context, topic string, schema sr.Schema) ([]byte, error) {
	subject := topic + "-value"
	id, known := r.ids.Load([2]string{subject, schema.Schema})
	if !known {
		found, err := r.client.LookupSchema(ctx, subject, schema)
		if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.StatusCode/100 == 4 {
			found.ID, err = r.client.RegisterSchema(ctx, subject, schema, -1, -1)
		}
		if err != nil {
			return nil, r.failed("register "+subject, err)
		}
		id = uint32(found.ID)
		r.ids.Store([2]string{subject, schema.Schema}, id)
	}
	return binary.BigEndian.AppendUint32([]byte{0}, id.(uint32)), nil
}

// schemaOf takes the type of schema that the value behind the frame would need.
func (r *Registry) schemaOf(ctx context.Context, frame []byte, needed sr.SchemaType) (_ string, err error) {
	key := [2]string{string(frame), needed.String()}
	if text, ok := r.schemas.Load(key); ok {
		return text.(string), nil
	}
	var schema sr.SubjectSchema
	id := binary.BigEndian.Uint32(frame[1:])
	name, possible := fmt.Sprint(id), id > 0 && id <= math.MaxInt32
	if len(frame) == guidFrame {
		name, possible = uuid.UUID(frame[1:]).String(), true
		schema, err = r.client.SchemaByGUID(ctx, name)
	} else if possible {
		schema.Schema, err = r.client.SchemaByID(ctx, int(id))
	}
	// A registry that has no GUIDs answers for those as it does for a wrong address.
	refusal, refused := errors.AsType[*sr.ResponseError](err)
	if !possible || refused && (refusal.ErrorCode == schemaNotFound || len(frame) == guidFrame && refusal.StatusCode == http.StatusNotFound) {
		return "", fmt.Errorf("unknown schema: the Schema Registry has no id %s", name)
	} else if err != nil {
		return "", r.failed("give schema "+name, err)
	} else if schema.Type != needed || needed == sr.TypeJSON && len(schema.References) > 0 {
		return "", fmt.Errorf("the record has the %s schema %s, and cannot be read: write Avro records or JSON objects, with a schema that refers to no other subject", schema.Type, name)
	}
	r.schemas.Store(key, schema.Schema.Schema)
	return schema.Schema.Schema, nil
}

func (r *Registry) failed(action string, err error) error {
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.StatusCode/100 == 4 && refusal.StatusCode != http.StatusTooManyRequests {
		return fault.Setup(fmt.Errorf("the Schema Registry at %s refuses to %s (HTTP %d %.300s): check registry.url, registry.username, "+
			"registry.password and the subject's compatibility, or have its owner register the schema", r.url, action, refusal.StatusCode, refusal.Message))
	}
	return fault.Outage(2*time.Second, fmt.Errorf("the Schema Registry at %s does not %s (%w): check that it is running", r.url, action, err))
}
