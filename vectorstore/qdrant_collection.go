package vectorstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A collection's metadata says whose it is. It is written in the request that
// creates the collection, so no worker can see one without the other.
const (
	metadataFormat   = "idiolect_format"
	metadataEmbedder = "idiolect_embedder"
	collectionFormat = 1
)

func (s *qdrantStore) open(ctx context.Context) error {
	if err := s.checkServer(ctx); err != nil {
		return err
	}
	var info *qdrant.CollectionInfo
	err := whileSettling(ctx, func() (err error) {
		info, err = s.getOrCreate(ctx)
		return err
	})
	if err != nil {
		return s.failed(ctx, fmt.Sprintf("open the collection %q", s.collection), err)
	}
	if err := s.checkOwner(info.GetConfig()); err != nil {
		return fmt.Errorf("the collection %q on Qdrant at %s %w", s.collection, s.address, err)
	}
	// Every opener checks the indexes: the creator may have died before making them.
	for _, field := range []string{fieldStyle, fieldKind} {
		if info.GetPayloadSchema()[field].GetDataType() == qdrant.PayloadSchemaType_Keyword {
			continue
		}
		if err := whileSettling(ctx, func() error { return s.createIndex(ctx, field) }); err != nil {
			return s.failed(ctx, fmt.Sprintf("index the field %q", field), err)
		}
	}
	return nil
}

// checkServer refuses a server that would silently drop the metadata.
func (s *qdrantStore) checkServer(ctx context.Context) error {
	soon, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	health, err := s.client.Qdrant().HealthCheck(soon, &qdrant.HealthCheckRequest{})
	if err != nil {
		return s.failed(ctx, "open the vector store", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(health.GetVersion(), "%d.%d", &major, &minor); err != nil || major < 1 || major == 1 && minor < 16 {
		return fmt.Errorf("the Qdrant at %s has version %q, and recording a collection's embedder needs 1.16 or later; upgrade it",
			s.address, health.GetVersion())
	}
	return nil
}

// whileSettling repeats step for about five seconds while it fails in the ways
// that Qdrant does when another worker is creating the same collection.
func whileSettling(ctx context.Context, step func() error) error {
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		err := step()
		code := status.Code(err)
		settling := code == codes.AlreadyExists || code == codes.NotFound || code == codes.Internal || code == codes.Unavailable
		if !settling || pause > 3*time.Second {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *qdrantStore) getOrCreate(ctx context.Context) (*qdrant.CollectionInfo, error) {
	collections, get := s.client.Collections(), &qdrant.GetCollectionInfoRequest{CollectionName: s.collection}
	reply, err := collections.Get(ctx, get)
	if status.Code(err) != codes.NotFound {
		return reply.GetResult(), err
	}
	_, createErr := collections.Create(ctx, &qdrant.CreateCollection{
		CollectionName: s.collection,
		VectorsConfig: qdrant.NewVectorsConfig(&qdrant.VectorParams{
			Size:     uint64(s.space.Dimensions),
			Distance: qdrant.Distance_Cosine,
		}),
		Metadata: map[string]*qdrant.Value{
			metadataFormat:   qdrant.NewValueInt(collectionFormat),
			metadataEmbedder: qdrant.NewValueString(s.space.Embedder),
		},
	})
	// Whatever the answer, another worker may have created it meanwhile.
	reply, err = collections.Get(ctx, get)
	if status.Code(err) == codes.NotFound && createErr != nil {
		return nil, createErr
	}
	return reply.GetResult(), err
}

// checkOwner's errors continue a sentence about the collection.
func (s *qdrantStore) checkOwner(config *qdrant.CollectionConfig) error {
	format := config.GetMetadata()[metadataFormat].GetIntegerValue()
	vectors := config.GetParams().GetVectorsConfig().GetParams()
	switch got := spaceOf(config); {
	case format > collectionFormat:
		return fmt.Errorf("was written by a newer idiolect (format %d, and this one reads %d); upgrade idiolect", format, collectionFormat)
	case format != collectionFormat || vectors.GetDistance() != qdrant.Distance_Cosine:
		return errors.New("was not created by idiolect; name another collection")
	case got != s.space:
		return fmt.Errorf("holds vectors of the embedder %s, not %s; go back to that embedder, or name another collection",
			got.describe(), s.space.describe())
	}
	return nil
}

func (s *qdrantStore) createIndex(ctx context.Context, field string) error {
	// Unlike a write, an index that is still being built loses nothing, so the
	// reply's status is not checked.
	_, err := s.client.Points().CreateFieldIndex(ctx, &qdrant.CreateFieldIndexCollection{
		CollectionName: s.collection,
		FieldName:      field,
		FieldType:      qdrant.FieldType_FieldTypeKeyword.Enum(),
		Wait:           new(true),
	})
	return err
}

func spaceOf(config *qdrant.CollectionConfig) Space {
	return Space{Embedder: config.GetMetadata()[metadataEmbedder].GetStringValue(), Dimensions: int(config.GetParams().GetVectorsConfig().GetParams().GetSize())}
}
