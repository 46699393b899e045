package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Status is the ledger of every style.
type Status struct {
	Styles map[string]StyleStatus `json:"styles"`
	// Undecodable counts the dead records that belong to no sentence.
	Undecodable int `json:"undecodable"`
	// Paused gives the cause and remedy for each stage that has paused.
	Paused map[string]string `json:"paused"`
}

// StyleStatus is one style's ledger and model.
type StyleStatus struct {
	state.Tally
	Language   string  `json:"language"`
	Model      string  `json:"model"`     // the one that its pairs train: its group's, or its own
	Synthetic  int     `json:"synthetic"` // how many of the sentences a teacher wrote
	Synthesis  *string `json:"synthesis"` // why that is over, or null
	Pairs      int     `json:"pairs"`
	Checkpoint *string `json:"checkpoint"` // null until one is served
	Training   *string `json:"training"`   // the job that has yet to end, or null

	state.Spend
	Tokens       int64   `json:"tokens"`
	BudgetTokens int64   `json:"budget_tokens"` // 0 is no limit
	BudgetCost   float64 `json:"budget_cost"`
	Paused       *string `json:"paused"` // why its pending sentences are parked, or null
}

// Status reads the ledger from the topics.
func (a *App) Status(ctx context.Context) (status Status, err error) {
	if status.Styles, status.Undecodable, err = a.ledger(ctx); err != nil {
		return status, err
	}
	pauses, err := a.pauses(ctx)
	status.Paused = map[string]string{}
	for key, reason := range pauses {
		// A worker may have a default budget that this process lacks.
		if style := status.Styles[key[1]]; key[0] != budgetStage {
			status.Paused[key[0]] = reason
		} else if style.Pending > 0 && style.Paused == nil {
			style.Paused = &reason
			status.Styles[key[1]] = style
		}
	}
	return status, err
}

func (a *App) ledger(ctx context.Context) (styles map[string]StyleStatus, undecodable int, err error) {
	if err := a.State.Follow(ctx); err != nil {
		return nil, 0, err
	}
	tallies, undecodable, err := a.State.Ledger.Tallies(ctx)
	if err == nil {
		err = a.State.Replies.Sync(ctx)
	}
	if err != nil {
		return nil, 0, err
	}
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return nil, 0, err
	}
	for name := range declared {
		if _, ok := tallies[name]; !ok {
			tallies[name] = state.Tally{}
		}
	}
	styles = map[string]StyleStatus{}
	for name, tally := range tallies {
		settings := a.State.Styles.Known(name)
		style := StyleStatus{Tally: tally, Language: settings.Language, Model: groups.ModelOf(settings), BudgetTokens: *settings.BudgetTokens, BudgetCost: *settings.BudgetCost}
		if style.Pairs, err = a.State.Pairs.Since(ctx, name, nil); err == nil {
			style.Spend, err = a.State.Replies.Spend(name)
		}
		if err != nil {
			return nil, 0, err
		}
		style.Tokens = style.PromptTokens + style.CompletionTokens
		if reason := style.Exceeds(settings); reason != "" && tally.Pending > 0 {
			style.Paused = &reason
		}
		round, err := a.State.Rounds.Last(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		style.Synthetic = round.Written
		if end := synthesisEnd(round, int(*settings.SynthesisTarget), tally.Sentences-round.Written); end != "" {
			style.Synthesis = &end
		}
		job, running, err := a.State.Jobs.Last(ctx, groups.ModelOf(settings))
		if err != nil {
			return nil, 0, err
		}
		if running {
			style.Training = &job.ID
		}
		if served := a.State.Jobs.Serving(name); served.ID != "" {
			style.Checkpoint = &served.ID
		}
		styles[name] = style
	}
	return styles, undecodable, nil
}

// Rejections returns one verdict for each of a style's sentences whose outcome is rejected.
func (a *App) Rejections(ctx context.Context, style string) ([]schemas.Rejection, error) {
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return nil, err
	}
	var rejections []schemas.Rejection
	index := map[string]int{}
	err := topics.Rejected.Scan(ctx, a.Kafka, func(r schemas.Rejection, _ streams.Record) error {
		if r.Style != style {
			return nil
		}
		if s, err := a.State.Ledger.Find(ctx, style, r.ID); !s.Collected || s.Outcome != state.Rejected {
			return err
		}
		if i, seen := index[r.ID]; !seen {
			index[r.ID], rejections = len(rejections), append(rejections, r)
		} else if r.Revision > rejections[i].Revision {
			rejections[i] = r
		}
		return nil
	})
	return rejections, err
}
