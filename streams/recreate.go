package streams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
)

// settling is how long a rewrite waits for a cluster's brokers to agree, and for a killed consumer's session to end.
const settling = clusterSession + 10*time.Second

// ownSetting is the source of one that was given for the topic, and not for the broker.
const ownSetting = 1

// shape is all that deleting a topic loses, beside its records.
type shape struct {
	Partitions, Replicas int
	Settings             map[string]string
	Groups               map[string]map[int]int64 // their committed offsets, by partition
}

// permanent is the shape of a copy, which must lose nothing.
func (s shape) permanent() *shape {
	s.Settings = maps.Clone(s.Settings)
	for _, setting := range permanentSettings {
		s.Settings[setting.ConfigName] = setting.ConfigValue
	}
	return &s
}

// patiently tries until the cluster has had time to settle.
func patiently(ctx context.Context, try func() error) error {
	for began := time.Now(); ; {
		err := try()
		if _, lasting := diagnose(err); err == nil || lasting || errors.Is(err, kafka.GroupAuthorizationFailed) || time.Since(began) > settling {
			return err
		} else if !sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}

func (r *Rewrite) journalShape(ctx context.Context) (*shape, error) {
	metadata, err := r.c.kafka.Metadata(ctx, &kafka.MetadataRequest{})
	if err != nil {
		return nil, err
	}
	return shape{Partitions: 1, Replicas: cmp.Or(r.c.config.Replicas, min(3, len(metadata.Brokers))), Settings: map[string]string{}}.permanent(), nil
}

func (r *Rewrite) shapeOf(ctx context.Context, topic string) (*shape, error) {
	name, s := r.c.config.Prefix+topic, &shape{Settings: map[string]string{}}
	metadata, err := r.c.kafka.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{name}})
	if err != nil {
		return nil, err
	} else if len(metadata.Topics) == 0 || len(metadata.Topics[0].Partitions) != r.partitions[topic] {
		return nil, fmt.Errorf("the partitions of %s have changed: run the command again", name)
	}
	s.Partitions, s.Replicas = r.partitions[topic], len(metadata.Topics[0].Partitions[0].Replicas)
	described, err := r.c.settingsOf(ctx, topic)
	if err != nil {
		return nil, err
	}
	for _, resource := range described {
		for _, entry := range resource.ConfigEntries {
			if entry.ConfigSource == ownSetting {
				s.Settings[entry.ConfigName] = entry.ConfigValue
			}
		}
	}
	s.Groups, err = r.idleGroups(ctx, topic)
	return s, err
}

