//go:build proving

package proving

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// BenchmarkPeersAtAsking has replies take from 0.1 to 1 s. The teacher does the timing, over all but the first and last thousand.
func BenchmarkPeersAtAsking(b *testing.B) {
	const sentences, inFlight, meanLatency, margin = 8000, 256, 0.55, 1000
	var mu sync.Mutex
	var answered []time.Time
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(100*time.Millisecond + rand.N(900*time.Millisecond))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"model":"gpt-4o-mini","object":"chat.completion","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"It is mine."}}],`+
			`"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110}}`)
		mu.Lock()
		defer mu.Unlock()
		answered = append(answered, time.Now())
	}))
	defer server.Close()
	rate := func() (perSecond float64) {
		eventually(b, "the answers", func() bool {
			mu.Lock()
			defer mu.Unlock()
			if len(answered) >= sentences {
				perSecond, answered = (sentences-2*margin)/answered[sentences-margin].Sub(answered[margin]).Seconds(), nil
			}
			return perSecond > 0
		})
		return perSecond
	}

	s := newSite(b, newCluster(b, 1, "", "").up().addresses, newTeacher(b, 0))
	s.settings["kafka.partitions"], s.settings["qdrant.url"], s.settings["llm.base_url"], s.settings["llm.concurrency"] = "1", "", server.URL+"/v1", fmt.Sprint(inFlight)
	var demonstrations []pytorch.Pair
	for n := range 40 {
		demonstrations = append(demonstrations, pytorch.Pair{Neutral: "It is mine.", Stylized: sentence(100_000 + n)})
	}
	s.run("import", "demos", pairsFile(b, demonstrations), "--style", "pirate")
	s.ingest("pirate", 0, sentences)
	before, client := s.up(s.home, "--stages", "embed,filter"), s.connect()
	eventually(b, "the sentences to be accepted", func() bool { return count(b, client, topics.Accepted) >= sentences })
	before.signal(syscall.SIGTERM)
	<-before.exited
	w := s.up(s.home, "--stages", "invert")
	ours := rate()
	w.kill()
	row("Inverse transfer", "the limit", "replies/s", ours, inFlight/meanLatency, ours*meanLatency/inFlight)

	curator := exec.Command(need(b, "IDIOLECT_TEST_CURATOR_PYTHON"), "testdata/curator_peer.py", server.URL+"/v1", fmt.Sprint(sentences), fmt.Sprint(inFlight))
	curator.Env = append(os.Environ(), "TELEMETRY_ENABLED=false", "CURATOR_VIEWER=0", "CURATOR_DISABLE_RICH_DISPLAY=1", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		"HF_HUB_OFFLINE=1", "CURATOR_CACHE_DIR="+b.TempDir(), "HF_HOME="+b.TempDir())
	output(b, curator)
	theirs := rate()
	row("Inverse transfer", "Bespoke Curator", "replies/s", ours, theirs, ours/theirs)
}

// BenchmarkPeersAtTokens counts with GPT-2's vocabulary, and four more for each message. Drafts and second attempts are included.
func BenchmarkPeersAtTokens(b *testing.B) {
	pairs, _, _ := shakespeare(b, "train.tsv", 1200)
	file := pairsFile(b, pairs)
	teacher, err := replay.Load(file)
	check(b, err)
	vocabulary, err := tokenizer.Load(filepath.Join(testkit.Vocabulary(b, "distilbert/distilgpt2"), "tokenizer.json"))
	check(b, err)
	var tokens atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		teacher.ServeHTTP(answer, r)
		type message struct{ Content string }
		var both struct {
			Messages []message
			Choices  []struct{ Message message }
		}
		_, _ = json.Unmarshal(body, &both), json.Unmarshal(answer.Body.Bytes(), &both)
		for _, m := range append(both.Messages, both.Choices[0].Message) {
			tokens.Add(4 + int64(len(vocabulary.EncodePlain(m.Content))))
		}
		_, _ = w.Write(answer.Body.Bytes())
	}))
	defer server.Close()
	perPair := func(settings ...string) float64 {
		s := newSite(b, nil, newTeacher(b, 0))
		s.settings["llm.base_url"], s.settings["embed.model"], s.settings["curate.size"], s.settings["curate.wait"] = server.URL+"/v1", "", "80", "5s"
		delete(s.settings, "llm.pack")
		s.run(append([]string{"ingest", file, "--style", "bard", "--wait"}, settings...)...)
		return float64(tokens.Swap(0)) / float64(s.status().Styles["bard"].Pairs)
	}
	ours, theirs := perPair(), perPair("--set", "llm.pack=1", "--set", "llm.selection=nearest", "--set", "gate.retry=false")
	row("LLM tokens, by default", "8 demonstrations each", "tokens/pair", ours, theirs, ours/theirs)
}

