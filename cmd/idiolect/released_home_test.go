package main

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/schemas"
)

// Each archive is a home that testdata/release/write-home.sh had a release write, with what that release printed of it.
func TestAReleasedHomeOpensWholeServesAndTrainsOn(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"fbbd073", "109caa6"} {
		u, folder := newUser(t), t.TempDir()
		check(t, exec.Command("tar", "--extract", "--gzip", "--file", "testdata/release/"+release+".tar.gz", "--directory", folder).Run())
		printed := func(name string) string {
			text, err := os.ReadFile(filepath.Join(folder, "printed", name))
			check(t, err)
			return string(text)
		}
		teacher, err := replay.Load(filepath.Join(folder, "all.tsv"))
		check(t, err)
		u.teacher = teacher
		u.teach(func(w http.ResponseWriter, r *http.Request, _, _ string) { teacher.ServeHTTP(w, r) })
		u.env = append(u.env, "IDIOLECT_HOME="+filepath.Join(folder, "home"), "IDIOLECT_KAFKA_BROKERS=", "IDIOLECT_KAFKA_PREFIX=idiolect.")

		for name, args := range map[string]string{
			"status": "status --json", "checkpoints": "checkpoints list --json", "pairs": "export pairs --style bard", "demos": "export demos --style bard",
		} {
			was, is := jsonValues(t, printed(name)), jsonValues(t, u.run(strings.Fields(args)...))
			if strings.HasPrefix(args, "export") { // that release wrote them as they had arrived, which differed from run to run
				slices.SortStableFunc(was, bySentence)
				slices.SortStableFunc(is, bySentence)
			}
			if !within(was, is) {
				t.Errorf("%s printed\n%v\nand now prints\n%v", args, was, is)
			}
		}
		before := events[status.Status](u, "status", "--json")[0].Styles
		served := events[schemas.TransferResult](u, "transfer", "--style", "bard", "--scores", "You have the red horse.")[0]
		if served.Text+"\n" != printed("transfer") || !strings.HasPrefix(served.Text, "Thou") || !strings.HasPrefix(served.Checkpoint, "bard-0001-") {
			t.Errorf("after the rollback, it serves %+v", served)
		}

		if exported := filepath.Join(folder, "exported"); release != "fbbd073" { // which had no such export
			away := newUser(t)
			away.run("import", "model", exported, "--style", "salt")
			for _, from := range [][]string{{"--model", exported}, {"--style", "salt"}} {
				if got := away.run(append([]string{"transfer", "You have the red horse."}, from...)...); got != printed("transfer") {
					t.Errorf("its exported model, with %v, writes %q", from, got)
				}
			}
		}

		u.run("budget", "--style", "parked", "--tokens", "0")
		u.run("ingest", u.file("Thou hast the new boat."), "--style", "parked", "--wait")
		parked := events[status.Status](u, "status", "--json")[0].Styles["parked"]
		if requests, _ := teacher.Asked(); parked.Paired != 12 || before["parked"].Replies <= before["parked"].Paired || requests != 12-before["parked"].Replies {
			t.Errorf("%d requests took %+v to %+v", requests, before["parked"], parked)
		}

		u.run("import", "pairs", u.file("neutral\tstylized", "You have the new key.\tThou hast the new key."), "--style", "bard")
		u.run("train", "--style", "bard")
		if c := u.lastCheckpoint(); c.Job != "bard-0003" || c.Settings["started_from"] != served.Checkpoint || c.Pairs != before["bard"].Pairs+1 || c.Status == schemas.StatusFailed {
			t.Errorf("training on gave %+v", c)
		}
	}
}

func bySentence(a, b any) int {
	return strings.Compare(a.(map[string]any)["sentence_id"].(string), b.(map[string]any)["sentence_id"].(string))
}

func jsonValues(t *testing.T, lines string) (values []any) {
	for line := range strings.Lines(lines) {
		values = append(values, nil)
		check(t, json.Unmarshal([]byte(line), &values[len(values)-1]))
	}
	return values
}

// within lets a later release add fields to objects, and change nothing else.
func within(was, is any) bool {
	switch was := was.(type) {
	case map[string]any:
		now, ok := is.(map[string]any)
		for key, value := range was {
			_, has := now[key]
			ok = ok && has && within(value, now[key])
		}
		return ok
	case []any:
		now, ok := is.([]any)
		return ok && slices.EqualFunc(was, now, within)
	}
	return reflect.DeepEqual(was, is)
}
