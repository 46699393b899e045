package inference

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

// It is not parallel, since it measures the process.
func TestAClosedModelsMemoryGoesBackToTheSystem(t *testing.T) {
	resident := func() (megabytes int) {
		debug.FreeOSMemory()
		status, err := os.ReadFile("/proc/self/status")
		check(t, err)
		_, line, _ := strings.Cut(string(status), "RssAnon:")
		_, err = fmt.Sscan(line, &megabytes)
		check(t, err)
		return megabytes / 1000
	}
	dir, before := testkit.ONNXModel(t, "Xenova/all-MiniLM-L6-v2"), resident()
	var models []*Embedder
	for range 4 {
		e := load(t, LoadEmbedder, dir)
		_, err := e.Embed(t.Context(), slices.Repeat([]string{strings.Repeat("The tide came in. ", 10)}, 16))
		check(t, err)
		models = append(models, e)
	}
	taken := resident() - before
	for _, e := range models {
		check(t, e.Close())
	}
	if kept := resident() - before; taken < 300 || kept > taken/3 {
		t.Errorf("the models took %d MB, and %d are kept", taken, kept)
	}
}
