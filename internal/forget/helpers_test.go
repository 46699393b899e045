package forget_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

// home has the style "me". Its checkpoints are stand-ins, with a file that is only listed.
type home struct {
	*app.App
	t        *testing.T
	settings []string
	jobs     int
}

func newHome(t *testing.T, settings ...string) *home {
	return &home{App: apptest.Open(t, settings...), t: t, settings: settings}
}

func (h *home) add(rows []corpus.Row) {
	apptest.Must(h.Pairs.Import(h.t.Context(), "me", schemas.OriginImported, rows))(h.t)
}

func (h *home) pairs() int { return len(apptest.Must(h.Pairs.List(h.t.Context(), "me"))(h.t)) }

// begin starts a job on all the pairs.
func (h *home) begin() schemas.Job {
	h.jobs++
	job := schemas.Job{ID: fmt.Sprintf("me-%04d", h.jobs), Model: "me", Sequence: h.jobs, Parent: h.serving("me")}
	var err error
	job.Data, job.Pairs, job.Digest, err = h.Pairs.Pairs.Snapshot(h.t.Context(), "me")
	check(h.t, err)
	check(h.t, topics.Jobs.Publish(h.t.Context(), h.Kafka, job))
	return job
}

// train continues from the served checkpoint. Each is dated before its parent, as by a worker whose clock is behind.
func (h *home) train() string {
	job := h.begin()
	return h.publish(schemas.Checkpoint{Job: job.ID, Model: "me", Data: job.Data, At: int64(100 - job.Sequence), Settings: map[string]string{"started_from": job.Parent}})
}

func (h *home) imported(style, original string) string {
	h.jobs++
	return h.publish(schemas.Checkpoint{Job: fmt.Sprint(style, "-import-", h.jobs), Model: style, Reason: "imported from " + original})
}

func (h *home) publish(k schemas.Checkpoint) string {
	k.ID, k.Kind, k.Status, k.Parent, k.Base = k.Job+"-0000000a", schemas.KindGenerator, schemas.StatusPromoted, h.serving(k.Model), "chosen/base"
	k.Files = []schemas.File{{Path: "model.json", Size: 1}}
	check(h.t, topics.Checkpoints.Publish(h.t.Context(), h.Kafka, k))
	return k.ID
}

func (h *home) serving(style string) string {
	return apptest.Must(h.Catalog.Serving(h.t.Context(), style, schemas.KindGenerator))(h.t).ID
}

func (h *home) forget(source string) forget.Outcome {
	return apptest.Must(h.Forget.Forget(h.t.Context(), "me", source))(h.t)
}

// closed does something to the home between two processes.
func (h *home) closed(do func()) {
	check(h.t, h.Close())
	do()
	h.App = apptest.Beside(h.t, h.App, h.settings...)
}

func (h *home) erase(source string) (report forget.Report) {
	h.closed(func() {
		check(h.t, app.Erase(h.t.Context(), h.Pipeline.Home, h.Settings, io.Discard, "me", source, func(forget.Outcome) {}, func(r forget.Report) { report = r }))
	})
	return report
}

// everything is all the topics, decoded.
func (h *home) everything() string {
	var all strings.Builder
	for _, topic := range topics.All {
		check(h.t, topic.Tail(h.t.Context(), h.Kafka, false, json.NewEncoder(&all)))
	}
	return all.String()
}

// onDisk writes a range of pairs to a file, and reads them back.
func onDisk(t *testing.T, path string, from, to int) (rows []corpus.Row) {
	text := "neutral\tstylized\n"
	for _, row := range apptest.Rows("", from, to) {
		text += row.Neutral + "\t" + row.Stylized + "\n"
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
	check(t, corpus.Options{}.Read(path, corpus.Pairs, func(row corpus.Row) error { rows = append(rows, row); return nil }))
	return rows
}
