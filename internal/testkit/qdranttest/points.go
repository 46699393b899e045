package qdranttest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/qdrant/go-client/qdrant"
)

const defaultLimit = 10

type point struct {
	id      string
	vector  []float32
	payload map[string]*qdrant.Value
}

type pointsService struct {
	qdrant.UnimplementedPointsServer
	db *database
}

func written(wait bool) *qdrant.PointsOperationResponse {
	result := &qdrant.UpdateResult{Status: qdrant.UpdateStatus_Acknowledged}
	if wait {
		result.Status = qdrant.UpdateStatus_Completed
	}
	return &qdrant.PointsOperationResponse{Result: result}
}

func (s pointsService) CreateFieldIndex(_ context.Context, r *qdrant.CreateFieldIndexCollection) (*qdrant.PointsOperationResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.PointsOperationResponse, error) {
		if r.FieldType == nil || r.GetFieldType() != qdrant.FieldType_FieldTypeKeyword {
			return nil, invalid("the stand-in has only keyword indexes")
		}
		c.indexes[r.GetFieldName()] = &qdrant.PayloadSchemaInfo{DataType: qdrant.PayloadSchemaType_Keyword}
		return written(r.GetWait()), nil
	})
}

func (s pointsService) Upsert(_ context.Context, r *qdrant.UpsertPoints) (*qdrant.PointsOperationResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.PointsOperationResponse, error) {
		for _, p := range r.GetPoints() {
			id := p.GetId().GetUuid()
			if err := uuid.Validate(id); err != nil {
				return nil, invalid("the id %q is not a UUID", id)
			}
			vector, err := c.unit(p.GetVectors().GetVector().GetDense().GetData())
			if err != nil {
				return nil, err
			}
			for _, group := range c.points {
				delete(group, id)
			}
			kind := p.GetPayload()["kind"].GetStringValue()
			if c.points[kind] == nil {
				c.points[kind] = map[string]point{}
			}
			c.points[kind][id] = point{id, vector, p.GetPayload()}
		}
		return written(r.GetWait()), nil
	})
}

func (s pointsService) Delete(_ context.Context, r *qdrant.DeletePoints) (*qdrant.PointsOperationResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.PointsOperationResponse, error) {
		for _, id := range r.GetPoints().GetPoints().GetIds() {
			for _, group := range c.points {
				delete(group, id.GetUuid())
			}
		}
		return written(r.GetWait()), nil
	})
}

func (s pointsService) QueryBatch(_ context.Context, r *qdrant.QueryBatchPoints) (*qdrant.QueryBatchResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.QueryBatchResponse, error) {
		reply := new(qdrant.QueryBatchResponse)
		for _, query := range r.GetQueryPoints() {
			found, err := c.query(query)
			if err != nil {
				return nil, err
			}
			reply.Result = append(reply.Result, &qdrant.BatchResult{Result: found})
		}
		return reply, nil
	})
}

func (c *collection) query(q *qdrant.QueryPoints) ([]*qdrant.ScoredPoint, error) {
	if q.Limit != nil && q.GetLimit() == 0 {
		return nil, invalid("the limit must be at least 1")
	}
	vector, err := c.unit(q.GetQuery().GetNearest().GetDense().GetData())
	if err != nil {
		return nil, err
	}
	points, err := c.filter(q.GetFilter())
	if err != nil {
		return nil, err
	}
	type scored struct {
		*point
		score float32
	}
	ranking := make([]scored, len(points))
	for i := range points {
		ranking[i].point = &points[i]
		for d, x := range points[i].vector {
			ranking[i].score += x * vector[d]
		}
	}
	slices.SortFunc(ranking, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var found []*qdrant.ScoredPoint
	for _, p := range ranking[:min(uint64(len(ranking)), cmp.Or(q.GetLimit(), defaultLimit))] {
		found = append(found, &qdrant.ScoredPoint{Id: qdrant.NewID(p.id), Score: p.score, Payload: p.selected(q.GetWithPayload())})
	}
	return found, nil
}

func (s pointsService) Scroll(_ context.Context, r *qdrant.ScrollPoints) (*qdrant.ScrollResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.ScrollResponse, error) {
		points, err := c.filter(r.GetFilter())
		if err != nil {
			return nil, err
		}
		points = slices.DeleteFunc(points, func(p point) bool { return p.id < r.GetOffset().GetUuid() })
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.id, b.id) })
		reply := new(qdrant.ScrollResponse)
		if limit := int(cmp.Or(r.GetLimit(), defaultLimit)); len(points) > limit {
			points, reply.NextPageOffset = points[:limit], qdrant.NewID(points[limit].id)
		}
		for _, p := range points {
			found := &qdrant.RetrievedPoint{Id: qdrant.NewID(p.id), Payload: p.selected(r.GetWithPayload())}
			if r.GetWithVectors().GetEnable() {
				dense := &qdrant.VectorOutput{Vector: &qdrant.VectorOutput_Dense{Dense: &qdrant.DenseVector{Data: p.vector}}}
				found.Vectors = &qdrant.VectorsOutput{VectorsOptions: &qdrant.VectorsOutput_Vector{Vector: dense}}
			}
			reply.Result = append(reply.Result, found)
		}
		return reply, nil
	})
}

func (s pointsService) Count(_ context.Context, r *qdrant.CountPoints) (*qdrant.CountResponse, error) {
	return with(s.db, r.GetCollectionName(), func(c *collection) (*qdrant.CountResponse, error) {
		points, err := c.filter(r.GetFilter())
		return &qdrant.CountResponse{Result: &qdrant.CountResult{Count: uint64(len(points))}}, err
	})
}

func (c *collection) filter(filter *qdrant.Filter) ([]point, error) {
	if len(filter.GetShould())+len(filter.GetMustNot()) > 0 {
		return nil, invalid("the stand-in has only must conditions")
	}
	groups := c.points
	for _, condition := range filter.GetMust() {
		if field := condition.GetField().GetKey(); c.indexes[field] == nil {
			return nil, invalid("filtering on %q needs an index", field)
		} else if field == "kind" {
			groups = map[string]map[string]point{"": c.points[condition.GetField().GetMatch().GetKeyword()]}
		}
	}
	var points []point
	for _, group := range groups {
		for _, p := range group {
			fails := func(condition *qdrant.Condition) bool {
				field := condition.GetField()
				return p.payload[field.GetKey()].GetStringValue() != field.GetMatch().GetKeyword()
			}
			if !slices.ContainsFunc(filter.GetMust(), fails) {
				points = append(points, p)
			}
		}
	}
	return points, nil
}

func (c *collection) unit(vector []float32) ([]float32, error) {
	if size := c.config.GetParams().GetVectorsConfig().GetParams().GetSize(); uint64(len(vector)) != size {
		return nil, invalid("expected %d dimensions, got %d", size, len(vector))
	}
	var squares float64
	for _, x := range vector {
		squares += float64(x * x)
	}
	scaled := make([]float32, len(vector))
	for i, x := range vector {
		scaled[i] = x / float32(cmp.Or(math.Sqrt(squares), 1))
	}
	return scaled, nil
}

func (p point) selected(selector *qdrant.WithPayloadSelector) map[string]*qdrant.Value {
	payload := map[string]*qdrant.Value{}
	for field, value := range p.payload {
		if selector.GetEnable() || slices.Contains(selector.GetInclude().GetFields(), field) {
			payload[field] = value
		}
	}
	return payload
}
