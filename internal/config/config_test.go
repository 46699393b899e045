package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestLaterSourcesWin(t *testing.T) {
	file := filepath.Join(t.TempDir(), "idiolect.yaml")
	yaml := "train:\n  threshold: 1\n  epochs: 1\nllm.timeout: 9s\nkafka:\n  brokers: [a:1, b:2]\nllm:\n  concurrency: 1\n"
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(Files{Own: []string{file, "absent.yaml"}}, []string{
		"IDIOLECT_TRAIN_THRESHOLD=2", "IDIOLECT_TRAIN_EPOCHS=2", "IDIOLECT_HOME=x", "IDIOLECT_LLM_API_KEY=ours",
		"OPENAI_API_KEY=theirs", "OPENAI_BASE_URL=http://localhost:1/v1",
	}, []string{"train.epochs=3"})
	if err != nil {
		t.Fatal(err)
	}
	if c.LLMConcurrency != 1 || c.TrainThreshold != 2 || c.TrainEpochs != 3 || c.LLMTimeout != 9*time.Second ||
		c.LLMAPIKey != "ours" || c.LLMBaseURL != "http://localhost:1/v1" || !slices.Equal(c.KafkaBrokers, []string{"a:1", "b:2"}) {
		t.Errorf("got %+v", c)
	}
	if !c.Given("train.threshold") || c.Given("train.device") || c.TrainDevice != "auto" {
		t.Errorf("given: %v", c.given)
	}
}

func TestABindingIsMadeOfEverySource(t *testing.T) {
	c, err := Load(Files{}, []string{"IDIOLECT_BIND_SHOP_TOPIC=reviews", "IDIOLECT_BIND_SHOP_STYLE_FIELD=voice"}, []string{"bind.shop.text=body"})
	if want := (Binding{Name: "shop", Topic: "reviews", Text: "body", StyleField: "voice", Field: "restyled", Start: "oldest"}); err != nil || !slices.Equal(c.Bindings(), []Binding{want}) {
		t.Errorf("got %+v, %v", c.Bindings(), err)
	}
	for setting, hint := range map[string]string{
		"bind.b.style=s": "bind.b.topic", "bind.a.style=": "one of", "bind.a.results=t": "restyled again", "bind.a.start=yesterday": "write oldest, newest",
		"bind.a.strength=1": "set bind.a.results", "bind.a.results=u bind.a.alternatives=2": "set bind.a.text", "bind.a.strength=2": "the most is 1",
	} {
		if _, err := Load(Files{}, nil, strings.Fields("bind.a.topic=t bind.a.style=s "+setting)); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestABindingsStartIsATimeAsYAMLWritesIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "idiolect.yaml")
	for start, hour := range map[string]int{"2026-01-31": 0, `"2026-01-31"`: 0, "2026-01-31T09:00:00+02:00": 7} {
		if err := os.WriteFile(file, []byte("bind.a:\n  topic: t\n  style: s\n  start: "+start), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load(Files{Own: []string{file}}, nil, nil)
		if got, _ := c.Bindings()[0].StartTime(); err != nil || !got.Equal(time.Date(2026, 1, 31, hour, 0, 0, 0, time.UTC)) {
			t.Errorf("%s: got %v, %v", start, got, err)
		}
	}
}

func TestALoopOfBindingsIsRefusedAndAChainIsNot(t *testing.T) {
	for links, want := range map[string]string{"xy yx": "bind.xy.results leads back to x", "ax xy yz zx": "bind.xy.results leads back to x", "xy yz xz": "<nil>"} {
		var settings []string
		for link := range strings.FieldsSeq(links) {
			settings = append(settings, "bind."+link+".style=s", "bind."+link+".topic="+link[:1], "bind."+link+".results="+link[1:])
		}
		if _, err := Load(Files{}, nil, settings); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", links, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, setting := range []string{
		"train.treshold=1", "train.threshold=-1", "train.threshold=many", "train.device=tpu", "llm.timeout=30",
		"llm.base_url=localhost:8080", "filter.threshold=NaN", "llm.pack=0", "train.base", "bind.a.topik=t", "bind.a.topic=a b", "kafka.sasl=oauthbearer", "http.cert_file=a.pem",
		"upstream.base_url=localhost:8080", "upstream.base_url=http://me:secret@localhost/v1", "upstream.base_url=http://localhost:port/v1",
		"http.origins=*", "http.origins=null", "http.origins=https://app.example/",
	} {
		key, _, _ := strings.Cut(setting, "=")
		if _, err := Load(Files{}, nil, []string{setting}); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	if _, err := Load(Files{}, []string{"IDIOLECT_LLM_NAME=x"}, nil); err == nil || !strings.Contains(err.Error(), "IDIOLECT_LLM_NAME") {
		t.Errorf("got %v", err)
	}
}

func TestNoErrorRepeatsASecret(t *testing.T) {
	file := filepath.Join(t.TempDir(), "idiolect.yaml")
	if err := os.WriteFile(file, []byte("hunter2"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"http.token=hunter2", "llm.base_url=me:hunter2@host", "registry.url=http://me:hunter2@host", "llm.api_key:hunter2", ""} {
		files := []string{file}[:max(0, 1-len(setting))]
		if _, err := Load(Files{Own: files}, nil, []string{setting}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestAFoundFileChoosesNoDestinationAndNoProgram(t *testing.T) {
	file := filepath.Join(t.TempDir(), File)
	load := func(text string, own ...string) (Config, error) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(Files{Own: own, Found: file}, nil, nil)
	}
	for _, line := range []string{
		"llm.base_url: http://localhost:1", "llm.model: gpt-4o", "llm.api_key: theirs", "llm.extra: {store: true}", "python.interpreter: ./run", "onnx.library: ./lib.so",
		"kafka.brokers: localhost:1", "qdrant.url: localhost:1", "checkpoints.url: s3://theirs", "trace.endpoint: http://localhost:1", "http.origins: http://localhost:1",
		"upstream.base_url: http://localhost:1", "mask.contacts: false", "gate.nli_model: ./model", "train.base: ./model", "bind.a.results: theirs", "serve.fallback: teacher",
	} {
		key, _, _ := strings.Cut(line, ":")
		if _, err := load(line); err == nil || !strings.Contains(err.Error(), "may not set "+key) {
			t.Errorf("%s gives %v", line, err)
		}
	}
	if c, err := load("protect: {terms: [Quick Start]}\ngate: {min_similarity: 0.5}\ntrain: {epochs: 3}"); err != nil || c.TrainEpochs != 3 {
		t.Errorf("tuning gives %d epochs, %v", c.TrainEpochs, err)
	}
	if c, err := load("python.interpreter: ./run", file); err != nil || c.PythonInterpreter != "./run" {
		t.Errorf("once it is named it gives %q, %v", c.PythonInterpreter, err)
	}
}
