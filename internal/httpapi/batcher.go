package httpapi

import (
	"context"
	"hash/maphash"

	"github.com/idiolect/idiolect/internal/batching"
	"github.com/idiolect/idiolect/schemas"
)

// shortText is in bytes. A longer text is a batch by itself, and would hold the others up.
const shortText = 1000

type restyler = func(context.Context, []schemas.TransferRequest) ([]schemas.TransferResult, error)

// batcher decodes concurrent requests together, which is several times faster than one by one.
type batcher struct {
	restyle restyler
	seed    maphash.Seed
	lanes   [16]batching.Batcher[schemas.TransferRequest, []schemas.TransferResult] // by style, so that loading one model delays few others
}

func newBatcher(restyle restyler) *batcher {
	b := &batcher{restyle: restyle, seed: maphash.MakeSeed()}
	for i := range b.lanes {
		b.lanes[i].Request = func(requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
			return restyle(context.Background(), requests)
		}
	}
	return b
}

func (b *batcher) transfer(ctx context.Context, request schemas.TransferRequest) (result schemas.TransferResult, err error) {
	var results []schemas.TransferResult
	var place int
	if len(request.Text) > shortText {
		results, err = b.restyle(ctx, []schemas.TransferRequest{request})
	} else {
		results, place, err = b.lanes[maphash.String(b.seed, request.Style)%uint64(len(b.lanes))].Join(ctx, request)
	}
	if err != nil {
		return result, err
	}
	return results[place], nil
}
