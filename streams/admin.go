package streams

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

// startTimeout is how long a cluster gets to answer at Open.
const startTimeout = 15 * time.Second

// permanentSettings are the ones under which a topic loses nothing.
var permanentSettings = []kafka.ConfigEntry{
	{ConfigName: "retention.ms", ConfigValue: "-1"},
	{ConfigName: "retention.bytes", ConfigValue: "-1"},
	{ConfigName: "cleanup.policy", ConfigValue: "delete"},
}

const leastInSync = "min.insync.replicas"

var errNoTopic = errors.New("it has no topic")

func (c *Client) createTopics(ctx context.Context, topics []AnyTopic) error {
	address := strings.Join(c.config.Brokers, ",")
	for began := time.Now(); ; {
		settings, err := c.tryCreateTopics(ctx, topics)
		if err == nil {
			return checkPermanent(settings)
		}
		remedy, lasting := diagnose(err)
		if lasting || !c.config.Patient && time.Since(began) > startTimeout {
			return fmt.Errorf("cannot use Kafka at %s: %w; %s", address, err, remedy)
		}
		if c.config.Patient && time.Since(began) > 3*time.Second {
			c.warn("use Kafka at "+address, fmt.Errorf("%w; %s", err, remedy))
		}
		if !sleep(ctx, 200*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// diagnose says what to check, and whether waiting cannot help.
func diagnose(err error) (remedy string, lasting bool) {
	switch {
	case errors.Is(err, errNoTopic):
		return "correct the name, create the topic, or let this user describe it", true
	case errors.Is(err, kafka.SASLAuthenticationFailed), errors.Is(err, kafka.UnsupportedSASLMechanism), errors.Is(err, kafka.IllegalSASLState):
		return "check the SASL mechanism, the user name and the password", true
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "name the authority that signed the brokers' certificates", true
	case refusesSettings(err):
		return "set kafka.replicas and kafka.partitions to what the cluster allows, or create the topics yourself", true
	case errors.Is(err, kafka.TopicAuthorizationFailed), errors.Is(err, kafka.ClusterAuthorizationFailed):
		return "let this user create, describe, read and write the topics that have its prefix", true
	}
	return "check the address, that the cluster is running, and whether it needs TLS or SASL", false
}

// tryCreateTopics returns the settings that the permanent topics have.
func (c *Client) tryCreateTopics(ctx context.Context, topics []AnyTopic) ([]kafka.DescribeConfigResponseResource, error) {
	// Consumers ask for metadata in a way that may create a topic with the cluster's defaults, so this goes first.
	missing, err := c.missingTopics(ctx, topics)
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		if err = c.create(ctx, missing); refusesSettings(err) { // MSK Serverless keeps this one to itself
			for i, topic := range missing {
				missing[i].ConfigEntries = slices.DeleteFunc(topic.ConfigEntries, func(e kafka.ConfigEntry) bool { return e.ConfigName == leastInSync })
			}
			if err = c.create(ctx, missing); err == nil {
				c.log.Warn("the cluster lets no topic have its own " + leastInSync + ", so the cluster's holds")
			}
		}
		if err != nil {
			return nil, err
		}
		if missing, err = c.missingTopics(ctx, topics); err != nil || len(missing) > 0 {
			return nil, errors.Join(errors.New("the new topics are not ready"), err)
		}
	}
	var permanent []string
	for _, topic := range topics {
		if d := topic.describe(); d.retention == 0 && !foreign(d.name) {
			permanent = append(permanent, d.name)
		}
	}
	return c.settingsOf(ctx, permanent...)
}

func (c *Client) settingsOf(ctx context.Context, topics ...string) ([]kafka.DescribeConfigResponseResource, error) {
	var request kafka.DescribeConfigsRequest
	for _, topic := range topics {
		request.Resources = append(request.Resources, kafka.DescribeConfigRequestResource{ResourceType: kafka.ResourceTypeTopic, ResourceName: c.named(topic)})
	}
	if len(request.Resources) == 0 {
		return nil, nil
	}
	described, err := c.kafka.DescribeConfigs(ctx, &request)
	if err != nil {
		return nil, err
	}
	for _, topic := range described.Resources {
		if topic.Error != nil {
			return nil, fmt.Errorf("reading the settings of %s: %w", topic.ResourceName, topic.Error)
		}
	}
	return described.Resources, nil
}

func (c *Client) create(ctx context.Context, topics []kafka.TopicConfig) error {
	created, err := c.kafka.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: topics})
	if err != nil {
		return err
	}
	for name, err := range created.Errors {
		if err != nil && !errors.Is(err, kafka.TopicAlreadyExists) {
			return fmt.Errorf("creating %s: %w", name, err)
		}
	}
	return nil
}

