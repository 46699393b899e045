//go:build proving

package proving

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit/qdranttest"
	"github.com/idiolect/idiolect/schemas"
)

const kafkaSecret = "secret-of-the-user"

// certificate returns the standard library's certificate for loopback, a file of it, and a file of it with its key.
func certificate(t *testing.T) (_ tls.Certificate, public, private string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	pair, dir := server.TLS.Certificates[0], t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	public, private = filepath.Join(dir, "ca.pem"), filepath.Join(dir, "server.pem")
	check(t, errors.Join(err, os.WriteFile(public, text, 0o600),
		os.WriteFile(private, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), text...), 0o600)))
	return pair, public, private
}

func (s *site) fails(hint string, args ...string) {
	s.t.Helper()
	printed, err := s.command(s.home, args...).CombinedOutput()
	if err == nil || !strings.Contains(string(printed), hint) || strings.Contains(string(printed), "secret-") {
		s.t.Errorf("%v gave %v, and should name %q and no secret:\n%s", args, err, hint, printed)
	}
}

func TestPlatform(t *testing.T) {
	pair, authority, keystore := certificate(t)
	secure := fmt.Sprint("127.0.0.1:", freePort())
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	broker := newCluster(t, 1, ",SASL_SSL://"+secure, `listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=`+keystore+`
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.sasl_ssl.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms=3000
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_idiolect="`+kafkaSecret+`";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=`+scram+`
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=`+scram+`
log.cleaner.backoff.ms=200
log.retention.check.interval.ms=500
`, "--add-scram", "SCRAM-SHA-256=[name=idiolect,password="+kafkaSecret+"]", "--add-scram", "SCRAM-SHA-512=[name=idiolect,password="+kafkaSecret+"]").up()

	registry := apicurio(t)

	t.Run("TLS and logins", func(t *testing.T) {
		s := newSite(t, []string{secure}, newTeacher(t, 0))
		s.settings["kafka.ca_file"], s.settings["kafka.username"], s.settings["kafka.password"] = authority, "idiolect", kafkaSecret
		s.settings["qdrant.url"] = qdranttest.SecureStandIn(t, pair, "secret-of-qdrant")
		s.settings["qdrant.ca_file"], s.settings["qdrant.api_key"] = authority, "secret-of-qdrant"
		for i, mechanism := range []string{"plain", "scram-sha-256", "SCRAM-SHA-512"} {
			s.settings["kafka.sasl"] = mechanism
			s.ingest("pirate", 1+10*i, 11+10*i, "--wait")
			s.fails("password", "status", "--set", "kafka.password=secret-but-wrong")
		}
		s.fails("authority", "status", "--set", "kafka.ca_file=", "--set", "kafka.tls=true")
		s.fails("authority", "up", "--set", "qdrant.ca_file=")
		s.fails("API key", "up", "--set", "qdrant.api_key=secret-but-wrong")
		if got := s.status().Styles["pirate"]; got.Paired != 30 {
			t.Errorf("status: %+v", got)
		}
	})
	t.Run("OAuth and HTTPS", func(t *testing.T) { testOAuth(t, newSite(t, []string{secure}, newTeacher(t, 0)), authority, keystore) })
	t.Run("their topics", func(t *testing.T) { testBound(t, newSite(t, broker.addresses, newTeacher(t, 0)), registry) })
	t.Run("kcat and traces", func(t *testing.T) { testKcat(t, newSite(t, broker.addresses, newTeacher(t, 0))) })
	t.Run("confluent-kafka", func(t *testing.T) { testConfluent(t, newSite(t, broker.addresses, newTeacher(t, 0)), registry) })
	t.Run("compose.yaml", testCompose)
	t.Run("kubernetes", func(t *testing.T) { testKubernetes(t, newSite(t, broker.addresses, newTeacher(t, 0))) })
	t.Run("erasing", func(t *testing.T) { testErasing(t, newSite(t, broker.addresses, newTeacher(t, 0))) })
	t.Run("an expired backlog", func(t *testing.T) { testExpiry(t, newSite(t, broker.addresses, newTeacher(t, 0))) })
	t.Run("a compacted topic", func(t *testing.T) { testCompaction(t, newSite(t, broker.addresses, newTeacher(t, 0))) })
}

