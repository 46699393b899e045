package streams

import (
	"hash/maphash"
	"time"
)

const (
	// mostPassed bounds the turns that a partition keeps for records which its head has passed over. The head then waits.
	mostPassed   = 200_000
	pollInterval = 50 * time.Millisecond
)

var keySeed = maphash.MakeSeed()

// turn is a record's place among its partition's unfinished records of one key.
type turn struct {
	key           uint64 // a hash: two keys that share one only wait for each other
	offset        int64
	before, after *turn
	waiting       any // its task, while that is held back
}

// lineUp is called by the head alone, so turns are in the order of their offsets.
func (p *partition) lineUp(t *turn) {
	if t.before = p.last[t.key]; t.before != nil {
		t.before.after = t
	}
	p.last[t.key] = t
}

// holds keeps a task back if its turn has not come, and then gives it to wake.
func (p *partition) holds(t *turn, task any) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t == nil || t.before == nil {
		return false
	}
	t.waiting = task
	return true
}

// claim returns the turn that the head kept for a record of a lane that is behind, if it has one.
func (p *partition) claim(l *lane, offset int64) (t *turn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(l.passed) > 0 && l.passed[0].offset == offset {
		t, l.passed = l.passed[0], l.passed[1:]
		p.passed--
	}
	return t
}

// dropPassed ends the turns that a lane's reader has gone by without finding their records, which were compacted or have expired.
func (p *partition) dropPassed(l *lane) {
	n := 0
	for n < len(l.passed) && l.passed[n].offset < l.cursor {
		n++
	}
	p.endTurns(l.passed[:n])
	l.passed, p.passed = l.passed[n:], p.passed-n
}

func (p *partition) endTurns(turns []*turn) {
	var due []any
	for _, t := range turns {
		if t.before != nil {
			t.before.after = t.after
		}
		switch next := t.after; {
		case next != nil:
			if next.before = t.before; next.before == nil && next.waiting != nil {
				due, next.waiting = append(due, next.waiting), nil
			}
		case t.before != nil:
			p.last[t.key] = t.before
		default:
			delete(p.last, t.key)
		}
	}
	if len(due) > 0 {
		p.wake(due)
	}
}

func (p *partition) crowded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.passed >= mostPassed
}
