package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
)

// schemaNotFound is the registry's own code, which tells an unknown id from a wrong address.
const schemaNotFound = 40403

// Registry is a Confluent Schema Registry. Subjects are named after their topics, as its clients do by default.
type Registry struct {
	client      *sr.Client
	url, prefix string
	ids         sync.Map // topic to uint32
	schemas     sync.Map // uint32 to string
}

// NewRegistry does not contact the server. The prefix is the topics'.
func NewRegistry(url, username, password, prefix string) (*Registry, error) {
	options := []sr.ClientOpt{sr.URLs(url), sr.UserAgent("idiolect"), sr.HTTPClient(&http.Client{Timeout: 15 * time.Second})}
	if username != "" {
		options = append(options, sr.BasicAuth(username, password))
	}
	client, err := sr.NewClient(options...)
	return &Registry{client: client, url: url, prefix: prefix}, err
}

// Register registers every topic's schema, so that producers find them and a refusal shows at start.
func (r *Registry) Register(ctx context.Context) error {
	for _, entry := range topics.All {
		if _, err := r.idOf(ctx, entry.Name); err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) idOf(ctx context.Context, topic string) (uint32, error) {
	if id, ok := r.ids.Load(topic); ok {
		return id.(uint32), nil
	}
	entry := topics.All[slices.IndexFunc(topics.All, func(e topics.Entry) bool { return e.Name == topic })]
	subject := r.prefix + topic + "-value"
	id, err := r.client.RegisterSchema(ctx, subject, sr.Schema{Schema: entry.Definition}, -1, -1)
	if err != nil {
		return 0, r.failed("register "+subject, err)
	}
	r.ids.Store(topic, uint32(id))
	return uint32(id), nil
}

func (r *Registry) schemaOf(ctx context.Context, id uint32) (string, error) {
	if text, ok := r.schemas.Load(id); ok {
		return text.(string), nil
	}
	unknown := fmt.Errorf("unknown schema: the Schema Registry has no id %d", id)
	if id == 0 || id > math.MaxInt32 {
		return "", unknown
	}
	schema, err := r.client.SchemaByID(ctx, int(id))
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.ErrorCode == schemaNotFound {
		return "", unknown
	} else if err != nil {
		return "", r.failed(fmt.Sprint("give schema ", id), err)
	}
	if schema.Type != sr.TypeAvro {
		return "", fmt.Errorf("schema %d is %s, not Avro", id, schema.Type)
	}
	r.schemas.Store(id, schema.Schema)
	return schema.Schema, nil
}

func (r *Registry) failed(action string, err error) error {
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok && refusal.StatusCode/100 == 4 && refusal.StatusCode != http.StatusTooManyRequests {
		return fault.Setup(fmt.Errorf("the Schema Registry at %s refuses to %s (HTTP %d %.300s): check registry.url, registry.username, "+
			"registry.password and the subject's compatibility", r.url, action, refusal.StatusCode, refusal.Message))
	}
	return fault.Outage(2*time.Second, fmt.Errorf("the Schema Registry at %s does not %s (%w): check that it is running", r.url, action, err))
}