func kcat(t *testing.T, s *site, stdin, topic string, args ...string) string {
	command := exec.Command("kcat", append([]string{"-b", s.kafka.Brokers[0], "-t", s.kafka.Prefix + topic}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	return output(t, command)
}

func testKcat(t *testing.T, s *site) {
	const trace = "0af7651916cd43dd8448eb211c80319c"
	var traced sync.Map
	traces := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		_ = proto.Unmarshal(body, &request)
		for _, resource := range request.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					traced.Store(fmt.Sprintf("%x %s", span.GetTraceId(), span.GetName()), true)
				}
			}
		}
	}))
	t.Cleanup(traces.Close)
	s.settings["results.format"], s.settings["trace.endpoint"], s.settings["log.format"] = "json", traces.URL, "json"
	s.up(s.home).await(t, `"msg":"ready"`)
	kcat(t, s, `{"style": "pirate", "text": "Arr, this be JSON."}`+"\nplain words\n", "sentences", "-P", "-z", "lz4", "-H", "traceparent=00-"+trace+"-b7ad6b7169203331-01")
	kcat(t, s, `{"id": "1", "style": "pirate", "text": "Hello."}`, "transfer.requests", "-P")
	var result schemas.TransferResult
	check(t, json.Unmarshal([]byte(kcat(t, s, "", "transfer.results", "-C", "-c", "1", "-o", "beginning")), &result))
	if result.ID != "1" || result.Error != schemas.ErrorNoModel {
		t.Errorf("result: %+v", result)
	}
	eventually(t, "a pair and a dead letter", func() bool {
		status := s.status()
		return status.Styles["pirate"].Paired == 1 && status.Undecodable == 1
	})
	for _, stage := range []string{"embed", "filter", "curate", "invert", "gate", "accumulate"} {
		eventually(t, "the producer's trace to reach "+stage, func() bool { _, ok := traced.Load(trace + " " + stage); return ok })
	}
}

func testConfluent(t *testing.T, s *site, registry string) {
	s.settings["registry.url"] = registry
	s.up(s.home).url(t)
	printed := output(t, exec.Command(need(t, "IDIOLECT_TEST_CLIENTS_PYTHON"), "testdata/confluent.py", s.kafka.Brokers[0], registry, s.kafka.Prefix, "Arr, this be Avro."))
	if got := s.status().Styles["pirate"]; printed != "The this is Avro.\n" || got.Sentences != 1 {
		t.Errorf("Python read %q; status %+v", printed, got)
	}
	kcat(t, s, "\x00\x00\x00\x7f\x7fbody", "sentences", "-P")
	eventually(t, "a dead letter", func() bool { return strings.Contains(s.run("dlq", "list"), "unknown schema") })
	if s.settings["registry.url"] = ""; !strings.Contains(s.run("tail", "pairs"), "Avro.") {
		t.Error("the stream's own records cannot be read without the registry")
	}
}

// testCompaction leaves gaps, cut batches and empty ones among the requests.
func testCompaction(t *testing.T, s *site) {
	topic := s.kafka.Prefix + topics.TransferRequests.Name
	admin := &kafka.Client{Addr: kafka.TCP(s.kafka.Brokers...), Transport: new(kafka.Transport)}
	var settings []kafka.ConfigEntry
	for name, value := range map[string]string{"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"} {
		settings = append(settings, kafka.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	_, err := admin.CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{Topic: topic, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: settings}}})
	check(t, err)
	client := s.connect()
	write := func(ids ...string) { // each time as a new idempotent producer, whose last batch stays even when empty
		var lines string
		for _, id := range ids {
			lines += fmt.Sprintf(`%s|{"id": %[1]q, "style": "pirate"}`+"\n", id)
		}
		kcat(t, s, lines, topics.TransferRequests.Name, "-P", "-K", "|", "-X", "enable.idempotence=true")
		time.Sleep(150 * time.Millisecond)
	}
	write("a", "again")
	write("again")
	write("again")
	write("b", "again")
	eventually(t, "compaction", func() bool {
		write("filler")
		return strings.Count(kcat(t, s, "", topics.TransferRequests.Name, "-C", "-e", "-o", "beginning", "-f", "%k "), "again") == 1
	})
	write("last")
	s.up(s.home, "--stages", "serve")
	answered := map[string]int{}
	eventually(t, "the last result", func() bool {
		clear(answered)
		for _, result := range read(t, client, topics.TransferResults) {
			answered[result.ID]++
		}
		return answered["a"] > 0 && answered["b"] > 0 && answered["again"] > 0 && answered["last"] > 0
	})
	if answered["again"] != 1 || s.status().Undecodable > 0 {
		t.Errorf("results %v; dead letters %s", answered, s.run("dlq", "list"))
	}
}
