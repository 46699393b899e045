package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

const mostNotes, mostSpeakers = 20, 200

type fileReport struct {
	Added    int      `json:"added"`
	Known    int      `json:"known"`
	Repeated int      `json:"repeated"` // of the known ones, those that the file itself had before
	Skipped  int      `json:"skipped"`
	Notes    []string `json:"notes"`
}

// file reads the body twice, so that nothing is added from one that is refused halfway.
func (a api) file(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	query, report := r.URL.Query(), fileReport{Notes: []string{}}
	note := func(text string) {
		if len(report.Notes) < mostNotes {
			report.Notes = append(report.Notes, text)
		}
	}
	style, name := query.Get("style"), path.Base(cmp.Or(query.Get("name"), "upload"))
	options := corpus.Options{
		Format: query.Get("format"), Layout: query.Get("layout"), Encoding: query.Get("encoding"), Columns: query["column"],
		SpeakerColumn: query.Get("speaker_column"), Note: note, Context: r.Context(),
	}
	read := func(use func(corpus.Row) error, skip func(corpus.Row)) error {
		cast := corpus.Cast{Wanted: query["speaker"], Ask: query.Get("ask") == "true", Note: options.Note}
		err := options.Stream(name, bytes.NewReader(body), corpus.Sentences, func(row corpus.Row) error {
			if row.Problem == nil {
				return cast.Add(row, use)
			} else if !errors.Is(row.Problem, corpus.ErrNotProse) {
				skip(row)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return cast.Flush(use)
	}
	seen := map[string]bool{}
	err = cmp.Or(schemas.CheckStyle(style), options.Check())
	if len(options.Columns) > 1 {
		err = errors.New("column takes the one column of the text: speaker_column names the speaker's")
	} else if err == nil {
		err = read(func(row corpus.Row) error {
			id := schemas.SentenceID(style, row.Stylized)
			if report.Known++; seen[id] {
				report.Repeated++
			}
			seen[id] = true
			return nil
		}, func(row corpus.Row) {
			report.Skipped++
			note(fmt.Sprintf("%s: skipped: %v", row.Place, row.Problem))
		})
	}
	if err == nil && report.Known == 0 {
		err = errors.New(strings.Join(append([]string{"found no sentence in " + name}, report.Notes[:min(1, len(report.Notes))]...), "; "))
	}
	if undecided, ok := errors.AsType[corpus.Undecided](err); ok && len(undecided.Speakers) > 0 {
		speakers := undecided.Speakers[:min(len(undecided.Speakers), mostSpeakers)]
		return answer(w, http.StatusBadRequest, map[string]any{"error": schemas.ErrorInvalid, "message": err.Error(), "speakers": speakers}, nil)
	} else if err != nil {
		return invalid(err)
	}
	intake := a.Pairs.Intake(r.Context(), style)
	options.Note = nil
	err = cmp.Or(read(intake.Add, func(corpus.Row) {}), intake.Flush())
	report.Added, report.Known = intake.Added, report.Known-intake.Added
	return answer(w, http.StatusAccepted, report, err)
}
