//go:build proving

package proving

import (
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
)

// testExpiry lets the broker delete the records that wait for the teacher, past the position that their stage has committed.
func testExpiry(t *testing.T, s *site) {
	const early, all = 10, 40
	s.ingest("pirate", 1, 1+early, "--wait")
	client, partial := s.connect(), s.up(s.home, "--stages", "embed,filter")
	s.ingest("pirate", 1+early, 1+all)
	eventually(t, "a backlog", func() bool { return len(read(t, client, topics.Accepted)) >= all })
	partial.signal(syscall.SIGTERM)
	<-partial.exited

	retain := func(milliseconds string) {
		admin := &kafka.Client{Addr: kafka.TCP(s.kafka.Brokers...), Transport: new(kafka.Transport)}
		answer, err := admin.IncrementalAlterConfigs(t.Context(), &kafka.IncrementalAlterConfigsRequest{Resources: []kafka.IncrementalAlterConfigsRequestResource{{
			ResourceType: kafka.ResourceTypeTopic, ResourceName: s.kafka.Prefix + topics.Accepted.Name,
			Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: "retention.ms", Value: milliseconds}},
		}}})
		check(t, err)
		check(t, answer.Resources[0].Error)
	}
	retain("1")
	eventually(t, "the backlog to expire", func() bool { return len(read(t, client, topics.Accepted)) == 0 })
	retain("3600000")
	if got := s.status().Styles["pirate"].Tally; got != (state.Tally{Sentences: all, Paired: early, Pending: all - early}) {
		t.Fatalf("once the backlog has expired: %+v", got)
	}

	s.up(s.home).await(t, "took up pending sentences")
	eventually(t, "the expired sentences' pairs", func() bool {
		time.Sleep(500 * time.Millisecond)
		return s.status().Styles["pirate"].Paired == all
	})
	s.teacher.with(func() {
		for text, payers := range s.teacher.paid {
			if len(payers) > 1 {
				t.Errorf("%q was paid for %d times", text, len(payers))
			}
		}
	})
}
