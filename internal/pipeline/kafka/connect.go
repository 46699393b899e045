package kafka

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

// Connect opens the embedded broker in a home, or the cluster. A patient caller waits for a cluster or a registry that is not up yet.
func Connect(ctx context.Context, c config.Kafka, bindings []config.Binding, home string, patient bool, metrics prometheus.Registerer) (_ *streams.Client, err error) {
	if err := checkBindings(c.KafkaPrefix, bindings); err != nil {
		return nil, err
	}
	kafka := streams.Config{
		Brokers: c.KafkaBrokers, Patient: patient, Dir: filepath.Join(home, "broker"), Listen: c.KafkaListen,
		Prefix: c.KafkaPrefix, Partitions: c.KafkaPartitions, Metrics: metrics,
	}
	if c.OnCluster() {
		kafka.Replicas = c.KafkaReplicas
	} else if c.Login() != "oauthbearer" {
		kafka.Login = streams.Login{Username: c.KafkaUsername, Password: c.KafkaPassword}
	}
	if kafka.TLS, err = kafkaTLS(c); err != nil {
		return nil, err
	}
	if kafka.SASL, err = login(c); err != nil {
		return nil, err
	}
	if kafka.Wire, err = kafkaWire(ctx, c, patient); err != nil {
		return nil, err
	}
	all := make([]streams.AnyTopic, len(topics.All))
	for i, entry := range topics.All {
		all[i] = entry.Topic
	}
	for _, b := range bindings {
		if all = append(all, streams.Topic[any]{Name: Foreign(b.Topic)}); b.Results != "" {
			all = append(all, streams.Topic[any]{Name: Foreign(b.Results)})
		}
	}
	return streams.Open(ctx, kafka, all...)
}

// checkBindings keeps them off idiolect's own topics. Only requests and results may be read, since nothing that a binding does writes to those.
func checkBindings(prefix string, bindings []config.Binding) error {
	for _, b := range bindings {
		for _, own := range topics.All {
			if name := prefix + own.Name; b.Results == name {
				return fmt.Errorf("bind.%s.results is %s, which holds idiolect's own events: name a topic of yours", b.Name, name)
			} else if b.Topic == name && own.Name != topics.TransferRequests.Name && own.Name != topics.TransferResults.Name {
				return fmt.Errorf("bind.%s.topic is %s, which holds idiolect's own events, so it could feed itself: name a topic of yours", b.Name, name)
			}
		}
	}
	return nil
}

// Foreign is the name by which streams knows another program's topic.
func Foreign(topic string) string { return "/" + topic }

// IsForeign reports such a name.
func IsForeign(name string) bool { return strings.HasPrefix(name, "/") }

func kafkaTLS(c config.Kafka) (secure *tls.Config, err error) {
	if !c.KafkaTLS && c.KafkaCAFile == "" && c.KafkaCertFile == "" && c.Login() != "aws-msk-iam" {
		return nil, nil
	}
	secure = &tls.Config{MinVersion: tls.VersionTLS12}
	if secure.RootCAs, err = config.Authorities("kafka.ca_file", c.KafkaCAFile); err != nil || c.KafkaCertFile == "" {
		return secure, err
	}
	certificate, err := tls.LoadX509KeyPair(c.KafkaCertFile, c.KafkaKeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load the client certificate (%w): check kafka.cert_file and kafka.key_file", err)
	}
	secure.Certificates = []tls.Certificate{certificate}
	return secure, nil
}

func kafkaWire(ctx context.Context, c config.Kafka, patient bool) (_ streams.Wire, err error) {
	w := Wire{JSONResults: c.ResultsFormat == "json"}
	if w.Registry, err = RegistryOf(c); err != nil || w.Registry == nil {
		return w, err
	}
	for {
		if err = w.Registry.Register(ctx); err == nil || !patient || fault.NeedsUser(err) {
			return w, err
		}
		slog.Warn("waiting for the Schema Registry", "cause", err)
		if fault.Sleep(ctx, 10*time.Second); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}
