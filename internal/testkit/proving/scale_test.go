//go:build proving

package proving

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

func count[E any](b *testing.B, client *streams.Client, topic streams.Topic[E]) (records int64) {
	ends, err := topic.Ends(b.Context(), client)
	check(b, err)
	for _, end := range ends {
		records += end
	}
	return records
}

// BenchmarkScaleThreeWorkers sets three workers' pairs a second against one's, with a teacher that takes a second.
func BenchmarkScaleThreeWorkers(b *testing.B) {
	s := newSite(b, newCluster(b, 1, "", "").up().addresses, newTeacher(b, time.Second))
	client := s.connect()
	s.ingest("pirate", 1, 10_000)
	rate := func(workers int) float64 {
		for len(s.lives) < workers {
			s.up(b.TempDir()).url(b)
		}
		eventually(b, "every worker to be busy", func() bool { return s.teacher.busy() > 16*(workers-1) && count(b, client, topics.Pairs) > 50 })
		time.Sleep(10 * time.Second)
		before, began := count(b, client, topics.Pairs), time.Now()
		time.Sleep(30 * time.Second)
		return float64(count(b, client, topics.Pairs)-before) / time.Since(began).Seconds()
	}
	one, three := rate(1), rate(3)
	b.ReportMetric(one, "pairs/s-of-one")
	b.ReportMetric(three, "pairs/s-of-three")
	b.ReportMetric(three/one, "ratio")
}

// BenchmarkScaleTrickleBehindFlood sets the time that 20 sentences take behind 50,000 of another style against their time alone.
func BenchmarkScaleTrickleBehindFlood(b *testing.B) {
	s := newSite(b, newCluster(b, 1, "", "").up().addresses, newTeacher(b, time.Second))
	s.up(b.TempDir()).url(b)
	next := 1
	trickle := func() float64 {
		began := time.Now()
		s.ingest("trickle", next, next+20, "--wait")
		next += 20
		return time.Since(began).Seconds()
	}
	trickle() // builds its pool
	alone := trickle()
	s.ingest("flood", 1000, 51_000)
	eventually(b, "the flood to reach the teacher", func() bool { return s.teacher.sentences() > 100 })
	b.ReportMetric(alone, "s-alone")
	b.ReportMetric(trickle(), "s-behind-the-flood")
	b.ReportMetric(float64(s.status().Styles["flood"].Pending)/16, "s-of-flood-left")
}

// BenchmarkScaleHistory measures a worker with 100,000 and with 1,000,000 finished sentences behind it.
// Their records are written straight to the topics, as the stages would have, and 2,000 more go through the stream.
func BenchmarkScaleHistory(b *testing.B) {
	s := newSite(b, newCluster(b, 1, "", "").up().addresses, newTeacher(b, 0))
	client, next := s.connect(), 1
	for _, total := range []int{100_000, 1_000_000} {
		for ; next <= total; next += 2000 {
			writeHistory(b, client, next, next+2000)
		}
		skipHistory(b, s, client)
		timed := func(name string, work func()) {
			began := time.Now()
			work()
			b.ReportMetric(time.Since(began).Seconds(), fmt.Sprint("s-", name, "@", total))
		}
		var w *worker
		if total == 100_000 {
			timed("index-from-nothing", func() { s.status() })
		} else {
			timed("index-the-rest", func() { s.status() })
		}
		timed("restart-to-first-pair", func() {
			before := count(b, client, topics.Pairs)
			w = s.up(s.home)
			s.ingest("pirate", next, next+2000)
			eventually(b, "a pair", func() bool { return count(b, client, topics.Pairs) > before })
		})
		eventually(b, "the new sentences", func() bool { time.Sleep(time.Second); return s.status().Styles["pirate"].Pending == 0 })
		timed("status", func() {
			if next += 2000; s.status().Styles["pirate"].Sentences != next-1 {
				b.Fatalf("status: %+v", s.status())
			}
		})
		b.ReportMetric(w.peakMiB(b), fmt.Sprint("MiB-peak@", total))
		w.signal(syscall.SIGTERM)
		<-w.exited
	}
}

