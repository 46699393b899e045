package groups

import (
	"testing"

	"github.com/idiolect/idiolect/schemas"
)

func TestOnlyABaseThatNobodyChoseGivesWayToTheDefault(t *testing.T) {
	const t5, smol = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-1.7B-Instruct"
	for _, c := range []struct{ served, chosen, language, want string }{
		{"", "", "", smol},
		{"", "", "zh-Hans", "Qwen/Qwen2.5-1.5B-Instruct"},
		{"", t5, "en", t5},
		{t5, "", "en", smol},
		{"facebook/bart-base", "", "en", smol},
		{"fnlp/bart-base-chinese", "", "zh", "Qwen/Qwen2.5-1.5B-Instruct"},
		{t5, t5, "en", t5},
		{t5, "facebook/bart-base", "en", t5},
		{"google/flan-t5-base", "", "en", "google/flan-t5-base"},
	} {
		if got := NextBase(schemas.Checkpoint{Base: c.served}, schemas.Style{Language: c.language}, schemas.Style{Base: c.chosen}); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}
