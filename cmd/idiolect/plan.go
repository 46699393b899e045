package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/learn"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
)

// sayPlan tells what learn is about to do, before any of it is waited or paid for.
func sayPlan(ctx context.Context, a *app.App, p learn.Plan) error {
	first, all := len(p.First)+p.Pending, len(p.First)+p.Pending+len(p.Rest)
	left := p.New - len(p.First) - len(p.Rest)
	if left > 0 && left == p.New {
		say("The style has its --sentences already. A run with more, or without that flag, goes on with the other %d.", left)
	} else if left > 0 {
		say("Taking the %d most useful of the new ones. A later run with a higher --sentences, or none, goes on with the other %d.", p.New-left, left)
	}
	if all > 0 && p.Total < learn.Enough {
		say("Warning: %d sentences are too few for a useful model, which takes about %d. "+
			"Ctrl-C stops here: give more text, or have the teacher write some with --set synthesize.target=%d.", p.Total, learn.Enough, learn.Enough-p.Total)
	}
	if p.Forward > 0 {
		say("The teacher will also put up to %d plain sentences into the voice, as forward pairs. That is paid for too: --set synthesize.forward=0 goes without.", p.Forward)
	}
	downloads, err := a.Learn.Downloads(ctx, p)
	if len(downloads) > 0 {
		var list strings.Builder
		var total int64
		for _, d := range downloads {
			size := "unknown"
			if total += d.Bytes; d.Bytes > 0 {
				size = humanize.Bytes(uint64(d.Bytes))
			}
			fmt.Fprintf(&list, "\n  %8s  %s", size, d.Name)
		}
		say("To download, once: about %s.%s", humanize.Bytes(uint64(total)), &list)
	}
	if all == 0 || err != nil {
		return err
	}
	firstBytes := learn.Size(p.First) + p.Pending*p.MeanBytes
	teaching := p.Machine.Teaching(first+p.Forward, firstBytes)
	wait := teaching + p.Machine.Training((p.Total-len(p.Rest)-first)*p.MeanBytes+firstBytes+p.Forward*forward.MeanBytes)
	const corrected = "The progress shows the time that is left at the measured pace. Ctrl-C keeps what is done."
	if len(p.Rest) == 0 {
		say("At a guess, a model from %d sentences takes %s after any downloads. %s", p.Total, progress.About(wait), corrected)
		return nil
	}
	rest := p.Machine.Teaching(len(p.Rest), learn.Size(p.Rest)) + p.Machine.Training(p.Total*p.MeanBytes+p.Forward*forward.MeanBytes)
	say("At a guess, a first model from %d sentences takes %s after any downloads, and one from all %d takes %s. %s",
		p.Total-len(p.Rest), progress.About(wait), p.Total, progress.About(wait+rest), corrected)
	return nil
}

// sayRest corrects the guess by how long the first sentences took to teach and to train on.
func sayRest(p learn.Plan, teaching, training time.Duration) {
	first, rest := learn.Size(p.First)+p.Pending*p.MeanBytes, learn.Size(p.Rest)
	if len(p.First) < len(p.Rest)/10 { // an earlier run did most of them
		say("Going on with the other %d sentences.", len(p.Rest))
		return
	}
	whole := p.Total*p.MeanBytes + p.Forward*forward.MeanBytes
	wait := float64(teaching)*float64(rest)/float64(max(1, first)) +
		float64(training)*float64(p.Machine.Training(whole))/float64(p.Machine.Training(whole-rest))
	say("Going on with the other %d sentences: %s at this pace. Ctrl-C keeps this model and every pair.", len(p.Rest), progress.About(time.Duration(wait)))
}
