// Package streams is a typed layer over Kafka: topics, a stage runner with at-least-once
// delivery, views that follow a whole topic, and an embedded durable broker.
package streams

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	requestTimeout = 15 * time.Second
	maxRecordBytes = 1_000_000 // just under a broker's default limit
)

// Config says which Kafka to use.
type Config struct {
	// Brokers are the addresses of a cluster. With none, the embedded broker is used.
	Brokers []string
	// Dir holds the embedded broker's data. Clients that name one folder share one broker.
	Dir string
	// Listen is the embedded broker's address. Empty takes a loopback port, the last one if it is free.
	Listen string
	// Prefix goes in front of every topic and consumer group.
	Prefix string
	// Partitions is the number that new topics get. The default is 1.
	Partitions int
	// Logger defaults to slog's.
	Logger *slog.Logger
}

// Client is a connection to Kafka. It is safe for concurrent use.
type Client struct {
	config    Config
	log       *slog.Logger
	embedded  *embedded // nil on a cluster
	dialer    *kafka.Dialer
	transport *kafka.Transport
	kafka     *kafka.Client
	writer    *kafka.Writer

	partitions map[string]int // by topic, fixed at Open

	warnMu sync.Mutex
	warned time.Time
}

// Open connects, starting the embedded broker if it is needed and not running. It creates
// the topics that are missing, and refuses a permanent topic that is set to lose records.
func Open(ctx context.Context, config Config, topics ...AnyTopic) (*Client, error) {
	c := &Client{config: config, log: cmp.Or(config.Logger, slog.Default()), partitions: map[string]int{}}
	dial := (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	if len(config.Brokers) == 0 {
		c.embedded = &embedded{dir: config.Dir, listen: config.Listen}
		address, err := c.embedded.address(ctx)
		if err != nil {
			return nil, err
		}
		c.config.Brokers, dial = []string{address}, c.embedded.dial
	}
	brokers := kafka.TCP(c.config.Brokers...)
	c.dialer = &kafka.Dialer{ClientID: "idiolect", Timeout: requestTimeout, DialFunc: dial}
	c.transport = &kafka.Transport{ClientID: "idiolect", Dial: dial, DialTimeout: requestTimeout, MetadataTTL: 3 * time.Second}
	c.kafka = &kafka.Client{Addr: brokers, Transport: c.transport, Timeout: requestTimeout}
	c.writer = &kafka.Writer{
		Addr: brokers, Transport: c.transport,
		Balancer:     kafka.Murmur2Balancer{}, // agrees with Java's producer
		RequiredAcks: kafka.RequireAll,
		Compression:  kafka.Snappy,
		BatchSize:    1000, BatchBytes: maxRecordBytes, BatchTimeout: 2 * time.Millisecond,
		MaxAttempts: 3,
	}
	if err := c.createTopics(ctx, topics); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Brokers returns the addresses that other Kafka clients can connect to.
func (c *Client) Brokers(ctx context.Context) ([]string, error) {
	if c.embedded == nil {
		return c.config.Brokers, nil
	}
	address, err := c.embedded.address(ctx)
	return []string{address}, err
}

// Close disconnects. If this client ran the embedded broker, another one on its folder takes over.
func (c *Client) Close() error {
	err := c.writer.Close()
	c.transport.CloseIdleConnections()
	if c.embedded != nil {
		err = errors.Join(err, c.embedded.close())
	}
	return err
}

// persist calls try until it succeeds or ctx ends. A broker's outage is never a record's fault.
func (c *Client) persist(ctx context.Context, doing string, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if err == nil {
			return nil
		}
		if attempt > 3 && ctx.Err() == nil {
			c.warn(doing, err)
		}
		if !sleep(ctx, backoff(attempt, 50*time.Millisecond, 2*time.Second)) {
			return ctx.Err()
		}
	}
}

// warn logs a broker's fault, which every reader and writer sees at once, every ten seconds at most.
func (c *Client) warn(doing string, err error) {
	c.warnMu.Lock()
	defer c.warnMu.Unlock()
	if time.Since(c.warned) > 10*time.Second {
		c.warned = time.Now()
		c.log.Warn("Kafka is not answering; still trying", "to", doing, "cause", err)
	}
}

// backoff doubles from first up to limit, with jitter over the upper half.
func backoff(attempt int, first, limit time.Duration) time.Duration {
	delay := min(limit, first<<min(attempt-1, 16))
	return delay/2 + rand.N(delay/2+1)
}

// sleep reports whether the delay passed before ctx ended.
func sleep(ctx context.Context, delay time.Duration) bool {
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
