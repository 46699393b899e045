//go:build proving

package proving

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/testkit"
)

func deployed(t *testing.T, file string) []byte {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", file))
	check(t, err)
	return text
}

// testCompose runs the containers' commands with their variables, as processes. What an image holds, and the hosts' names, become this
// machine's. Only an image that names an interpreter has Python. Qdrant, the teacher and the models are stand-ins.
func testCompose(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Build       struct{ Dockerfile string }
			Command     []string
			Environment map[string]string
		}
	}
	check(t, yaml.Unmarshal(deployed(t, "deploy/compose.yaml"), &compose))
	var properties strings.Builder
	for name, value := range compose.Services["kafka"].Environment {
		if !regexp.MustCompile(`NODE_ID|LISTENERS|VOTERS|LOG_DIRS`).MatchString(name) {
			fmt.Fprintf(&properties, "%s=%s\n", strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "KAFKA_"), "_", ".")), value)
		}
	}
	s := newSite(t, newCluster(t, 1, "", properties.String()).up().addresses, newTeacher(t, 0))
	const token = "secret-of-the-console"
	exported := map[string]string{"OPENAI_BASE_URL": s.teacher.url, "IDIOLECT_LLM_MODEL": "stand-in", "IDIOLECT_HTTP_TOKEN": token}
	here := strings.NewReplacer("kafka:9092", s.kafka.Brokers[0], "http://qdrant:6334", s.settings["qdrant.url"], "0.0.0.0:7373", "127.0.0.1:0",
		"/data/cache", testkit.Cache(t).Dir, "/data", t.TempDir(), "/usr/local/lib/libonnxruntime.so", testkit.Runtime(t), "/usr/local/bin/python3", testkit.Python(t))

	urls := map[string]string{}
	for _, name := range []string{"worker", "trainer"} {
		service := compose.Services[name]
		image, args := string(deployed(t, service.Build.Dockerfile)), service.Command
		if len(args) == 0 {
			check(t, json.Unmarshal([]byte(regexp.MustCompile(`(?m)^CMD (.*)`).FindStringSubmatch(image)[1]), &args))
		}
		for _, key := range []string{"embed.model", "train.base", "train.classifier", "train.epochs", "gate.nli_model", "gate.min_neutrality", "promote.confidence", "curate.wait", "llm.pack"} {
			args = append(args, "--set", key+"="+s.settings[key])
		}
		command := exec.Command("../../../bin/idiolect", append(args, "--set", "train.threshold=20")...)
		command.Env = []string{"HOME=" + t.TempDir()}
		for _, variable := range regexp.MustCompile(`IDIOLECT_\w+=\S+`).FindAllString(image, -1) {
			command.Env = append(command.Env, here.Replace(variable))
		}
		for variable, value := range service.Environment {
			if strings.HasPrefix(value, "${") {
				value = exported[variable]
			}
			command.Env = append(command.Env, variable+"="+here.Replace(value))
		}
		urls[name] = (&worker{process: start(t, command)}).url(t)
	}
	post := func(route, body string) (int, string) {
		request, err := http.NewRequest(http.MethodPost, urls["worker"]+route, strings.NewReader(body))
		check(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		answer, err := io.ReadAll(response.Body)
		check(t, cmp.Or(err, response.Body.Close()))
		return response.StatusCode, string(answer)
	}
	var sentences []string
	for n := 1; n < 30; n++ {
		sentences = append(sentences, fmt.Sprintf("%q", sentence(n)))
	}
	if status, answer := post("/v1/sentences", `{"style": "pirate", "sentences": [`+strings.Join(sentences, ",")+`]}`); status/100 != 2 {
		t.Fatal(answer)
	}
	eventually(t, "the worker to serve what the trainer has made", func() bool {
		time.Sleep(500 * time.Millisecond)
		_, answer := post("/v1/transfer", `{"style": "pirate", "text": "It is mine."}`)
		return strings.Contains(answer, "pirate-0001-")
	})
}

// testKubernetes holds the manifests' settings, consumer groups and topics to the program's.
func testKubernetes(t *testing.T, s *site) {
	var kustomization struct {
		Generators []struct{ Literals []string } `yaml:"configMapGenerator"`
	}
	check(t, yaml.Unmarshal(deployed(t, "deploy/kubernetes/kustomization.yaml"), &kustomization))
	_, err := config.Load(config.Files{}, append(kustomization.Generators[0].Literals, "IDIOLECT_HTTP_TOKEN=secret-of-the-console"), nil) // which refuses an unknown one
	check(t, err)
	var flows []string
	for _, flow := range s.status().Stages {
		flows = append(flows, flow.Step+" "+flow.Topic)
	}
	triggers := regexp.MustCompile(`consumerGroup: idiolect\.(\S+)\s+topic: idiolect\.(\S+)`).FindAllStringSubmatch(string(deployed(t, "deploy/kubernetes/scaling.yaml")), -1)
	if len(triggers) != 3 || slices.ContainsFunc(triggers, func(match []string) bool { return !slices.Contains(flows, match[1]+" "+match[2]) }) {
		t.Errorf("the scaling follows %q, and the steps are %q", triggers, flows)
	}
}
