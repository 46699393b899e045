package qdranttest

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type database struct {
	mu          sync.Mutex
	collections map[string]*collection
}

type collection struct {
	config  *qdrant.CollectionConfig
	indexes map[string]*qdrant.PayloadSchemaInfo
	points  map[string]map[string]point // by the kind in their payload, as an index would have them, and by UUID
}

// with runs use on the named collection, under the database's lock.
func with[Reply any](db *database, name string, use func(*collection) (*Reply, error)) (*Reply, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	c, ok := db.collections[name]
	if !ok {
		return nil, status.Errorf(codes.NotFound, "collection %q does not exist", name)
	}
	return use(c)
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

type collectionsService struct {
	qdrant.UnimplementedCollectionsServer
	db *database
}

func (s collectionsService) Create(_ context.Context, r *qdrant.CreateCollection) (*qdrant.CollectionOperationResponse, error) {
	name := r.GetCollectionName()
	if name == "" || len(name) > 255 || strings.ContainsAny(name, "<>:\"/\\|?*\x00\x1f") {
		return nil, invalid("%q cannot be a collection name", name)
	}
	if r.GetVectorsConfig().GetParams().GetDistance() != qdrant.Distance_Cosine {
		return nil, invalid("the stand-in has only unnamed cosine vectors")
	}
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if s.db.collections[name] != nil {
		return nil, status.Errorf(codes.AlreadyExists, "collection %q already exists", name)
	}
	s.db.collections[name] = &collection{
		config: &qdrant.CollectionConfig{
			Params:   &qdrant.CollectionParams{VectorsConfig: r.GetVectorsConfig()},
			Metadata: r.GetMetadata(),
		},
		indexes: map[string]*qdrant.PayloadSchemaInfo{},
		points:  map[string]map[string]point{},
	}
	return &qdrant.CollectionOperationResponse{Result: true}, nil
}

func (s collectionsService) Delete(_ context.Context, r *qdrant.DeleteCollection) (*qdrant.CollectionOperationResponse, error) {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	delete(s.db.collections, r.GetCollectionName())
	return &qdrant.CollectionOperationResponse{Result: true}, nil
}

func (s collectionsService) Get(_ context.Context, r *qdrant.GetCollectionInfoRequest) (*qdrant.GetCollectionInfoResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.GetCollectionInfoResponse, error) {
		info := &qdrant.CollectionInfo{Config: c.config, PayloadSchema: maps.Clone(c.indexes)}
		return &qdrant.GetCollectionInfoResponse{Result: info}, nil
	})
}

func (s collectionsService) List(context.Context, *qdrant.ListCollectionsRequest) (*qdrant.ListCollectionsResponse, error) {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	reply := new(qdrant.ListCollectionsResponse)
	for name := range s.db.collections {
		reply.Collections = append(reply.Collections, &qdrant.CollectionDescription{Name: name})
	}
	return reply, nil
}
