package state

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/processors/accumulate"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

var check = testkit.Check

func connect(t *testing.T) *streams.Client {
	return testkit.Connect(t, testkit.Kafka(t), topics.Styles, topics.Pairs, topics.Jobs, topics.Checkpoints, topics.Demonstrations,
		topics.Sentences, topics.Rejected, topics.Dead, topics.Replies)
}

// restart gives tables that remember nothing.
func restart(t *testing.T, client *streams.Client) *State {
	return reopen(t, client, filepath.Join(t.TempDir(), "index"))
}

func reopen(t *testing.T, client *streams.Client, index string) *State {
	s := New(client, index, StyleDefaults{Threshold: 10, Base: "first"})
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func TestTheLedgerDoesNotDependOnOrder(t *testing.T) {
	type event struct {
		id string
		entry
	}
	sentence, outcome := func(id string, revision int) event {
		return event{id, entry{revision, Pending, statementOf(schemas.Sentence{Revision: revision})}}
	},
		func(id string, revision int, o Outcome) event { return event{id, entry{revision, o, 0}} }
	retraction := func(id string) event {
		return event{id, entry{1, Pending, statementOf(schemas.Sentence{Revision: 1, Retracted: true})}}
	}
	events := []event{
		sentence("forgotten", 0), retraction("forgotten"), outcome("forgotten", 0, Paired), outcome("forgotten", 2, Paired),
		sentence("back", 0), outcome("back", 0, Paired), retraction("back"), sentence("back", 2),
		sentence("a", 0), sentence("a", 0), outcome("a", 0, Dead), outcome("a", 0, Rejected), outcome("a", 0, Paired),
		sentence("b", 0), outcome("b", 0, Dead), outcome("b", 0, Rejected),
		sentence("c", 0), outcome("c", 0, Paired), sentence("c", 1),
		sentence("d", 0), outcome("d", 0, Paired), sentence("d", 1), outcome("d", 1, Dead),
		outcome("imported", 0, Paired),
	}
	random := rand.New(rand.NewPCG(1, 2))
	s := restart(t, connect(t))
	check(t, s.Follow(t.Context()))
	for round := range 200 {
		style := fmt.Sprint("s", round)
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		check(t, s.index.change(func(c *change) {
			for _, e := range events {
				setOutcome(c, style, e.id, e.entry)
			}
		}))
		if got, _, err := s.Ledger.Tallies(t.Context()); got[style] != (Tally{Sentences: 5, Pending: 2, Paired: 1, Rejected: 1, Dead: 1}) {
			t.Fatalf("got %+v, %v from %v", got[style], err, events)
		}
	}
}

func TestTheIndexIsSharedKeptAndNeverTrustedOverTheTopics(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "index")
	pay := func(client *streams.Client, text string, from, to int) {
		for i := from; i < to; i++ {
			reply := schemas.Reply{Style: "s", SentenceID: fmt.Sprint(i), Text: text, PromptTokens: 2, CompletionTokens: 1, Cost: 0.5}
			check(t, topics.Replies.Publish(ctx, client, reply, reply))
		}
	}
	expect := func(s *State, text string, n int) {
		t.Helper()
		reply, found, err := s.Replies.Find(ctx, fmt.Sprint(n-1), 0, 0)
		check(t, err)
		if spend, err := s.Replies.Spend("s"); !found || reply.Text != text || spend != (Spend{Replies: n, PromptTokens: 2 * int64(n), CompletionTokens: int64(n), Cost: float64(n) / 2}) {
			t.Errorf("found %v, %+v; spend %+v, %v", found, reply, spend, err)
		}
	}
	client := connect(t)
	one, other := reopen(t, client, path), reopen(t, client, path)
	check(t, errors.Join(one.Follow(ctx), other.Follow(ctx)))
	pay(client, "first", 0, 20)
	expect(one, "first", 20)
	expect(other, "first", 20)
	check(t, errors.Join(one.Close(), other.Close()))

	pay(client, "first", 20, 25)
	later := reopen(t, client, path)
	expect(later, "first", 25)
	check(t, later.Close())

	for _, n := range []int{30, 5} { // topics of the same names that are longer, and shorter
		client = connect(t)
		pay(client, fmt.Sprint(n), 0, n)
		replaced := reopen(t, client, path)
		expect(replaced, fmt.Sprint(n), n)
		check(t, replaced.Close())
	}
	check(t, os.WriteFile(path, []byte(strings.Repeat("damage", 1000)), 0o600))
	expect(reopen(t, client, path), "5", 5)
}

