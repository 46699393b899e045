package main

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// A tiny model with random weights stands in for the default base, as a folder of that name in the working one.
// It needs more training than the real one, and knows no everyday sentence. All else is as a user has it.
func TestTheDefaultJobServesAnAdapterAtHomeAndAway(t *testing.T) {
	t.Parallel()
	u, english, rows := newUser(t), language.Of(language.English), apptest.Rows("", 0, 400)
	u.dir = t.TempDir()
	base := filepath.Join(u.dir, english.Teacher)
	check(t, os.CopyFS(base, os.DirFS(filepath.Join(trainertest.SmallCausalBases(t, trainertest.Pairs(399), "llama"), "llama"))))
	teacher := replay.Of(rows)
	u.teach(func(w http.ResponseWriter, r *http.Request, _, _ string) { teacher.ServeHTTP(w, r) })
	u.env = append(u.env, "IDIOLECT_GATE_NLI_MODEL=", "IDIOLECT_TRAIN_EPOCHS=24", "IDIOLECT_TRAIN_LEARNING_RATE=0.005", "IDIOLECT_PROMOTE_CONFIDENCE=1")
	u.run("learn", u.file(corpus.Texts(rows)...), "--style", "bard")

	first, plain, styled := u.lastCheckpoint(), rows[0].Neutral, rows[0].Stylized
	_, examined := first.Scores["success"]
	if first.Base != english.Teacher || first.Status != schemas.StatusPromoted || !examined || first.Settings["check_model"] != english.Entailment ||
		slices.ContainsFunc(first.Files, func(f schemas.File) bool { return strings.HasSuffix(f.Path, ".onnx") || f.Path == "model.safetensors" }) {
		t.Fatalf("the job gave %+v", first)
	}
	noPython := []string{"--set", "python.interpreter=absent"}
	if got := u.run(append(noPython, "transfer", "--style", "bard", plain)...); got != styled+"\n" {
		t.Fatalf("it writes %q", got)
	}
	if r := events[schemas.TransferResult](u, "transfer", "--style", "bard", "--scores", "You have the violin.")[0]; r.Text != "You have the violin." || r.Skipped != 1 {
		t.Errorf("a sentence that it cannot write gives %+v", r)
	}
	if _, log, _ := u.try("You have the violin.\nYou have the violin.\n", "transfer", "--style", "bard"); strings.Count(log, "stay as they were") != 1 || !strings.Contains(log, "were: 2.") {
		t.Errorf("the sentences that stay are not counted once: %s", log)
	}
	guide := u.write(filepath.Join(t.TempDir(), "guide.md"), "- **"+plain+"**\n")
	if got := u.run("transfer", "--style", "bard", "--input", guide, "--strength", "0.6"); got != "- **"+styled+"**\n" {
		t.Errorf("a document became %q", got)
	}
	checkAdaptersSwap(u, first, plain)
	checkAdapterInPEFT(u, styled)
	checkDistilling(u, rows, first)
	checkAdapterAway(u, base, plain, styled)
}

func checkAdaptersSwap(u *user, first schemas.Checkpoint, plain string) {
	process, _, address := u.up("--stages", "serve")
	serving := func(id string) {
		testkit.Eventually(u.t, id+" to serve", func() bool {
			_, r := u.post(address+"/v1/transfer", schemas.TransferRequest{Style: "bard", Text: plain, Alternatives: 2})
			return r.Checkpoint == id && r.Error == ""
		})
	}
	serving(first.ID)
	u.run("import", "pairs", u.file("neutral\tstylized", "You have the old old key.\tThou hast the old old key."), "--style", "bard")
	u.run("train", "--style", "bard", "--set", "train.epochs=1", "--set", "train.learning_rate=0")
	second := u.lastCheckpoint()
	if second.Settings["started_from"] != first.ID || second.Losses[0] > first.Losses[0]/4 { // from the base, it would start as high
		u.t.Errorf("the second job gave %+v", second)
	}
	serving(second.ID)
	u.run("checkpoints", "rollback", "--style", "bard")
	serving(first.ID)
	check(u.t, process.Process.Signal(os.Interrupt))
	_ = process.Wait()
}

