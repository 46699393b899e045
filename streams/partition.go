package streams

import (
	"context"
	"maps"
	"sync"
)

const (
	// windowBytes bounds a partition's unfinished records. Its lanes have equal shares, of at least leastShare.
	windowBytes = 4 << 20
	leastShare  = 256 << 10
	// recordOverhead is added to each record's size, so that tiny records are bounded too.
	recordOverhead = 1 << 10
	// mostLanes bounds a partition's memory and readers. Further names share one lane.
	mostLanes = 64
)

// partition tracks which records of an owned partition are unfinished.
//
// One reader runs at its head. When a lane has used its share of the window, the head passes over
// that lane's records, so as to reach the others, and a reader of the lane's own comes up behind.
type partition struct {
	id     int
	owned  context.Context // ends when the partition is lost
	cancel context.CancelFunc
	wake   func(tasks []any) // takes those whose turn has come

	mu         sync.Mutex
	head       int64 // the offset after the last record that the head has dealt with
	lanes      map[string]*lane
	overflow   *lane // for the names beyond mostLanes; while it exists, no lane comes or goes
	unfinished map[int64]share
	last       map[uint64]*turn // by key
	passed     int              // the turns that its lanes keep
}

type lane struct {
	name   string
	held   int
	behind bool
	owed   int64         // its records that the head has passed over
	cursor int64         // while it is behind, the offset from which its records have yet to be taken in
	freed  chan struct{} // signalled when held falls
	passed []*turn       // of its records from the cursor on
}

type share struct {
	lane  *lane
	bytes int
}

func newPartition(work context.Context, id int, offset int64) *partition {
	owned, cancel := context.WithCancel(work)
	return &partition{id: id, owned: owned, cancel: cancel, head: offset, lanes: map[string]*lane{}, unfinished: map[int64]share{}, last: map[uint64]*turn{}}
}

// offer moves the head past a record, and takes it in if its lane has room. If the lane has just
// fallen behind, it is returned, and the caller must see to its reader. The turn may be nil.
func (p *partition) offer(record Record, name string, t *turn) (taken bool, fellBehind *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.head = record.Offset + 1
	l := p.laneOf(name)
	if l == nil {
		l = &lane{name: name, freed: make(chan struct{}, 1)}
		if len(p.lanes) < mostLanes {
			p.lanes[name] = l
		} else {
			p.overflow = l
		}
	}
	taken = !l.behind && p.takeIn(l, record)
	if !taken {
		l.owed++
	}
	if t != nil {
		if p.lineUp(t); !taken {
			l.passed, p.passed = append(l.passed, t), p.passed+1
		}
	}
	if taken || l.behind {
		return taken, nil
	}
	l.behind, l.cursor = true, record.Offset
	return false, l
}

func (p *partition) laneOf(name string) *lane {
	if l := p.lanes[name]; l != nil {
		return l
	}
	return p.overflow
}

func (p *partition) takeIn(l *lane, record Record) bool {
	bytes := recordOverhead + record.size()
	if l.held > 0 && l.held+bytes > max(leastShare, windowBytes/max(1, len(p.lanes))) {
		return false
	}
	l.held += bytes
	p.unfinished[record.Offset] = share{l, bytes}
	return true
}

// catchUp moves a lane's cursor to an offset, and reports whether that has reached the head, which then serves it again.
func (p *partition) catchUp(l *lane, offset int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.cursor, l.behind = offset, offset < p.head; !l.behind {
		l.owed = 0 // some may have expired
	}
	p.dropPassed(l)
	p.dropIfIdle(l)
	return !l.behind
}

// await takes in a record of a lane that is behind, once there is room. It reports false for another lane's.
func (p *partition) await(ctx context.Context, l *lane, record Record, name string) bool {
	for ctx.Err() == nil {
		p.mu.Lock()
		ours := p.laneOf(name) == l
		taken := ours && p.takeIn(l, record)
		if taken {
			l.owed--
		}
		p.mu.Unlock()
		if taken || !ours {
			return taken
		}
		select {
		case <-l.freed:
		case <-ctx.Done():
		}
	}
	return false
}

// moveTo sets the head past offsets that hold nothing to work on.
func (p *partition) moveTo(offset int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.head = offset
}

func (p *partition) finish(offsets []int64, turns []*turn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endTurns(turns)
	for _, offset := range offsets {
		s, ok := p.unfinished[offset]
		if !ok {
			continue
		}
		delete(p.unfinished, offset)
		s.lane.held -= s.bytes
		select {
		case s.lane.freed <- struct{}{}:
		default:
		}
		p.dropIfIdle(s.lane)
	}
}

func (p *partition) dropIfIdle(l *lane) {
	switch {
	case l.held > 0 || l.behind:
	case l == p.overflow:
		p.overflow = nil
		maps.DeleteFunc(p.lanes, func(_ string, l *lane) bool { return l.held == 0 && !l.behind })
	case p.overflow == nil: // else the overflow's reader would take this name's records again
		delete(p.lanes, l.name)
	}
}

// finished returns the end of the unbroken run of finished records: the offset to commit.
func (p *partition) finished() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	end := p.head
	for offset := range p.unfinished {
		end = min(end, offset)
	}
	for _, l := range p.lanes {
		if l.behind {
			end = min(end, l.cursor)
		}
	}
	if p.overflow != nil && p.overflow.behind {
		end = min(end, p.overflow.cursor)
	}
	return end
}

// lag counts the records before an offset that are not finished. Those that have passed a waiting lane's do not count.
func (p *partition) lag(end int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	lag := max(0, end-p.head) + int64(len(p.unfinished))
	for _, l := range p.lanes {
		lag += l.owed
	}
	if p.overflow != nil {
		lag += p.overflow.owed
	}
	return lag
}
