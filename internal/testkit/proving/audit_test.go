//go:build proving

package proving

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/qdrant/go-client/qdrant"

	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// audit waits for the stream to come to rest, and holds it to its promises.
func (c *chaos) audit() {
	if c.client == nil {
		c.workers[0].url(c.t) // so that the broker is the worker's, and not this process's
		c.client = c.connect()
	}
	var status status.Status
	eventually(c.t, "nothing to be pending", func() bool {
		c.expectRunning()
		time.Sleep(time.Second)
		status = c.status()
		for _, s := range status.Styles {
			if s.Pending > 0 {
				return false
			}
		}
		return status.Styles["log"].Sentences >= c.ingested["log"]
	})
	status = c.awaitJobs()
	c.auditLedger(status)
	c.auditJobs()
	c.auditBound()
	c.auditBill()
	c.auditPoison(status)
	c.auditVectors()
}

// awaitJobs waits until no job is under way or due. Several may be queued, so each has a deadline of its own.
func (c *chaos) awaitJobs() (now status.Status) {
	for busy, ended := true, -1; busy; {
		eventually(c.t, "a job to end", func() bool {
			time.Sleep(time.Second)
			covered := map[string]int{}
			for _, job := range read(c.t, c.client, topics.Jobs) {
				covered[job.Model] = max(covered[job.Model], job.Pairs)
				c.demanded = slices.DeleteFunc(c.demanded, func(id string) bool { return id == job.Request })
			}
			now = c.status()
			busy = len(c.demanded) > 0 || slices.ContainsFunc([]string{"flood", "trickle"}, func(style string) bool {
				s := now.Styles[style]
				return s.Training != nil || s.Pairs-covered[style] >= c.thresholds[style]
			})
			before := ended
			ended = len(read(c.t, c.client, topics.Checkpoints))
			return !busy || ended > before
		})
	}
	return now
}

// auditLedger compares what must have become of each sentence with the topics, and with status.
func (c *chaos) auditLedger(status status.Status) {
	paired, records := map[string]bool{}, read(c.t, c.client, topics.Pairs)
	for _, pair := range records {
		paired[pair.Style+pair.Stylized] = true
	}
	besides := map[string]int64{"notes": c.auditForgotten()} // the tokens of no current sentence
	seen := map[string]bool{}
	for _, reply := range read(c.t, c.client, topics.Replies) {
		plain, _ := llm.PlainOf(reply, "") // the stand-in copies these, so it is asked for one round, and they make no pair
		if (plain != "" || strings.HasPrefix(reply.SentenceID, "unanswered/")) && !seen[reply.SentenceID] {
			seen[reply.SentenceID] = true
			besides[reply.Style] += int64(reply.PromptTokens + reply.CompletionTokens)
		}
	}
	for style, count := range c.ingested {
		want, lost := state.Tally{Sentences: count}, 0
		for i := range count {
			n := firstOf[style] + i
			switch {
			case n%filteredEvery == 0:
				want.Dead++
			case n%emptyEvery == 0:
				want.Rejected++
			default:
				if want.Paired++; !paired[style+sentence(n)] {
					lost++
				}
			}
		}
		got := status.Styles[style]
		if got.Tally != want || got.Pairs != want.Paired || lost > 0 || got.Tokens-besides[style] != 110*int64(want.Paired+2*want.Rejected) {
			c.t.Errorf("%s: %d sentences have no pair; status has %+v, want %+v", style, lost, got, want)
		}
		c.t.Logf("%s: %+v", style, got.Tally)
	}
	c.t.Logf("%d records hold the %d distinct pairs", len(records), len(paired))
}

func (c *chaos) auditJobs() {
	last, endings := map[string]schemas.Job{}, map[string]string{}
	for _, checkpoint := range slices.Backward(read(c.t, c.client, topics.Checkpoints)) {
		if checkpoint.Kind == schemas.KindGenerator || checkpoint.Status != schemas.StatusPromoted {
			endings[checkpoint.Job] = checkpoint.Status + ": " + checkpoint.Reason
		}
	}
	crossings := 0
	for _, job := range read(c.t, c.client, topics.Jobs) {
		before := last[job.Model]
		if job.Sequence <= before.Sequence {
			c.t.Logf("the record of %s came twice", job.ID)
			continue
		}
		if job.Request == "" {
			crossings++
		}
		fine := strings.HasPrefix(endings[job.ID], schemas.StatusPromoted) || c.rolledBack && job.Model == "trickle" && strings.Contains(endings[job.ID], "its parent")
		if job.Sequence != before.Sequence+1 || job.Request == "" && job.Pairs-before.Pairs < c.thresholds[job.Model] || !fine {
			c.t.Errorf("job %s has %d pairs after %d, and ended %q", job.ID, job.Pairs, before.Pairs, endings[job.ID])
		}
		last[job.Model] = job
	}
	c.t.Logf("%d jobs, %d of them for a crossing of the threshold", len(endings), crossings)
}

