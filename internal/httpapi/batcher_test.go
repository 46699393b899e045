package httpapi

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idiolect/idiolect/schemas"
)

func TestRequestsThatComeDuringACallShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		b := newBatcher(func(_ context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) { // a stand-in
			time.Sleep(time.Second)
			for _, request := range requests {
				results = append(results, schemas.TransferResult{ID: request.ID})
			}
			sizes = append(sizes, len(requests))
			return results, nil
		})
		var callers sync.WaitGroup
		for i := range 10 {
			callers.Go(func() {
				if result, err := b.transfer(t.Context(), schemas.TransferRequest{ID: fmt.Sprint(i)}); err != nil || result.ID != fmt.Sprint(i) {
					t.Errorf("request %d got %+v, %v", i, result, err)
				}
			})
			synctest.Wait()
		}
		if callers.Wait(); fmt.Sprint(sizes) != "[1 9]" {
			t.Errorf("batches of %v", sizes)
		}
	})
}
