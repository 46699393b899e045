//go:build proving

package proving

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/streams"
)

var (
	seed      = flag.Uint64("seed", 1, "chooses the order and the victims of the faults")
	sentences = flag.Int("sentences", 200_000, "how many to stream in")
	faults    = flag.Int("faults", 100, "how many to cause; each kind comes once before any comes again")
	longCall  = flag.Duration("long-call", time.Minute, "how long the teacher takes while workers join and leave")
)

const (
	concurrency = 64
	usualDelay  = 50 * time.Millisecond
)

// firstOf numbers each style's sentences apart, since the teacher's bill goes by text.
var firstOf = map[string]int{"flood": 1, "trickle": 10_000_001, "notes": 20_000_001, "log": 30_000_001}

const firstForgotten = 40_000_001

// chaos is a site that faults are caused in. Nine sentences in ten are of the style flood, and the rest of trickle.
type chaos struct {
	*site
	random              *rand.Rand
	client              *streams.Client
	workers             []*worker
	thresholds          map[string]int
	ingested            map[string]int // by style
	poisons             int
	forgotten, requests int // sentences of the style notes, and records of the bound topic
	rolledBack          bool
	demanded            []string // the ids of the requests for a job
	caused              map[string]int

	cluster       *cluster // these are nil on the embedded broker
	qdrant, store *link
	bucket        *minio.Client
	disk          string // a small file system that holds the first worker's home, if one can be mounted
}

func newChaos(t *testing.T, brokers []string) *chaos {
	c := &chaos{
		site: newSite(t, brokers, newTeacher(t, usualDelay)), random: rand.New(rand.NewPCG(*seed, 0)),
		thresholds: map[string]int{"flood": *sentences / 4, "trickle": *sentences / 20}, ingested: map[string]int{}, caused: map[string]int{},
	}
	delete(c.settings, "train.threshold") // each style has its own
	c.settings["train.base"] = models(t, "causal")
	c.settings["llm.concurrency"], c.settings["train.batch_size"] = fmt.Sprint(concurrency), "128"
	return c
}

func TestChaosOnACluster(t *testing.T) {
	cluster := newCluster(t, 3, "", "")
	c := newChaos(t, cluster.addresses)
	s3, bucket := seaweed(t)
	c.cluster, c.bucket = cluster, bucket
	c.qdrant, c.store = newLink(t, strings.TrimPrefix(c.settings["qdrant.url"], "http://")), newLink(t, s3)
	c.settings["qdrant.url"] = "http://" + c.qdrant.address
	c.settings["checkpoints.url"], c.settings["checkpoints.endpoint"] = "s3://models/chaos", "http://"+c.store.address
	c.workers = []*worker{c.up(c.mountDisk()), c.up(t.TempDir()), c.up(t.TempDir())}
	c.workers[0].await(t, "cannot use Kafka") // they start before the cluster
	cluster.up()
	c.unleash(clusterFaults)
}

func TestChaosOnTheEmbeddedBroker(t *testing.T) {
	c := newChaos(t, nil)
	c.home = c.mountDisk()
	c.kafka.Dir = filepath.Join(c.home, "broker")
	c.workers = []*worker{c.up(c.home)}
	c.unleash(embeddedFaults)
}

// unleash streams a share of the sentences in before each fault, so that every fault meets work under way.
func (c *chaos) unleash(kinds []mishap) {
	began := time.Now()
	c.t.Logf("seed %d", *seed)
	for _, w := range c.workers {
		w.url(c.t)
	}
	if c.cluster != nil {
		c.client = c.connect()
	}
	var plan []mishap
	for len(plan) < *faults {
		round := slices.Concat(kinds, upkeep)
		c.random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		plan = append(plan, round...)
	}
	for i, fault := range plan[:*faults] {
		share := *sentences / *faults
		// Keeping within two shares of the input spreads the faults over the whole stream.
		goal := max(c.teacher.sentences(), share*(i-1))
		c.feed(*sentences * (i + 1) / *faults)
		eventually(c.t, "the stream to move", func() bool { return c.teacher.sentences() > goal })
		time.Sleep(time.Duration(c.random.Int64N(int64(400 * time.Millisecond))))
		c.t.Logf("%4.0fs, %6d sentences asked about: %s", time.Since(began).Seconds(), c.teacher.sentences(), fault.name)
		if fault.cause(c) {
			c.caused[fault.name]++
		}
		c.expectRunning()
	}
	c.audit()
	c.damageACheckpoint()
	c.expectNoSecrets()
	total := 0
	for _, name := range slices.Sorted(maps.Keys(c.caused)) {
		total += c.caused[name]
		c.t.Logf("%3d times: %s", c.caused[name], name)
	}
	c.t.Logf("%d faults in %v", total, time.Since(began).Round(time.Second))
}

func (c *chaos) feed(total int) {
	for style, goal := range map[string]int{"flood": total - total/10, "trickle": total / 10} {
		first := firstOf[style]
		c.ingest(style, first+c.ingested[style], first+goal, "--set", fmt.Sprint("train.threshold=", c.thresholds[style]))
		c.ingested[style] = goal
	}
}

func (c *chaos) expectRunning() {
	for _, w := range c.workers {
		if !w.running() {
			c.t.Fatalf("a worker ended by itself:\n%s", w.output())
		}
	}
}

func (c *chaos) expectNoSecrets() {
	texts := map[string]string{}
	for _, w := range c.lives {
		texts[filepath.Base(w.log)] = w.output()
	}
	for _, topic := range []string{"notices", "dead", "checkpoints"} {
		texts[topic] = c.run("tail", topic)
	}
	for name, text := range texts {
		if strings.Contains(text, "secret-") {
			c.t.Errorf("a secret is in %s", name)
		}
	}
}

// damageACheckpoint cuts the newest one short in the store. A worker that starts then must serve the one before.
func (c *chaos) damageACheckpoint() {
	c.workers[0].url(c.t)
	if s := c.status().Styles["flood"]; s.Training != nil || strings.HasPrefix(*s.Checkpoint, "flood-0001-") {
		c.run("train", "--style", "flood")
	}
	newest := *c.status().Styles["flood"].Checkpoint
	eventually(c.t, "the newest checkpoint to be served", func() bool { return c.workers[0].transfer(c.t, "flood").Checkpoint == newest })
	home := c.home
	if c.cluster == nil {
		c.workers[0].kill()
		check(c.t, os.Truncate(filepath.Join(c.home, "checkpoints", newest, inference.AdapterFile), 100))
	} else {
		home = c.t.TempDir()
		_, err := c.bucket.PutObject(c.t.Context(), "models", "chaos/"+newest+"/"+inference.AdapterFile, strings.NewReader("cut"), 3, minio.PutObjectOptions{})
		check(c.t, err)
	}
	if got := c.up(home, "--stages", "serve").transfer(c.t, "flood"); got.Error != "" || got.Checkpoint >= newest {
		c.t.Errorf("with %s damaged: %+v", newest, got)
	}
	c.caused["a checkpoint is cut short"]++
}
