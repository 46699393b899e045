//go:build proving

package proving

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/config"
)

// unsigned is a token that Kafka's own validator for tests takes.
func unsigned(lifetime time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"idiolect","exp":%d}`, time.Now().Add(lifetime).Unix())) + "."
}

// testOAuth's broker ends each connection after three seconds, and its tokens come from a stand-in.
func testOAuth(t *testing.T, s *site, authority, keystore string) {
	var issued atomic.Int64
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := r.BasicAuth(); secret != kafkaSecret || r.FormValue("scope") != "kafka" {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, `{"error": "invalid_client"}`)
			return
		}
		issued.Add(1)
		_, _ = fmt.Fprintf(w, `{"access_token": %q, "expires_in": 13}`, unsigned(13*time.Second))
	}))
	t.Cleanup(issuer.Close)
	for key, value := range map[string]string{
		"kafka.ca_file": authority, "kafka.sasl": "OAUTHBEARER", "kafka.token_url": issuer.URL, "kafka.username": "idiolect", "kafka.password": kafkaSecret,
		"kafka.scopes": "kafka", "kafka.extensions": "logicalCluster=one", "http.cert_file": keystore, "http.key_file": keystore,
	} {
		s.settings[key] = value
	}
	w := s.up(s.home)
	url := w.url(t)
	eventually(t, "the worker's first token to be old", func() bool { return issued.Load() > 4 })
	s.ingest("pirate", 1, 11, "--wait")

	trusted, err := config.Authorities("", authority)
	check(t, err)
	response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}).Post(url+"/v1/transfer", "", strings.NewReader(`{"id": 1, "style": "pirate"}`))
	check(t, err)
	body, _ := io.ReadAll(response.Body)
	if check(t, response.Body.Close()); !strings.HasPrefix(url, "https://") || !strings.Contains(string(body), "has no text") {
		t.Errorf("%s answers %s", url, body)
	}

	s.fails("invalid_client", "status", "--set", "kafka.password=secret-but-wrong")
	file := filepath.Join(t.TempDir(), "token")
	s.settings["kafka.token_url"] = "file://" + file
	check(t, os.WriteFile(file, []byte(unsigned(-time.Hour)), 0o600))
	s.fails("invalid_token", "status")
	check(t, os.WriteFile(file, []byte(unsigned(time.Hour)+"\n"), 0o600))
	if got := s.status().Styles["pirate"]; got.Paired != 10 {
		t.Errorf("status: %+v", got)
	}
}

// testBound learns from one topic of another program's, and restyles two more.
func testBound(t *testing.T, s *site, registry string) {
	theirs := s.kafka.Prefix + "shop."
	for key, value := range map[string]string{
		"registry.url": registry, "bind.log.topic": theirs + "log", "bind.log.style": "pirate",
		"bind.json.topic": theirs + "json", "bind.json.text": "review.body", "bind.json.style": "pirate", "bind.json.results": theirs + "json.out",
		"bind.avro.topic": theirs + "avro", "bind.avro.text": "body", "bind.avro.style_field": "voice", "bind.avro.results": theirs + "avro.out",
	} {
		s.settings[key] = value
	}
	s.fails("no topic "+theirs+"avro", "up")
	request := new(kafka.CreateTopicsRequest)
	for _, name := range []string{"log", "json", "json.out", "avro", "avro.out"} {
		request.Topics = append(request.Topics, kafka.TopicConfig{Topic: theirs + name, NumPartitions: 2, ReplicationFactor: 1})
	}
	_, err := (&kafka.Client{Addr: kafka.TCP(s.kafka.Brokers...), Transport: new(kafka.Transport)}).CreateTopics(t.Context(), request)
	check(t, err)
	for n := 1; n < 12; n += 2 {
		kcat(t, s, sentence(n)+" "+sentence(n+1)+"\n", "shop.log", "-P")
	}
	const record = `{"id":12345678901234567890,"review":{"body":"It is mine."}}`
	kcat(t, s, "k7|"+record+"\nk8|not JSON\n", "shop.json", "-P", "-K", "|", "-H", "tenant=7")

	w := s.up(s.home)
	eventually(t, "pairs, and a request that waits for its model", func() bool {
		time.Sleep(500 * time.Millisecond)
		status := s.status()
		return status.Styles["pirate"].Paired == 12 && strings.Contains(status.Paused["serve.bind.json"], "no model yet")
	})
	s.run("train", "--style", "pirate")
	served := w.transfer(t, "pirate")
	restyled, source := served.Text, regexp.MustCompile(`k7 (\S+)`).FindStringSubmatch(kcat(t, s, "", "shop.json", "-C", "-e", "-o", "beginning", "-f", "%k %p:%o\n"))[1]
	want := fmt.Sprintf(`k7 tenant=7,idiolect.checkpoint=%s,idiolect.changed=%t,idiolect.source=%s %s,"restyled":%q,"restyled_error":null}`,
		served.Checkpoint, restyled != "It is mine.", source, strings.TrimSuffix(record, "}"), restyled)
	if got := kcat(t, s, "", "shop.json.out", "-C", "-c", "1", "-o", "beginning", "-f", "%k %h %s"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	printed := output(t, exec.Command(need(t, "IDIOLECT_TEST_CLIENTS_PYTHON"), "testdata/bound.py", s.kafka.Brokers[0], registry, theirs+"avro"))
	if want := "1 " + restyled + " None\n2 None no_model\n3 None invalid_request\n"; printed != want {
		t.Errorf("Python read %q, want %q", printed, want)
	}

	// A letter is replayed under mended settings, and nothing is written to their topic.
	s.fails("no JSON object", "dlq", "replay")
	s.run("dlq", "replay", "--set", "bind.json.text=")
	for _, topic := range []string{"shop.json", "shop.json.out"} {
		if got := kcat(t, s, "", topic, "-C", "-e", "-o", "beginning", "-f", "%k %h\n"); strings.Count(got, "k8 tenant=7") != 1 {
			t.Errorf("%s holds %q", topic, got)
		}
	}
}
