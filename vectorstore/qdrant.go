package vectorstore

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/qdrant/go-client/qdrant"
)

// QdrantConfig says where the vectors are kept.
type QdrantConfig struct {
	// URL is the gRPC address: http://host:6334, https://host:6334 or host:6334.
	// The port defaults to 6334; 6333, Qdrant's REST port, is refused.
	URL string
	// APIKey is sent with every call, if set. It never appears in an error.
	APIKey string
	// RootCAs are the authorities to trust for https. Nil trusts the system's.
	RootCAs *x509.CertPool
	// Collection is created if it does not exist. It belongs to one embedder.
	Collection string
}

// OpenQdrant opens a collection on Qdrant 1.16 or later. Any number of
// processes can do so at once. Searches of a large collection are approximate.
// Each request has a deadline of a minute, and retrying is left to the caller.
func OpenQdrant(ctx context.Context, cfg QdrantConfig, space Space) (Store, error) {
	if err := space.check(); err != nil {
		return nil, err
	}
	if cfg.Collection == "" {
		return nil, errors.New("open Qdrant: no collection is named")
	}
	conn, err := dialQdrant(cfg)
	if err != nil {
		return nil, err
	}
	s := &qdrantStore{qdrantConn: conn, collection: cfg.Collection, space: space}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

const (
	fieldID    = "id"
	fieldStyle = "style"
	fieldKind  = "kind"
	fieldText  = "text"

	pointsPerRequest  = 256
	queriesPerRequest = 64
)

// pointNamespace is part of the format: changing it would duplicate every point.
var pointNamespace = uuid.MustParse("6f1d3c0e-52b7-4a89-9d14-c7e0a5b83f26")

type qdrantStore struct {
	*qdrantConn
	collection string
	space      Space
}

// uuid derives the only kind of text id that Qdrant accepts.
func (i identity) uuid() string {
	return uuid.NewSHA1(pointNamespace, []byte(strconv.Itoa(len(i.kind))+":"+i.kind+i.id)).String()
}

func (f Filter) toQdrant() *qdrant.Filter {
	var must []*qdrant.Condition
	if f.Style != "" {
		must = append(must, qdrant.NewMatchKeyword(fieldStyle, f.Style))
	}
	if f.Kind != "" {
		must = append(must, qdrant.NewMatchKeyword(fieldKind, f.Kind))
	}
	if must == nil {
		return nil
	}
	return &qdrant.Filter{Must: must}
}

func (s *qdrantStore) Upsert(ctx context.Context, points []Point) error {
	prepared, err := s.space.preparePoints(points)
	if err != nil {
		return err
	}
	if err := s.ready(ctx); err != nil {
		return err
	}
	for batch := range slices.Chunk(prepared, pointsPerRequest) {
		request := &qdrant.UpsertPoints{CollectionName: s.collection, Wait: new(true)}
		for _, p := range batch {
			request.Points = append(request.Points, &qdrant.PointStruct{
				Id:      qdrant.NewID(p.identity().uuid()),
				Vectors: qdrant.NewVectorsDense(p.Vector),
				Payload: map[string]*qdrant.Value{
					fieldID:    qdrant.NewValueString(p.ID),
					fieldStyle: qdrant.NewValueString(p.Style),
					fieldKind:  qdrant.NewValueString(p.Kind),
					fieldText:  qdrant.NewValueString(p.Text),
				},
			})
		}
		if err := completed(s.client.Points().Upsert(ctx, request)); err != nil {
			return s.failed(ctx, "store points", err)
		}
	}
	return nil
}

func (s *qdrantStore) Delete(ctx context.Context, kind string, ids []string) error {
	if err := cmp.Or(checkIdentities(kind, ids), s.ready(ctx)); err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, 16*pointsPerRequest) {
		points := make([]*qdrant.PointId, len(batch))
		for i, id := range batch {
			points[i] = qdrant.NewID(identity{kind, id}.uuid())
		}
		request := &qdrant.DeletePoints{CollectionName: s.collection, Wait: new(true), Points: qdrant.NewPointsSelectorIDs(points)}
		if err := completed(s.client.Points().Delete(ctx, request)); err != nil {
			return s.failed(ctx, "delete points", err)
		}
	}
	return nil
}

