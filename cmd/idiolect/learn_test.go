package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/schemas"
)

func TestLearnServesAFirstModelStopsWhereItIsToldAndGoesOnLater(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_TRAIN_BASE="+filepath.Join(trainertest.TinyBases(t, "t5"), "t5"),
		"IDIOLECT_TRAIN_THRESHOLD=30", "IDIOLECT_CURATE_SIZE=8", "IDIOLECT_LLM_PACK=16")
	var hold atomic.Bool
	held, replay := make(chan struct{}), u.teacher
	u.teach(func(w http.ResponseWriter, r *http.Request, _, _ string) {
		if _, sentences := replay.Asked(); sentences >= 30 && hold.Load() {
			<-held
		}
		replay.ServeHTTP(w, r)
	})
	book := u.pirate(0, 90)

	hold.Store(true)
	process := u.command("learn", book, "--style", "pirate", "--sentences", "60")
	log := u.background(process)
	testkit.Eventually(t, "the first model", func() bool { return strings.Contains(log.String(), "Going on with the other 30 sentences") })
	if !regexp.MustCompile(`(?s)Taking the 60 most useful.*60 sentences are too few.*a first model from 30 sentences takes.*Trained \S+ on .*, but it .*copying.*This is a first model`).
		MatchString(log.String()) || strings.Contains(log.String(), "Serving") {
		t.Errorf("a model of random weights was announced so:\n%s", log)
	}
	testkit.Eventually(t, "the rest to be enqueued", func() bool { return u.status().Sentences == 60 })
	first := u.status()
	u.run("transfer", "--style", "pirate", "Hello.")
	check(t, process.Process.Signal(os.Interrupt))
	testkit.Eventually(t, "the stop", func() bool {
		return strings.Contains(log.String(), "finishing the work") || strings.Contains(log.String(), "interrupted")
	})
	hold.Store(false)
	close(held)
	if _ = process.Wait(); !strings.Contains(log.String(), "what was done is kept") {
		t.Errorf("it ended so:\n%s", log)
	}
	if now := u.status(); first.Checkpoint == nil || now.Checkpoint == nil || first.Pending != 30 || now.Paired < first.Paired {
		t.Fatalf("before Ctrl-C %+v, and after it %+v", first, now)
	}

	u.run("learn", book, "--style", "pirate", "--sentences", "75")
	var taken []string
	for _, s := range events[schemas.Sentence](u, "tail", "sentences") {
		taken = append(taken, filepath.Base(s.Source))
	}
	_, asked := replay.Asked()
	if now := u.status(); now.Sentences != 75 || now.Pending != 0 || now.Replies != 75 || asked != 75 || len(taken) != 75 {
		t.Errorf("%d sentences were enqueued and %d asked about, with the ledger at %+v", len(taken), asked, now)
	}
	if !slices.Contains(taken, "lines.txt:90") && !slices.Contains(taken, "lines.txt:89") && !slices.Contains(taken, "lines.txt:88") {
		t.Errorf("they were taken in the file's order: %v", taken)
	}
}

func TestLearnSaysWhatItWillFetchFirstAndKeepsWhatWasPipedIn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in, which lists files and serves none
		switch r.URL.Path {
		case "/api/models/idiolect-tests/listed":
			_, _ = io.WriteString(w, `{"sha":"c0"}`)
		case "/api/models/idiolect-tests/listed/tree/c0":
			_, _ = io.WriteString(w, `[{"path":"model.safetensors","size":2500000000},{"path":"pytorch_model.bin","size":900000000}]`)
		default:
			http.NotFound(w, r)
		}
	}))
	defer hub.Close()
	testkit.Vocabulary(t, "Xenova/all-MiniLM-L6-v2")
	u.env = append(u.env, "HF_ENDPOINT="+hub.URL, "IDIOLECT_TRAIN_BASE=idiolect-tests/listed", "IDIOLECT_TRAIN_THRESHOLD=10")
	text, err := os.ReadFile(u.pirate(0, 40))
	check(t, err)
	_, log, code := u.try(string(text), "learn", "-", "--style", "pirate")
	if code != 1 || !regexp.MustCompile(`(?s)To download, once: .* 2\.5 GB  idiolect-tests/listed.*At a guess.*Fetching idiolect-tests/listed`).MatchString(log) {
		t.Errorf("it exited with %d:\n%s", code, log)
	}
	if requests, _ := u.teacher.Asked(); requests != 0 || u.status().Pending != 40 {
		t.Errorf("%d requests, and %+v", requests, u.status())
	}
	u.fails(1, "40 sentences pending", "learn", u.pirate(0, 60), "--style", "pirate", "--sentences", "20")
}

func TestTheTrainingPathChecksItself(t *testing.T) {
	t.Parallel()
	printed := newUser(t).run("doctor", "--training")
	if !regexp.MustCompile(`^ok +training .*Seq2SeqTrainer.*\nok +resuming .*\nok +adapter .*\nok +adapter export .*\nok +fp32 export .*\nok +int8 export .*\nok +teacher .*\n$`).MatchString(printed) {
		t.Errorf("it printed:\n%s", printed)
	}
	t.Log(printed)
}
