package llm

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
)

const (
	// canary is asked, with the same demonstrations, to learn whether the endpoint answers anything.
	canary = "Good morning."

	// A sentence is blamed for unexplained errors once chance would give as many in a row once in a billion times.
	byChance         = 1e-9
	leastFailureRate = 0.02
	mostSuspects     = 10_000
)

// aboutTheSentence matches the refusals that another sentence may not meet.
var aboutTheSentence = regexp.MustCompile(`(?i)content[_ ](filter|policy|management)|invalid_prompt|moderation|context[_ ](length|size|window)|maximum model length`)

// blame decides whether a failure is the sentence's or the endpoint's. Only evidence that the endpoint
// answers other sentences counts against a sentence, so no fault of the endpoint dead-letters a backlog.
func (c *Client) blame(sentenceID string, err error, answersCanary func() bool) error {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return err
	}
	refused := f.status == http.StatusBadRequest || f.status == http.StatusRequestEntityTooLarge || f.status == http.StatusUnprocessableEntity
	filtered := aboutTheSentence.MatchString(f.detail) && (refused || f.status == http.StatusForbidden || f.status == http.StatusInternalServerError)
	switch {
	case filtered && (c.record.refusal() || answersCanary()):
		return fault.Permanent(fmt.Errorf("the teacher refused this sentence (%s)", f.detail))
	case filtered, aboutQuota.MatchString(f.detail):
		return c.endpointFault(f)
	case f.status != http.StatusInternalServerError && (!refused || c.record.answers() == 0 || !answersCanary()):
		return c.endpointFault(f)
	}
	first, othersAnswered := c.record.unexplained(sentenceID)
	switch {
	case !refused && !othersAnswered && (first || !answersCanary()):
		return c.endpointFault(f)
	case !first && c.record.strike(sentenceID):
		return fault.Permanent(fmt.Errorf("the teacher fails on this sentence, and answers others (%s)", f.detail))
	}
	return fault.Wait(max(f.retryAfter, outageDelay/2), "another try")
}

// record is how the endpoint has behaved.
type record struct {
	mu          sync.Mutex
	count       int // of answers
	answeredAt  time.Time
	refusals    int     // since the last answer
	failureRate float64 // of recent first tries
	suspects    map[string]suspect
}

type suspect struct{ answersBefore, strikes int }

func (r *record) answers() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count
}

func (r *record) answered(sentenceID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, failedBefore := r.suspects[sentenceID]; !failedBefore {
		r.failureRate *= 0.95
	}
	r.count, r.answeredAt, r.refusals = r.count+1, time.Now(), 0
	delete(r.suspects, sentenceID)
}

// refusal reports whether one comes among answers, and not in a run of refusals.
func (r *record) refusal() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals++
	return r.count > 0 && r.refusals <= 3
}

// unexplained notes such an error, and reports whether it is a sentence's first, and whether others were answered since its last, or just now.
func (r *record) unexplained(sentenceID string) (first, othersAnswered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.suspects == nil || len(r.suspects) > mostSuspects {
		r.suspects = map[string]suspect{}
	}
	s, known := r.suspects[sentenceID]
	r.suspects[sentenceID] = suspect{r.count, s.strikes}
	if known {
		return false, r.count > s.answersBefore
	}
	r.failureRate = 0.95*r.failureRate + 0.05
	return true, time.Since(r.answeredAt) < time.Second && r.failureRate < 0.5
}

// strike counts a failure against a sentence, and reports whether that settles it.
func (r *record) strike(sentenceID string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.suspects[sentenceID]
	s.strikes++
	r.suspects[sentenceID] = s
	return math.Pow(max(leastFailureRate, r.failureRate), float64(s.strikes)) < byChance
}
