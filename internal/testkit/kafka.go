package testkit

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/streams"
)

// Kafka returns a Kafka that is the test's alone: an embedded broker in a folder of its own,
// or a fresh prefix on the cluster that IDIOLECT_TEST_KAFKA names.
func Kafka(t testing.TB) streams.Config {
	t.Helper()
	return streams.Config{Brokers: strings.Fields(os.Getenv("IDIOLECT_TEST_KAFKA")), Dir: t.TempDir(), Prefix: rand.Text() + "."}
}

// Connect opens a client that is closed with the test.
func Connect(t testing.TB, config streams.Config, topics ...streams.AnyTopic) *streams.Client {
	t.Helper()
	client, err := streams.Open(t.Context(), config, topics...)
	Check(t, err)
	t.Cleanup(func() { Check(t, client.Close()) })
	return client
}

// Check ends the test if err is set.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition. Its limit only keeps a broken test from hanging.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
