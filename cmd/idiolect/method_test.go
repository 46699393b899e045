package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/schemas"
)

// TestAStyleIsGrownJudgedAndForgotten goes from a first checkpoint to none.
func TestAStyleIsGrownJudgedAndForgotten(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.startFromATaughtBase()
	others := u.alsoComposeAndJudge(440, 460)
	kept, mistake := u.pairs("kept.tsv", 0, 110), u.pairs("mistake.tsv", 110, 150)
	u.run("import", "pairs", kept, "--style", "pirate")
	u.run("import", "pairs", mistake, "--style", "pirate")
	u.fails(1, "no classifier", "synthesize", "--style", "pirate", "--set", "synthesize.target=5")
	u.run("ingest", u.pirate(150, 170), "--style", "pirate", "--wait")
	first := strings.TrimSpace(u.run("train", "--style", "pirate"))

	checkEval(u, others)
	checkSynthesis(u)

	wrecked := strings.TrimSpace(u.run("train", "--style", "pirate", "--set", "train.learning_rate=1", "--set", "promote.min_pairs=3"))
	all := events[schemas.Checkpoint](u, "checkpoints", "list", "--json")
	if last := all[len(all)-1]; last.ID != wrecked || last.Status != "declined" || last.Scores["joint"] >= last.Scores["served_joint"] || *u.status().Checkpoint != first {
		t.Fatalf("a wrecked model ended as %+v", last)
	}
	if u.run("checkpoints", "promote", wrecked); *u.status().Checkpoint != wrecked {
		t.Errorf("after promote: %+v", u.status())
	}
	if printed := u.run("checkpoints", "rollback", "--style", "pirate"); printed != first+"\n" || *u.status().Checkpoint != first {
		t.Errorf("rollback printed %q", printed)
	}
	u.fails(1, "no earlier checkpoint", "checkpoints", "rollback", "--style", "pirate")

	u.fails(1, "/mistake.tsv, ", "forget", "--style", "pirate", "--source", "typo.tsv")
	before := u.status()
	u.run("forget", "--style", "pirate", "--source", mistake)
	all = events[schemas.Checkpoint](u, "checkpoints", "--json")
	if last, now := all[len(all)-1], u.status(); now.Pairs != before.Pairs-40 || now.Tally != before.Tally || *now.Checkpoint != last.ID || last.Settings["started_from"] != last.Base {
		t.Errorf("after forgetting a file: %+v, and %+v", now, last)
	}
	u.fails(1, "forgotten", "checkpoints", "promote", first)
	u.run("forget", "--style", "pirate")
	if now := u.status(); now.Sentences+now.Pairs+now.Synthetic != 0 || now.Checkpoint != nil || u.run("export", "demos", "--style", "pirate") != "" || u.vectorsHold(u.rows[150].Stylized) {
		t.Errorf("after forgetting the style: %+v", now)
	}
	u.fails(1, "no model yet", "transfer", "--style", "pirate", "Hello.")
	u.run("import", "pairs", mistake, "--style", "pirate")
	u.run("ingest", u.pirate(150, 170), "--style", "pirate", "--wait")
	if now := u.status(); now.Sentences != 20 || now.Paired < 18 || now.Pairs != 40+now.Paired || !u.vectorsHold(u.rows[150].Stylized) {
		t.Errorf("after bringing it back: %+v", now)
	}
}

func checkEval(u *user, asked *atomic.Int64) {
	page := filepath.Join(u.home, "report.html")
	args := []string{"eval", u.pairs("valid.tsv", 400, 420), "--style", "pirate", "--json", "--forward", "--html", page, "--metrics", "bleu,style_accuracy,style_change,joint,judge,judge_inverse"}
	r := events[eval.Report](u, args...)[0]
	copied, authors := r.Baselines["copy"].Metrics, r.Baselines["reference"].Metrics
	if r.Size != 20 || r.Metrics["bleu"] <= 0 || r.Intervals["bleu"][1] <= r.Metrics["bleu"] || copied["style_change"]+copied["joint"] != 0 || authors["style_accuracy"] < 0.8 ||
		r.Metrics["judge"] != 7 || r.Metrics["judge_inverse"] != 7 || r.Judge.Failed == 0 || r.Baselines["teacher"].Metrics["bleu"] != 100 {
		u.t.Errorf("eval gave %+v\ncopy %v\nreference %v\njudge %+v", r.System, copied, authors, r.Judge)
	}
	paid := asked.Load()
	if html, _ := os.ReadFile(page); strings.Count(string(html), "<svg") != 3 {
		u.t.Errorf("the report has not its plots:\n%.3000s", html)
	}
	if u.run(args...); asked.Load() != paid {
		u.t.Errorf("the same evaluation took %d more requests", asked.Load()-paid)
	}
	u.fails(1, "3 lines for 20 sentences", "eval", args[1], "--style", "pirate", "--outputs", u.pirate(0, 3))
	perfect := events[eval.Report](u, "eval", args[1], "--style", "other", "--outputs", u.pirate(400, 420), "--json")[0]
	if perfect.Metrics["bleu"] != 100 || perfect.Skipped["joint"] == "" {
		u.t.Errorf("the references score %v", perfect.Metrics)
	}
	result := events[schemas.TransferResult](u, "transfer", "--style", "pirate", "--candidates", "4", "--scores", u.rows[0].Neutral)[0]
	if len(result.Scores) != 2 || result.Scores["similarity"] < 0.3 || result.Text == "" {
		u.t.Errorf("reranked: %+v", result)
	}
}