// completed catches a wait that timed out, which Qdrant reports as a success.
func completed(reply *qdrant.PointsOperationResponse, err error) error {
	if status := reply.GetResult().GetStatus(); err == nil && status != qdrant.UpdateStatus_Completed {
		return fmt.Errorf("the write was not completed (%s)", status)
	}
	return err
}

func (s *qdrantStore) Search(ctx context.Context, filter Filter, vectors [][]float32, limit int) ([][]Match, error) {
	queries, err := s.space.prepareSearch(filter, vectors, limit)
	if err != nil {
		return nil, err
	}
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	if limit == 0 { // which Qdrant refuses
		return make([][]Match, len(queries)), nil
	}
	results := make([][]Match, 0, len(queries))
	for batch := range slices.Chunk(queries, queriesPerRequest) {
		request := &qdrant.QueryBatchPoints{CollectionName: s.collection}
		for _, query := range batch {
			request.QueryPoints = append(request.QueryPoints, &qdrant.QueryPoints{
				CollectionName: s.collection,
				Query:          qdrant.NewQueryDense(query),
				Filter:         filter.toQdrant(),
				Limit:          new(uint64(limit)),
				WithPayload:    qdrant.NewWithPayloadInclude(fieldID, fieldText),
			})
		}
		reply, err := s.client.Points().QueryBatch(ctx, request)
		if err == nil && len(reply.GetResult()) != len(batch) {
			err = fmt.Errorf("%d answers came for %d queries", len(reply.GetResult()), len(batch))
		}
		if err != nil {
			return nil, s.failed(ctx, "search", err)
		}
		for _, answer := range reply.GetResult() {
			var matches []Match
			for _, found := range answer.GetResult() {
				payload := found.GetPayload()
				matches = append(matches, Match{
					ID:    payload[fieldID].GetStringValue(),
					Text:  payload[fieldText].GetStringValue(),
					Score: found.GetScore(),
				})
			}
			results = append(results, matches)
		}
	}
	return results, nil
}

func (s *qdrantStore) Scan(ctx context.Context, filter Filter, visit func(Point) error) error {
	if err := filter.check(); err != nil {
		return err
	}
	request := &qdrant.ScrollPoints{
		CollectionName: s.collection,
		Filter:         filter.toQdrant(),
		Limit:          new(uint32(pointsPerRequest)),
		WithPayload:    qdrant.NewWithPayload(true),
		WithVectors:    qdrant.NewWithVectors(true),
	}
	for {
		page, err := s.client.Points().Scroll(ctx, request)
		if err != nil {
			return s.failed(ctx, "read points", err)
		}
		for _, found := range page.GetResult() {
			p := fromQdrant(found)
			if len(p.Vector) != s.space.Dimensions {
				return s.failed(ctx, "read points", fmt.Errorf("point %q came with %d dimensions", p.ID, len(p.Vector)))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(p); err != nil {
				return err
			}
		}
		if request.Offset = page.GetNextPageOffset(); request.Offset == nil {
			return nil
		}
	}
}

func fromQdrant(found *qdrant.RetrievedPoint) Point {
	payload, output := found.GetPayload(), found.GetVectors().GetVector()
	vector := output.GetDense().GetData()
	if vector == nil {
		vector = output.GetData() //nolint:staticcheck // Older servers fill only the deprecated field.
	}
	return Point{
		ID:     payload[fieldID].GetStringValue(),
		Style:  payload[fieldStyle].GetStringValue(),
		Kind:   payload[fieldKind].GetStringValue(),
		Text:   payload[fieldText].GetStringValue(),
		Vector: vector,
	}
}

func (s *qdrantStore) Count(ctx context.Context, filter Filter) (int, error) {
	if err := filter.check(); err != nil {
		return 0, err
	}
	reply, err := s.client.Points().Count(ctx, &qdrant.CountPoints{
		CollectionName: s.collection,
		Filter:         filter.toQdrant(),
		Exact:          new(true),
	})
	if err != nil {
		return 0, s.failed(ctx, "count points", err)
	}
	return int(reply.GetResult().GetCount()), nil
}