// BenchmarkScaleJob measures a job on 100,000 and on 1,000,000 pairs, until its generator has taken some steps. Its models are tiny stand-ins.
func BenchmarkScaleJob(b *testing.B) {
	brokers := newCluster(b, 1, "", "").up().addresses
	for _, total := range []int{100_000, 1_000_000} {
		s := newSite(b, brokers, newTeacher(b, 0))
		client := s.connect()
		for next := 1; next <= total; next += 2000 {
			writeHistory(b, client, next, next+2000)
		}
		skipHistory(b, s, client)
		s.status() // builds the index
		job, began := start(b, s.command(s.home, "train", "--style", "pirate")), time.Now()
		for stepped := false; !stepped; time.Sleep(2 * time.Second) {
			if !job.running() {
				b.Fatal(job.output())
			}
			stepped = slices.ContainsFunc(read(b, client, topics.Notices), func(n schemas.Notice) bool {
				return strings.HasSuffix(n.Message, schemas.KindGenerator) && n.Step > 50
			})
		}
		b.ReportMetric(time.Since(began).Seconds(), fmt.Sprint("s-to-start@", total))
		b.ReportMetric(job.peakMiB(b), fmt.Sprint("MiB-worker@", total))
		b.ReportMetric(peakMiB(b, job.children()[0]), fmt.Sprint("MiB-trainer@", total))
		job.kill()
	}
}

func writeHistory(b *testing.B, client *streams.Client, from, to int) {
	var sentences []schemas.Sentence
	var replies []schemas.Reply
	var pairs []schemas.Pair
	shown := make([]string, 8)
	for i := range shown {
		shown[i] = schemas.SentenceID("pirate", sentence(i))
	}
	for n := from; n < to; n++ {
		text := sentence(n)
		id := schemas.SentenceID("pirate", text)
		sentences = append(sentences, schemas.Sentence{ID: id, Style: "pirate", Text: text})
		replies = append(replies, schemas.Reply{SentenceID: id, Style: "pirate", Text: text, Demonstrations: shown, PromptTokens: 100})
		pairs = append(pairs, schemas.Pair{SentenceID: id, Style: "pirate", Origin: schemas.OriginTeacher, Neutral: plainly.Replace(text), Stylized: text, Demonstrations: shown})
	}
	check(b, topics.Sentences.Publish(b.Context(), client, sentences...))
	check(b, topics.Replies.Publish(b.Context(), client, replies...))
	check(b, topics.Pairs.Publish(b.Context(), client, pairs...))
}

// skipHistory commits the offsets that the stages would have.
func skipHistory(b *testing.B, s *site, client *streams.Client) {
	sentences, err := topics.Sentences.Ends(b.Context(), client)
	check(b, err)
	pairs, err := topics.Pairs.Ends(b.Context(), client)
	check(b, err)
	admin := &kafka.Client{Addr: kafka.TCP(s.kafka.Brokers...), Transport: new(kafka.Transport)}
	commit := func(stage, topic string, ends []int64) {
		var commits []kafka.OffsetCommit
		for partition, end := range ends {
			commits = append(commits, kafka.OffsetCommit{Partition: partition, Offset: end})
		}
		eventually(b, "a commit", func() bool {
			answer, err := admin.OffsetCommit(b.Context(), &kafka.OffsetCommitRequest{
				GroupID: s.kafka.Prefix + stage, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{s.kafka.Prefix + topic: commits},
			})
			return err == nil && answer.Topics[s.kafka.Prefix+topic][0].Error == nil
		})
	}
	commit("embed", topics.Sentences.Name, sentences)
	commit("accumulate", topics.Pairs.Name, pairs)
	commit("curate.refresh", topics.Pairs.Name, pairs)
}