func TestOneJobPerCrossingNamesItsExactPairs(t *testing.T) {
	client, ctx := connect(t), t.Context()
	publish := func(style string, from, to, revision int) {
		for i := from; i < to; i++ {
			pair := schemas.Pair{Style: style, SentenceID: fmt.Sprint(i), Revision: revision, Neutral: fmt.Sprint(i, "/", revision)}
			check(t, topics.Pairs.Publish(ctx, client, pair))
		}
	}
	// ask delivers a request until it gives no more jobs, each time to a process that has just started.
	ask := func(want int, request schemas.TrainingRequest) (job schemas.Job) {
		t.Helper()
		var jobs []schemas.Job
		for request.Model = "s"; len(jobs) <= want; {
			s := restart(t, client)
			emitted, err := accumulate.Processor{Styles: s.Styles, Pairs: s.Pairs, Jobs: s.Jobs}.Schedule(ctx, request)
			check(t, err)
			check(t, topics.Jobs.Publish(ctx, client, emitted...))
			if jobs = append(jobs, emitted...); len(emitted) == 0 {
				break
			}
		}
		if len(jobs) != want {
			t.Fatalf("got jobs %+v, want %d", jobs, want)
		}
		return last(jobs)
	}
	end := func(job schemas.Job, status string) {
		check(t, topics.Checkpoints.Publish(ctx, client, schemas.Checkpoint{
			ID: job.ID + "-c", Model: "s", Job: job.ID, Kind: schemas.KindGenerator, Status: status, Parent: job.Parent, Base: "kept",
		}))
	}
	var due schemas.TrainingRequest

	publish("s", 0, 9, 0)
	publish("s", 0, 9, 0)
	publish("other", 0, 9, 0)
	ask(0, due)
	publish("s", 9, 10, 0)
	first := ask(1, due)
	publish("s", 10, 19, 0)
	publish("s", 0, 1, 1)
	ask(0, due) // the first is running
	end(first, schemas.StatusPromoted)
	second := ask(1, due)
	end(second, schemas.StatusFailed)
	ask(0, due)
	third := ask(1, schemas.TrainingRequest{ID: "now"})

	if first.Pairs != 10 || first.Base != "first" || second.Pairs != 19 || second.Base != "kept" || third.Parent != first.ID+"-c" || third.ID != "s-0003" {
		t.Errorf("jobs:\n%+v\n%+v\n%+v", first, second, third)
	}
	pairs := restart(t, client).Pairs
	fresh, _, _, err := collected(pairs.Walk(ctx, first, nil))
	if check(t, err); len(fresh) != 10 || fresh[0].Neutral != "0/0" {
		t.Errorf("the first job's pairs changed: %v", fresh)
	}
	fresh, earlier, _, err := collected(pairs.Walk(ctx, second, first.Data))
	if check(t, err); len(fresh) != 10 || len(earlier) != 9 || last(fresh).Neutral != "0/1" {
		t.Errorf("fresh %v, earlier %v", fresh, earlier)
	}
	second.Digest = first.Digest
	if _, _, err := pairs.Walk(ctx, second, nil); err == nil {
		t.Error("a job read pairs other than those it names")
	}
}

func collected(walk dataset.Walk, retractions []schemas.Pair, err error) (fresh, earlier, _ []schemas.Pair, _ error) {
	if err == nil {
		fresh, earlier, err = dataset.Collect(walk)
	}
	return fresh, earlier, retractions, err
}

