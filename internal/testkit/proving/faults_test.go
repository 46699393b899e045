//go:build proving

package proving

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/qdrant/go-client/qdrant"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// mishap is a fault. Its cause reports whether it could be brought about.
type mishap struct {
	name  string
	cause func(*chaos) bool
}

var (
	killWorker   = mishap{"kill -9 of a worker", func(c *chaos) bool { return c.replace(c.random.IntN(len(c.workers)), false) }}
	killTrainer  = mishap{"kill -9 of the trainer", func(c *chaos) bool { return c.duringTraining(c.killTrainer) }}
	fillDisk     = mishap{"a full disk", (*chaos).fillDisk}
	breakTeacher = mishap{"the teacher answers only 400, 401, 429, 500 or 503", (*chaos).breakTeacher}

	embeddedFaults = []mishap{
		killWorker, killWorker, killWorker, killWorker, killWorker, killTrainer, fillDisk, breakTeacher,
		{"kill -9, and the vectors and the index are deleted", func(c *chaos) bool { return c.replace(0, true) }},
	}
	clusterFaults = []mishap{
		killWorker, killWorker, killWorker, killTrainer, fillDisk, breakTeacher,
		{"kill -9 of a worker, whose home is lost", func(c *chaos) bool { return c.replace(1, true) }},
		{"workers join and leave during long calls", (*chaos).churnDuringLongCalls},
		{"workers join and leave during training", func(c *chaos) bool { return c.duringTraining(c.rotate) }},
		{"a worker is frozen past its session", (*chaos).freeze},
		{"kill -9 of a broker", func(c *chaos) bool { return c.killBrokers(c.cluster.nodes[c.random.IntN(3)]) }},
		{"kill -9 of all brokers", func(c *chaos) bool { return c.killBrokers(c.cluster.nodes...) }},
		{"Qdrant is down", func(c *chaos) bool { return c.cutFor(c.qdrant, 4*time.Second) }},
		{"Qdrant's collection is deleted", (*chaos).wipeVectors},
		{"the checkpoint store is down during training", func(c *chaos) bool { return c.duringTraining(c.cutStore) }},
		{"poison between good records", (*chaos).poison},
	}
)

func (c *chaos) replace(i int, wipe bool) bool {
	w := c.workers[i]
	w.kill()
	if w.killed = true; wipe {
		for _, folder := range []string{"vectors", "index", "fetched"} {
			check(c.t, os.RemoveAll(filepath.Join(w.home, folder)))
		}
	}
	c.workers[i] = c.up(w.home)
	return true
}

// rotate has a worker join, and then another leave as a supervisor would ask it to.
func (c *chaos) rotate(i int) bool {
	home := c.t.TempDir()
	if c.disk != "" && strings.HasPrefix(c.workers[i].home, c.disk) {
		home = filepath.Join(c.disk, fmt.Sprint("home", len(c.lives)))
	}
	leaver, joiner := c.workers[i], c.up(home)
	c.workers[i] = joiner
	joiner.url(c.t)
	time.Sleep(3 * time.Second) // for partitions to move
	leaver.url(c.t)
	leaver.signal(syscall.SIGTERM)
	if <-leaver.exited; !leaver.ProcessState.Success() {
		c.t.Errorf("a worker that was asked to leave ended with %v", leaver.ProcessState)
	}
	return true
}

func (c *chaos) churnDuringLongCalls() bool {
	c.teacher.with(func() { c.teacher.delay = *longCall })
	time.Sleep(time.Second)
	caught := c.teacher.busy() > 0
	c.teacher.with(func() { c.teacher.delay = usualDelay })
	return c.rotate(c.random.IntN(len(c.workers))) && caught
}

// duringTraining demands a job if none is running, and causes a fault with the worker that has it.
func (c *chaos) duringTraining(cause func(worker int) bool) bool {
	find := func() int { return slices.IndexFunc(c.workers, func(w *worker) bool { return len(w.children()) > 0 }) }
	i := find()
	if i < 0 {
		eventually(c.t, "pairs", func() bool { return c.status().Styles["trickle"].Pairs > 0 })
		client := c.client
		if client == nil {
			var err error
			client, err = streams.Open(c.t.Context(), c.kafka, topics.TrainingRequests)
			check(c.t, err)
			defer func() { check(c.t, client.Close()) }()
		}
		if status := c.status(); status.Styles["flood"].Training == nil && status.Styles["trickle"].Training == nil {
			c.demanded = append(c.demanded, fmt.Sprint("demand-", len(c.demanded)))
			check(c.t, topics.TrainingRequests.Publish(c.t.Context(), client, schemas.TrainingRequest{Model: "trickle", ID: c.demanded[len(c.demanded)-1]}))
		}
		for until := time.Now().Add(time.Minute); i < 0 && time.Now().Before(until); time.Sleep(50 * time.Millisecond) {
			i = find()
		}
	}
	return i >= 0 && cause(i)
}

