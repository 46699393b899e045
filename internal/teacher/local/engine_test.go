package local

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

func TestTheEngineWritesWhatThePlainModelWould(t *testing.T) {
	command := exec.CommandContext(t.Context(), testkit.Python(t), "testdata/parity.py", filepath.Join(trainertest.TinyBases(t, "llama"), "llama"))
	command.Env = append(os.Environ(), "PYTHONPATH=python", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1")
	printed, err := command.CombinedOutput()
	if t.Logf("%s", printed); err != nil {
		t.Error(err)
	}
}
