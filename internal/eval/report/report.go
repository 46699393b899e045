// Package report lays an evaluation out: as rows for a terminal, and as one HTML page that needs nothing else.
package report

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/text/worddiff"
)

// mostShown bounds the sentences on the page.
const mostShown = 300

//go:embed report.html
var source string

var page = template.Must(template.New("report").Parse(source))

// Table has a heading, and then a row for each metric, with a score and its interval for each system.
func Table(r *eval.Report) [][]string {
	heading := []string{"metric"}
	for _, s := range r.Systems {
		heading = append(heading, s.Name)
	}
	rows := [][]string{heading}
	for _, metric := range r.Order {
		row, digits := []string{metric}, 3
		if slices.Contains([]string{"bleu", "chrf", "perplexity", "judge", "judge_inverse"}, metric) {
			digits = 1
		}
		for _, s := range r.Systems {
			cell := "-"
			if value, ok := s.Metrics[metric]; ok {
				cell = fmt.Sprintf("%.[1]*[2]f [%.[1]*[3]f, %.[1]*[4]f]", digits, value, s.Intervals[metric][0], s.Intervals[metric][1])
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// Notes say what the scores rest on, and what is missing from them.
func Notes(r *eval.Report) []string {
	notes := []string{fmt.Sprintf("%d sentences. Brackets hold 95%% of 1,000 bootstrap resamples.", r.Size)}
	for _, s := range r.Systems {
		if s.Source != "" {
			notes = append(notes, s.Name+": "+s.Source)
		}
		if len(s.Overused) > 0 {
			var words []string
			for _, a := range s.Overused {
				words = append(words, fmt.Sprintf("%q in %.0f%% (the author: %.0f%%)", a.Word, 100*a.Outputs, 100*a.Pairs))
			}
			notes = append(notes, s.Name+" overuses "+strings.Join(words, ", "))
		}
		if s.Failed > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d calls gave no rewrite, and are scored as empty", s.Name, s.Failed))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Signatures)) {
		notes = append(notes, name+": "+r.Signatures[name])
	}
	if r.Judge != nil {
		notes = append(notes, fmt.Sprintf("judge: %s; %d of %d calls failed, and are left out", r.Judge.Model, r.Judge.Failed, r.Judge.Calls))
	}
	byReason := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(r.Skipped)) {
		byReason[r.Skipped[name]] = append(byReason[r.Skipped[name]], name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		notes = append(notes, fmt.Sprintf("Not scored: %s (%s)", strings.Join(byReason[reason], ", "), reason))
	}
	return notes
}

type sentence struct {
	Name  string
	Words []worddiff.Word
}

// HTML writes the page.
func HTML(out io.Writer, r *eval.Report) error {
	var sentences [][]sentence
	for i, input := range r.Task.Inputs[:min(mostShown, r.Size)] {
		var row []sentence
		for _, s := range r.Systems {
			if s.Name != eval.Copy {
				row = append(row, sentence{s.Name, worddiff.Of(input, s.Outputs[i])})
			}
		}
		sentences = append(sentences, row)
	}
	table := Table(r)
	return page.Execute(out, map[string]any{
		"Report": r, "Heading": table[0], "Rows": table[1:], "Notes": Notes(r), "Plots": plots(r), "Sentences": sentences,
	})
}
