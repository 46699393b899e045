// Package apptest gives a test the real services, on a broker and a home of its own.
package apptest

import (
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

// Open takes settings as key=value. The gate has no NLI model unless they name one.
func Open(t testing.TB, settings ...string) *app.App {
	kafka := testkit.Kafka(t)
	return open(t, kafka.Dir, strings.Join(kafka.Brokers, ","), kafka.Prefix, settings)
}

// Beside opens what another process on the same home would, with settings of its own.
func Beside(t testing.TB, a *app.App, settings ...string) *app.App {
	c := a.Settings
	return open(t, a.Pipeline.Home, strings.Join(c.KafkaBrokers, ","), c.KafkaPrefix, settings)
}

func open(t testing.TB, home, brokers, prefix string, settings []string) *app.App {
	t.Helper()
	usual := []string{"kafka.brokers=" + brokers, "kafka.prefix=" + prefix, "gate.nli_model=none", "curate.wait=0s", "train.device=cpu"}
	c, err := config.Load(config.Files{}, nil, append(usual, settings...))
	testkit.Check(t, err)
	a, err := app.Open(t.Context(), home, c, io.Discard)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, a.Close()) })
	return a
}

// Rows returns a range of trainertest's pairs, as if read from a file of that name.
func Rows(file string, from, to int) (rows []corpus.Row) {
	for i, pair := range trainertest.Pairs(to)[from:] {
		rows = append(rows, corpus.Row{Place: corpus.Place{File: file, Line: i + 1}, Neutral: pair.Neutral, Stylized: pair.Stylized})
	}
	return rows
}

// Must is for a call that has one result and should not fail: Must(call())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		testkit.Check(t, err)
		return value
	}
}

// Teacher returns the settings for a stand-in that knows the neutral sides of the first 400 rows.
func Teacher(t testing.TB) []string {
	teacher := replay.Of(Rows("", 0, 400))
	server := httptest.NewServer(teacher)
	t.Cleanup(server.Close)
	return []string{fmt.Sprintf("llm.base_url=%s/v1", server.URL), "llm.pack=1"}
}
