package streams

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/segmentio/kafka-go"
)

// indexEntryBytes is what the embedded broker adds to a segment's index, after it has written a batch.
const indexEntryBytes = 15

// Damage is a partition of the embedded broker that has lost acknowledged records.
type Damage struct {
	Topic     string // without the prefix
	Partition int
	Lost      int64     // how many at its end; 0 if they lay earlier, or their number is not known
	At        time.Time // when that was found
	Report    string    `json:"-"` // the file that lists it, until a person deletes that
}

func (e *embedded) damageFile() string { return filepath.Join(e.dir, "damage.json") }

func (e *embedded) damage() (all []Damage) {
	data, _ := os.ReadFile(e.damageFile())
	_ = json.Unmarshal(data, &all)
	return all
}

// Damage lists what the embedded broker has found lost when it started, oldest first. A cluster looks after its own.
//
// Tombstones take the places of the records that are lost at a partition's end, so no offset is given out twice.
func (c *Client) Damage() (own []Damage) {
	if c.embedded == nil {
		return nil
	}
	for _, d := range c.embedded.damage() {
		d.Topic, d.Report = strings.TrimPrefix(d.Topic, c.config.Prefix), c.embedded.damageFile()
		own = append(own, d)
	}
	return own
}

// evidence is what a partition's other files say of its records.
type evidence struct {
	end     int64            // at the last clean stop
	batches map[string]int64 // by index file
}

// survey must come before the broker starts, since that cuts off what it cannot read and says nothing.
func (e *embedded) survey() map[string]evidence {
	root, all := os.DirFS(e.partitionsDir()), map[string]evidence{}
	folders, _ := fs.ReadDir(root, ".")
	for _, folder := range folders {
		var snapshot struct {
			End int64 `json:"high_watermark"`
		}
		data, _ := fs.ReadFile(root, path.Join(folder.Name(), "snapshot.json"))
		_ = json.Unmarshal(data, &snapshot)
		found := evidence{snapshot.End, map[string]int64{}}
		indexes, _ := fs.Glob(root, path.Join(folder.Name(), "*.idx"))
		for _, name := range indexes {
			if info, err := fs.Stat(root, name); err == nil {
				found.batches[name] = info.Size() / indexEntryBytes
			}
		}
		all[folder.Name()] = found
	}
	return all
}

// inspect compares the started broker with the survey and with its groups' positions, before any client has its address.
func (e *embedded) inspect(before map[string]evidence) error {
	for folder := range before {
		if topic, ok := strings.CutSuffix(folder, journalTopic+"-0"); ok && e.cluster.TopicInfo(topic+journalTopic) != nil {
			return nil // a rewrite was interrupted, so a topic may be half deleted, and its copy is the truth
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	transport := new(kafka.Transport)
	defer transport.CloseIdleConnections()
	client := &kafka.Client{Addr: kafka.TCP(e.cluster.ListenAddrs()[0]), Transport: transport}
	if err := e.addCommits(ctx, client, before); err != nil {
		return err
	}
	after := e.survey()
	for folder, was := range before {
		dash := strings.LastIndex(folder, "-")
		partition, err := strconv.Atoi(folder[dash+1:])
		if err != nil || dash < 0 {
			continue
		}
		info := e.cluster.PartitionInfo(folder[:dash], int32(partition))
		if info == nil {
			continue
		}
		d := Damage{Topic: folder[:dash], Partition: partition, Lost: max(0, was.end-info.HighWatermark), At: time.Now()}
		if cut := e.cut(was, after[folder]); d.Lost == 0 && !cut {
			continue
		}
		slog.Warn("the embedded broker has lost records; `idiolect status` says what follows", "topic", d.Topic, "partition", partition)
		report, err := json.MarshalIndent(append(e.damage(), d), "", "  ")
		if err == nil {
			err = renameio.WriteFile(e.damageFile(), report, 0o600)
		}
		if err == nil {
			err = pad(ctx, client, d)
		}
		if err != nil {
			return fmt.Errorf("%s has lost records, and that cannot be noted: %w", folder, err)
		}
	}
	return nil
}

// cut reports whether a segment has fewer batches than were written to it.
func (e *embedded) cut(was, now evidence) (cut bool) {
	for index, batches := range was.batches {
		name := filepath.Join(e.partitionsDir(), index)
		if _, err := os.Stat(strings.TrimSuffix(name, ".idx") + ".dat"); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(name) // so that it is reported once
			cut = cut || batches > 0
		}
		cut = cut || now.batches[index] < batches
	}
	return cut
}

// addCommits raises each partition's end to what a group has read.
func (e *embedded) addCommits(ctx context.Context, client *kafka.Client, partitions map[string]evidence) error {
	listed, err := client.ListGroups(ctx, &kafka.ListGroupsRequest{})
	if err != nil {
		return err
	}
	for _, group := range listed.Groups {
		info := e.cluster.GroupInfo(group.GroupID)
		if info == nil {
			continue
		}
		for topic, commits := range info.Commits {
			for partition, commit := range commits {
				folder := fmt.Sprint(topic, "-", partition)
				partitions[folder] = evidence{max(partitions[folder].end, commit.Offset), partitions[folder].batches}
			}
		}
	}
	return nil
}

func pad(ctx context.Context, client *kafka.Client, d Damage) error {
	for blanks := range slices.Chunk(make([]kafka.Record, d.Lost), 10_000) {
		for i := range blanks {
			blanks[i].Key = kafka.NewBytes([]byte(blankKey))
		}
		if _, err := produceTo(ctx, client, d.Topic, d.Partition, blanks); err != nil {
			return err
		}
	}
	return nil
}
