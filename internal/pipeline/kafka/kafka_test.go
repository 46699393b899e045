package kafka

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/streams"
)

func TestEveryFrameIsReadFromARegistryThatLetsNobodyRegister(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in
		switch path := r.URL.Path; {
		case path == "/schemas/ids/7", path == "/schemas/guids/61616161-6161-6161-6161-616161616161":
			_, _ = io.WriteString(w, `{"schema": "theirs"}`)
		case strings.HasSuffix(path, "-value"):
			_, _ = io.WriteString(w, `{"id": 9}`)
		default:
			http.Error(w, `{"error_code": 40403}`, http.StatusForbidden)
		}
	}))
	defer server.Close()
	wire, err := kafkaWire(t.Context(), config.Kafka{RegistryURL: server.URL}, false)
	testkit.Check(t, err)
	const id, guid = "\x00\x00\x00\x00\x07", "\x01aaaaaaaaaaaaaaaa"
	for _, record := range []streams.Record{
		{Value: []byte(id + "\x00body")}, {Value: []byte(guid + "\x00body")},
		{Value: []byte("\x00body"), Headers: []streams.Header{{Key: frameHeader, Value: []byte(guid)}}},
		{Value: []byte("\x00body"), Headers: []streams.Header{{Key: frameHeader, Value: []byte(id)}}},
	} {
		got, err := wire.Incoming(t.Context(), record)
		if err != nil || got.Schema != "theirs" || string(got.Value[ConfluentFrame:]) != "\x00body" {
			t.Errorf("%q gave %q, %v", record.Value, got.Value, err)
		}
		record.Topic = Foreign("results")
		if answer, err := wire.Outgoing(t.Context(), record); err != nil || len(answer.Headers) > 0 {
			t.Errorf("a result has the headers %s, %v", answer.Headers, err)
		}
	}
}

func TestABindingMayNotUseOurOwnTopics(t *testing.T) {
	for want, b := range map[string]config.Binding{
		"bind.b.results is idiolect.pairs": {Name: "b", Topic: "in", Results: "idiolect.pairs"},
		"bind.b.topic is idiolect.dead":    {Name: "b", Topic: "idiolect.dead"},
		"<nil>":                            {Name: "b", Topic: "idiolect.transfer.results", Results: "idiolect.mine"},
	} {
		client, err := Connect(t.Context(), config.Kafka{KafkaPrefix: "idiolect."}, []config.Binding{b}, t.TempDir(), false, nil)
		if err == nil {
			err = client.Close()
		}
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%+v gave %v", b, err)
		}
	}
}

func TestAmazonsLoginIsSignedForTheBrokersRegion(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "the-key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "the-secret")
	mechanism, err := login(config.Kafka{KafkaSASL: "AWS_MSK_IAM"})
	testkit.Check(t, err)
	const host = "b-1.shop.abc.c2.kafka.eu-west-1.amazonaws.com"
	_, first, err := mechanism.Start(sasl.WithMetadata(t.Context(), &sasl.Metadata{Host: host, Port: 9098}))
	testkit.Check(t, err)
	var sent map[string]string
	testkit.Check(t, json.Unmarshal(first, &sent))
	if mechanism.Name() != "AWS_MSK_IAM" || sent["host"] != host || !strings.Contains(sent["x-amz-credential"], "/eu-west-1/kafka-cluster/") || len(sent["x-amz-signature"]) != 64 {
		t.Errorf("%s sends %s", mechanism.Name(), first)
	}
}