func refusesSettings(err error) bool {
	return errors.Is(err, kafka.PolicyViolation) || errors.Is(err, kafka.InvalidConfiguration)
}

// missingTopics also notes how many partitions the others have.
func (c *Client) missingTopics(ctx context.Context, topics []AnyTopic) ([]kafka.TopicConfig, error) {
	metadata, err := c.kafka.Metadata(ctx, &kafka.MetadataRequest{})
	if err != nil {
		return nil, err
	}
	existing := map[string]int{}
	for _, topic := range metadata.Topics {
		existing[topic.Name] = len(topic.Partitions)
	}
	c.partitions[journalTopic] = existing[c.config.Prefix+journalTopic]
	var missing []kafka.TopicConfig
	for _, topic := range topics {
		d := topic.describe()
		if c.partitions[d.name] = existing[c.named(d.name)]; c.partitions[d.name] > 0 {
			continue
		} else if foreign(d.name) && c.embedded == nil {
			return nil, fmt.Errorf("%w %s", errNoTopic, c.named(d.name))
		}
		if slices.ContainsFunc(missing, func(m kafka.TopicConfig) bool { return m.Topic == c.named(d.name) }) {
			continue
		}
		config := kafka.TopicConfig{
			Topic: c.named(d.name), NumPartitions: max(1, c.config.Partitions),
			ReplicationFactor: cmp.Or(c.config.Replicas, min(3, len(metadata.Brokers))),
			ConfigEntries: []kafka.ConfigEntry{
				{ConfigName: "retention.ms", ConfigValue: strconv.FormatInt(d.retention.Milliseconds(), 10)},
			},
		}
		if d.ordered {
			config.NumPartitions = 1
		}
		// The embedded broker's own expiry would empty a partition, which then restarts at offset 0 behind its consumers' backs.
		if d.retention == 0 || c.embedded != nil {
			config.ConfigEntries = slices.Clone(permanentSettings)
		}
		if config.ReplicationFactor >= 3 { // so that an acknowledged record outlives any one broker
			config.ConfigEntries = append(config.ConfigEntries, kafka.ConfigEntry{ConfigName: leastInSync, ConfigValue: "2"})
		}
		missing = append(missing, config)
	}
	return missing, nil
}

func checkPermanent(topics []kafka.DescribeConfigResponseResource) error {
	for _, topic := range topics {
		for _, has := range topic.ConfigEntries {
			for _, want := range permanentSettings {
				if has.ConfigName == want.ConfigName && has.ConfigValue != want.ConfigValue {
					return fmt.Errorf("topic %s must keep every record, but has %s=%s: set it to %s",
						topic.ResourceName, has.ConfigName, has.ConfigValue, want.ConfigValue)
				}
			}
		}
	}
	return nil
}

// Running reports whether any process is a member of a stage's consumer group.
// One that was killed counts until its session times out.
func (c *Client) Running(ctx context.Context, stage string) (running bool, err error) {
	err = c.persist(ctx, "describe the Kafka group of "+stage, func() error {
		group, err := c.describeGroup(ctx, c.config.Prefix+stage)
		running = len(group.Members) > 0
		return err
	})
	return running, err
}

// describeGroup takes a group that does not exist for an empty one.
func (c *Client) describeGroup(ctx context.Context, id string) (group kafka.DescribeGroupsResponseGroup, _ error) {
	response, err := c.kafka.DescribeGroups(ctx, &kafka.DescribeGroupsRequest{GroupIDs: []string{id}})
	if err != nil || len(response.Groups) == 0 || errors.Is(response.Groups[0].Error, kafka.GroupIdNotFound) {
		return group, err
	}
	return response.Groups[0], response.Groups[0].Error
}
