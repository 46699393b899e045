package streams

import (
	"fmt"
	"testing"
)

// Compaction takes just those records that have a later one of their key, so a lane's reader may not find what the head passed over.
func TestAKeyDoesNotWaitForARecordThatIsGone(t *testing.T) {
	p, woken := newPartition(t.Context(), 0, 0), []any(nil)
	p.wake = func(tasks []any) { woken = append(woken, tasks...) }
	p.offer(Record{Offset: 0, Value: make([]byte, windowBytes)}, "slow", nil)
	_, slow := p.offer(Record{Offset: 1}, "slow", &turn{key: 7, offset: 1})
	later := &turn{key: 7, offset: 2}
	if taken, _ := p.offer(Record{Offset: 2}, "quick", later); !taken || !p.holds(later, "later") {
		t.Fatal("the later record does not wait")
	}
	if p.catchUp(slow, 1); len(woken) > 0 {
		t.Fatal("it goes before the reader has looked")
	}
	p.catchUp(slow, 2)
	p.finish([]int64{2}, []*turn{later})
	if got := fmt.Sprint(woken, p.passed, len(p.last)); got != "[later] 0 0" {
		t.Errorf("the woken, the passed and the keys are %s", got)
	}
}
