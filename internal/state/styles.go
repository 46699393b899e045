package state

import (
	"cmp"
	"context"
	"maps"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// StyleDefaults are this process's settings, for what a style does not fix.
type StyleDefaults struct {
	Base, ClassifierBase string
	Threshold            int64
}

// Styles holds the latest event of each style.
type Styles struct {
	table
	defaults StyleDefaults
	latest   map[string]schemas.Style
}

func newStyles(state *State, defaults StyleDefaults) *Styles {
	s := &Styles{defaults: defaults, latest: map[string]schemas.Style{}}
	fold(state, &s.table, topics.Styles, func(style schemas.Style, _ streams.Record) { s.latest[style.Name] = style })
	return s
}

// Declared returns the styles as they were published.
func (s *Styles) Declared(ctx context.Context) (styles map[string]schemas.Style, err error) {
	err = s.read(ctx, func() { styles = maps.Clone(s.latest) })
	return styles, err
}

// Style fills in the defaults. A style that only appears in some producer's sentences has nothing else.
func (s *Styles) Style(ctx context.Context, name string) (style schemas.Style, err error) {
	err = s.read(ctx, func() { style = s.latest[name] })
	style.Name = name
	style.Base = cmp.Or(style.Base, s.defaults.Base)
	style.ClassifierBase = cmp.Or(style.ClassifierBase, s.defaults.ClassifierBase)
	style.Threshold = cmp.Or(style.Threshold, &s.defaults.Threshold)
	return style, err
}
