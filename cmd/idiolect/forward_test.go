package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/schemas"
)

// teachForward has the teacher also put the bundled sentences, and some more, into the voice.
func (u *user) teachForward(more ...string) {
	var rows []corpus.Row
	plain, _ := everyday.Sentences()
	for _, text := range append(plain, more...) {
		rows = append(rows, corpus.Row{Neutral: text, Stylized: "Arr, " + text})
	}
	u.teacher = replay.Of(u.rows, rows...)
	u.teach(func(w http.ResponseWriter, r *http.Request, _, _ string) { u.teacher.ServeHTTP(w, r) })
}

func TestLearnTrainsOnceOnTheForwardPairsThatItsBudgetBuys(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.teachForward()
	u.env = append(u.env, "IDIOLECT_TRAIN_BASE="+filepath.Join(trainertest.TinyBases(t, "t5"), "t5"), "IDIOLECT_CURATE_SIZE=8", "IDIOLECT_LLM_CONCURRENCY=2")
	book := u.pirate(0, 110)
	u.run("ingest", book, "--style", "pirate", "--wait")
	before := u.status()
	u.run("budget", "--style", "pirate", "--tokens", fmt.Sprint(before.Tokens+10_000))
	printed, log, code := u.try("", "learn", book, "--style", "pirate")
	if code != 0 || !regexp.MustCompile(`(?s)Forward pairs\. New pairs: [1-9].*Pairs: .*forward`).MatchString(printed) ||
		!regexp.MustCompile(`(?s)up to 1500 plain sentences.*budget is spent`).MatchString(log) {
		t.Fatalf("it exited with %d:\n%s%s", code, printed, log)
	}
	now, jobs := u.status(), events[schemas.Job](u, "tail", "training.jobs")
	if now.Tally != before.Tally || now.Pairs <= before.Pairs || len(jobs) != 1 || jobs[0].Pairs != now.Pairs {
		t.Errorf("after %+v it is %+v, with the jobs %+v", before, now, jobs)
	}
}

func TestSynthesizeTakesPlainSentences(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	texts := []string{"The printer is out of paper.", "Your password expires in 3 days."}
	u.teachForward(texts...)
	plain := func(file string, more ...string) []string {
		return append([]string{"synthesize", "--style", "pirate", "--plain", file}, more...)
	}
	file := u.file(texts[0], strings.Repeat("x", 2001), texts[1])
	u.fails(1, "0 of the 100", plain(file)...)
	u.run("import", "pairs", piratePairs, "--style", "pirate")
	u.fails(2, "--plain is empty", plain("")...)
	u.fails(1, "absent.txt", plain("absent.txt")...)
	u.fails(1, "found nothing to read", plain(u.file(""))...)
	u.fails(1, "set llm.base_url", plain(file, "--set", "llm.base_url=")...)
	for _, want := range []string{"New pairs: 2. Rejected: 0.\n", "New pairs: 0. Rejected: 0.\n"} {
		if printed := u.run(plain(file, "--layout", "lines")...); printed != want {
			t.Errorf("it printed %q, want %q", printed, want)
		}
	}
	if requests, _ := u.teacher.Asked(); requests != 2 {
		t.Errorf("%d requests", requests)
	}
}

// The model knows the example pairs by heart, and makes nonsense of anything else.
func TestTheTeacherIsASecondChanceAndItsAnswersAreLearnt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.startFromATaughtBase()
	hard, unanswered, later := "Write to zed@example.com about the 8,417 pesos.", "We sail to Valparaiso.", "It costs 9,999 rupees."
	u.teach(func(w http.ResponseWriter, _ *http.Request, _, last string) {
		answer := "Arr, " + strings.Replace(last, "Valparaiso", "Lima", 1)
		check(t, json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"finish_reason": "stop", "message": map[string]string{"content": answer}}}}))
	})
	u.run("import", "pairs", u.pairs("pairs.tsv", 0, 110), "--style", "pirate")
	u.run("train", "--style", "pirate")
	const easy = "Hello, I am the new accountant."
	own := u.transferAll([]string{easy, hard})
	if own[0].Text == easy || own[1].Text != hard || u.status().Replies > 0 {
		t.Fatalf("by default it gives %+v, after %d replies", own, u.status().Replies)
	}
	u.fails(2, "needs an endpoint", "transfer", "--style", "pirate", "--set", "serve.fallback=teacher", "--set", "llm.base_url=", hard)

	u.env = append(u.env, "IDIOLECT_SERVE_FALLBACK=teacher")
	for range 2 {
		results := u.transferAll([]string{easy + "  " + hard, unanswered})
		if results[0].Text != own[0].Text+"  Arr, "+hard || results[0].Skipped != 0 || results[1].Text != unanswered || results[1].Skipped != 1 {
			t.Errorf("it gives %+v", results)
		}
	}
	made := u.pairsByOrigin()[schemas.OriginForward]
	if len(made) != 1 || strings.Contains(made[0].Neutral+made[0].Stylized, "zed@") || u.status().Replies != 2 {
		t.Errorf("%d replies made %+v", u.status().Replies, made)
	}

	u.run("budget", "--style", "pirate", "--tokens", "1")
	if printed, log, code := u.try("", "transfer", "--style", "pirate", later); code != 0 || printed != later+"\n" || !strings.Contains(log, "budget is spent") {
		t.Errorf("with no budget it exits with %d:\n%s%s", code, printed, log)
	}
	if u.run("forget", "--style", "pirate", "--source", "requests"); len(u.pairsByOrigin()[schemas.OriginForward]) > 0 {
		t.Error("the pair is not forgotten")
	}
}
