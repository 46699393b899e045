package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

func (u *user) write(path, text string) string {
	check(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (u *user) read(path string) string {
	text, err := os.ReadFile(path)
	check(u.t, err)
	return string(text)
}

func (u *user) post(url string, body any) (status int, result schemas.TransferResult) {
	data, err := json.Marshal(body)
	check(u.t, err)
	response, err := http.Post(url, "", strings.NewReader(string(data)))
	check(u.t, err)
	check(u.t, json.NewDecoder(response.Body).Decode(&result))
	check(u.t, response.Body.Close())
	return response.StatusCode, result
}

// The model knows the example pairs by heart.
func TestDocumentsAreRestyledAtHomeAndAway(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.startFromATaughtBase()
	u.run("import", "pairs", u.pairs("pairs.tsv", 0, 60), "--style", "pirate")
	u.run("train", "--style", "pirate")
	plain := u.rows[0].Neutral
	styled := strings.TrimSpace(u.run("transfer", "--style", "pirate", plain))
	if styled == plain {
		t.Fatalf("the model copies %q", plain)
	}
	checkFiles(u, plain, styled)
	checkFolders(u, plain, styled)
	checkReview(u, plain, styled)
	checkPortable(u, plain, styled)
}

func checkFiles(u *user, plain, styled string) {
	t, in, out := u.t, u.t.TempDir(), filepath.Join(u.t.TempDir(), "new")
	forms := map[string]string{
		"guide.md": "- **%[1]s**\n\n> %[2]s\n\n```\n%[2]s\n```\n", "a/strings.json": `{"%[2]s": "<color=red>%[1]s</color>"}`,
		"sheet.csv": "voice;line;note\r\npirate;\"%[1]s\";\"%[2]s\"\r\n", "logo.png": "%[2]s%[2]s",
	}
	for name, form := range forms {
		u.write(filepath.Join(in, name), fmt.Sprintf(form, plain, plain))
	}
	u.fails(1, `starts "voice;line;note"`, "transfer", "--style", "pirate", "--input", in, "--output", out)
	u.run("transfer", "--style", "pirate", "--input", in, "--output", out, "--column", "line")
	for name, form := range forms {
		if got := u.read(filepath.Join(out, name)); got != fmt.Sprintf(form, styled, plain) {
			t.Errorf("%s became %q", name, got)
		}
	}
	sheet, want := filepath.Join(in, "sheet.csv"), u.read(filepath.Join(out, "sheet.csv"))
	if got := u.run("transfer", "--input", sheet, "--column", "line", "--style-column", "voice"); got != want {
		t.Errorf("by its column of styles, the sheet became %q", got)
	}
	unknown := u.write(filepath.Join(in, "unknown.csv"), "voice,line\nbard,Go home.\n")
	u.fails(1, "style bard", "transfer", "--input", unknown, "--column", "line", "--style-column", "voice", "--output", filepath.Join(out, "sheet.csv"))
	if left, _ := os.ReadDir(out); u.read(filepath.Join(out, "sheet.csv")) != want || len(left) != len(forms) {
		t.Errorf("a failure left %v", left)
	}
	u.fails(2, "--input", "transfer", "--style", "pirate", "--column", "line")
	if _, log, _ := u.try("", "transfer", "--style", "pirate", sheet); !strings.Contains(log, "--input "+sheet) {
		t.Errorf("a file's name got no hint: %s", log)
	}

	_, _, base := u.up("--stages", "serve")
	request := schemas.TransferRequest{ID: "1", Text: u.read(sheet), Format: "csv", Column: "line", StyleColumn: "voice"}
	client, err := streams.Open(t.Context(), u.kafka)
	check(t, err)
	defer func() { check(t, client.Close()) }()
	check(t, topics.TransferRequests.Publish(t.Context(), client, request))
	testkit.Eventually(t, "its result", func() bool { return u.run("tail", "transfer.results") != "" })
	if _, direct := u.post(base+"/v1/transfer", request); direct.Text != want || events[schemas.TransferResult](u, "tail", "transfer.results")[0].Text != want {
		t.Errorf("over HTTP: %+v; over Kafka: %s", direct, u.run("tail", "transfer.results"))
	}
	if status, r := u.post(base+"/v1/transfer", schemas.TransferRequest{Style: "pirate", Text: "{", Format: "json"}); status != 400 || !strings.Contains(r.Message, "not JSON") {
		t.Errorf("a broken document got %d %+v", status, r)
	}
}

func checkPortable(u *user, plain, styled string) {
	t, folder := u.t, filepath.Join(u.t.TempDir(), "model")
	u.run("correct", "--style", "pirate", "Good day.", "Ahoy.")
	term := "protect.terms=" + strings.Fields(u.rows[1].Neutral)[1]
	u.run("export", "model", "--style", "pirate", "--format", "onnx", "--output", folder, "--set", term)
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (strings.Contains(path, "weights") || strings.Contains(u.read(filepath.Join(folder, path)), u.rows[0].Stylized)) {
			t.Errorf("%s has left home", path)
		}
		return err
	}))
	sums := exec.Command("sha256sum", "--check", "SHA256SUMS")
	sums.Dir = folder
	check(t, sums.Run())
	lines := strings.Join([]string{plain, u.rows[1].Neutral, "Good day.", ""}, "\n")
	want, _, _ := u.try(lines, "transfer", "--style", "pirate", "--set", term)

	away := newUser(t)
	home := away.env
	away.env = append(slices.Clone(home), "IDIOLECT_KAFKA_BROKERS=", "IDIOLECT_HOME="+filepath.Join(away.home, "absent"), "IDIOLECT_PYTHON_INTERPRETER=absent")
	if got, log, _ := away.try(lines, "transfer", "--model", folder); got != want || !strings.HasSuffix(got, "Ahoy.\n") {
		t.Errorf("away it writes %q, and at home %q: %s", got, want, log)
	}
	older := filepath.Join(t.TempDir(), "older") // as a release wrote it, naming no judge
	check(t, os.CopyFS(older, os.DirFS(folder)))
	u.write(filepath.Join(older, "serving.json"), strings.ReplaceAll(u.read(filepath.Join(older, "serving.json")), `"check_model"`, `"other"`))
	u.write(filepath.Join(older, "SHA256SUMS"), fmt.Sprintf("%x  serving.json\n", sha256.Sum256([]byte(u.read(filepath.Join(older, "serving.json"))))))
	if got, log, _ := away.try(lines, "transfer", "--model", older, "--set", "gate.nli_model="); got != want || strings.Count(log, "rules alone") != 1 {
		t.Errorf("without a judge it writes %q: %s", got, log)
	}
	away.fails(1, "only the style pirate", "transfer", "--model", folder, "--style", "bard", plain)
	log, ready := away.background(away.command("up", "--model", folder)), regexp.MustCompile(`http=(\S+)`)
	testkit.Eventually(t, "up", func() bool { return ready.MatchString(log.String()) })
	if _, r := away.post(ready.FindStringSubmatch(log.String())[1]+"/v1/transfer", map[string]string{"style": "pirate", "text": plain}); r.Text != styled {
		t.Errorf("up --model answers %+v", r)
	}
	if _, err := os.Stat(filepath.Join(away.home, "absent")); err == nil {
		t.Error("it has made a home")
	}
	if got, err := exec.Command("go", "run", "../../examples/restyle", folder, plain).Output(); err != nil || string(got) != styled+"\n" {
		t.Errorf("the example writes %q, %v", got, err)
	}

	away.env = home
	away.run("import", "model", folder, "--style", "salt")
	if got, log, _ := away.try(lines, "transfer", "--style", "salt", "--set", term); got != want {
		t.Errorf("imported, it writes %q: %s", got, log)
	}
	away.fails(1, "only for serving", "export", "model", "--style", "salt", "--output", t.TempDir())
	away.startFromATaughtBase()
	away.run("import", "pairs", away.pairs("pairs.tsv", 0, 20), "--style", "salt")
	away.run("train", "--style", "salt")
	away.run("import", "model", folder, "--style", "salt")
	away.run("forget", "--style", "salt")
	away.fails(1, "no model yet", "transfer", "--style", "salt", plain)

	u.write(filepath.Join(folder, "generator", "model.json"), "{}")
	away.fails(1, "generator/model.json", "transfer", "--model", folder, plain)
}

