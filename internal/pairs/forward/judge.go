package forward

import (
	"context"
	"fmt"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// labelWords is the most that a text may have whose copy is a valid pair.
	labelWords = 4
	// leastJudged is how many answers it takes to find that a teacher is failing.
	leastJudged = 20
)

func copied(plain, rewrite string) bool { return prose.Plain(plain) == prose.Plain(rewrite) }

// judge returns the pairs of the candidates that pass, and counts the others by reason.
func judge(ctx context.Context, g gate.Processor, candidates []schemas.Candidate, rejected map[string]int) (passed []schemas.Pair, _ error) {
	for i, c := range candidates {
		if c.Flaw == "" && copied(c.Neutral, c.Text) && len(prose.Words(c.Neutral)) > labelWords {
			candidates[i].Flaw = "copied"
		}
	}
	verdicts, err := g.Process(ctx, candidates)
	for _, verdict := range verdicts {
		if rejection, ok := verdict.(schemas.Rejection); ok {
			rejected[rejection.Reason]++
		} else {
			passed = append(passed, verdict.(schemas.Pair))
		}
	}
	return passed, err
}

// failing says so if most of a round's answers have made no pair. A label that is left as it is counts neither way.
func failing(earlier, answered int, passed []schemas.Pair) error {
	judged, failed := earlier+answered, answered-len(passed)
	for _, pair := range passed {
		if copied(pair.Neutral, pair.Stylized) {
			judged--
		}
	}
	if judged < leastJudged || 2*failed <= judged {
		return nil
	}
	return fmt.Errorf("%d of %d of the teacher's forward rewrites were copies, or empty, or failed the gate, so it is asked for no more: "+
		"name a stronger one with llm.model, or set synthesize.forward=0", failed, judged)
}
