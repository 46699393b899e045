package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Ollama is conda-forge's, running for one test.
type Ollama struct {
	t                testing.TB
	program, address string
	env              []string
}

// FreeAddress is on loopback.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, listener.Close())
	return listener.Addr().String()
}

// StartOllama returns once it answers.
func StartOllama(t testing.TB) Ollama {
	o := Ollama{t: t, program: Program(t, "ollama", "ollama=0.24.0=cpu*"), address: FreeAddress(t)}
	o.env = append(os.Environ(), "HOME="+t.TempDir(), "OLLAMA_HOST="+o.address, "OLLAMA_NO_CLOUD=1")
	server := exec.Command(o.program, "serve")
	server.Env = o.env
	Check(t, server.Start())
	t.Cleanup(func() {
		Check(t, server.Process.Signal(os.Interrupt)) // so that it ends its runners
		_ = server.Wait()
	})
	Eventually(t, "Ollama", func() bool {
		connection, err := net.Dial("tcp", o.address)
		return err == nil && connection.Close() == nil
	})
	return o
}

// Create makes a model of a folder's Modelfile.
func (o Ollama) Create(name, folder string) {
	create := exec.CommandContext(o.t.Context(), o.program, "create", name, "-f", filepath.Join(folder, "Modelfile"))
	create.Env = o.env
	if printed, err := create.CombinedOutput(); err != nil {
		o.t.Fatalf("ollama create: %v\n%s", err, printed)
	}
}

// Chat returns a model's answer to a text that comes after some other messages, and the number of tokens that it read.
func (o Ollama) Chat(name, text string) (string, int) {
	body := fmt.Appendf(nil, `{"model": %q, "stream": false, "options": {"num_thread": 1}, "messages": [{"role": "system", "content": "Be brief."},
		{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hail."}, {"role": "user", "content": %q}]}`, name, text)
	response, err := http.Post("http://"+o.address+"/api/chat", "application/json", bytes.NewReader(body))
	Check(o.t, err)
	var reply struct {
		Error   string
		Message struct{ Content string }
		Read    int `json:"prompt_eval_count"`
	}
	Check(o.t, json.NewDecoder(response.Body).Decode(&reply))
	if Check(o.t, response.Body.Close()); reply.Error != "" {
		o.t.Fatal(reply.Error)
	}
	return reply.Message.Content, reply.Read
}
