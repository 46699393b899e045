package streams

import "testing"

func TestAHeldLanesLagIsItsOwn(t *testing.T) {
	p, large := newPartition(t.Context(), 0, 0), make([]byte, windowBytes)
	for offset := range int64(3) { // of which the window takes the first
		p.offer(Record{Offset: offset, Value: large}, "held", nil)
	}
	for offset := int64(3); offset < 100; offset++ {
		p.offer(Record{Offset: offset}, "free", nil)
		p.finish([]int64{offset}, nil)
	}
	if lag := p.lag(102); lag != 3+2 || p.finished() != 0 {
		t.Errorf("the lag is %d, with the commit at %d", lag, p.finished())
	}
}