// idleGroups returns every group's offsets in a topic. It commits them again, which a broker refuses while the group has members.
func (r *Rewrite) idleGroups(ctx context.Context, topic string) (map[string]map[int]int64, error) {
	listed, err := r.c.kafka.ListGroups(ctx, &kafka.ListGroupsRequest{})
	if err != nil || listed.Error != nil {
		return nil, fmt.Errorf("cannot list the consumer groups: %w", errors.Join(err, cmp.Or(listed, &kafka.ListGroupsResponse{}).Error))
	}
	groups := map[string]map[int]int64{}
	for _, group := range listed.Groups {
		var offsets map[int]int64
		err := patiently(ctx, func() (err error) {
			offsets, err = r.c.committed(ctx, group.GroupID, topic, r.partitions[topic])
			return err
		})
		if err == nil && len(offsets) > 0 {
			groups[group.GroupID], err = offsets, r.commit(ctx, group.GroupID, topic, offsets)
		}
		if err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (r *Rewrite) commit(ctx context.Context, group, topic string, offsets map[int]int64) error {
	err := patiently(ctx, func() error { return r.c.commit(ctx, group, topic, offsets) })
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot take over the position of the consumer group %s in %s (%w): stop its consumers, and run the command again", group, r.c.named(topic), err)
	}
	return err
}

// remove passes over topics that do not exist. A cluster acknowledges a deletion before its brokers act on it,
// and until then they would list the topic and take records for it, so remove waits for each of them.
func (r *Rewrite) remove(ctx context.Context, topics ...string) error {
	request := new(kafka.DeleteTopicsRequest)
	for _, topic := range topics {
		request.Topics = append(request.Topics, r.c.config.Prefix+topic)
	}
	err := patiently(ctx, func() error {
		response, err := r.c.kafka.DeleteTopics(ctx, request)
		if err != nil {
			return err
		}
		for name, err := range response.Errors {
			if err != nil && !errors.Is(err, kafka.UnknownTopicOrPartition) {
				return fmt.Errorf("cannot delete the topic %s (%w): this user must be able to delete and create those that have its prefix", name, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return patiently(ctx, func() error {
		metadata, err := r.c.kafka.Metadata(ctx, &kafka.MetadataRequest{})
		for i := 0; err == nil && i < len(metadata.Brokers); i++ {
			err = r.goneFrom(ctx, metadata.Brokers[i], request.Topics)
		}
		return err
	})
}

// goneFrom asks the broker itself, since the client answers for metadata from a cache.
func (r *Rewrite) goneFrom(ctx context.Context, broker kafka.Broker, topics []string) error {
	address := net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port))
	conn, err := r.c.dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err := conn.SetDeadline(time.Now().Add(requestTimeout)); err != nil {
		return err
	}
	partitions, err := conn.ReadPartitions() // of all topics: naming one could create it
	for _, p := range partitions {
		if slices.Contains(topics, p.Topic) {
			return fmt.Errorf("the broker at %s still has the deleted topic %s: stop every program that uses it, and run the command again", address, p.Topic)
		}
	}
	return err
}

// recreate leaves a topic empty, whatever it was.
func (r *Rewrite) recreate(ctx context.Context, topic string, s *shape) error {
	config := kafka.TopicConfig{Topic: r.c.config.Prefix + topic, NumPartitions: s.Partitions, ReplicationFactor: s.Replicas}
	for name, value := range s.Settings {
		config.ConfigEntries = append(config.ConfigEntries, kafka.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	if err := r.remove(ctx, topic); err != nil {
		return err
	}
	err := patiently(ctx, func() error {
		created, err := r.c.kafka.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{config}})
		if err != nil {
			return err
		}
		return created.Errors[config.Topic]
	})
	if err != nil {
		return fmt.Errorf("cannot create the topic %s (%w): stop every program that uses it, and run the command again", config.Topic, err)
	}
	r.partitions[topic] = s.Partitions
	return r.expect(ctx, topic, make([]int64, s.Partitions))
}

// expect waits for a topic to end where it should.
func (r *Rewrite) expect(ctx context.Context, topic string, want []int64) error {
	return patiently(ctx, func() error {
		ends, err := r.c.listOffsets(ctx, topic, len(want), kafka.LastOffsetOf)
		if err == nil && !slices.Equal(ends, want) {
			return r.disturbed(topic)
		}
		return err
	})
}

func (r *Rewrite) disturbed(topic string) error {
	return fmt.Errorf("another program is writing to %s: stop it, and run the command again", r.c.config.Prefix+topic)
}

// scan visits every record of a topic, a partition at a time, and returns where each ended.
func (r *Rewrite) scan(ctx context.Context, topic string, visit func(Record) error) (ends []int64, _ error) {
	var starts []int64
	err := patiently(ctx, func() (err error) {
		if starts, err = r.c.listOffsets(ctx, topic, r.partitions[topic], kafka.FirstOffsetOf); err == nil {
			ends, err = r.c.listOffsets(ctx, topic, r.partitions[topic], kafka.LastOffsetOf)
		}
		return err
	})
	for partition, end := range ends {
		for offset := starts[partition]; err == nil && offset < end; {
			var records []Record
			records, offset, err = r.c.fetch(ctx, topic, partition, offset, fetchBytes)
			for i := 0; err == nil && i < len(records) && records[i].Offset < end; i++ {
				err = visit(records[i])
			}
		}
	}
	return ends, err
}

// appender writes records to their own partitions, and makes sure of the offset that each gets.
type appender struct {
	r     *Rewrite
	topic string
	next  []int64
	held  []Record // of one partition
	bytes int
}

// fill has add write what it will for each record of another topic, and returns where that one ended.
func (a *appender) fill(ctx context.Context, from string, add func(context.Context, Record) error) ([]int64, error) {
	ends, err := a.r.scan(ctx, from, func(record Record) error { return add(ctx, record) })
	if err != nil {
		return nil, err
	}
	return ends, a.flush(ctx)
}

func (a *appender) add(ctx context.Context, record Record) (err error) {
	const framing = 200
	size := record.size() + framing
	if len(a.held) > 0 && (a.held[0].Partition != record.Partition || a.bytes+size > fetchBytes) {
		err = a.flush(ctx)
	}
	a.held, a.bytes = append(a.held, record), a.bytes+size
	a.next[record.Partition]++
	return err
}

func (a *appender) flush(ctx context.Context) error {
	held := a.held
	if a.held, a.bytes = nil, 0; len(held) == 0 {
		return nil
	}
	return a.r.produce(ctx, a.topic, held[0].Partition, a.next[held[0].Partition]-int64(len(held)), held)
}

func (r *Rewrite) produce(ctx context.Context, topic string, partition int, at int64, records []Record) error {
	var first int64
	err := patiently(ctx, func() (err error) {
		batch := make([]kafka.Record, len(records))
		for i, record := range records {
			batch[i] = kafka.Record{Time: record.Time, Key: kafka.NewBytes(record.Key), Value: kafka.NewBytes(record.Value), Headers: record.kafkaHeaders()}
		}
		if err = r.c.checkRoom(); err == nil {
			first, err = produceTo(ctx, r.c.kafka, r.c.named(topic), partition, batch)
		}
		return err
	})
	if err == nil && first != at {
		return r.disturbed(topic)
	}
	return err
}

// produceTo tries once to write a batch to a partition, and returns its first offset.
func produceTo(ctx context.Context, client *kafka.Client, name string, partition int, batch []kafka.Record) (int64, error) {
	response, err := client.Produce(ctx, &kafka.ProduceRequest{
		Topic: name, Partition: partition, RequiredAcks: kafka.RequireAll, Compression: kafka.Snappy, Records: kafka.NewRecordReader(batch...),
	})
	if err != nil {
		return 0, err
	}
	return response.BaseOffset, response.Error
}
