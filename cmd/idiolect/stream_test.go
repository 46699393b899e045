package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// TestEveryStage is the main job on real models: learn a style, serve it, and swap in a second checkpoint.
func TestEveryStage(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_GATE_NLI_MODEL="+testkit.NLI, "IDIOLECT_GATE_RETRY=true", "IDIOLECT_QDRANT_URL="+os.Getenv("IDIOLECT_TEST_QDRANT_URL"))
	u.env = append(u.env, "IDIOLECT_SYNTHESIZE_FORWARD=0") // its teacher knows no forward pairs, and every request is counted
	u.env = append(u.env, "IDIOLECT_TRAIN_BASE=google-t5/t5-small")
	sentences := u.pirate(0, 130)
	if printed := u.run("learn", sentences, "--style", "pirate"); !strings.Contains(printed, "Gate pass rate") || !strings.Contains(printed, " -> ") {
		t.Errorf("learn printed:\n%s", printed)
	}
	first := u.status()
	if first.Sentences != 130 || first.Pending != 0 || first.Paired < 115 || first.Pairs != first.Paired || first.Checkpoint == nil {
		t.Fatalf("after learn: %+v", first)
	}
	u.run("learn", sentences, "--style", "pirate")
	// An int8 score varies a little with its batch, so a second try may pass with the same words.
	retried := map[string]bool{}
	for _, reply := range events[schemas.Reply](u, "tail", "replies") {
		if reply.Attempt == 1 {
			retried[reply.SentenceID] = true
		}
	}
	if requests, distinct := u.teacher.Asked(); requests != 130+len(retried) || distinct != 130 || len(retried) < first.Rejected {
		t.Errorf("%d requests for %d sentences, of which %d were retried and %d rejected", requests, distinct, len(retried), first.Rejected)
	}
	pairs := events[schemas.Pair](u, "export", "pairs", "--style", "pirate")
	if !slices.ContainsFunc(pairs, func(p schemas.Pair) bool {
		return p.Origin == "teacher" && p.Teacher == "replay" && len(p.Demonstrations) == 8 && p.Scores["entailment"] > 0 && strings.Contains(p.Source, "/lines.txt:")
	}) {
		t.Errorf("no pair has its lineage: %+v", pairs[0])
	}
	printed, _, code := u.try("Zoë has {two} cats 🐈.\n\n\xff\nYou are late.\n", "transfer", "--style", "pirate")
	if lines := strings.Split(printed, "\n"); code != 1 || len(lines) != 5 || lines[1]+lines[2] != "" || lines[3] == "" ||
		!regexp.MustCompile(`ë.*\{.*\}.*🐈`).MatchString(lines[0]) {
		t.Errorf("transfer exited with %d and printed %q", code, printed)
	}

	if printed, _, _ := u.try("You are late, and\nthe ship has gone.\n\n\nHello.", "transfer", "--style", "pirate", "--unwrap"); !regexp.MustCompile(`^.+\n\n\n.+\n$`).MatchString(printed) {
		t.Errorf("two paragraphs came out as %q", printed)
	}

	checkSpans(u)

	up, brokers, base := u.up("--set", "train.threshold=20", "--set", "upstream.base_url="+standInUpstream(t))
	checkFilter(u)
	checkSwap(u, brokers, *first.Checkpoint)
	checkHTTP(u, base)
	checkResults(u, base)
	checkClients(u, base)
	browse(u, "working", base)

	check(t, up.Process.Signal(syscall.SIGTERM))
	check(t, up.Wait())
	jobs, last := events[schemas.Job](u, "tail", "training.jobs"), u.status()
	if len(jobs) != 2 || jobs[1].Parent != *first.Checkpoint || jobs[1].Pairs < first.Pairs+20 || last.Pending != 0 {
		t.Errorf("jobs %+v, status %+v", jobs, last)
	}
}

// checkFilter sends plain sentences to a style that has a classifier by now.
func checkFilter(u *user) {
	var plain []string
	for _, row := range u.rows[400:410] {
		plain = append(plain, row.Neutral)
	}
	u.run("ingest", u.file(plain...), "--style", "pirate", "--wait")
	offStyle := slices.DeleteFunc(events[schemas.Rejection](u, "export", "rejected", "--style", "pirate"), func(r schemas.Rejection) bool {
		return r.Reason != "off_style" || r.Model == "" || r.Scores["style"] >= r.Scores["threshold"]
	})
	if len(offStyle) < 7 {
		u.t.Errorf("the filter stopped %d of 10 plain sentences", len(offStyle))
	}
}

