// Package streams is a typed layer over Kafka: topics, a stage runner with at-least-once
// delivery, views that follow a whole topic, and an embedded durable broker.
package streams

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"golang.org/x/time/rate"
)

const (
	requestTimeout = 15 * time.Second
	maxRecordBytes = 1_000_000 // just under a broker's default limit
)

// Config says which Kafka to use.
type Config struct {
	// Brokers are the addresses of a cluster. With none, the embedded broker is used.
	Brokers []string
	// TLS and SASL, if set, secure the connections to a cluster.
	TLS  *tls.Config
	SASL sasl.Mechanism
	// Patient makes Open wait for a cluster until its context ends, and not for 15 seconds.
	Patient bool

	// Dir holds the embedded broker's data. Clients that name one folder share one broker.
	Dir string
	// Listen is the embedded broker's address. Empty takes a loopback port, the last one if it is free.
	Listen string
	// Login is what it asks of other programs. An address that is not a loopback one needs it.
	Login Login

	// Prefix goes in front of every topic and consumer group.
	Prefix string
	// Partitions is the number that new topics get. The default is 1.
	Partitions int
	// Replicas is the number that new topics get. The default is as many brokers as are up, to at most 3.
	Replicas int

	// Wire, if set, changes how events lie in Kafka.
	Wire Wire
	// Logger defaults to slog's.
	Logger *slog.Logger
	// Metrics, if set, receives each stage's rate, latency and lag. Traces go to OpenTelemetry's global provider.
	Metrics prometheus.Registerer
}

// Wire stands between the topics' codecs and Kafka, as a schema registry does. An error with a
// method RetryAfter() time.Duration is no record's fault, and the call is made again.
type Wire interface {
	// Outgoing is given each encoded event before it is written.
	Outgoing(context.Context, Record) (Record, error)
	// Incoming is given each record before it is decoded.
	Incoming(context.Context, Record) (Record, error)
}

// Client is a connection to Kafka. It is safe for concurrent use.
type Client struct {
	config    Config
	log       *slog.Logger
	metrics   metrics
	embedded  *embedded // nil on a cluster
	dialer    *kafka.Dialer
	transport *kafka.Transport
	kafka     *kafka.Client
	writer    *kafka.Writer

	partitions map[string]int // by topic, fixed at Open
	traffic    sync.Map       // topic to *traffic
	warning    rate.Sometimes
}

// Open connects, starting the embedded broker if it is needed and not running. It creates
// the topics that are missing, and refuses a permanent topic that is set to lose records.
func Open(ctx context.Context, config Config, topics ...AnyTopic) (*Client, error) {
	c := &Client{config: config, log: cmp.Or(config.Logger, slog.Default()), partitions: map[string]int{}}
	c.warning.Interval = 10 * time.Second
	dial := (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	if len(config.Brokers) == 0 {
		c.embedded = &embedded{dir: config.Dir, listen: config.Listen, login: config.Login}
		address, err := c.embedded.address(ctx)
		if err != nil {
			return nil, err
		}
		c.config.Brokers, dial = []string{address}, c.embedded.dial
		config.TLS, config.SASL = nil, nil
	}
	brokers := kafka.TCP(c.config.Brokers...)
	c.dialer = &kafka.Dialer{ClientID: "idiolect", Timeout: requestTimeout, DialFunc: dial, TLS: config.TLS, SASLMechanism: config.SASL}
	c.transport = &kafka.Transport{
		ClientID: "idiolect", Dial: dial, DialTimeout: requestTimeout, MetadataTTL: 3 * time.Second, TLS: config.TLS, SASL: config.SASL,
	}
	c.kafka = &kafka.Client{Addr: brokers, Transport: c.transport, Timeout: requestTimeout}
	c.writer = &kafka.Writer{
		Addr: brokers, Transport: c.transport,
		Balancer:     kafka.Murmur2Balancer{}, // agrees with Java's producer
		RequiredAcks: kafka.RequireAll,
		Compression:  kafka.Snappy,
		BatchSize:    1000, BatchBytes: maxRecordBytes, BatchTimeout: time.Millisecond,
		MaxAttempts: 1, // write tries again, and knows whether it still may
	}
	if err := c.createTopics(ctx, topics); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if c.metrics = newMetrics(config.Metrics); c.embedded != nil {
		c.expire(topics)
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

// persist calls try until it succeeds or ctx ends. An outage is never a record's fault.
func (c *Client) persist(ctx context.Context, doing string, try func() error) error {
	for attempt := 1; ctx.Err() == nil; attempt++ {
		err := try()
		if err == nil {
			return nil
		}
		if attempt > 5 && ctx.Err() == nil {
			c.warn(doing, err)
		}
		sleep(ctx, backoff(attempt, 50*time.Millisecond, 2*time.Second))
	}
	return ctx.Err()
}

// warn logs an outage, which every reader and writer sees at once, every ten seconds at most.
func (c *Client) warn(doing string, err error) {
	c.warning.Do(func() { c.log.Warn("cannot "+doing+"; still trying", "cause", err) })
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