// checkSpans needs a real model, which can read what it was not trained on.
func checkSpans(u *user) {
	wanted := map[string][]string{
		"Hello $player, where is your %1$s?":                           {"$player", "%1$s"},
		"You can run `a , b. C` on https://a.org/x?y=1 with 5 GB.":     {"`a , b. C`", "https://a.org/x?y=1", "5 GB"},
		"# <color=red>You are <b>late</b> for the Acme Party.</color>": {"# <color=red>", "<b>", "</b>", "Acme Party", "</color>"},
	}
	changed := 0
	for text, kept := range wanted {
		got := u.run("transfer", "--style", "pirate", "--set", "protect.terms=Acme Party", "--strength", "1", text)
		if got != text+"\n" {
			changed++
		}
		if slices.ContainsFunc(kept, func(span string) bool { return strings.Count(got, span) != 1 }) || text[0] == '#' && !strings.HasPrefix(got, kept[0]) {
			u.t.Errorf("%q became %q", text, got)
		}
	}
	if changed == 0 {
		u.t.Error("none of the sentences with spans was restyled")
	}
	if r := u.transferAll([]string{"Где твои деньги?"})[0]; r.Text != "Где твои деньги?" || r.Skipped != 1 {
		u.t.Errorf("another language gives %+v", r)
	}
}
