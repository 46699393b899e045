package streams

import (
	"cmp"
	"context"
	"time"
)

// Stage turns the events of one topic into events on others, at least once: an offset is
// committed only after the outputs of its record, and of all before it, are acknowledged.
// Records are handled in no particular order, unless the stage Answers.
type Stage[In, Out any] struct {
	// Name is the stage's consumer group. Processes that run one name share its partitions.
	Name string
	In   Topic[In]
	// Out takes each output by its type. Topics are written in this order, each after the last is acknowledged.
	Out []AnyTopic

	// Handle processes a batch, and must be safe to repeat. Its error chooses what happens next:
	//
	//   - with a method RetryAfter() time.Duration, the batch comes back then and no attempt is
	//     used up; if it also has Paused() bool and that is true, the whole stage waits,
	//     or only the batch's lane if it has PausesLane() bool too and that is true;
	//   - with a method Permanent() bool that is true, the record is dead-lettered;
	//   - any other error, or a panic, is retried with jitter and dead-lettered after Attempts.
	//
	// A batch that fails is tried again a record at a time, so that only the culprit is blamed.
	// The context ends when the batch's partitions go to another process, or Drain runs out.
	Handle func(context.Context, []In) ([]Out, error)
	// Dead stores a record that the stage gave up on. The stage calls it until it succeeds.
	Dead func(context.Context, Failure) error
	// Paused, if set, is told the cause of each pause, and nil once the stage, after the start
	// or a pause, has succeeded or has nothing to do. The cause of a lane's pause has a method
	// Lane() string, and is told again after each nil for as long as it lasts.
	Paused func(context.Context, error)
	// Lane, if set, names the kind of each event. Lanes take turns and share no batch, and one
	// with a backlog does not hold up the records that lie behind it in a partition.
	Lane func(In) string

	// Answers says that Handle returns one output for each input, in order. An output then gets its input's time and
	// headers, its key if it has none of its own, and its partition and offset in the header idiolect.source.
	// A tombstone is passed on to the first topic, without Handle.
	//
	// A partition's records of one key are then answered one at a time, in their order, whatever their lanes. The key is that of
	// In.Key, or else the record's. Whoever takes a partition over answers its uncommitted records again, in the same order.
	Answers bool
	// Mark, if set, gives an answer's own headers, and whether it tells of an error, for the metrics.
	Mark func(In, Out) (_ []Header, refused bool)

	Batch       int           // the most records in a call of Handle; the default is 1
	Concurrency int           // the most calls at once; the default is 1
	Attempts    int           // the default is 5
	Drain       time.Duration // how long calls under way may go on once the stage is told to stop
	Patience    time.Duration // how long a call may take before the consumer counts as stalled; 0 is for ever
}

// Failure is a record that a stage gave up on.
type Failure struct {
	Record
	Event    any // nil if the record could not be decoded
	Cause    error
	Attempts int
}

// Run works until ctx ends. It then lets the calls under way finish, commits, and leaves the group.
// A consumer that stalls while the brokers answer is abandoned and built again.
func (s Stage[In, Out]) Run(ctx context.Context, c *Client) error {
	s.Batch, s.Concurrency, s.Attempts = max(1, s.Batch), max(1, s.Concurrency), cmp.Or(s.Attempts, 5)
	c.metrics.begin(s.Name)
	for {
		stalled, err := s.consume(ctx, c)
		if stalled == "" || ctx.Err() != nil {
			return err
		}
		c.log.Warn("a consumer stalled, and is being rebuilt", "stage", s.Name, "in", stalled)
		c.metrics.rebuilds.WithLabelValues(s.Name).Inc()
	}
}

// Retry handles one record of the stage's topic in this call, outside its group, and writes the outputs.
// It is for a dead letter that must not be written to its topic again.
func (s Stage[In, Out]) Retry(ctx context.Context, c *Client, record Record) error {
	w := &workers[In, Out]{Stage: s, client: c, send: c.send}
	t, err := w.decode(ctx, nil, record)
	if err != nil {
		return err
	}
	return w.handle(ctx, []*task[In]{t})
}

// consume returns when ctx has ended and the work has drained, or with what has stalled.
func (s Stage[In, Out]) consume(ctx context.Context, c *Client) (stalled string, err error) {
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	running, stop := context.WithCancel(ctx)
	defer stop()
	watch := &watch{patience: readPatience, began: map[*activity]time.Time{}}
	if s.Patience > 0 {
		watch.patience = min(readPatience, max(s.Patience, 3*fetchWait))
	}
	pool := &workers[In, Out]{Stage: s, client: c, send: c.send, running: running, queue: newQueue[In](), watch: watch, pausedLanes: map[string]lanePause{}}
	member, err := join(work, c, watch, s.Name, s.In.Name, s.Answers, pool.feed)
	if err != nil {
		return "", err
	} else if s.Answers {
		pool.send = member.send
	}
	defer context.AfterFunc(ctx, func() {
		sleep(work, s.Drain)
		abandon()
	})()
	drained, stalls := make(chan struct{}), make(chan string, 1)
	go func() {
		pool.run()
		close(drained)
	}()
	go func() {
		what := watch.run(work, c, s.In.Name, func(ends []int64) {
			lag := member.lag(ends)
			if c.metrics.lag.WithLabelValues(s.Name).Set(float64(lag)); lag == 0 { // what it paused on may have gone to another process
				pool.endPause(work, time.Now(), func(string) bool { return true })
			}
		})
		if what != "" {
			stalls <- what
		}
	}()
	select {
	case <-drained:
		return "", member.leave()
	case stalled = <-stalls:
	}
	stop()
	abandon()
	left := make(chan error, 1)
	go func() { left <- member.leave() }()
	select { // whatever is stuck is not waited for
	case <-left:
	case <-time.After(requestTimeout):
	}
	return stalled, nil
}