func (c *chaos) killTrainer(worker int) (killed bool) {
	time.Sleep(time.Duration(c.random.Int64N(int64(10 * time.Second)))) // past its imports, sometimes
	for _, pid := range c.workers[worker].children() {
		killed = syscall.Kill(pid, syscall.SIGKILL) == nil
	}
	return killed
}

func (c *chaos) freeze() bool {
	w := c.workers[c.random.IntN(len(c.workers))]
	w.killed = true // its claims lapse, as if it had been
	w.signal(syscall.SIGSTOP)
	time.Sleep(25 * time.Second)
	w.signal(syscall.SIGCONT)
	return true
}

func (c *chaos) killBrokers(nodes ...*process) bool {
	for _, node := range nodes {
		node.kill()
	}
	time.Sleep(3 * time.Second)
	c.cluster.up()
	return true
}

func (c *chaos) cutFor(l *link, outage time.Duration) bool {
	l.cut(true)
	time.Sleep(outage)
	l.cut(false)
	return true
}

// cutStore lasts until the job has met the outage, or has turned out not to need the store any more.
func (c *chaos) cutStore(int) (met bool) {
	pauses := func() int { return strings.Count(c.run("tail", "notices"), "cannot use the checkpoint store") }
	before := pauses()
	c.store.cut(true)
	defer c.store.cut(false)
	for until := time.Now().Add(90 * time.Second); !met && time.Now().Before(until); time.Sleep(2 * time.Second) {
		met = pauses() > before
	}
	return met
}

func (c *chaos) vectors() *qdrant.Client {
	host, port, _ := net.SplitHostPort(c.qdrant.address)
	number, _ := strconv.Atoi(port)
	client, err := qdrant.NewClient(&qdrant.Config{Host: host, Port: number, PoolSize: 1, SkipCompatibilityCheck: true})
	check(c.t, err)
	c.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (c *chaos) wipeVectors() bool {
	check(c.t, c.vectors().DeleteCollection(c.t.Context(), c.settings["qdrant.collection"]))
	return true
}

func (c *chaos) breakTeacher() bool {
	for _, status := range []int{http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusTooManyRequests, http.StatusBadRequest, http.StatusUnauthorized} {
		c.teacher.with(func() { c.teacher.status = status })
		time.Sleep(1500 * time.Millisecond)
	}
	c.teacher.with(func() { c.teacher.status = 0 })
	return true
}

// mountDisk returns a home on a small file system, or on the usual one for a user who may not mount.
func (c *chaos) mountDisk() string {
	folder := c.t.TempDir()
	size := fmt.Sprint("size=", 200+*sentences/60, "m")
	if printed, err := exec.Command("mount", "-t", "tmpfs", "-o", size, "tmpfs", folder).CombinedOutput(); err != nil {
		c.t.Logf("the disk will not be filled, since no file system can be mounted: %s", printed)
	} else {
		c.disk = folder
		c.t.Cleanup(func() { check(c.t, exec.Command("umount", "--lazy", folder).Run()) })
	}
	return filepath.Join(folder, "home")
}

func (c *chaos) fillDisk() bool {
	if c.disk == "" {
		return false
	}
	c.workers[0].url(c.t)
	ballast, err := os.Create(filepath.Join(c.disk, "ballast"))
	check(c.t, err)
	block := make([]byte, 1<<20)
	for until := time.Now().Add(5 * time.Second); time.Now().Before(until) || err == nil; {
		if _, err = ballast.Write(block); err != nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
	check(c.t, errors.Join(ballast.Close(), os.Remove(ballast.Name())))
	return errors.Is(err, syscall.ENOSPC)
}

// poisonCauses are in the order of the records that poison writes. The last is a sentence, and the others are strays.
var poisonCauses = []string{"neither in Avro", "unknown schema", "damaged Sentence", "not valid UTF-8", "tombstone", "the limit is 2000"}

func (c *chaos) poison() bool {
	encode := func(text string) []byte {
		value, err := schemas.Marshal(schemas.Sentence{Style: "poison", Text: text})
		check(c.t, err)
		return value
	}
	const arraySchema = `{"type":"record","name":"Sentence","fields":[{"name":"tags","type":{"type":"array","items":"string"}}]}`
	c.poisons++
	for i, record := range []streams.Record{
		{Value: []byte("\x01garbage")},
		{Value: append([]byte{0xc3, 0x01}, bytes.Repeat([]byte{7}, 20)...)},
		{Value: []byte{0, 0, 0, 0, 1, 0xfe, 0xff, 0xff, 0xff, 0x0f}, Schema: arraySchema},
		{Value: encode("\xff")},
		{},
		{Value: encode(fmt.Sprint(c.poisons, strings.Repeat("long ", 190_000)))},
	} {
		record.Topic, record.Key = topics.Sentences.Name, fmt.Append(nil, i)
		check(c.t, c.client.Write(c.t.Context(), record))
	}
	return true
}
