package httpapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/testkit"
)

const token = "a-token-of-some-length"

func send(t *testing.T, url, body string, headers ...string) int {
	return ask(t, http.MethodPost, url, body, append([]string{"Authorization", "Bearer " + token}, headers...)...).status
}

func guarded(t *testing.T, rate float64) string {
	settings := config.HTTP{HTTPToken: token, HTTPHosts: []string{"styles.example"}, HTTPRate: rate, HTTPMaxBody: 100}
	server := httptest.NewServer(newGuard(settings).around(route(func(_ http.ResponseWriter, r *http.Request) error {
		return decode(r, new(any), "{}")
	})))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheGuard(t *testing.T) {
	url := guarded(t, 0)
	for _, c := range []struct {
		want       int
		path, body string
		headers    []string
	}{
		{200, "/", "{}", nil},
		{200, "/", "{}", []string{"Host", "localhost:7373", "Origin", "http://localhost:7373"}},
		{200, "/", "{}", []string{"Host", "Styles.example"}},
		{200, "/healthz", "{}", []string{"Authorization", ""}},
		{401, "/", "{}", []string{"Authorization", ""}},
		{401, "/metrics", "{}", []string{"Authorization", "Bearer wrong"}},
		{403, "/", "{}", []string{"Host", "rebound.example"}},
		{403, "/", "{}", []string{"Host", "192.0.2.1"}},
		{403, "/", "{}", []string{"Origin", "https://page.example"}},
		{403, "/", "{}", []string{"Origin", "null"}},
		{413, "/", `"` + strings.Repeat("a", 100) + `"`, nil},
		{400, "/", "\"\xff\"", nil},
	} {
		if got := send(t, url+c.path, c.body, c.headers...); got != c.want {
			t.Errorf("%s %v: %d, want %d", c.path, c.headers, got, c.want)
		}
	}
}

func TestTheRateIsLimited(t *testing.T) {
	url := guarded(t, 0.001)
	if first, second, probe := send(t, url, "{}"), send(t, url, "{}"), send(t, url+"/readyz", "{}"); first != 200 || second != 429 || probe != 200 {
		t.Errorf("got %d, %d and %d", first, second, probe)
	}
}

func TestAProcessThatIsStartingIsAliveAndNotReady(t *testing.T) {
	server, err := Listen(config.HTTP{HTTPAddr: "127.0.0.1:0"}, 0)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, server.Close()) }()
	if alive, ready := send(t, server.URL()+"/healthz", ""), send(t, server.URL()+"/readyz", ""); alive != 200 || ready != 503 {
		t.Errorf("got %d and %d", alive, ready)
	}
}

func TestOnlyAPageOfAListedOriginMayCall(t *testing.T) {
	const app, other = "http://app.example", "http://other.example"
	base := serving(t, config.HTTP{HTTPToken: token, HTTPOrigins: []string{app}}, nil)
	for _, c := range []struct {
		status                               int
		method, path, origin, token, allowed string
	}{
		{204, "OPTIONS", loudChat, app, "", app},
		{200, "POST", "/v1/transfer", app, token, app},
		{401, "POST", "/v1/transfer", app, "", app},
		{403, "POST", "/console/styles/loud/rollback", app, token, ""},
		{401, "OPTIONS", "/v1/transfer", other, "", ""},
		{403, "POST", "/v1/transfer", other, token, ""},
	} {
		got := ask(t, c.method, base+c.path, `{"style": "loud", "text": "Go."}`, "Origin", c.origin, "Authorization", "Bearer "+c.token, "Access-Control-Request-Headers", "authorization")
		if got.status != c.status || got.header.Get("Access-Control-Allow-Origin") != c.allowed || (c.status == 204) != (got.header.Get("Access-Control-Allow-Headers") == "authorization") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
