package localllm

import (
	"os"
	"os/exec"
	"testing"

	"github.com/idiolect/idiolect/internal/testenv"
)

func TestTheEngineWritesWhatThePlainModelWould(t *testing.T) {
	command := exec.CommandContext(t.Context(), testenv.Python(t), "testdata/parity.py", testenv.Model(t, "HuggingFaceTB/SmolLM2-135M-Instruct"))
	command.Env = append(os.Environ(), "PYTHONPATH=python", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1")
	printed, err := command.CombinedOutput()
	if t.Logf("%s", printed); err != nil {
		t.Error(err)
	}
}
