// Package claims keeps two workers from paying for one sentence at the same time, as they otherwise
// would when its partition moves during a long request.
//
// A worker announces a sentence on the claims topic, reads the topic to its end, and goes ahead only
// if nobody else holds that sentence. Of two that announce at once, at least one sees the other.
// Each repeats all that it holds every few seconds, so a killed worker's claims lapse.
package claims

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	renewal = 2 * time.Second
	// lapse is how long a worker must stay silent. Only time in which this one was heard counts, so an outage does not.
	lapse = 15 * time.Second
	// history is how many records reach back past every worker's last renewal.
	history = 20_000
)

// Board is one worker's view of all claims.
type Board struct {
	client *streams.Client
	name   string
	view   *streams.View
	stop   context.CancelFunc
	ended  chan struct{}
	wake   chan struct{}

	mu        sync.Mutex
	held      map[string]bool
	unsent    []string
	sent      chan struct{} // closed once the unsent keys are acknowledged
	announced bool          // whether others may believe that this worker holds something
	others    map[string]*worker
	heard     time.Duration // the clock that claims lapse by
	heardAt   time.Time
}

type worker struct {
	sequence int64
	keys     map[string]bool
	heard    time.Duration
}

// Open follows the claims topic until Close.
func Open(ctx context.Context, client *streams.Client) (_ *Board, err error) {
	b := &Board{
		client: client, name: rand.Text(), ended: make(chan struct{}), wake: make(chan struct{}, 1),
		held: map[string]bool{}, sent: make(chan struct{}), others: map[string]*worker{}, heardAt: time.Now(),
	}
	if b.view, err = topics.Claims.FollowRecent(ctx, client, history, func(claim schemas.Claim, _ streams.Record) { b.hear(claim) }); err != nil {
		return nil, err
	}
	ctx, b.stop = context.WithCancel(context.Background())
	go b.announce(ctx)
	return b, nil
}

// Claim holds a key until release is called. If another worker holds it, the error is a fault.Wait.
func (b *Board) Claim(ctx context.Context, key string) (release func(), err error) {
	b.mu.Lock()
	if b.taken(key) {
		b.announced = true // this worker must be heard for the other's claim to lapse
		b.mu.Unlock()
		return nil, errTaken
	}
	b.held[key], b.unsent = true, append(b.unsent, key)
	sent := b.sent
	b.mu.Unlock()
	release = func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.held, key)
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
	select {
	case <-sent:
		err = b.view.Sync(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil && b.taken(key) {
		err = errTaken
	}
	if err != nil {
		delete(b.held, key)
		return nil, err
	}
	return release, nil
}

var errTaken = fault.Wait(renewal, "another worker's request")

func (b *Board) taken(key string) bool {
	for _, w := range b.others {
		if w.keys[key] {
			return true
		}
	}
	return false
}

func (b *Board) hear(claim schemas.Claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if claim.Worker == b.name {
		b.heard, b.heardAt = b.heard+min(time.Since(b.heardAt), renewal), time.Now()
		maps.DeleteFunc(b.others, func(_ string, w *worker) bool { return b.heard-w.heard > lapse })
		return
	}
	w := b.others[claim.Worker]
	if w != nil && claim.Sequence <= w.sequence {
		return
	}
	if w == nil || claim.Complete {
		w = &worker{keys: map[string]bool{}}
		b.others[claim.Worker] = w
	}
	w.sequence, w.heard = claim.Sequence, b.heard
	for _, key := range claim.Keys {
		w.keys[key] = true
	}
}

// announce is the only writer, so this worker's records are in order. An idle worker writes nothing.
func (b *Board) announce(ctx context.Context) {
	defer close(b.ended)
	renew := time.NewTicker(renewal)
	defer renew.Stop()
	for claim := (schemas.Claim{Worker: b.name}); ; {
		select {
		case <-b.wake:
			claim.Complete = false
		case <-renew.C:
			claim.Complete = true
		case <-ctx.Done():
			parting, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			if claim.Sequence > 0 {
				_ = topics.Claims.Publish(parting, b.client, schemas.Claim{Worker: b.name, Sequence: claim.Sequence + 1, Complete: true}) // or they lapse
			}
			return
		}
		b.mu.Lock()
		sent, due := b.sent, len(b.unsent) > 0 || claim.Complete && b.announced
		if claim.Keys = b.unsent; claim.Complete {
			claim.Keys, b.announced = slices.Collect(maps.Keys(b.held)), false
		}
		b.unsent, b.sent, b.announced = nil, make(chan struct{}), b.announced || len(claim.Keys) > 0
		b.mu.Unlock()
		if due {
			claim.Sequence++
			if topics.Claims.Publish(ctx, b.client, claim) == nil {
				close(sent)
			}
		}
	}
}

// Close gives up this worker's claims.
func (b *Board) Close() error {
	b.stop()
	<-b.ended
	b.view.Close()
	return nil
}
