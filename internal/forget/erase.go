package forget

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Done is the error for what has been erased before, and has had nothing added since.
type Done struct{ At time.Time }

func (d Done) Error() string { return "it was erased at " + d.At.Format(time.DateTime) }

// Begin forgets, and then stores the plan of the erasure. From then on the stream is closed until that is finished, on a
// connection of its own: Begin needs the tables and the stages, and Finish pulls the topics from under them.
func (svc *Service) Begin(ctx context.Context, style, name string) (forgotten Outcome, err error) {
	if err := svc.Pipeline.AwaitStopped(ctx); err != nil {
		return forgotten, err
	}
	forgotten, nothing := svc.Forget(ctx, style, name)
	if nothing != nil && !errors.Is(nothing, ErrNothing) {
		return forgotten, nothing
	} else if err := svc.Store.Each(ctx, func(string, string) {}); err != nil { // now, and not when the stream is closed
		return forgotten, err
	}
	rewrite, err := svc.Kafka.Rewrite(ctx)
	if err != nil {
		return forgotten, err
	}
	p, err := svc.plan(ctx, rewrite, style, forgotten.Source)
	if err != nil {
		return forgotten, err
	}
	_, changes, err := tryAll(ctx, rewrite, p.rules().edit) // which also finds the subscribers that are in the way
	if err != nil {
		return forgotten, err
	} else if nothing != nil && (changes == 0 || name != "" && len(p.Gone)+len(p.Texts) == 0) {
		return forgotten, svc.earlier(ctx, p, nothing)
	}
	p.Named = name
	encoded, err := json.Marshal(p)
	if err != nil {
		return forgotten, err
	}
	return forgotten, rewrite.Begin(ctx, encoded)
}

func (p *plan) receipt() schemas.Erasure {
	receipt := schemas.Erasure{Style: p.Style, Checkpoints: p.Checkpoints, At: p.At}
	if p.Source != "" {
		receipt.Source = hashed(filepath.Base(p.Source))
	}
	return receipt
}

func (svc *Service) earlier(ctx context.Context, p *plan, otherwise error) error {
	err := topics.Erasures.Scan(ctx, svc.Kafka, func(e schemas.Erasure, _ streams.Record) error {
		if e.Style == p.Style && e.Source == p.receipt().Source {
			otherwise = Done{time.UnixMilli(e.At)}
		}
		return nil
	})
	return errors.Join(err, otherwise)
}

// Report is what an erasure was of, and what was read back after it.
type Report struct {
	Style, Named string // the source as the user named it

	Texts, Shared int // the sentences and rewrites that are nowhere now, and those that the style's other sources have too
	Others        int // the records of other styles that hold any of them
	Checkpoints   []string

	Topics, Records, Points, Collections, Folders int
}

// Finish carries out the plan that Kafka holds, from wherever it was interrupted. Its report is zero if that was before the plan was whole.
func (svc *Service) Finish(ctx context.Context) (report Report, _ error) {
	rewrite, err := svc.Kafka.Rewrite(ctx)
	if err != nil {
		return report, err
	} else if rewrite.Plan == nil {
		return report, rewrite.End(ctx)
	}
	p := new(plan)
	if err := json.Unmarshal(rewrite.Plan, p); err != nil {
		return report, fmt.Errorf("the plan of the erasure is damaged: %w", err)
	}
	r := p.rules()
	for _, topic := range topics.All {
		if err := rewrite.Apply(ctx, topic.Topic, r.edit); err != nil {
			return report, err
		}
	}
	if err := errors.Join(svc.Store.Remove(ctx, r.folderLost), svc.Spaces.Remove(ctx, p.Style, r.lost)); err != nil {
		return report, err
	}
	if report, err = svc.readBack(ctx, r, rewrite); err != nil {
		return report, err
	}
	if err := topics.Erasures.Publish(ctx, svc.Kafka, p.receipt()); err != nil {
		return report, err
	}
	if err := svc.Caches.Clear(ctx, svc.Kafka); err != nil {
		return report, err
	}
	return report, rewrite.End(ctx)
}

// folderLost also takes what a job has left without announcing it.
func (r rules) folderLost(name, job string) bool {
	return slices.Contains(r.Checkpoints, name) || slices.Contains(r.Jobs, job) && !slices.Contains(r.Kept, name)
}

// readBack looks for the text itself in every field of every record, whatever the rules have made of it.
func (svc *Service) readBack(ctx context.Context, r rules, rewrite *streams.Rewrite) (report Report, err error) {
	report = Report{Style: r.Style, Named: cmp.Or(r.Named, r.Source), Texts: len(r.Texts), Shared: r.Shared, Checkpoints: r.Checkpoints, Topics: len(topics.All)}
	var left []string
	report.Records, _, err = tryAll(ctx, rewrite, func(event any, record streams.Record) (any, bool) {
		if event == nil {
			event = struct{ Value []byte }{record.Value}
		}
		if found := r.sought.in(event) || r.sought.in(record.Key); found && r.others(event) {
			report.Others++
		} else if found {
			left = append(left, fmt.Sprintf("offset %d of partition %d of %s", record.Offset, record.Partition, record.Topic))
		}
		return nil, false
	})
	if err != nil {
		return report, err
	}
	report.Collections, err = svc.Spaces.Each(ctx, r.Style, func(id, text string) {
		if report.Points++; r.lost(id) || r.sought.all[text] {
			left = append(left, "the vector of "+id)
		}
	})
	if err != nil {
		return report, err
	}
	err = svc.Store.Each(ctx, func(name, job string) {
		if report.Folders++; r.folderLost(name, job) {
			left = append(left, name+" in the checkpoint store")
		}
	})
	if err == nil && len(left) > 0 {
		err = fmt.Errorf("some of it is still there, in %d places such as %s: stop every program that writes there, and run the command again", len(left), left[0])
	}
	return report, err
}
