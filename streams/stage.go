package streams

import (
	"context"
	"time"
)

// Stage turns the events of one topic into events on others, at least once: an offset is
// committed only after the outputs of its record, and of all before it, are acknowledged.
// Records are handled in no particular order.
type Stage[In, Out any] struct {
	// Name is the stage's consumer group. Processes that run one name share its partitions.
	Name string
	In   Topic[In]
	// Out takes each output by its type. Topics are written in this order, each after the last is acknowledged.
	Out []AnyTopic

	// Handle processes a batch, and must be safe to repeat. Its error chooses what happens next:
	//
	//   - with a method RetryAfter() time.Duration, the batch comes back then and no attempt is
	//     used up; if it also has Paused() bool and that is true, the whole stage waits;
	//   - with a method Permanent() bool that is true, the record is dead-lettered;
	//   - any other error, or a panic, is retried with jitter and dead-lettered after Attempts.
	//
	// A batch that fails is tried again a record at a time, so that only the culprit is blamed.
	// The context ends when the batch's partitions go to another process, or Drain runs out.
	Handle func(context.Context, []In) ([]Out, error)
	// Dead stores a record that the stage gave up on. The stage calls it until it succeeds.
	Dead func(context.Context, Failure) error
	// Paused, if set, is told the cause of each pause.
	Paused func(context.Context, error)

	Batch       int           // the most records in a call of Handle; the default is 1
	Concurrency int           // the most calls at once; the default is 1
	Attempts    int           // the default is 5
	Drain       time.Duration // how long calls under way may go on once the stage is told to stop
}

// Failure is a record that a stage gave up on.
type Failure struct {
	Record
	Event    any // nil if the record could not be decoded
	Cause    error
	Attempts int
}

// Run works until ctx ends. It then lets the calls under way finish, commits, and leaves the group.
func (s Stage[In, Out]) Run(ctx context.Context, c *Client) error {
	s.Batch, s.Concurrency = max(1, s.Batch), max(1, s.Concurrency)
	if s.Attempts == 0 {
		s.Attempts = 5
	}
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	pool := &workers[In, Out]{Stage: s, client: c, running: ctx, queue: make(chan *task[In], s.Batch*s.Concurrency)}
	member, err := join(work, c, s.Name, s.In.Name, pool.feed)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() {
		sleep(work, s.Drain)
		abandon()
	})
	pool.run()
	return member.leave()
}