// checkSwap crosses the threshold while the example subscriber sends requests and receives results.
func checkSwap(u *user, brokers, first string) {
	t := u.t
	binary := filepath.Join(t.TempDir(), "subscriber")
	check(t, exec.Command("go", "build", "-o", binary, "../../examples/subscriber").Run())
	subscriber := exec.CommandContext(t.Context(), binary, "-brokers", brokers, "-prefix", u.kafka.Prefix, "-group", u.kafka.Prefix, "-style", "pirate")
	requests, err := subscriber.StdinPipe()
	check(t, err)
	results := u.background(subscriber)
	sent := 0
	requestUntil := func(checkpoint string) {
		testkit.Eventually(t, "a result from "+checkpoint, func() bool {
			if strings.Count(results.String(), "\n") >= sent { // one at a time leaves the trainer a core
				sent++
				_, err := fmt.Fprintln(requests, "Are you coming?")
				check(t, err)
			}
			time.Sleep(300 * time.Millisecond)
			return strings.Contains(results.String(), checkpoint)
		})
	}
	requestUntil(first)
	u.run("ingest", u.pirate(130, 165), "--style", "pirate") // too few to cross it twice, even with the plain ones that the filter let by
	requestUntil("pirate-0002-")
	testkit.Eventually(t, "a result for each request", func() bool { return strings.Count(results.String(), "\n") >= sent })
	for line := range strings.Lines(results.String()) {
		if checkpoint, text, _ := strings.Cut(line, "\t"); !strings.HasPrefix(checkpoint, "pirate-000") || strings.TrimSpace(text) == "" {
			t.Errorf("a request failed: %s", line)
		}
	}
}

func checkHTTP(u *user, base string) {
	for _, c := range []struct {
		path, body string
		status     int
		key, want  string
	}{
		{"/v1/transfer", `{"style":"pirate","text":"Hello.","beams":2}`, 200, "checkpoint", "pirate-0002-"},
		{"/v1/transfer", `{"style":"bard","text":"Hello."}`, 404, "error", "no_model"},
		{"/v1/transfer", `{"style":"pirate","txt":"Hello."}`, 400, "error", "invalid_request"},
		{"/v1/sentences", fmt.Sprintf(`{"style":"pirate","sentences":[%q]}`, u.rows[0].Stylized), 202, "known", "1"},
		{"/v1/sentences", `{"style":"pirate","sentences":[""]}`, 400, "message", "sentence 1"},
	} {
		response, err := http.Post(base+c.path, "application/json", strings.NewReader(c.body))
		check(u.t, err)
		var got map[string]any
		check(u.t, json.NewDecoder(response.Body).Decode(&got))
		check(u.t, response.Body.Close())
		if response.StatusCode != c.status || !strings.HasPrefix(fmt.Sprint(got[c.key]), c.want) {
			u.t.Errorf("%s %s: %d %v", c.path, c.body, response.StatusCode, got)
		}
	}
	response, err := http.Get(base + "/metrics")
	check(u.t, err)
	metrics, err := io.ReadAll(response.Body)
	check(u.t, errors.Join(err, response.Body.Close()))
	for _, series := range []string{
		`stage_records_total{outcome="done",stage="serve"}`, `stage_seconds_count{stage="invert"}`, `llm_concurrency`,
		`rejections_total{reason="off_style",style="pirate"}`, `llm_tokens_total{kind="prompt",style="pirate"}`,
		`checkpoint_age_seconds{style="pirate"}`, `jobs_total{status="promoted",style="pirate"}`,
	} {
		if !regexp.MustCompile(`(?m)^idiolect_` + regexp.QuoteMeta(series) + ` [0.]*[1-9]`).Match(metrics) {
			u.t.Errorf("no metric idiolect_%s above zero", series)
		}
	}
}

func TestTheLocalTeacherIsStartedAndAnswers(t *testing.T) {
	t.Parallel()
	model := filepath.Join(trainertest.TinyBases(t, "llama"), "llama")
	u := newUser(t)
	u.run("ingest", u.pirate(0, 3), "--style", "pirate", "--wait", "--set", "llm.base_url=", "--set", "llm.model="+model)
	replies := events[schemas.Reply](u, "tail", "replies")
	if requests, _ := u.teacher.Asked(); requests != 0 || len(replies) != 3 || u.status().Pending != 0 {
		t.Fatalf("replies: %+v", replies)
	}
	for _, reply := range replies {
		if reply.Teacher != model || reply.Text == "" || reply.PromptTokens == 0 {
			t.Errorf("got %+v", reply)
		}
	}
}

func TestPackedSentencesEachGetTheirOwnPairForAThirdOfTheTokens(t *testing.T) {
	t.Parallel()
	var tokens []int64
	for _, pack := range []string{"1", "16"} {
		u := newUser(t)
		u.run("import", "demos", u.pairs("demos.tsv", 300, 340), "--style", "pirate")
		u.run("ingest", u.pirate(0, 300), "--style", "pirate", "--wait", "--set", "llm.pack="+pack)
		pairs := events[schemas.Pair](u, "export", "pairs", "--style", "pirate")
		for _, pair := range pairs {
			if !slices.ContainsFunc(u.rows, func(row corpus.Row) bool { return row.Stylized == pair.Stylized && row.Neutral == pair.Neutral }) {
				t.Errorf("in packs of %s: %+v", pack, pair)
			}
		}
		if tokens = append(tokens, u.status().Tokens); len(pairs) < 265 {
			t.Errorf("in packs of %s: %d pairs", pack, len(pairs))
		}
	}
	if 3*tokens[1] > tokens[0] {
		t.Errorf("tokens alone and in packs: %v", tokens)
	}
	t.Log("estimated tokens alone and in packs:", tokens)
}