func TestTheFirstEndingWinsAndAStaleParentCannotPromote(t *testing.T) {
	client := connect(t)
	for _, c := range [][3]string{{"1", "a", ""}, {"1", "twin", ""}, {"2", "stale", ""}, {"3", "b", "a"}} {
		check(t, topics.Checkpoints.Publish(t.Context(), client, schemas.Checkpoint{
			Model: "s", Kind: schemas.KindGenerator, Status: schemas.StatusPromoted, Job: c[0], ID: c[1], Parent: c[2],
		}))
	}
	all, err := restart(t, client).Jobs.Checkpoints(t.Context())
	check(t, err)
	var got []string
	for _, c := range all {
		got = append(got, c.ID+" "+c.Status)
	}
	if !slices.Equal(got, []string{"a promoted", "stale declined", "b promoted"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnImportOverridesADraftInEitherOrder(t *testing.T) {
	client := connect(t)
	pools := restart(t, client).Pools
	for style, origins := range map[string][]string{"a": {"teacher", "imported"}, "b": {"imported", "teacher"}} {
		for _, origin := range origins {
			demonstrations := []schemas.Demonstration{{SentenceID: "shared", Neutral: origin}, {SentenceID: origin}}
			check(t, topics.Demonstrations.Publish(t.Context(), client, schemas.Pool{Style: style, Origin: origin, Demonstrations: demonstrations}))
		}
		if got, ready, err := pools.Pool(t.Context(), style); err != nil || pools.Sync(t.Context()) != nil || !ready || len(got) == 0 {
			t.Fatalf("%v, %v, %v", got, ready, err)
		}
		if got, _, _ := pools.Pool(t.Context(), style); len(got) != 3 || got[0].Neutral != "imported" {
			t.Errorf("%v gave %v", origins, got)
		}
	}
}

func TestNewDraftsReplaceOldOnesAndNothingThatAPersonReviewed(t *testing.T) {
	var p pool
	step := func(origin, want string, removed []string, demonstrations ...schemas.Demonstration) {
		t.Helper()
		p.add(schemas.Pool{Origin: origin, Demonstrations: demonstrations, Removed: removed})
		var got []string
		for _, d := range p.usable {
			got = append(got, d.SentenceID+" "+d.Status)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	d := func(id, status string) schemas.Demonstration {
		return schemas.Demonstration{SentenceID: id, Status: status}
	}
	step("teacher", "[a model-written b model-written c model-written]", nil, d("a", ""), d("b", ""), d("c", "approved"))
	step("imported", "[a approved c model-written]", nil, d("a", ""), d("b", "rejected"))
	step("teacher", "[a approved d model-written]", nil, d("a", ""), d("b", ""), d("d", ""))
	step("imported", "[d model-written]", []string{"a"})
}

func TestARetractionLeavesTheCountAndTaintsOnlyWhatLearntFromIt(t *testing.T) {
	client, ctx := connect(t), t.Context()
	pairs := restart(t, client).Pairs
	publish := func(id string, revision int, retracted string) []schemas.Span {
		check(t, topics.Pairs.Publish(ctx, client, schemas.Pair{Style: "s", SentenceID: id, Origin: "teacher", Revision: revision, Retracted: retracted}))
		spans, _, _, err := pairs.Snapshot(ctx, "s")
		check(t, err)
		return spans
	}
	onlyA := publish("a", 0, "")
	both := publish("b", 0, "")
	publish("b", 1, "")
	publish("late", 1, "forgotten")
	publish("late", 0, "")
	after := publish("b", 2, "forgotten")
	// The digest is stored in jobs and checkpoints, so its value must never change.
	if _, count, digest, err := pairs.Snapshot(ctx, "s"); count != 1 || digest != "d1-e2a41d6713bc8045d47d46c81525611b" {
		t.Errorf("%d pairs with the digest %s, %v", count, digest, err)
	}
	for want, seen := range map[string][]schemas.Span{"0 1 0 only a": onlyA, "0 1 1 both": both, "0 1 0 after": after, "1 0 0 none": nil} {
		fresh, earlier, retractions, err := collected(pairs.Against(ctx, seen, "s"))
		if got := fmt.Sprint(len(fresh), len(earlier), len(retractions)); err != nil || !strings.HasPrefix(want, got) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestAPersonsActionsAreSafeToRepeatAndVoidWhenStale(t *testing.T) {
	j := newJobs(new(State))
	for _, step := range [][4]string{ // the action, the checkpoint, the one it replaces, and the history afterwards
		{"", "a", "", "a"}, {"", "b", "a", "ab"}, {"", "c", "b", "abc"}, {"rollback", "b", "c", "ab"}, {"rollback", "b", "c", "ab"}, {"", "d", "c", "ab"},
		{"promote", "d", "b", "abd"}, {"promote", "a", "d", "bda"}, {"withdraw", "", "d", "bda"}, {"withdraw", "", "a", ""}, {"", "e", "", "e"},
	} {
		j.add(schemas.Checkpoint{Kind: schemas.KindGenerator, Status: schemas.StatusPromoted, Action: step[0], ID: step[1], Job: step[1], Parent: step[2], Replaces: step[2]})
		var history string
		for _, c := range j.promoted("", schemas.KindGenerator) {
			history += c.ID
		}
		if history != step[3] {
			t.Errorf("after %q the history is %q", step, history)
		}
	}
}
