package streams

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// windowBytes bounds a partition's unfinished records. Reading stops while it is full.
	windowBytes = 4 << 20
	// recordOverhead is added to each record's size, so that tiny records are bounded too.
	recordOverhead = 1 << 10
)

// partition tracks which records of an owned partition are unfinished.
type partition struct {
	id     int
	owned  context.Context // ends when the partition is lost
	cancel context.CancelFunc
	window *semaphore.Weighted

	mu         sync.Mutex
	position   int64           // the offset after the last record taken in
	unfinished map[int64]int64 // offset to share of the window
}

func newPartition(work context.Context, id int, offset int64) *partition {
	owned, cancel := context.WithCancel(work)
	return &partition{
		id: id, owned: owned, cancel: cancel, position: offset,
		window: semaphore.NewWeighted(windowBytes), unfinished: map[int64]int64{},
	}
}

// begin waits for room in the window and takes a record in.
func (p *partition) begin(ctx context.Context, record Record) error {
	share := min(windowBytes, int64(recordOverhead+len(record.Key)+len(record.Value)+len(record.Schema)))
	if err := p.window.Acquire(ctx, share); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unfinished[record.Offset] += share
	p.position = record.Offset + 1
	return nil
}

// moveTo sets the position past offsets that hold no record.
func (p *partition) moveTo(offset int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.position = offset
}

func (p *partition) finish(offset int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.window.Release(p.unfinished[offset])
	delete(p.unfinished, offset)
}

// finished returns the end of the unbroken run of finished records: the offset to commit.
func (p *partition) finished() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	end := p.position
	for offset := range p.unfinished {
		end = min(end, offset)
	}
	return end
}
