package speaker

import (
	"strings"
	"testing"

	"github.com/idiolect/idiolect/schemas"
)

func TestEverySpeakerHasAStyle(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"bard", "Old Miller", "磨坊主", "面包师", "+44 7700 900123", "baker@example.org", "🥖", "_", strings.Repeat("long ", 40)} {
		style := StyleOf(name)
		if err := schemas.CheckStyle(style); err != nil || seen[style] || StyleOf(style) != style {
			t.Errorf("%q has the style %q: %v", name, style, err)
		}
		seen[style] = true
	}
}
