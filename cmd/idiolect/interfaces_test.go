package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sashabaranov/go-openai"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

// script runs one of testdata's, which fails by an assertion of its own.
func script(u *user, name string, args ...string) {
	python := testkit.PythonWith(u.t, "playwright==1.66.1", "datasets==5.2.0", "openai==3.76.1", "openapi-spec-validator==0.9.0")
	command := exec.CommandContext(u.t.Context(), python, append([]string{"-B", filepath.Join("testdata", name)}, args...)...)
	command.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_HOME="+u.t.TempDir())
	if printed, err := command.CombinedOutput(); err != nil {
		u.t.Errorf("%s %v: %v\n%s", name, args, err, printed)
	}
}

// browse leaves screenshots in the folder that IDIOLECT_TEST_SCREENSHOTS names.
func browse(u *user, scenario, base string) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		u.t.Fatal("the console's tests need chromium on PATH")
	}
	script(u, "console.py", scenario, base, browser, os.Getenv("IDIOLECT_TEST_SCREENSHOTS"))
}

// checkClients has other people's programs call the server and load the exports.
func checkClients(u *user, base string) {
	folder := u.t.TempDir()
	for _, format := range exportFormats {
		u.run("export", "pairs", "--style", "pirate", "--output", filepath.Join(folder, "pairs."+format))
	}
	for _, format := range []string{"messages", "prompt-completion"} {
		for _, split := range []string{"train", "valid"} {
			u.run("export", "pairs", "--style", "pirate", "--format", format, "--split", split, "--output", filepath.Join(folder, format+"-"+split+".jsonl"))
		}
	}
	model := []string{"export", "model", "--style", "pirate", "--output", filepath.Join(folder, "model")}
	u.run(model...)
	u.fails(1, "not empty", model...)
	script(u, "clients.py", base, folder)

	_, want := u.post(base+"/v1/transfer", schemas.TransferRequest{Style: "pirate", Text: upstreamReply})
	for path, asked := range map[string]string{"/v1": upstreamReply, "/styles/pirate/v1": "Greet me."} {
		settings := openai.DefaultConfig("unused")
		settings.BaseURL = base + path
		client := openai.NewClientWithConfig(settings)
		request := openai.ChatCompletionRequest{Model: "pirate", Messages: []openai.ChatCompletionMessage{{Role: "user", Content: asked}}}
		whole, err := client.CreateChatCompletion(u.t.Context(), request)
		check(u.t, err)
		stream, err := client.CreateChatCompletionStream(u.t.Context(), request)
		check(u.t, err)
		var streamed string
		for chunk, err := stream.Recv(); !errors.Is(err, io.EOF); chunk, err = stream.Recv() {
			check(u.t, err)
			streamed += chunk.Choices[0].Delta.Content
		}
		if check(u.t, stream.Close()); whole.Choices[0].Message.Content != want.Text || streamed != want.Text || whole.Usage.TotalTokens == 0 {
			u.t.Errorf("%s gives go-openai %+v and %q, for %q", path, whole, streamed, want.Text)
		}
	}
}

const upstreamReply = "Hello, my friend. Where is your money?"

// standInUpstream is an LLM that has one reply to every chat, and streams it by words.
func standInUpstream(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Stream bool }
		if _ = json.NewDecoder(r.Body).Decode(&request); !request.Stream {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"id":"a","choices":[{"index":0,"message":{"role":"assistant","content":%q},"finish_reason":"stop"}],"usage":{"total_tokens":77}}`, upstreamReply)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, word := range strings.SplitAfter(upstreamReply, " ") {
			_, _ = fmt.Fprintf(w, `data: {"id":"a","choices":[{"index":0,"delta":{"content":%q}}]}`+"\n\n", word)
		}
		_, _ = fmt.Fprint(w, `data: {"id":"a","choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// checkResults also breaks the stream off, and finds what came meanwhile.
func checkResults(u *user, base string) {
	subscribe := func(after string) (*http.Response, func() (string, schemas.TransferResult)) {
		request, err := http.NewRequestWithContext(u.t.Context(), http.MethodGet, base+"/v1/results?style=pirate", nil)
		check(u.t, err)
		request.Header.Set("Last-Event-ID", after)
		response, err := http.DefaultClient.Do(request)
		check(u.t, err)
		lines := bufio.NewScanner(response.Body)
		return response, func() (id string, result schemas.TransferResult) {
			for lines.Scan() {
				if field, value, _ := strings.Cut(lines.Text(), ": "); field == "id" {
					id = value
				} else if field == "data" {
					check(u.t, json.Unmarshal([]byte(value), &result))
					break
				}
			}
			return id, result
		}
	}
	send := func(id, style string) {
		response, err := http.Post(base+"/v1/requests", "", strings.NewReader(fmt.Sprintf(`{"id":%q,"style":%q,"text":"Hello."}`, id, style)))
		check(u.t, err)
		check(u.t, response.Body.Close())
	}
	stream, next := subscribe("")
	send("other", "bard")
	send("first", "pirate")
	id, first := next()
	check(u.t, stream.Body.Close())
	send("second", "pirate")
	testkit.Eventually(u.t, "the second result", func() bool { return strings.Contains(u.run("tail", "transfer.results"), `"second"`) })
	stream, next = subscribe(id) // left open: it must not hold up the shutdown
	u.t.Cleanup(func() { _ = stream.Body.Close() })
	if _, second := next(); first.ID != "first" || first.Text == "" || second.ID != "second" {
		u.t.Errorf("the stream gave %+v, then %+v", first, second)
	}
}

func TestAnEmptyConsoleAsksForItsTokenAndTakesAFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, _, base := u.up("--set", "http.token=a-token-of-some-length")
	browse(u, "empty", base)
}

func TestDoctorSaysWhatToMend(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "IDIOLECT_CACHE="+t.TempDir())
	printed, _, code := u.try("", "doctor", "--set", "llm.model=absent")
	for _, line := range []string{`ok +Kafka`, `FAIL +ONNX Runtime .*idiolect setup`, `FAIL +teacher .*llm.model to one such as replay`, `warn +language model`} {
		if !regexp.MustCompile(`(?m)^`+line).MatchString(printed) || code != 1 {
			t.Errorf("doctor exited with %d, and printed no %s:\n%s", code, line, printed)
		}
	}
}
