// Package status tells what has become of each style's sentences, what it has spent, and what serves it.
package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Service reads the status from the tables. It is also a prometheus.Collector.
type Service struct {
	Kafka     *streams.Client
	Jobs      *state.Jobs
	Ledger    *state.Ledger
	Notices   *state.Notices
	Pairs     *state.Pairs
	Replies   *state.Replies
	Styles    *state.Styles
	Syntheses *state.Syntheses
	Pipeline  *pipeline.Pipeline
}

// Status is the ledger of every style.
type Status struct {
	Styles map[string]Style `json:"styles"`
	// Undecodable counts the dead records that belong to no sentence.
	Undecodable int `json:"undecodable"`
	// Paused gives the cause and remedy for each stage that has paused.
	Paused map[string]string `json:"paused"`
	// Stages and Damaged are filled in by Whole.
	Stages  []pipeline.Flow `json:"stages"`
	Damaged []string        `json:"damaged"`
}

// Style is one style's ledger and model.
type Style struct {
	state.Tally
	Language   string  `json:"language"`
	Model      string  `json:"model"`     // the one that its pairs train: its group's, or its own
	Synthetic  int     `json:"synthetic"` // how many of the sentences a teacher wrote
	Synthesis  *string `json:"synthesis"` // why that is over, or null
	Pairs      int     `json:"pairs"`
	Checkpoint *string `json:"checkpoint"` // null until one is served
	Damage     *string `json:"damage"`     // why the promoted checkpoint does not load, or null
	Training   *string `json:"training"`   // the job that has yet to end, or null

	state.Spend
	Tokens       int64   `json:"tokens"`
	BudgetTokens int64   `json:"budget_tokens"` // 0 is no limit
	BudgetCost   float64 `json:"budget_cost"`
	Paused       *string `json:"paused"` // why its pending sentences are parked, or null
}

// Status reads every style's.
func (svc *Service) Status(ctx context.Context) (status Status, err error) {
	if status.Styles, status.Undecodable, err = svc.ledger(ctx); err != nil {
		return status, err
	}
	board, err := svc.Notices.Board(ctx)
	status.Paused = map[string]string{}
	for stage, causes := range board.Paused {
		status.Paused[stage] = strings.Join(slices.Compact(slices.Sorted(maps.Values(causes))), "; ")
	}
	for name, s := range status.Styles {
		if reason, parked := board.Parked[name]; parked && s.Pending > 0 && s.Paused == nil { // a worker may know more than this process
			s.Paused = &reason
		}
		promoted := svc.Jobs.Serving(name, schemas.KindGenerator)
		if load := board.Loads[promoted.ID]; load.Message != "" {
			s.Checkpoint, s.Damage = new(board.InUse(promoted)), &load.Message
		}
		status.Styles[name] = s
	}
	return status, err
}

// Whole is Status with each stage's lag, and what the embedded broker has lost.
func (svc *Service) Whole(ctx context.Context) (Status, error) {
	status, err := svc.Status(ctx)
	if err == nil {
		status.Stages, err = svc.Pipeline.Flows(ctx)
	}
	status.Damaged = Damage(svc.Kafka)
	return status, err
}

// Of fails for a style that has never been heard of.
func (svc *Service) Of(ctx context.Context, name string) (Style, error) {
	status, err := svc.Status(ctx)
	s, known := status.Styles[name]
	if err == nil && !known {
		err = fmt.Errorf("there is no style %s: `idiolect status` lists them", name)
	}
	return s, err
}

func (svc *Service) ledger(ctx context.Context) (styles map[string]Style, undecodable int, err error) {
	if err := svc.Pipeline.Follow(ctx); err != nil {
		return nil, 0, err
	}
	tallies, undecodable, err := svc.Ledger.Tallies(ctx)
	if err == nil {
		err = svc.Replies.Sync(ctx)
	}
	if err != nil {
		return nil, 0, err
	}
	declared, err := svc.Styles.Declared(ctx)
	if err != nil {
		return nil, 0, err
	}
	for name := range declared {
		if _, ok := tallies[name]; !ok {
			tallies[name] = state.Tally{}
		}
	}
	styles = map[string]Style{}
	for name, tally := range tallies {
		settings := svc.Styles.Known(name)
		s := Style{Tally: tally, Language: settings.Language, Model: groups.ModelOf(settings), BudgetTokens: *settings.BudgetTokens, BudgetCost: *settings.BudgetCost}
		if s.Pairs, err = svc.Pairs.Since(ctx, name, nil); err == nil {
			s.Spend, err = svc.Replies.Spend(name)
		}
		if err != nil {
			return nil, 0, err
		}
		s.Tokens = s.PromptTokens + s.CompletionTokens
		if reason := s.Exceeds(settings); reason != "" && tally.Pending > 0 {
			s.Paused = &reason
		}
		round, err := svc.Syntheses.Last(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		s.Synthetic = round.Written
		if end := style.SynthesisEnd(round, int(*settings.SynthesisTarget), tally.Sentences-round.Written); end != "" {
			s.Synthesis = &end
		}
		job, running, err := svc.Jobs.Last(ctx, groups.ModelOf(settings))
		if err != nil {
			return nil, 0, err
		}
		if running {
			s.Training = &job.ID
		}
		if served := svc.Jobs.Serving(name, schemas.KindGenerator); served.ID != "" {
			s.Checkpoint = &served.ID
		}
		styles[name] = s
	}
	return styles, undecodable, nil
}

// Learning is where a style's training stands.
type Learning struct {
	Fresh     int              `json:"fresh"` // pairs since the last job
	Threshold int64            `json:"threshold"`
	Steps     []schemas.Notice `json:"steps"` // of the model that is being trained, if one is
}

// Learning reads a style's.
func (svc *Service) Learning(ctx context.Context, name string) (l Learning, _ error) {
	style, err := svc.Styles.Style(ctx, name)
	if err != nil {
		return l, err
	}
	job, running, err := svc.Jobs.Last(ctx, groups.ModelOf(style))
	if err != nil {
		return l, err
	}
	if l.Threshold = *style.Threshold; !slices.Contains(groups.OfJob(job), name) {
		job.Data = nil
	}
	if l.Fresh, err = svc.Pairs.Since(ctx, name, job.Data); err != nil || !running {
		return l, err
	}
	board, err := svc.Notices.Board(ctx)
	l.Steps = board.Steps[job.ID]
	return l, err
}
