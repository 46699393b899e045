package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/qdranttest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

func TestWrongUsageExitsWithTwoAndFailureWithOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.fails(2, "unknown command", "lern")
	u.fails(2, "style", "learn", "a.txt")
	u.fails(2, "not a style name", "train", "--style", "../up")
	u.fails(2, "unknown setting", "status", "--set", "train.treshold=1")
	u.fails(2, "no stage", "up", "--stages", "embed,polish")
	u.fails(2, "not one of", "tail", "nothing")
	u.fails(1, "needs a token", "up", "--set", "http.addr=0.0.0.0:0")
	u.fails(1, "absent.txt", "ingest", "absent.txt", "--style", "pirate")
	u.fails(1, "no pairs", "train", "--style", "pirate")
	u.fails(1, "no model yet", "transfer", "--style", "pirate", "Hello")
	check(t, os.WriteFile(filepath.Join(u.home, "format"), []byte("2\n"), 0o600))
	u.fails(1, "upgrade", "status")
	if got := u.run("ingest", u.file(" Ahoy ", "", "Avast"), "--style", "pirate", "--dry-run"); got != "Ahoy\nAvast\n" {
		t.Errorf("a dry run, which needs no home, printed %q", got)
	}
}

func TestAMissingPartGivesOneMessageAndLeavesSentencesPending(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	sentences := u.pirate(0, 12)
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	wait := func(setting string) []string {
		return []string{"ingest", sentences, "--style", "pirate", "--wait", "--set", setting}
	}
	absent := filepath.Join(t.TempDir(), "absent")
	u.fails(1, "python.interpreter", "learn", sentences, "--style", "pirate", "--set", "python.interpreter="+absent)
	u.fails(1, "onnx.library", wait("onnx.library="+absent)...)
	u.fails(1, "neither a Hugging Face name", wait("embed.model="+absent)...)
	u.fails(1, "OPENAI_API_KEY", wait("llm.base_url="+locked.URL)...)
	locked.Close()
	u.fails(1, "cannot be reached", wait("llm.base_url="+locked.URL)...)
	if got := events[status.Status](u, "status", "--json")[0]; got.Styles["pirate"].Pending != 12 || !strings.Contains(got.Paused["curate"], "cannot be reached") {
		t.Fatalf("status: %+v", got)
	}
	u.run(wait("llm.concurrency=2")...)
	if got := events[status.Status](u, "status", "--json")[0]; got.Styles["pirate"].Paired != 12 || len(got.Paused) > 0 {
		t.Fatalf("once mended: %+v", got)
	}
	for range 2 { // a failed job does not block the next
		u.fails(1, "python.interpreter", "train", "--style", "pirate", "--set", "python.interpreter="+absent)
	}
	if got := events[schemas.Checkpoint](u, "checkpoints", "--json"); len(got) != 2 || got[1].Job != "pirate-0002" || got[1].Status != "failed" {
		t.Errorf("endings: %+v", got)
	}
}

// stalledIngest starts a command that runs the stages, and returns once its teacher has answered 60 of 120 sentences and holds the next.
func (u *user) stalledIngest() (command *exec.Cmd, args []string) {
	var answered, held atomic.Int64
	stalling := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && answered.Add(1) > 60 {
			held.Add(1)
			<-u.t.Context().Done()
			return
		}
		u.teacher.ServeHTTP(w, r)
	}))
	u.t.Cleanup(stalling.Close)
	args = []string{"ingest", u.pirate(0, 120), "--style", "pirate", "--wait", "--set", "llm.concurrency=4"}
	command = u.command(append(args, "--set", "llm.base_url="+stalling.URL+"/v1")...)
	u.background(command)
	testkit.Eventually(u.t, "every slot to be held", func() bool { return held.Load() == 4 })
	return command, args
}

// A supervisor may start a worker at any time, also while a command is filling in for it.
func TestAWorkerTakesItsStagesOverFromACommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	command, _ := u.stalledIngest()
	u.up("--set", "train.threshold=1000")
	if len(u.kafka.Brokers) == 0 {
		u.fails(1, "another worker is already running", "up")
	}
	check(t, command.Process.Kill())
	testkit.Eventually(t, "the worker to finish the command's sentences", func() bool { return u.status().Pending == 0 })
	if got := u.status(); got.Sentences != 120 || got.Dead != 0 || got.Pairs == 0 {
		t.Errorf("status %+v", got)
	}
}

func TestAKillLosesNothingAndRepeatsNoKeptReply(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	victim, args := u.stalledIngest()
	check(t, victim.Process.Kill())

	u.run(args...)
	requests, _ := u.teacher.Asked()
	if got := u.status(); got.Sentences != 120 || got.Pending+got.Dead != 0 || got.Pairs != got.Paired || requests != 120 {
		t.Errorf("status %+v after %d answered requests", got, requests)
	}
	if printed := u.run("status"); strings.Contains(printed, "Damaged") {
		t.Errorf("a kill is taken for damage:\n%s", printed)
	}
}

// The pool's drafts go one at a time, and together take longer than stall.timeout and two deadlines.
func TestAStageThatWaitsInTheTeachersLineHasNotStalled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const drafts = 8 // the fewest that a pool has
	var asked atomic.Int32
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= drafts {
			time.Sleep(2 * time.Second)
		}
		u.teacher.ServeHTTP(w, r)
	}))
	t.Cleanup(slow.Close)
	u.env = append(u.env, "IDIOLECT_LLM_BASE_URL="+slow.URL+"/v1", "IDIOLECT_LLM_CONCURRENCY=1", "IDIOLECT_LLM_TIMEOUT=5s", "IDIOLECT_STALL_TIMEOUT=1s")
	_, log, code := u.try("", "ingest", u.pirate(0, 48), "--style", "pirate", "--wait", "--set", "curate.size=8")
	if code != 0 || strings.Contains(log, "being rebuilt stage=curate") {
		t.Errorf("it exits with %d:\n%s", code, log)
	}
}