// BenchmarkPeersAtCopying moves the same records from one partition to another, until all are acknowledged.
func BenchmarkPeersAtCopying(b *testing.B) {
	const records, batch = 600_000, 1000
	config := streams.Config{Brokers: newCluster(b, 1, "", "").up().addresses}
	topic := func(name string) streams.Topic[[]byte] {
		return streams.Topic[[]byte]{Name: name, Key: func(value []byte) string { return string(value[:8]) }, Codec: streams.Codec[[]byte]{
			Encode: func(value []byte) ([]byte, error) { return value, nil }, Decode: func(value []byte, _ string) ([]byte, error) { return value, nil },
		}}
	}
	in, out := topic("in"), topic("out")
	client := testkit.Connect(b, config, in, out)
	values := make([][]byte, records)
	for i := range values {
		values[i] = fmt.Append(nil, schemas.SentenceID("pirate", sentence(i)), sentence(i))
	}
	check(b, in.Publish(b.Context(), client, values...))
	// Joining a group is no part of the rate, so the clock starts at the first record out.
	rate := func(run func(context.Context)) float64 {
		ctx, cancel := context.WithCancel(b.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()
		start := count(b, client, out)
		running.Go(func() { run(ctx) })
		eventually(b, "the first record", func() bool { return count(b, client, out) > start })
		first := count(b, client, out)
		return float64(start+records-first) / seconds(func() { eventually(b, "the last", func() bool { return count(b, client, out) >= start+records }) })
	}
	oneLane := func([]byte) string { return "pirate" }
	ways := map[string]func([]byte) string{"The runner, doing nothing": nil, "The same, with a lane for each style": oneLane}
	rates := map[string][]float64{}
	for round := range 4 { // the first warms the broker up
		rates[""] = append(rates[""], rate(func(ctx context.Context) { copyBarely(ctx, config.Brokers, fmt.Sprint("bare", round), batch) }))
		for name, lane := range ways {
			rates[name] = append(rates[name], rate(func(ctx context.Context) {
				_ = streams.Stage[[]byte, []byte]{
					Name: fmt.Sprint("runner", round, lane == nil), In: in, Out: []streams.AnyTopic{out}, Batch: batch, Lane: lane,
					Handle: func(_ context.Context, values [][]byte) ([][]byte, error) { return values, nil },
				}.Run(ctx, client)
			}))
		}
	}
	median := func(name string) float64 { return slices.Sorted(slices.Values(rates[name][1:]))[1] / 1000 }
	for name := range ways {
		row(name, "a bare kafka-go loop", "thousand records/s", median(name), median(""), median(name)/median(""))
	}
}

// copyBarely compresses as the runner does. It needs the records to be a whole number of batches.
func copyBarely(ctx context.Context, brokers []string, group string, batch int) {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: brokers, GroupID: group, Topic: "in", QueueCapacity: batch, MaxWait: 500 * time.Millisecond, CommitInterval: time.Second})
	writer := &kafka.Writer{Addr: kafka.TCP(brokers...), Topic: "out", RequiredAcks: kafka.RequireAll, Compression: kafka.Snappy, BatchSize: batch, BatchTimeout: time.Second}
	defer func() { _, _ = reader.Close(), writer.Close() }()
	for copies := make([]kafka.Message, 0, batch); ; {
		message, err := reader.FetchMessage(ctx)
		if copies = append(copies, kafka.Message{Key: message.Key, Value: message.Value}); err == nil && len(copies) == batch {
			if err, copies = writer.WriteMessages(ctx, copies...), copies[:0]; err == nil {
				err = reader.CommitMessages(ctx, message)
			}
		}
		if err != nil {
			return
		}
	}
}