// checkDistilling leaves the adapter serving again.
func checkDistilling(u *user, rows []corpus.Row, adapter schemas.Checkpoint) {
	var own []string
	for _, row := range rows[:40] {
		own = append(own, row.Neutral)
	}
	small := trainertest.SmallBase(u.t, trainertest.Pairs(399))
	distill := []string{"distill", "--style", "bard", "--base", small, "--plain", u.file(own...), "--set", "train.epochs=2", "--set", "gate.nli_model=none"}
	u.fails(1, "takes an adapter", "distill", "--style", "bard", "--base", adapter.Base)
	u.run(distill...)
	compact := u.lastCheckpoint()
	if compact.Base != small || compact.Status != schemas.StatusPromoted || !strings.Contains(compact.Reason, "times the adapter's pace") || compact.Settings["distilled_pairs"] == "" {
		u.t.Errorf("distilling gave %+v", compact)
	}
	if !slices.ContainsFunc(events[schemas.Pair](u, "export", "pairs", "--style", "bard"), func(p schemas.Pair) bool {
		return p.Origin == schemas.OriginDistilled && p.Teacher == adapter.ID &&
			slices.ContainsFunc(rows, func(row corpus.Row) bool { return p.Neutral == row.Neutral && p.Stylized == row.Stylized })
	}) {
		u.t.Error("none of the user's sentences has a distilled pair")
	}
	if id, log, _ := u.try("", distill...); id != compact.ID+"\n" || !strings.Contains(log, "of 0 new sentences") {
		u.t.Errorf("a second run gave %s%s", id, log)
	}
	u.run("checkpoints", "rollback", "--style", "bard")
}

// checkAdapterInPEFT runs the card's own example, on a sentence that the stand-in knows.
func checkAdapterInPEFT(u *user, styled string) {
	folder := filepath.Join(u.t.TempDir(), "peft")
	u.run("export", "model", "--style", "bard", "--format", "peft", "--output", folder)
	if base := language.Of(language.English).Teacher; !strings.Contains(u.read(filepath.Join(folder, "adapter_config.json")), base) {
		u.t.Error("the adapter does not name its base")
	}
	u.run("export", "model", "--style", "bard", "--format", "gguf", "--output", folder+"-gguf")
	if !strings.HasPrefix(u.read(filepath.Join(folder+"-gguf", "model.gguf")), "GGUF") || !strings.Contains(u.read(filepath.Join(folder+"-gguf", "README.md")), "checks do not travel") {
		u.t.Error("there is no GGUF file, or its card hides that the checks stay behind")
	}
	example := regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(u.read(filepath.Join(folder, "README.md")))[1]
	python := exec.Command(testkit.Python(u.t), "-c", "import sys; folder = sys.argv[1]\n"+strings.Replace(example, "Where are you going?", "You have the old horse.", 1), folder)
	python.Dir, python.Env = u.dir, append(os.Environ(), "HF_HUB_OFFLINE=1")
	if got, err := python.Output(); err != nil || string(got) != styled+"\n" {
		u.t.Errorf("the card's example writes %q, %v", got, err)
	}
}

func checkAdapterAway(u *user, base, plain, styled string) {
	t, folder := u.t, filepath.Join(u.t.TempDir(), "model")
	u.run("correct", "--style", "bard", "Write to me at ann@example.com.", "Write thou to me at ann@example.com.")
	u.run("export", "model", "--style", "bard", "--format", "onnx", "--output", folder)
	if strings.Contains(u.read(filepath.Join(folder, "serving.json")), "example.com") {
		t.Error("a correction's contact details have left home")
	}
	var manifest struct {
		Sum string `json:"base_sha256"`
	}
	check(t, json.Unmarshal([]byte(u.read(filepath.Join(folder, "generator", "model.json"))), &manifest))
	uncache := func() { check(t, os.RemoveAll(filepath.Join(testkit.Cache(t).Dir, "models", "bases", manifest.Sum))) }
	t.Cleanup(uncache)
	if judge, _ := fs.Glob(os.DirFS(folder), "judge/onnx/model.onnx"); len(judge) == 0 {
		t.Error("its judge has not left home with it")
	}

	uncache()
	u.write(filepath.Join(base, "model.safetensors"), u.read(filepath.Join(base, "model.safetensors"))+" ")
	u.fails(1, "not those that the adapter was trained on", "transfer", "--style", "bard", plain)

	away, hub := newUser(t), httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	away.env = append(away.env, "IDIOLECT_GATE_NLI_MODEL=", "IDIOLECT_PYTHON_INTERPRETER=absent", "HF_ENDPOINT="+hub.URL)
	if got := away.run("transfer", "--model", folder, plain); got != styled+"\n" {
		t.Errorf("away it writes %q", got)
	}
	away.run("import", "model", folder, "--style", "salt")
	check(t, os.RemoveAll(folder))
	check(t, os.RemoveAll(filepath.Join(testkit.Cache(t).Dir, "models", "bases", manifest.Sum, inference.BaseVersion)))
	if got := away.run("transfer", "--style", "salt", plain); got != styled+"\n" {
		t.Errorf("imported, it writes %q", got)
	}
}