func TestASpentBudgetParksOneStyleUntilItIsRaised(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_LLM_CONCURRENCY=2", "IDIOLECT_CURATE_SIZE=4", "IDIOLECT_LLM_INPUT_PRICE=1000")
	u.run("budget", "--style", "pirate", "--tokens", "3000")
	args := []string{"ingest", u.pirate(0, 40), "--style", "pirate", "--wait"}
	u.fails(1, "budget of 3000 tokens", args...)
	u.run("ingest", u.pirate(40, 50), "--style", "other", "--wait")
	spent := u.status()
	var largest int64
	for _, r := range events[schemas.Reply](u, "tail", "replies") {
		if r.Style == "pirate" {
			largest = max(largest, int64(r.PromptTokens+r.CompletionTokens))
		}
	}
	if spent.Pending == 0 || spent.Dead > 0 || spent.Paused == nil || spent.Tokens >= 3000+2*largest || spent.Cost < 2.5 { // two may be in flight
		t.Fatalf("with the budget spent: %+v", spent)
	}
	if printed := u.run("status"); !strings.Contains(printed, "Paused: style pirate has spent") {
		t.Errorf("status printed:\n%s", printed)
	}
	u.run("budget", "--style", "pirate", "--tokens", "0")
	u.run(args...)
	if requests, _ := u.teacher.Asked(); u.status().Paused != nil || requests != 50 {
		t.Errorf("%d requests; status %+v", requests, u.status())
	}
}

func TestOneStylesRateLimitHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_LLM_CONCURRENCY=2", "IDIOLECT_CURATE_SIZE=4")
	var refused atomic.Int64
	u.teach(func(w http.ResponseWriter, r *http.Request, _, work string) {
		if !slices.ContainsFunc(u.rows[:40], func(row corpus.Row) bool { return row.Stylized == work }) {
			u.teacher.ServeHTTP(w, r)
			return
		}
		refused.Add(1)
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	u.up()
	u.run("ingest", u.pirate(0, 40), "--style", "limited")
	testkit.Eventually(t, "a refusal", func() bool { return refused.Load() > 0 })
	u.run("ingest", u.pirate(40, 60), "--style", "pirate", "--wait")
	if got := u.status(); got.Pending > 0 || got.Paired == 0 || refused.Load() > 2 {
		t.Errorf("after %d refusals of another style: %+v", refused.Load(), got)
	}
}

func TestImportsOnQdrantAndDeadLetters(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_KAFKA_BROKERS=", "IDIOLECT_QDRANT_URL="+qdranttest.Start(t), "IDIOLECT_QDRANT_COLLECTION="+qdranttest.Collection())
	client := testkit.Connect(t, streams.Config{Dir: filepath.Join(u.home, "broker"), Prefix: u.kafka.Prefix}, topics.Sentences)
	check(t, client.Write(t.Context(), streams.Record{Topic: topics.Sentences.Name, Value: []byte("garbage")}))
	check(t, topics.Sentences.Publish(t.Context(), client, schemas.Sentence{Style: "pirate", Text: " "}))
	u.run("ingest", u.pirate(0, 20), "--style", "pirate", "--wait")
	if got, letters := u.status(), events[schemas.DeadLetter](u, "dlq", "list"); got.Paired != 20 || got.Dead != 1 || len(letters) != 2 {
		t.Errorf("status %+v, dead letters %+v", got, letters)
	}
	if u.run("dlq", "replay", "--style", "pirate"); len(events[schemas.DeadLetter](u, "dlq", "list")) != 1 {
		t.Error("a replayed letter is still listed")
	}
	left := events[pipeline.Letter](u, "dlq", "list")[0]
	u.fails(2, "name the letters", "dlq", "discard")
	u.fails(1, "no dead letter", "dlq", "discard", left.ID, "another")
	if u.run("dlq", "discard", left.ID); left.Record != "garbage" || u.run("dlq", "list") != "" {
		t.Errorf("%+v is not readable, or is still listed", left)
	}
	if got := events[status.Status](u, "status", "--json")[0]; got.Undecodable != 0 || got.Stages[0].Step != "embed" || got.Stages[0].Lag != 1 {
		t.Errorf("with one letter discarded, and one sent again: %+v", got)
	}

	drafts := events[schemas.Demonstration](u, "export", "demos", "--style", "pirate")
	for _, neutral := range []string{"A first try.", "A correction.", "A correction."} {
		edit := u.file("neutral\tstylized", neutral+"\t"+drafts[0].Stylized)
		u.run("import", "demos", edit, "--style", "pirate")
		u.run("import", "pairs", edit, "--style", "pirate")
	}
	if got := events[schemas.Demonstration](u, "export", "demos", "--style", "pirate"); len(got) != len(drafts) ||
		got[0].Neutral != "A correction." || got[0].Teacher != "" || !slices.Equal(got[1:], drafts[1:]) {
		t.Errorf("demonstrations: %+v", got)
	}
	if got := u.run("export", "pairs", "--style", "pirate", "--format", "tsv"); strings.Count(got, "\timported\t") != 1 || !strings.Contains(got, "A correction.") {
		t.Errorf("pairs:\n%s", got)
	}
}
