package httpapi

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// shouter is a stand-in for the model of the style loud.
type shouter struct{}

var corrections = map[string]string{"Hello. Sit down.": "Ahoy, sit."}

func (shouter) Restyle(_ context.Context, asked serve.Options, texts []string) (restyled serve.Restyled, _ error) {
	for _, text := range texts {
		if strings.Contains(text, "Break") {
			return nil, io.ErrNoProgress
		} else if asked.Style == "loud" {
			loud := cmp.Or(corrections[text], strings.ToUpper(text))
			restyled = append(restyled, serve.Result{TransferResult: schemas.TransferResult{Text: loud, Alternatives: []string{loud, text}, Checkpoint: "k1"}})
		}
	}
	return restyled, nil
}

// serving starts a server with that model, and with a mock as its upstream.
func serving(t *testing.T, settings config.HTTP, upstream http.HandlerFunc) string {
	if settings.HTTPAddr, settings.HTTPMaxBody = "127.0.0.1:0", 1<<20; upstream != nil {
		mock := httptest.NewServer(upstream)
		t.Cleanup(mock.Close)
		settings.UpstreamBaseURL = mock.URL + "/api/v1"
	}
	server, err := Listen(settings, 0)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, server.Close()) })
	a := api{settings: settings, batcher: newBatcher(serve.Processor{Generators: shouter{}}.Process)}
	a.correction = func(_ context.Context, _, input string) (string, error) { return corrections[input], nil }
	server.routes.Store(a.muxOf(a.restyling()))
	return server.URL()
}

type answered struct {
	status int
	header http.Header
	body   string
}

func (a answered) get(path string) string { return gjson.Get(a.body, path).String() }

func ask(t *testing.T, method, url, body string, headers ...string) answered {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	testkit.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	testkit.Check(t, err)
	return answered{response.StatusCode, response.Header, string(text)}
}

const (
	loudChat  = "/styles/loud/v1/chat/completions"
	completed = `{"choices":[{"message":{"content":"Go on."}}],"usage":{"total_tokens":3}}`
)

func TestTheUpstreamGetsTheRequestAndNeverOurToken(t *testing.T) {
	for _, c := range []struct {
		settings   config.HTTP
		sent, want string
	}{
		{config.HTTP{}, "Bearer clients", "Bearer clients"},
		{config.HTTP{UpstreamAPIKey: "theirs"}, "Bearer clients", "Bearer theirs"},
		{config.HTTP{HTTPToken: token}, "Bearer " + token, ""},
		{config.HTTP{HTTPToken: token, UpstreamAPIKey: "theirs"}, "Bearer " + token, "Bearer theirs"},
	} {
		const body = `{ "model": "big",  "odd": 1.0 }`
		base := serving(t, c.settings, func(w http.ResponseWriter, r *http.Request) {
			got, _ := io.ReadAll(r.Body)
			if all := fmt.Sprint(r.URL, r.Header); string(got) != body || r.URL.Path != "/api/v1/chat/completions" || r.FormValue("v") != "1" || r.Header.Get("X-Title") != "app" ||
				r.Header.Get("Authorization") != c.want || strings.Contains(all, token) || strings.Contains(all, "crumb") || r.Header.Get("Accept-Encoding") != "gzip" {
				t.Errorf("%+v: the upstream got %s %s", c, all, got)
			}
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Access-Control-Allow-Origin", "*")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, completed)
			_ = packed.Close()
		})
		got := ask(t, "POST", base+loudChat+"?v=1&key="+c.settings.HTTPToken, body,
			"Authorization", c.sent, "Api-Key", c.settings.HTTPToken, "X-Title", "app", "Cookie", "crumb=1", "Accept-Encoding", "br")
		if got.body != strings.Replace(completed, "Go on.", "GO ON.", 1) || got.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestWhatIsNotProsePassesThrough(t *testing.T) {
	base := serving(t, config.HTTP{}, func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("X-Path", r.URL.EscapedPath()); r.URL.RawQuery == "busy" {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, completed)
	})
	for _, c := range []struct {
		status             int
		method, path, body string
	}{
		{429, "POST", "chat/completions?busy", "{}"},
		{200, "POST", "chat/completions", `{"response_format": {"type": "json_object"}}`},
		{200, "POST", "chat/completions", `{"structured_outputs": {"choice": ["Go on."]}}`},
		{200, "POST", "responses", `{"text": {"format": {"type": "json_schema"}}}`},
		{200, "POST", "embeddings", "{}"},
		{200, "GET", "models/org%2Fname", ""},
	} {
		got := ask(t, c.method, base+"/styles/loud/v1/"+c.path, c.body)
		if got.status != c.status || got.body != completed || got.header.Get("X-Path") != "/api/v1/"+strings.TrimSuffix(c.path, "?busy") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	if got := ask(t, "POST", base+loudChat, `{"response_format": {"type": "text"}, "grammar": null}`); got.get("choices.0.message.content") != "GO ON." {
		t.Errorf("got %+v", got)
	}
}

func TestTheProxySaysWhatIsWrong(t *testing.T) {
	base := serving(t, config.HTTP{}, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "page":
			_, _ = io.WriteString(w, "<html>")
		case "down":
			panic(http.ErrAbortHandler)
		case "break":
			_, _ = io.WriteString(w, strings.Replace(completed, "Go", "Break", 1))
		default:
			t.Errorf("the upstream was asked for %s", r.URL)
		}
	})
	for _, c := range []struct {
		status    int
		url, hint string
		headers   []string
	}{
		{404, serving(t, config.HTTP{}, nil) + loudChat, "set upstream.base_url", nil},
		{404, base + "/styles/quiet/v1/chat/completions", "idiolect learn", nil},
		{400, base + "/styles/loud/v1/%2e%2e/other", "below upstream.base_url", nil},
		{400, base + loudChat, "plain HTTP", []string{"Upgrade", "WebSocket"}},
		{400, base + loudChat, "LLM's own address", []string{"Via", via}},
		{502, base + loudChat + "?moved", "redirects", nil},
		{502, base + loudChat + "?page", "neither JSON", nil},
		{502, base + loudChat + "?down", "that it is running", nil},
		{500, base + loudChat + "?break", "could not be restyled", nil},
	} {
		if got := ask(t, "POST", c.url, "{}", c.headers...); got.status != c.status || !strings.Contains(got.get("error.message"), c.hint) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestASentenceComesWhileTheUpstreamWritesAndHangingUpStopsThat(t *testing.T) {
	stopped := make(chan struct{})
	base := serving(t, config.HTTP{}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_ = openEvents(w).send(`data: {"choices":[{"delta":{"content":"Go on. And then"}}]}`)
		<-r.Context().Done()
		close(stopped)
	})
	response, err := http.Post(base+loudChat, "application/json", strings.NewReader("{}"))
	testkit.Check(t, err)
	if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != `data: {"choices":[{"delta":{"content":"GO ON. "}}]}`+"\n" {
		t.Errorf("got %q, %v", line, err)
	}
	testkit.Check(t, response.Body.Close())
	<-stopped
}
