package claims

import (
	"fmt"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

func TestOneWorkerHoldsAKeyUntilItLetsGoOrFallsSilent(t *testing.T) {
	ctx, check := t.Context(), testkit.Check
	client := testkit.Connect(t, testkit.Kafka(t), topics.Claims)
	open := func() *Board {
		board, err := Open(ctx, client)
		check(t, err)
		t.Cleanup(func() { check(t, board.Close()) })
		return board
	}
	one, other := open(), open()
	var race sync.WaitGroup
	var winners sync.Map
	for key := range 50 {
		for _, board := range []*Board{one, other} {
			race.Go(func() {
				if _, err := board.Claim(ctx, fmt.Sprint(key)); err == nil {
					if _, twice := winners.LoadOrStore(key, true); twice {
						t.Errorf("both hold %d", key)
					}
				}
			})
		}
	}
	race.Wait()

	held := func(board *Board, key string) bool {
		_, err := board.Claim(ctx, key)
		if !fault.Passes(err) {
			check(t, err)
		}
		return err != nil
	}
	release, err := one.Claim(ctx, "long")
	check(t, err)
	check(t, topics.Claims.Publish(ctx, client, schemas.Claim{Worker: "killed", Sequence: 1, Keys: []string{"orphan"}}))
	late := open()
	if !held(late, "long") || !held(late, "orphan") {
		t.Fatal("a worker that joined later took a claimed key")
	}
	testkit.Eventually(t, "the killed worker's claim to lapse", func() bool { return !held(late, "orphan") })
	if !held(late, "long") {
		t.Fatal("a claim lapsed although its worker is alive")
	}
	release()
	testkit.Eventually(t, "the release", func() bool { return !held(late, "long") })
}
