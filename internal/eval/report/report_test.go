package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

func TestThePageIsSelfContainedAndTextStaysText(t *testing.T) {
	task := eval.Task{Style: "s", Inputs: []string{"<script>alert(1)</script>", "b"}, References: []string{"<img src=x>", "c"}}
	r, err := eval.Run(t.Context(), task, eval.System{Name: "outputs", Outputs: []string{"<b>", ""}}, false, eval.Models{})
	testkit.Check(t, err)
	r.History = []schemas.Checkpoint{{Pairs: 500, Scores: map[string]float64{"joint": 0.4}}, {Pairs: 0, Scores: map[string]float64{"joint": 0}}}
	r.Pool.Silhouettes = map[string]float64{"8": -0.01, "16": 0.03}
	var page strings.Builder
	testkit.Check(t, HTML(&page, r))
	if found := regexp.MustCompile(`<script|<img|<b>|https?:|NaN|ZgotmplZ`).FindString(page.String()); found != "" {
		t.Errorf("the page holds %s", found)
	}
	if strings.Count(page.String(), "<svg") != 3 || !strings.Contains(page.String(), `points="46,196 388,12 "`) {
		t.Errorf("the plots are wrong:\n%s", &page)
	}
}
