package pretrained

import (
	"testing"

	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

func TestNoneNamesNoJudgeOfSuccess(t *testing.T) {
	for settings, want := range map[[2]string]string{
		{"", ""}: language.Of(language.English).MeaningJudge, {"", "none"}: "", {"none", ""}: "", {"none", "own"}: "own",
	} {
		var m Models
		m.Settings.GateNLIModel, m.Settings.EvalMeaningModel = settings[0], settings[1]
		if got := m.MeaningJudgeName(schemas.Style{Language: language.English}); got != want {
			t.Errorf("%q gives %q", settings, got)
		}
	}
}
