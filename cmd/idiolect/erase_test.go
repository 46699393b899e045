package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// traces lists the topics, decoded, and the files of the home that hold any of some texts.
func (u *user) traces(texts []string) (places []string) {
	look := func(place string, content []byte) {
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(content, []byte(text)) }) {
			places = append(places, place)
		}
	}
	var all []streams.AnyTopic
	for _, topic := range topics.All {
		all = append(all, topic.Topic)
	}
	client, err := streams.Open(u.t.Context(), u.kafka, all...)
	check(u.t, err)
	for _, topic := range topics.All {
		var decoded bytes.Buffer
		out := json.NewEncoder(&decoded)
		out.SetEscapeHTML(false)
		check(u.t, topic.Tail(u.t.Context(), client, false, out))
		look(topic.Name, decoded.Bytes())
	}
	check(u.t, topics.Dead.Scan(u.t.Context(), client, func(letter schemas.DeadLetter, _ streams.Record) error {
		look("a dead letter", letter.Value)
		return nil
	}))
	check(u.t, client.Close())
	check(u.t, filepath.WalkDir(u.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			look(path, []byte(u.read(path)))
		}
		return err
	}))
	return places
}

func TestASourceIsErasedThroughKillsAndAllElseIsWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.startFromATaughtBase()
	var lines, secrets []string
	for _, row := range u.rows[100:130] {
		lines, secrets = append(lines, row.Stylized), append(secrets, row.Stylized, row.Neutral, schemas.SentenceID("pirate", row.Stylized))
	}
	lines, secrets = append(lines, "Arr, the teacher be ignorant o' this one."), append(secrets, "the teacher be ignorant")
	u.run("import", "pairs", u.pairs("kept.tsv", 0, 40), "--style", "pirate")
	innocent := strings.TrimSpace(u.run("train", "--style", "pirate"))
	u.run("ingest", u.write(filepath.Join(t.TempDir(), "diary.txt"), strings.Join(lines, "\n")), u.pirate(40, 50), "--style", "pirate", "--wait")
	u.run("ingest", u.pirate(200, 215), "--style", "other", "--wait")
	guilty := strings.TrimSpace(u.run("train", "--style", "pirate", "--set", "promote.confidence=1"))
	theirs := strings.TrimSpace(u.run("train", "--style", "other"))

	up, _, base := u.up()
	u.post(base+"/v1/requests", schemas.TransferRequest{ID: "1", Style: "pirate", Text: "First. " + u.rows[100].Neutral})
	client := testkit.Connect(t, u.kafka)
	check(t, client.Write(t.Context(), streams.Record{Topic: "sentences", Value: []byte("not a record: " + lines[1])}))
	testkit.Eventually(t, "a result and a dead letter", func() bool { return u.run("tail", "transfer.results") != "" && u.run("tail", "dead") != "" })
	erase := []string{"forget", "--style", "pirate", "--source", "diary.txt", "--erase"}
	u.fails(1, "stop `idiolect up`", erase...)
	check(t, client.Close())
	check(t, up.Process.Signal(syscall.SIGTERM))
	check(t, up.Wait())

	before := events[status.Status](u, "status", "--json")[0].Styles
	others, asked := u.run("export", "pairs", "--style", "other"), func() int { n, _ := u.teacher.Asked(); return n }
	paid := asked()
	if found := u.traces(secrets); len(found) < 10 {
		t.Fatalf("before, the text is only in %v", found)
	}
	u.fails(1, "nothing from absent.txt", "forget", "--style", "pirate", "--source", "absent.txt", "--erase")
	exported := filepath.Join(t.TempDir(), "model")
	u.run("export", "model", "--style", "pirate", "--format", "onnx", "--output", exported)
	if shown := u.run(append(erase, "--dry-run")...); !strings.Contains(shown, "Would forget 31 sentences") || !strings.Contains(shown, "in use now: "+guilty) || *u.status().Checkpoint != guilty {
		t.Errorf("a dry run shows %s", shown)
	}
	u.fails(1, "it is forgotten, but no model replaces", append(erase[:5:5], "--set", "python.interpreter=false")...)
	u.fails(1, "no model yet", "transfer", "--style", "pirate", "Hello.")
	u.fails(1, "forgotten", "import", "model", exported, "--style", "renamed")
	u.run(erase[:5]...)
	kills, refusals := 0, 0
	for patience := 20 * time.Millisecond; ; patience, kills = patience*4/3, kills+1 {
		command := u.command(erase...)
		printed := u.background(command)
		kill := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
		if err := command.Wait(); err == nil {
			break
		} else if kill.Stop() {
			t.Fatalf("after %d kills: %v", kills, printed)
		}
		if _, log, code := u.try("", "status"); code != 0 && strings.Contains(log, "run `idiolect forget --erase` again") {
			refusals++
		}
	}
	if found := u.traces(secrets); len(found) > 0 || refusals == 0 {
		t.Errorf("after %d kills, %d of them in the middle, the text is in %v", kills, refusals, found)
	}

	if printed := u.run("status"); strings.Contains(printed, "Damaged") {
		t.Errorf("an erasure is taken for damage:\n%s", printed)
	}
	after := events[status.Status](u, "status", "--json")[0].Styles
	if now := after["pirate"]; now.Sentences != 10 || now.Pending != 0 || now.Pairs != before["pirate"].Pairs-before["pirate"].Paired+now.Paired ||
		now.PromptTokens != before["pirate"].PromptTokens || !reflect.DeepEqual(after["other"], before["other"]) {
		t.Errorf("%+v became %+v", before, after)
	}
	for id, stays := range map[string]bool{innocent: true, theirs: true, guilty: false, *after["pirate"].Checkpoint: true} {
		if _, err := os.Stat(filepath.Join(u.home, "checkpoints", id)); stays != (err == nil) {
			t.Errorf("checkpoint %s: %v", id, err)
		}
	}
	u.fails(1, "forgotten", "checkpoints", "promote", guilty)
	if receipts := events[schemas.Erasure](u, "tail", "erasures"); !slices.Equal(receipts[0].Checkpoints, []string{guilty}) {
		t.Errorf("the receipts are %+v", receipts)
	}
	u.run(erase...)
	u.run("ingest", u.pirate(200, 216), "--style", "other", "--wait")
	u.run("train", "--style", "pirate")
	if now := u.run("export", "pairs", "--style", "other"); asked() != paid+1 || !strings.HasPrefix(now, others) || u.run("transfer", "--style", "other", "Hello.") == "" {
		t.Errorf("%d requests were made again, and the other style has\n%s", asked()-paid-1, now)
	}
	u.run("ingest", u.file(lines[0]), "--style", "pirate", "--wait")
	if now := u.status(); now.Sentences != 11 || now.Pending != 0 {
		t.Errorf("a sentence that came back left %+v", now)
	}
}

