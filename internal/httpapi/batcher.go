package httpapi

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/idiolect/idiolect/internal/batching"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/schemas"
)

// shortText is in bytes. A longer text is a batch by itself, and would hold the others up.
const shortText = 1000

// batcher decodes concurrent requests together, which is several times faster than one by one.
type batcher struct {
	restyle document.Transfer
	seed    maphash.Seed
	lanes   [16]batching.Batcher[*call, struct{}] // by style, so that loading one model delays few others
}

// call is one client's share of a batch.
type call struct {
	ctx      context.Context
	requests []schemas.TransferRequest
	results  []schemas.TransferResult
}

func newBatcher(restyle document.Transfer) *batcher {
	b := &batcher{restyle: restyle, seed: maphash.MakeSeed()}
	for i := range b.lanes {
		b.lanes[i].Request = func(calls []*call) (struct{}, error) { return struct{}{}, b.serve(calls) }
	}
	return b
}

func (b *batcher) transfer(ctx context.Context, request schemas.TransferRequest) (schemas.TransferResult, error) {
	results, err := b.transferAll(ctx, []schemas.TransferRequest{request})
	if err != nil {
		return schemas.TransferResult{}, err
	}
	return results[0], nil
}

// transferAll takes one or more requests of one style.
func (b *batcher) transferAll(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	size := 0
	for _, request := range requests {
		size += len(request.Text)
	}
	if size > shortText {
		return b.restyle(ctx, requests)
	}
	c := &call{ctx: ctx, requests: requests}
	if _, _, err := b.lanes[maphash.String(b.seed, requests[0].Style)%uint64(len(b.lanes))].Join(ctx, c); err != nil {
		return nil, err
	}
	return c.results, ctx.Err() // a call that was left out has no results
}

// serve leaves out the clients that have hung up. Once most of the others have too, it stops, and starts again for the rest.
func (b *batcher) serve(calls []*call) error {
	if calls = slices.DeleteFunc(calls, func(c *call) bool { return c.ctx.Err() != nil }); len(calls) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var requests []schemas.TransferRequest
	var gone atomic.Int64
	most := int64(len(calls)/2 + 1)
	for _, c := range calls {
		requests = append(requests, c.requests...)
		defer context.AfterFunc(c.ctx, func() {
			if gone.Add(1) == most {
				cancel()
			}
		})()
	}
	results, err := b.restyle(ctx, requests)
	if ctx.Err() != nil {
		for i, request := range requests {
			requests[i] = schemas.TransferRequest{Style: request.Style}
		}
		_, _ = b.restyle(context.Background(), requests) // this only loads the models, which impatient clients would otherwise never let happen
		return b.serve(calls)
	} else if err != nil {
		return err
	}
	for _, c := range calls {
		c.results, results = results[:len(c.requests)], results[len(c.requests):]
	}
	return nil
}
