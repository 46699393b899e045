package app

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

// connect opens Kafka. A service waits for a cluster or a registry that is not up yet.
func (a *App) connect(ctx context.Context) (err error) {
	c := a.config
	kafka := streams.Config{
		Brokers: c.KafkaBrokers, Patient: a.service, Dir: filepath.Join(a.home, "broker"), Listen: c.KafkaListen,
		Prefix: c.KafkaPrefix, Partitions: c.KafkaPartitions, Metrics: a.Metrics,
	}
	if a.onCluster() {
		kafka.Replicas = c.KafkaReplicas
	}
	if kafka.TLS, err = kafkaTLS(c); err != nil {
		return err
	}
	if kafka.SASL, err = kafkaSASL(c); err != nil {
		return err
	}
	if kafka.Wire, err = kafkaWire(ctx, c, a.service); err != nil {
		return err
	}
	all := make([]streams.AnyTopic, len(topics.All))
	for i, entry := range topics.All {
		all[i] = entry.Topic
	}
	if a.Kafka, err = streams.Open(ctx, kafka, all...); err == nil {
		a.onClose(a.Kafka.Close)
	}
	return err
}

func kafkaTLS(c config.Config) (secure *tls.Config, err error) {
	if !c.KafkaTLS && c.KafkaCAFile == "" && c.KafkaCertFile == "" {
		return nil, nil
	}
	secure = &tls.Config{MinVersion: tls.VersionTLS12}
	if secure.RootCAs, err = authorities("kafka.ca_file", c.KafkaCAFile); err != nil || c.KafkaCertFile == "" {
		return secure, err
	}
	certificate, err := tls.LoadX509KeyPair(c.KafkaCertFile, c.KafkaKeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load the client certificate (%w): check kafka.cert_file and kafka.key_file", err)
	}
	secure.Certificates = []tls.Certificate{certificate}
	return secure, nil
}

// authorities is nil, for the system's, if no file is named.
func authorities(setting, file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pool := x509.NewCertPool()
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", setting, err)
	}
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate: set %s to a PEM file", file, setting)
	}
	return pool, nil
}

func kafkaSASL(c config.Config) (sasl.Mechanism, error) {
	algorithm := scram.SHA512
	switch strings.ToLower(c.KafkaSASL) {
	case "":
		return nil, nil
	case "plain":
		return plain.Mechanism{Username: c.KafkaUsername, Password: c.KafkaPassword}, nil
	case "scram-sha-256":
		algorithm = scram.SHA256
	}
	mechanism, err := scram.Mechanism(algorithm, c.KafkaUsername, c.KafkaPassword)
	if err != nil { // which quotes the password
		return nil, fmt.Errorf("kafka.username or kafka.password holds a character that %s does not allow", c.KafkaSASL)
	}
	return mechanism, nil
}

func kafkaWire(ctx context.Context, c config.Config, patient bool) (_ streams.Wire, err error) {
	w := kafka.Wire{JSONResults: c.ResultsFormat == "json"}
	if c.RegistryURL == "" {
		return w, nil
	}
	if w.Registry, err = kafka.NewRegistry(c.RegistryURL, c.RegistryUsername, c.RegistryPassword, c.KafkaPrefix); err != nil {
		return nil, fmt.Errorf("registry.url cannot be used: %w", err)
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
