// Package eval scores restyled text beside its baselines, with confidence intervals.
package eval

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/schemas"
)

// Task is what is scored, and by which metrics.
type Task struct {
	Style      string
	Inputs     []string
	References []string // nil if there are none
	Metrics    []string // empty takes success, and those that need no download, training or teacher
}

// The names of the baselines.
const (
	Copy      = "copy"
	Forward   = "teacher"
	Reference = "reference"
)

// System is one writer's outputs and their scores.
type System struct {
	Name      string                `json:"name"`
	Source    string                `json:"source,omitempty"`
	Failed    int                   `json:"failed,omitempty"` // outputs that a teacher did not give, which are scored as empty
	Metrics   map[string]float64    `json:"metrics"`
	Intervals map[string][2]float64 `json:"intervals"`           // 95%, by the bootstrap
	OverCopy  map[string][2]float64 `json:"over_copy,omitempty"` // the same for the difference from copying, paired
	Overused  []success.Addition    `json:"overused,omitempty"`

	Outputs   []string             `json:"-"`
	Sentences map[string][]float64 `json:"-"` // by metric, each sentence's score
	Styled    []float64            `json:"-"` // each output's probability of the style, if that was needed

	nats    []float64 // how unlikely each output is, if that was needed
	tokens  []int
	finding success.Finding
}

// Report is a whole evaluation. The system that was asked about is at its top level.
type Report struct {
	*System
	Style      string             `json:"style"`
	Size       int                `json:"sentences"`
	Baselines  map[string]*System `json:"baselines"`
	Signatures map[string]string  `json:"signatures"`
	Skipped    map[string]string  `json:"skipped"` // why a metric that was not asked for by name is missing
	Judge      *teacher.Calls     `json:"judge,omitempty"`

	Task    Task                 `json:"-"`
	Systems []*System            `json:"-"` // the same, in order
	Order   []string             `json:"-"` // of the metrics
	History []schemas.Checkpoint `json:"-"`
	Pool    schemas.Pool         `json:"-"`
}

// Check reports a metric that was asked for by name and cannot be had.
func Check(task Task, models Models) error {
	_, _, err := choose(task, models)
	return err
}

// Run scores a system, copying, the references themselves, and if forward is set the teacher's forward transfer.
func Run(ctx context.Context, task Task, subject System, forward bool, models Models) (*Report, error) {
	chosen, skipped, err := choose(task, models)
	if err != nil {
		return nil, err
	}
	report := &Report{System: &subject, Style: task.Style, Size: len(task.Inputs), Task: task, Skipped: skipped, Signatures: map[string]string{}, Baselines: map[string]*System{}}
	r := &run{Task: task, models: models, report: report}
	report.Systems = []*System{&subject, {Name: Copy, Outputs: task.Inputs}}
	if forward {
		teacher, err := r.forward(ctx)
		if err != nil {
			return nil, err
		}
		report.Systems = append(report.Systems, teacher)
	}
	if task.References != nil {
		report.Systems = append(report.Systems, &System{Name: Reference, Outputs: task.References})
	}
	for i, s := range report.Systems {
		s.Metrics, s.Intervals, s.OverCopy, s.Sentences = map[string]float64{}, map[string][2]float64{}, map[string][2]float64{}, map[string][]float64{}
		if i > 0 {
			report.Baselines[s.Name] = s
		}
	}
	for _, m := range chosen {
		if m.slow {
			slog.Info("scoring", "metric", m.name)
		}
		if err := r.score(ctx, m); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		report.Order = append(report.Order, m.name)
	}
	return report, nil
}

// run is an evaluation under way.
type run struct {
	Task
	models  Models
	report  *Report
	encoder *inference.Embedder // of tokens, once it is open
}

func (r *run) score(ctx context.Context, m metric) error {
	systems := slices.DeleteFunc(slices.Clone(r.report.Systems), func(s *System) bool {
		return s.Name == Reference && slices.Contains(m.needs, needReferences) || m.once && s != r.report.System
	})
	for _, n := range m.needs {
		if n.gather != nil {
			if err := n.gather(r, ctx, systems); err != nil {
				return err
			}
		}
	}
	resampled := map[string]metrics.Bootstrap{}
	for _, s := range systems {
		measure, err := m.measure(r, ctx, s)
		if err != nil {
			return err
		}
		if value := measure.Value(); !math.IsNaN(value) {
			resampled[s.Name] = measure.Bootstrap()
			s.Metrics[m.name], s.Intervals[m.name], s.Sentences[m.name] = value, resampled[s.Name].Interval(), measure.Sentences()
		}
	}
	for _, s := range r.report.Systems {
		if own, copied := resampled[s.Name], resampled[Copy]; own != nil && copied != nil && s.Name != Copy {
			if interval := own.Minus(copied).Interval(); !math.IsNaN(interval[0]) {
				s.OverCopy[m.name] = interval
			}
		}
	}
	return nil
}
