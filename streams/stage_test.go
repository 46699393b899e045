package streams_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/streams"
)

type stage = streams.Stage[int, int]

func TestStageWorksOnManyRecordsOfOnePartitionAtOnce(t *testing.T) {
	r := newRig(t, 1, upTo(32)...)
	var together sync.WaitGroup
	together.Add(32)
	r.start(stage{Concurrency: 32, Handle: func(_ context.Context, batch []int) ([]int, error) {
		together.Done()
		together.Wait()
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == 32 })
	if got := r.read(out); !slices.Equal(got, upTo(32)) {
		t.Errorf("outputs: %v", got)
	}
}

func TestStageCommitsOnlyTheUnbrokenRun(t *testing.T) {
	r := newRig(t, 1, upTo(10)...)
	stop := r.start(stage{Concurrency: 4, Handle: func(ctx context.Context, batch []int) ([]int, error) {
		if batch[0] == 3 {
			<-ctx.Done()
		}
		return batch, ctx.Err()
	}})
	eventually(t, "all but one output", func() bool { return len(r.read(out)) == 9 && r.committed(0) >= 3 })
	stop()
	if got := r.committed(0); got != 3 || len(r.dead) > 0 {
		t.Fatalf("committed %d, want 3; dead: %v", got, r.dead)
	}
	r.start(stage{Handle: func(_ context.Context, batch []int) ([]int, error) { return batch, nil }})
	eventually(t, "the commit", func() bool { return r.committed(0) == 10 })
	if got := slices.Compact(r.read(out)); !slices.Equal(got, upTo(10)) {
		t.Errorf("outputs: %v", got)
	}
}

func TestStageBlamesOnlyTheRecordsAtFault(t *testing.T) {
	r := newRig(t, 1, upTo(40)...)
	check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Value: []byte("garbage"), Schema: "decimal"}))
	var flaky, largest atomic.Int64
	stop := r.start(stage{Batch: 16, Attempts: 3, Handle: func(_ context.Context, batch []int) ([]int, error) {
		largest.Store(max(largest.Load(), int64(len(batch))))
		switch {
		case slices.Contains(batch, 5):
			return nil, fault.Permanent(errors.New("hopeless"))
		case slices.Contains(batch, 17):
			return nil, errors.New("always")
		case slices.Contains(batch, 23):
			panic("boom")
		case slices.Contains(batch, 31) && flaky.Add(1) < 3:
			return nil, errors.New("sometimes")
		}
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == 41 })
	stop()
	attempts := map[string]int{}
	for _, failure := range r.dead {
		cause, _, _ := strings.Cut(failure.Cause.Error(), ":")
		attempts[string(failure.Value)+" "+cause] += failure.Attempts
	}
	if want := map[string]int{"5 hopeless": 1, "17 always": 3, "23 panic": 3, "garbage strconv.Atoi": 1}; !maps.Equal(attempts, want) {
		t.Errorf("dead letters: %v", attempts)
	}
	if got := len(r.read(out)); got != 37 || largest.Load() < 2 || largest.Load() > 16 {
		t.Errorf("%d outputs, largest batch %d", got, largest.Load())
	}
}

func TestStageWaitsAndPausesWithoutUsingAttempts(t *testing.T) {
	r := newRig(t, 1, 0)
	var calls, pauses, resumptions atomic.Int64
	stop := r.start(stage{
		Attempts: 1,
		Paused: func(_ context.Context, cause error) {
			if cause != nil {
				pauses.Add(1)
			} else {
				resumptions.Add(1)
			}
		},
		Handle: func(_ context.Context, batch []int) ([]int, error) {
			switch n := calls.Add(1); {
			case n <= 5:
				return nil, fault.Wait(time.Millisecond, "a while")
			case n <= 8:
				return nil, fault.Outage(time.Millisecond, errors.New("down"))
			}
			return batch, nil
		},
	})
	eventually(t, "the commit", func() bool { return r.committed(0) == 1 })
	stop()
	if len(r.dead) > 0 || len(r.read(out)) != 1 || pauses.Load() != 3 || resumptions.Load() == 0 {
		t.Errorf("dead %v, outputs %v, pauses %d", r.dead, r.read(out), pauses.Load())
	}
}

func TestStageStopsReadingWhileItsWindowIsFull(t *testing.T) {
	r := newRig(t, 1)
	for _, record := range upTo(60) {
		value := strings.Repeat(" ", 200_000) + string(rune('0'+record%10))
		check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Value: []byte(value), Schema: "decimal"}))
	}
	var held atomic.Int64
	release := make(chan struct{})
	r.start(stage{Concurrency: 60, Handle: func(_ context.Context, batch []int) ([]int, error) {
		held.Add(1)
		<-release
		return batch, nil
	}})
	eventually(t, "a full window", func() bool { return held.Load() >= 20 })
	time.Sleep(500 * time.Millisecond) // room for a runner without a bound to overshoot
	if got := held.Load(); got != 20 {
		t.Errorf("%d records of 200 kB are held, and 4 MiB is 20", got)
	}
	close(release)
	eventually(t, "the commit", func() bool { return r.committed(0) == 60 })
}

func TestStageDrainsWhenStopped(t *testing.T) {
	r := newRig(t, 1, upTo(5)...)
	began := make(chan struct{}, 5)
	stop := r.start(stage{Drain: time.Minute, Handle: func(ctx context.Context, batch []int) ([]int, error) {
		began <- struct{}{}
		time.Sleep(time.Second)
		return batch, ctx.Err()
	}})
	<-began
	stop()
	if got := r.read(out); len(got) != 1+len(began) || len(got) == 5 || r.committed(0) != int64(len(got)) {
		t.Errorf("outputs %v of %d calls, committed %d", got, 1+len(began), r.committed(0))
	}
}

func TestStageKeepsWorkThroughARebalanceAndCancelsWhatItLoses(t *testing.T) {
	r := newRig(t, 2, upTo(20)...)
	var begun, cancelled, takenOver, survived atomic.Int64
	release, releaseSecond := make(chan struct{}), make(chan struct{})
	r.start(stage{Concurrency: 20, Handle: func(ctx context.Context, batch []int) ([]int, error) {
		begun.Add(1)
		select {
		case <-ctx.Done():
			cancelled.Add(1)
			return nil, nil // claims success for a partition that it has lost
		case <-release:
			survived.Add(1)
			return batch, nil
		}
	}})
	eventually(t, "the first member to hold everything", func() bool { return begun.Load() == 20 })
	r.start(stage{Concurrency: 20, Handle: func(_ context.Context, batch []int) ([]int, error) {
		takenOver.Add(1)
		<-releaseSecond
		return batch, nil
	}})
	eventually(t, "a partition to move", func() bool { return cancelled.Load() > 0 && takenOver.Load() == cancelled.Load() })
	close(release)
	eventually(t, "the kept partition's commit", func() bool { return max(r.committed(0), r.committed(1))+cancelled.Load() == 20 })
	if lost := min(r.committed(0), r.committed(1)); lost > 0 {
		t.Errorf("offset %d was committed for the lost partition", lost)
	}
	close(releaseSecond)
	eventually(t, "both commits", func() bool { return r.committed(0)+r.committed(1) == 20 })
	if got := r.read(out); begun.Load() != 20 || survived.Load() == 0 || !slices.Equal(got, upTo(20)) {
		t.Errorf("begun %d, survived %d, outputs %v", begun.Load(), survived.Load(), got)
	}
}