func TestAStyleIsErasedFromAReleasedHome(t *testing.T) {
	t.Parallel()
	u, folder := newUser(t), t.TempDir()
	check(t, exec.Command("tar", "--extract", "--gzip", "--file", "testdata/release/fbbd073.tar.gz", "--directory", folder).Run())
	u.home = filepath.Join(folder, "home")
	u.kafka = streams.Config{Dir: filepath.Join(u.home, "broker"), Prefix: schemas.DefaultPrefix}
	u.env = append(u.env, "IDIOLECT_HOME="+u.home, "IDIOLECT_KAFKA_BROKERS=", "IDIOLECT_KAFKA_PREFIX="+schemas.DefaultPrefix)
	var secrets []string
	for _, pair := range events[schemas.Pair](u, "export", "pairs", "--style", "bard") {
		secrets = append(secrets, pair.Neutral, pair.Stylized)
	}
	parked, found := events[status.Status](u, "status", "--json")[0].Styles["parked"], u.traces(secrets)
	_, log, code := u.try("", "forget", "--style", "bard", "--erase")
	if left := u.traces(secrets); code != 0 || len(found) < 5 || len(left) > 0 || !strings.Contains(log, fmt.Sprintf("of %d topics, each decoded", len(topics.All))) {
		t.Errorf("the text was in %v, and is in %v:\n%s", found, left, log)
	}
	stored, _ := filepath.Glob(filepath.Join(u.home, "checkpoints", "bard*"))
	served := slices.ContainsFunc(events[model.Listed](u, "checkpoints", "list", "--json"), func(c model.Listed) bool { return c.Served })
	if now := events[status.Status](u, "status", "--json")[0].Styles["parked"]; !reflect.DeepEqual(now, parked) || len(stored) > 0 || served {
		t.Errorf("%+v became %+v, and the store has %v", parked, now, stored)
	}
}

func TestContactDetailsReachNeitherTheTeacherNorTheModel(t *testing.T) {
	t.Parallel()
	u, sent := newUser(t), new(output)
	u.startFromATaughtBase()
	u.teach(func(w http.ResponseWriter, r *http.Request, _, last string) {
		body := map[string]any{}
		_ = json.NewDecoder(r.Body).Decode(&body)
		_, _ = fmt.Fprint(sent, body)
		_, _ = fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, strings.NewReplacer("Arr, ", "", " be ", " is ").Replace(last))
	})
	const line, theirs = "Arr, the post be for quillon@example.org, or 020 7946 0123.", "Arr, the parrot be with vexillum@example.org today."
	file := u.file(line)
	if shown, off := u.run("ingest", file, "--style", "pirate", "--dry-run"), u.run("ingest", file, "--style", "pirate", "--dry-run", "--set", "mask.contacts=false"); off != line+"\n" ||
		shown != "Arr, the post be for {email}, or {phone}.\n" {
		t.Errorf("a dry run shows %q, and %q without masks", shown, off)
	}
	client, err := streams.Open(t.Context(), u.kafka, topics.Sentences) // another producer masks nothing
	check(t, err)
	check(t, topics.Sentences.Publish(t.Context(), client, schemas.Sentence{Style: "pirate", Text: theirs}))
	check(t, client.Close())
	u.run("ingest", file, "--style", "pirate", "--wait")
	u.run("import", "pairs", u.pairs("more.tsv", 0, 20), "--style", "pirate")
	// The spy keeps each job, and the files of pairs beside it.
	spy := u.write(filepath.Join(t.TempDir(), "python"), fmt.Sprintf("#!/bin/sh\nfor a; do [ -f \"$a\" ] && cat \"${a%%/*}\"/*.json* >>\"$0.jobs\"; done\nexec %s \"$@\"\n", testkit.Python(t)))
	check(t, os.Chmod(spy, 0o700))
	u.run("train", "--style", "pirate", "--set", "python.interpreter="+spy)
	pairs, words := u.run("export", "pairs", "--style", "pirate"), u.read(spy+".jobs")
	if all := sent.String() + words; strings.Contains(all, "quillon") || strings.Contains(all, "vexillum") || strings.Contains(all, "7946") || !strings.Contains(sent.String(), "with {email}") ||
		!strings.Contains(words, "parrot be with") || strings.Contains(pairs, "quillon") || !strings.Contains(pairs, "the parrot is with vexillum@example.org") {
		t.Errorf("the teacher got %s\nthe trainer got %s\nand the pairs are %.1000s", sent, words, pairs)
	}
}