func checkSynthesis(u *user) {
	before := u.status()
	u.run("synthesize", "--style", "pirate", "--set", "synthesize.target=100")
	now := u.status()
	synthetic := slices.DeleteFunc(events[schemas.Pair](u, "export", "pairs", "--style", "pirate"), func(p schemas.Pair) bool { return p.Origin != "synthetic" })
	if now.Synthetic != 20 || now.Sentences != before.Sentences+20 || now.Pending != 0 || len(synthetic) < 12 || synthetic[0].Scores["style"] < 0.5 ||
		!strings.Contains(u.run("status"), "stopped at 20 of 100") {
		u.t.Errorf("after synthesis: %+v, with %d pairs", now, len(synthetic))
	}
}

func TestDemonstrationsAreReviewedAndSentencesRedone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("ingest", u.pirate(0, 30), u.file("Nobody has taught the teacher this line."), "--style", "pirate", "--wait", "--set", "gate.retry=true")
	requests, distinct := u.teacher.Asked()
	rejected := u.status().Rejected
	if distinct != 31 || requests != 31+rejected || rejected == 0 {
		t.Errorf("%d requests for %d sentences, of which %d are rejected", requests, distinct, rejected)
	}

	lines := strings.Split(strings.TrimSpace(u.run("export", "demos", "--style", "pirate", "--format", "tsv")), "\n")
	lines[1] = strings.Replace(lines[1], "model-written", "Approved", 1)
	lines[2] = strings.Replace(lines[2], "model-written", "rejected", 1)
	lines[3] = "Well, " + lines[3]
	u.run("import", "demos", u.file(lines...), "--style", "pirate")
	exported := u.run("export", "demos", "--style", "pirate")
	u.run("import", "demos", u.file(exported), "--style", "pirate")
	demos := events[schemas.Demonstration](u, "export", "demos", "--style", "pirate")
	if demos[0].Status != "approved" || demos[1].Status != "rejected" || demos[2].Status != "approved" || !strings.HasPrefix(demos[2].Neutral, "Well, ") ||
		demos[2].Teacher != "" || demos[3].Status != "model-written" || u.run("export", "demos", "--style", "pirate") != exported {
		t.Errorf("after the review: %+v", demos)
	}

	taught := map[string]string{}
	for _, pair := range events[schemas.Pair](u, "export", "pairs", "--style", "pirate") {
		taught[pair.SentenceID] = pair.Neutral
	}
	if now := u.status(); taught[demos[1].SentenceID] != "" || taught[demos[2].SentenceID] != demos[2].Neutral || now.Rejected != rejected+1 || now.Pending != 0 {
		t.Errorf("the pairs have not followed the review: %+v", now)
	}

	u.run("redo", "--style", "pirate", "--wait")
	if again, _ := u.teacher.Asked(); again != requests+rejected+1 {
		t.Errorf("%d requests to redo %d", again-requests, rejected)
	}
	u.run("redo", "--style", "pirate", "--teacher", "replay", "--wait", "--set", "llm.model=better")
	pairs := events[schemas.Pair](u, "export", "pairs", "--style", "pirate")
	if now := u.status(); now.Sentences != 31 || now.Pairs != 31-rejected || slices.ContainsFunc(pairs, func(p schemas.Pair) bool {
		return p.Teacher != "better" && p.Neutral != demos[2].Neutral || p.Revision == 0 || slices.Contains(p.Demonstrations, demos[1].SentenceID)
	}) {
		t.Errorf("after another teacher: %+v\n%+v", now, pairs)
	}
	now := events[schemas.Demonstration](u, "export", "demos", "--style", "pirate")
	if reviewed := slices.DeleteFunc(slices.Clone(now), func(d schemas.Demonstration) bool { return d.Teacher == "better" }); !slices.Equal(reviewed, demos[:3]) || len(now) == 3 {
		t.Errorf("the pool is now %+v", now)
	}
}

