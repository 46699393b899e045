//go:build proving

package proving

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/segmentio/kafka-go"
	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// upkeep is what an operator does to a running site. Each is met by a kill.
var upkeep = []mishap{
	{"a source is forgotten while it is under way", (*chaos).forget},
	{"a checkpoint is rolled back, and promoted again", (*chaos).rollBack},
	{"pruning is killed, and run again", (*chaos).prune},
	{"kill -9 of a worker among bound topics' records", (*chaos).bind},
}

const burst = 100 // sentences or records

func (c *chaos) killAny() { c.replace(c.random.IntN(len(c.workers)), false) }

// note ingests a file of the style notes.
func (c *chaos) note(name string, first int) (path string) {
	var lines strings.Builder
	for n := range burst {
		lines.WriteString(sentence(first+n) + "\n")
	}
	path = filepath.Join(c.t.TempDir(), name)
	check(c.t, os.WriteFile(path, []byte(lines.String()), 0o600))
	c.run("ingest", path, "--style", "notes", "--layout", "lines")
	return path
}

func (c *chaos) keepNotes() {
	c.note("kept.txt", firstOf["notes"]+c.ingested["notes"])
	c.ingested["notes"] += burst
}

func (c *chaos) trainNotes() (checkpoint string) {
	eventually(c.t, "the notes' pairs", func() bool { time.Sleep(time.Second); return c.status().Styles["notes"].Pending == 0 })
	return strings.TrimSpace(c.run("train", "--style", "notes"))
}

// forget keeps one file of the style notes, and forgets another. The second time, a model has learnt from both.
func (c *chaos) forget() bool {
	c.keepNotes()
	file := c.note(fmt.Sprint("forgotten-", c.forgotten, ".txt"), firstForgotten+c.forgotten)
	var tainted string
	if c.forgotten == burst {
		tainted = c.trainNotes()
	}
	c.forgotten += burst
	c.killAny()
	c.run("forget", "--style", "notes", "--source", file)
	if tainted != "" && c.awaitServed("notes") == tainted {
		c.t.Errorf("%s is served, and has learnt from forgotten sentences", tainted)
	}
	return true
}

// awaitServed returns a style's checkpoint once every worker answers with it.
func (c *chaos) awaitServed(style string) (id string) {
	eventually(c.t, "every worker to serve the checkpoint of "+style, func() bool {
		time.Sleep(500 * time.Millisecond)
		id = *c.status().Styles[style].Checkpoint
		return !slices.ContainsFunc(c.workers, func(w *worker) bool { return w.transfer(c.t, style).Checkpoint != id })
	})
	return id
}

func (c *chaos) rollBack() bool {
	newer := c.status().Styles["trickle"].Checkpoint
	printed, err := c.command(c.home, "checkpoints", "rollback", "--style", "trickle").Output()
	if newer == nil || err != nil { // there is none to go back to yet
		return false
	}
	c.rolledBack = true
	c.killAny()
	if older := strings.TrimSpace(string(printed)); c.awaitServed("trickle") == older { // unless a job has ended meanwhile
		c.run("checkpoints", "promote", *newer)
	}
	c.awaitServed("trickle")
	return true
}

// prune trains the notes until they have a checkpoint to spare, and deletes all but the served one.
func (c *chaos) prune() bool {
	args := []string{"checkpoints", "prune", "--style", "notes", "--set", "checkpoints.keep=0"}
	var doomed []string
	var takes time.Duration
	for len(doomed) == 0 {
		c.keepNotes()
		c.trainNotes()
		began := time.Now()
		doomed, takes = notesCheckpoint.FindAllString(c.run(append(args, "--dry-run")...), -1), time.Since(began)
	}
	if !slices.ContainsFunc(doomed, c.stored) {
		c.t.Errorf("none of %v is in the store before it is pruned", doomed)
	}
	first := start(c.t, c.command(c.home, args...))
	time.Sleep(takes/2 + time.Duration(c.random.Int64N(int64(takes)))) // about when it begins to delete
	first.kill()
	c.run(args...)
	c.killAny()
	if served := c.awaitServed("notes"); slices.ContainsFunc(doomed, c.stored) || !c.stored(served) {
		c.t.Errorf("after pruning %v, the store has one of them or lacks %s", doomed, served)
	}
	return true
}

var notesCheckpoint = regexp.MustCompile(`(?m)^notes-\S+`)

// stored reports whether the store has any file of a checkpoint.
func (c *chaos) stored(id string) bool {
	if c.bucket == nil {
		_, err := os.Stat(filepath.Join(c.home, "checkpoints", id))
		return err == nil
	}
	for object := range c.bucket.ListObjectsIter(c.t.Context(), "models", minio.ListObjectsOptions{Prefix: "chaos/" + id + "/", Recursive: true}) {
		check(c.t, object.Err)
		return true
	}
	return false
}

// The topics of another program's: one is learnt from as the style log, and one is restyled.
func (c *chaos) theirs(name string) streams.Topic[[]byte] {
	return streams.Topic[[]byte]{Name: "/" + c.kafka.Prefix + "shop." + name, Key: func(value []byte) string { return string(value) }, Codec: streams.Codec[[]byte]{
		Encode: func(value []byte) ([]byte, error) { return value, nil }, Decode: func(value []byte, _ string) ([]byte, error) { return value, nil },
	}}
}

