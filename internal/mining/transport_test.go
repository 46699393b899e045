package mining

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/testkit"
)

var check = testkit.Check

func TestTheMoversDistanceIsPOTs(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	problems := make([][2][][]float32, 300)
	for i := range problems {
		for side := range 2 {
			for range 1 + random.IntN(30) {
				vector := []float32{random.Float32(), random.Float32(), random.Float32()}
				if i%2 == 0 { // repeated words make ties
					vector = []float32{float32(random.IntN(3)), float32(random.IntN(3)), 0}
				}
				problems[i][side] = append(problems[i][side], vector)
			}
		}
	}
	request, err := json.Marshal(problems)
	check(t, err)
	command := exec.CommandContext(t.Context(), testkit.PythonWith(t, "POT>=0.9.5,<0.10"), "testdata/reference.py")
	command.Stdin, command.Stderr, command.Env = bytes.NewReader(request), os.Stderr, append(os.Environ(), "POT_BACKEND_DISABLE_PYTORCH=1")
	answer, err := command.Output()
	check(t, err)
	var want []float64
	check(t, json.Unmarshal(answer, &want))
	for i, p := range problems {
		if got := moversDistance(p[0], p[1]); math.Abs(got-want[i]) > 1e-6 {
			t.Errorf("problem %d, of %d by %d: got %v, want %v", i, len(p[0]), len(p[1]), got, want[i])
		}
	}
}

func TestFastTextVectors(t *testing.T) {
	read := func(content string) (metrics.WordVectors, error) {
		path := filepath.Join(t.TempDir(), "words.vec")
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return FastText(path, []string{"Ship, boat and 船 tree"})
	}
	vectors, err := read("5 2\r\nship 0 0 \r\nShip 9 9\r\nboat 3 4\r\n船 0 1\r\nunwanted x\r\n")
	check(t, err)
	scores, err := Movers(vectors)(t.Context(), []string{"The SHIP!", "ship", "ship", "ship"}, []string{"a ship", "boat ship", "大船", "tree"})
	if check(t, err); scores[0] != 0 || scores[1] != -2.5 || scores[2] != -1 || !math.IsInf(scores[3], -1) {
		t.Errorf("got %v", scores)
	}
	for content, want := range map[string]string{"": ":1 is no header", "ship 1 2\n": ":1 is no header", "1 2\nship 1 NaN\n": ":2 has 1 numbers", "1 2\nkeel 1 2\n": "none of the corpora's words"} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}