// The base is a tiny stand-in with t5-small's vocabulary. The embedder is the real one.
func TestChineseIsRefusedByAnEnglishBaseUntilItsVocabularyIsExtended(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	rows := []string{"neutral\tstylized"}
	for _, pair := range trainertest.ChinesePairs(40) {
		rows = append(rows, pair.Neutral+"\t"+pair.Stylized)
	}
	file := u.file(rows...)
	teacher, err := replay.Load(file)
	check(t, err)
	var instruction atomic.Value
	u.teach(func(w http.ResponseWriter, r *http.Request, system, _ string) {
		instruction.Store(system)
		teacher.ServeHTTP(w, r)
	})
	u.env = append(u.env, "IDIOLECT_TRAIN_BASE="+filepath.Join(trainertest.TinyBases(t, "t5"), "t5"))

	u.fails(1, "train.extend_vocabulary", "ingest", file, "--style", "pirate", "--wait")
	if requests, _ := teacher.Asked(); requests != 0 || u.status().Pending != 40 || u.status().Language != "zh" {
		t.Fatalf("%d requests, and %+v", requests, u.status())
	}
	u.fails(1, "language zh", "ingest", file, "--style", "pirate", "--set", "style.language=en")
	u.run("learn", file, "--style", "pirate", "--set", "train.extend_vocabulary=true", "--set", "train.epochs=50", "--set", "train.learning_rate=0.05")
	restyled := u.run("transfer", "--style", "pirate", strings.Split(rows[1], "\t")[0])
	if now := u.status(); now.Paired < 30 || !strings.Contains(instruction.Load().(string), "现代汉语") || !strings.Contains(strings.Join(rows, "\n")+"\n", "\t"+restyled) {
		t.Errorf("status %+v, and the model wrote %q", now, restyled)
	}
	if r := events[eval.Report](u, "eval", file, "--style", "pirate", "--json")[0]; !strings.Contains(r.Signatures["bleu"], "tok:zh") || r.OverCopy["bleu"][0] <= 0 {
		t.Errorf("eval gave %+v, %v", r.System, r.Signatures)
	}
}

// pairs writes a range of the example pairs to a new file.
func (u *user) pairs(name string, from, to int) string {
	text := "neutral\tstylized\n"
	for _, row := range u.rows[from:to] {
		text += row.Neutral + "\t" + row.Stylized + "\n"
	}
	path := filepath.Join(u.t.TempDir(), name)
	check(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (u *user) vectorsHold(text string) bool {
	files, _ := filepath.Glob(filepath.Join(u.home, "vectors", "*", "*"))
	return slices.ContainsFunc(files, func(path string) bool {
		data, _ := os.ReadFile(path)
		return bytes.Contains(data, []byte(text))
	})
}

// teach puts a stand-in in the teacher's place. It gets each request's first and last message.
func (u *user) teach(answer func(w http.ResponseWriter, r *http.Request, system, last string)) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct{ Messages []struct{ Content string } }
		if r.Body = io.NopCloser(bytes.NewReader(body)); json.Unmarshal(body, &request) != nil {
			u.teacher.ServeHTTP(w, r)
			return
		}
		answer(w, r, request.Messages[0].Content, request.Messages[len(request.Messages)-1].Content)
	}))
	u.t.Cleanup(server.Close)
	u.env = append(u.env, "OPENAI_BASE_URL="+server.URL+"/v1")
}

// alsoComposeAndJudge has the teacher write a range of the example sentences in turn, know every reference,
// and give 7 to all but one sentence. It returns the count of such requests.
func (u *user) alsoComposeAndJudge(from, to int) *atomic.Int64 {
	var asked, composed atomic.Int64
	u.teach(func(w http.ResponseWriter, r *http.Request, system, last string) {
		content := "I would say 7/10."
		switch {
		case strings.HasPrefix(system, "You imitate"):
			content = u.rows[from+int(composed.Add(1))%(to-from)].Stylized
		case strings.HasPrefix(system, "You mark") && strings.Contains(last, u.rows[400].Neutral):
			content = "It is hard to say."
		case strings.Contains(system, "in the voice of"):
			for _, row := range u.rows {
				if row.Neutral == last {
					content = row.Stylized
				}
			}
		case !strings.HasPrefix(system, "You mark"):
			u.teacher.ServeHTTP(w, r)
			return
		}
		asked.Add(1)
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": content}}}})
	})
	return &asked
}