// auditBill allows a repeat only of what a killed worker had in flight.
func (c *chaos) auditBill() {
	repeats, total := map[string]int{}, 0
	c.teacher.with(func() {
		for _, keys := range c.teacher.paid {
			// Of a frozen worker and the one that took over, either may have asked first.
			i := slices.IndexFunc(keys, func(key string) bool {
				return slices.ContainsFunc(c.lives, func(w *worker) bool { return w.key == key && !w.killed })
			})
			if i < 0 {
				i = len(keys) - 1
			}
			for _, key := range slices.Delete(slices.Clone(keys), i, i+1) {
				repeats[key]++
				total++
			}
		}
	})
	for _, w := range c.lives {
		// Invert and curate each have requests under way. One life may be frozen several times, and killed as well.
		if n := repeats[w.key]; n > 0 && !w.killed || n > (concurrency+poolSize)*(1+c.caused["a worker is frozen past its session"]) {
			c.t.Errorf("%d requests of the worker with the log %s were repeated; killed: %v", n, filepath.Base(w.log), w.killed)
		}
	}
	c.t.Logf("%d of the %d distinct requests were repeated, after kills of %d workers", total, c.teacher.sentences(), len(repeats))
}

func (c *chaos) auditPoison(status status.Status) {
	strays := len(poisonCauses) - 1
	// A write of poison is repeated like any other if its answer is lost.
	if status.Undecodable < strays*c.poisons || status.Styles["poison"].Dead != c.poisons {
		c.t.Errorf("after %d doses of poison: %d strays, and %+v", c.poisons, status.Undecodable, status.Styles["poison"].Tally)
	}
	letters := c.run("dlq", "list")
	for _, cause := range poisonCauses {
		if strings.Count(letters, cause) < c.poisons {
			c.t.Errorf("no dead letter says %q", cause)
		}
	}
	// With the content filter gone, a replay gives its sentences their pairs.
	c.teacher.with(func() { c.teacher.unfiltered = true })
	c.run("dlq", "replay", "--style", "flood")
	eventually(c.t, "the replayed sentences", func() bool {
		time.Sleep(500 * time.Millisecond)
		return c.status().Styles["flood"].Dead == 0
	})
}

func (c *chaos) auditVectors() {
	want := 0
	for count := range maps.Values(c.ingested) {
		want += count
	}
	if c.cluster != nil {
		client, filter := c.vectors(), &qdrant.Filter{Must: []*qdrant.Condition{qdrant.NewMatchKeyword("kind", vectorstore.KindSentence)}}
		eventually(c.t, "a vector for each sentence", func() bool {
			time.Sleep(500 * time.Millisecond)
			got, _ := client.Count(c.t.Context(), &qdrant.CountPoints{CollectionName: c.settings["qdrant.collection"], Filter: filter, Exact: new(true)})
			return int(got) == want
		})
		return
	}
	eventually(c.t, "a vector for each sentence", func() bool { // the store has one process at a time
		w := c.workers[0]
		w.url(c.t)
		time.Sleep(3 * time.Second)
		w.signal(syscall.SIGTERM)
		<-w.exited
		defer func() { c.workers[0] = c.up(w.home) }()
		folders, _ := filepath.Glob(filepath.Join(c.home, "vectors", "*"))
		store, err := vectorstore.OpenEmbedded(folders[0], vectorstore.Space{Embedder: c.settings["embed.model"], Dimensions: 32})
		check(c.t, err)
		got, err := store.Count(c.t.Context(), vectorstore.Filter{Kind: vectorstore.KindSentence})
		check(c.t, err)
		check(c.t, store.Close())
		return got == want
	})
}
