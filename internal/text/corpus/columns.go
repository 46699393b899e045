package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/internal/text/voices"
	"github.com/idiolect/idiolect/schemas"
)

// columns says where a record's fields are, with -1 for one that it lacks.
type columns struct{ neutral, stylized, status, speaker int }

// speakerNames are what a column of speakers may be called, best first.
var speakerNames = []string{"speaker", "character", "author", "sender", "from", "username", "user", "role"}

// names returns what the two sides' columns may be called, best first.
func (r *reading) names() (neutral, stylized []string) {
	neutral, stylized = []string{"neutral"}, []string{"stylized"}
	own := []string{"text", "sentence"}
	if len(r.Columns) == 2 {
		return r.Columns[:1], r.Columns[1:]
	} else if len(r.Columns) == 1 && r.kind.stylized {
		return neutral, r.Columns
	} else if len(r.Columns) == 1 {
		return r.Columns, stylized
	}
	switch r.kind {
	case Sentences:
		return neutral, append(stylized, own...)
	case Cases:
		return append(neutral, own...), stylized
	}
	return neutral, stylized
}

// byNumber reports columns that are given by number, as for a table without a header.
func (r *reading) byNumber() bool {
	return len(r.Columns) > 0 && !slices.ContainsFunc(r.Columns, func(name string) bool { return position(name) < 0 })
}

func position(name string) int {
	n, _ := strconv.Atoi(name)
	return max(n, 0) - 1
}

// locate reports whether the fields have those that the kind needs.
func (r *reading) locate(fields []string) (columns, bool) {
	find := func(names ...string) int {
		for _, name := range names {
			at := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(strings.Trim(field, "\" \u00a0"), name) })
			if r.byNumber() && position(name) < len(fields) {
				at = position(name)
			}
			if at >= 0 {
				return at
			}
		}
		return -1
	}
	neutral, stylized := r.names()
	c := columns{find(neutral...), find(stylized...), find("status"), find(speakerNames...)}
	if r.SpeakerColumn != "" {
		c.speaker = find(r.SpeakerColumn)
	}
	return c, (c.neutral >= 0 || !r.kind.neutral) && (c.stylized >= 0 || !r.kind.stylized)
}

// wanted words the columns that locate needs.
func (r *reading) wanted() string {
	neutral, stylized := r.names()
	switch {
	case !r.kind.neutral:
		return strings.Join(stylized, " or ")
	case !r.kind.stylized:
		return strings.Join(neutral, " or ")
	}
	return neutral[0] + " and " + stylized[0]
}

var statuses = map[string]string{
	"": "", schemas.ReviewDraft: schemas.ReviewDraft, "draft": schemas.ReviewDraft,
	schemas.ReviewApproved: schemas.ReviewApproved, "approve": schemas.ReviewApproved,
	schemas.ReviewRejected: schemas.ReviewRejected, "reject": schemas.ReviewRejected,
}

// cells passes on a record. The sides of a pair are never split.
func (r *reading) cells(line int, c columns, cells []string) {
	cell := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return cells[column]
	}
	if r.voice = (Voice{}); c.speaker >= 0 || r.SpeakerColumn != "" {
		r.voice.Name = cmp.Or(Cell(cell(c.speaker)), voices.Unnamed)
	}
	if only := max(c.neutral, c.stylized); min(c.neutral, c.stylized) < 0 && !blank(cell(only)) {
		r.record(line, cell(only))
		return
	}
	neutral, status := Cell(cell(c.neutral)), cell(c.status)
	row := Row{Place: Place{r.name, line}, Folder: r.folder, Voice: r.voice, Stylized: Cell(cell(c.stylized))}
	check := func(name, text string) {
		if err := schemas.CheckText(text); err != nil {
			row.Problem = cmp.Or(row.Problem, fmt.Errorf("the %s side: %w", name, err))
		}
	}
	if known := false; r.kind.status {
		if row.Status, known = statuses[strings.ToLower(strings.TrimSpace(status))]; !known {
			row.Problem = fmt.Errorf("column status: %.40q is not approved, rejected or model-written", status)
		}
	}
	if r.kind.stylized || row.Stylized != "" {
		check("stylized", row.Stylized)
	}
	if r.kind.neutral {
		if row.Neutral = neutral; row.Status != schemas.ReviewRejected || neutral != "" {
			check("neutral", neutral)
		}
	}
	r.emit(row)
}
