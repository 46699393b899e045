package state

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// StyleDefaults are this process's settings, for what a style does not fix.
type StyleDefaults struct {
	Language, Base, ClassifierBase           string
	Threshold, BudgetTokens, SynthesisTarget int64
	ExtendVocabulary                         bool
	BudgetCost                               float64
}

// Styles holds the latest event of each style.
type Styles struct {
	table
	defaults StyleDefaults
	latest   map[string]schemas.Style
}

func newStyles(state *State, defaults StyleDefaults) *Styles {
	s := &Styles{defaults: defaults, latest: map[string]schemas.Style{}}
	fold(state, &s.table, topics.Styles, func(style schemas.Style, _ streams.Record) {
		s.latest[style.Name] = merged(s.latest[style.Name], style)
	})
	return s
}

// merged applies what an event's writer changed, so that it undoes nothing that another changed meanwhile.
func merged(current, event schemas.Style) schemas.Style {
	var before schemas.Style
	whole := json.Unmarshal([]byte(event.Before), &before) != nil
	if event.Before = ""; whole {
		return event
	}
	for i := range reflect.TypeOf(event).NumField() {
		if field := reflect.ValueOf(event).Field(i); !reflect.DeepEqual(field.Interface(), reflect.ValueOf(before).Field(i).Interface()) {
			reflect.ValueOf(&current).Elem().Field(i).Set(field)
		}
	}
	current.Name = event.Name
	return current
}

// tighter returns the lower of two budgets, of which 0 is no limit.
func tighter[N int64 | float64](a, b N) *N { return new(min(cmp.Or(a, b), cmp.Or(b, a))) }

// Declared returns the styles as they were published.
func (s *Styles) Declared(ctx context.Context) (styles map[string]schemas.Style, err error) {
	err = s.read(ctx, func() { styles = maps.Clone(s.latest) })
	return styles, err
}

// Style fills in the defaults. A style that only appears in some producer's sentences has nothing else.
func (s *Styles) Style(ctx context.Context, name string) (style schemas.Style, err error) {
	err = s.Sync(ctx)
	return s.Known(name), err
}

// Get is Style, but asks the broker only until it has seen the style's language.
func (s *Styles) Get(ctx context.Context, name string) (schemas.Style, error) {
	if s.HasLanguage(name) {
		return s.Known(name), nil
	}
	return s.Style(ctx, name)
}

// Each visits the styles that have text, or else one that a new style would be like. It fails only if
// every visit does, so that one style's fault keeps no stage from starting.
func (s *Styles) Each(visit func(schemas.Style) error) error {
	names := s.WithLanguage()
	if len(names) == 0 {
		names = []string{""}
	}
	failures := make([]error, len(names))
	for i, name := range names {
		failures[i] = visit(s.Known(name))
	}
	if slices.Contains(failures, nil) {
		return nil
	}
	return failures[0]
}

// Sharing returns the styles whose pairs train a model, in order, with their defaults filled in.
func (s *Styles) Sharing(ctx context.Context, model string) (styles []schemas.Style, _ error) {
	declared, err := s.Declared(ctx)
	if err != nil {
		return nil, err
	}
	declared[model] = schemas.Style{} // it may be known from its sentences alone
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if style := s.Known(name); groups.ModelOf(style) == model {
			styles = append(styles, style)
		}
	}
	return styles, nil
}

// HasLanguage reports whether a style is known to have been given its language. It does not ask the broker.
func (s *Styles) HasLanguage(name string) (has bool) {
	s.peek(func() { has = s.latest[name].Language != "" })
	return has
}

// WithLanguage lists such styles, in order.
func (s *Styles) WithLanguage() (names []string) {
	s.peek(func() {
		for name, style := range s.latest {
			if style.Language != "" {
				names = append(names, name)
			}
		}
	})
	slices.Sort(names)
	return names
}

// Known is Style without asking the broker, so it may be a moment behind.
func (s *Styles) Known(name string) (style schemas.Style) {
	s.peek(func() { style = s.latest[name] })
	style.Name = name
	style.BudgetTokens = cmp.Or(style.BudgetTokens, tighter(style.SpentTokens, s.defaults.BudgetTokens))
	style.BudgetCost = cmp.Or(style.BudgetCost, tighter(style.SpentCost, s.defaults.BudgetCost))
	style.SynthesisTarget = cmp.Or(style.SynthesisTarget, &s.defaults.SynthesisTarget)
	style.ExtendVocabulary = style.ExtendVocabulary || s.defaults.ExtendVocabulary
	style.Language = cmp.Or(style.Language, s.defaults.Language, language.English)
	usual := language.Of(style.Language)
	style.Base = cmp.Or(style.Base, s.defaults.Base)
	style.ClassifierBase = cmp.Or(style.ClassifierBase, s.defaults.ClassifierBase, usual.Classifier)
	style.Threshold = cmp.Or(style.Threshold, &s.defaults.Threshold)
	return style
}