func (c *chaos) withTheirs(use func(*streams.Client)) {
	client, err := streams.Open(c.t.Context(), c.kafka, c.theirs("log"), c.theirs("in"), c.theirs("out"))
	check(c.t, err)
	use(client)
	check(c.t, client.Close())
}

// bind gives the workers that start from now on their bindings.
func (c *chaos) bind() bool {
	if prefix := c.kafka.Prefix + "shop."; c.requests == 0 {
		for key, value := range map[string]string{
			"log.topic": prefix + "log", "log.style": "log", "shop.topic": prefix + "in", "shop.results": prefix + "out", "shop.text": "body", "shop.style": "trickle",
		} {
			c.settings["bind."+key] = value
		}
		if c.cluster != nil {
			request := new(kafka.CreateTopicsRequest)
			for _, name := range []string{"log", "in", "out"} {
				request.Topics = append(request.Topics, kafka.TopicConfig{Topic: prefix + name, NumPartitions: 3, ReplicationFactor: 3})
			}
			eventually(c.t, "their topics", func() bool {
				answer, err := (&kafka.Client{Addr: kafka.TCP(c.kafka.Brokers...), Transport: new(kafka.Transport)}).CreateTopics(c.t.Context(), request)
				return err == nil && answer.Errors[prefix+"out"] == nil
			})
		}
	}
	i := c.random.IntN(len(c.workers))
	c.replace(i, false)
	c.workers[i].url(c.t)
	var lines [][]byte
	var records []streams.Record
	for n := range burst {
		lines = append(lines, []byte(sentence(firstOf["log"]+c.requests+n)))
		// Each key has long records, short ones and tombstones, which go in three lanes.
		record := streams.Record{Topic: c.theirs("in").Name, Key: fmt.Append(nil, n%20)}
		if n%3 < 2 {
			record.Value = fmt.Appendf(nil, `{"body": "It is mine.%s"}`, strings.Repeat(" ", 1000*(1-n%3)))
		}
		records = append(records, record)
	}
	c.withTheirs(func(client *streams.Client) {
		check(c.t, c.theirs("log").Publish(c.t.Context(), client, lines...))
		check(c.t, client.Write(c.t.Context(), records...))
	})
	c.requests, c.ingested["log"] = c.requests+burst, c.requests+burst
	time.Sleep(time.Duration(c.random.Int64N(int64(time.Second))))
	return c.replace(i, false)
}

// auditBound allows a result to come again. A key's results must first come in its records' order, and end with its last record's.
func (c *chaos) auditBound() {
	if c.requests == 0 {
		return
	}
	c.withTheirs(func(client *streams.Client) {
		eventually(c.t, "the bound topic to be finished", func() bool {
			time.Sleep(500 * time.Millisecond)
			_, lag, err := c.theirs("in").Consumed(c.t.Context(), client, "serve.bind.shop")
			return err == nil && lag == 0
		})
		want, first, last, results := map[string][]string{}, map[string][]string{}, map[string]string{}, 0
		check(c.t, c.theirs("in").Scan(c.t.Context(), client, func(value []byte, r streams.Record) error {
			want[string(r.Key)] = append(want[string(r.Key)], fmt.Sprintf("%d:%d %t", r.Partition, r.Offset, len(value) > 0))
			return nil
		}))
		check(c.t, c.theirs("out").Scan(c.t.Context(), client, func(value []byte, r streams.Record) error {
			key, restyled := string(r.Key), gjson.GetBytes(value, "restyled").Type == gjson.String
			source := slices.IndexFunc(r.Headers, func(h streams.Header) bool { return h.Key == "idiolect.source" })
			if results++; source < 0 || restyled != (len(value) > 0) {
				return fmt.Errorf("a result is %s, with the headers %s", value, r.Headers)
			}
			if last[key] = fmt.Sprintf("%s %t", r.Headers[source].Value, restyled); !slices.Contains(first[key], last[key]) {
				first[key] = append(first[key], last[key])
			}
			return nil
		}))
		for key, records := range want {
			if !slices.Equal(first[key], records) || last[key] != records[len(records)-1] {
				c.t.Errorf("key %s has the records %q; its results first came as %q, and end with %q", key, records, first[key], last[key])
			}
		}
		c.t.Logf("%d results answer the bound topic's %d records, of %d keys", results, c.requests, len(want))
	})
}

// auditForgotten returns what the teacher was paid for the forgotten sentences.
func (c *chaos) auditForgotten() (tokens int64) {
	gone := map[string]bool{}
	for n := range c.forgotten {
		gone[schemas.SentenceID("notes", sentence(firstForgotten+n))] = true
	}
	if c.forgotten > 0 && strings.Contains(c.run("export", "pairs", "--style", "notes", "--format", "tsv"), fmt.Sprint(" ", firstForgotten/10_000)) {
		c.t.Error("a forgotten sentence has a pair")
	}
	paid := map[string]bool{}
	for _, reply := range read(c.t, c.client, topics.Replies) {
		if key := fmt.Sprint(reply.SentenceID, reply.Revision, reply.Attempt); gone[reply.SentenceID] && !paid[key] {
			paid[key], tokens = true, tokens+int64(reply.PromptTokens+reply.CompletionTokens)
		}
	}
	return tokens
}
