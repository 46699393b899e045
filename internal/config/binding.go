package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
)

var bindingKey = regexp.MustCompile(`^bind\.([a-z0-9][a-z0-9-]{0,39})\.(.+)$`)

// Binding is another program's topic, read as sentences or as requests.
type Binding struct {
	Name       string
	Topic      string `key:"bind.NAME.topic" match:"[A-Za-z0-9._-]{1,249}" doc:"An existing topic to read. NAME is yours to choose, of small letters, digits and -."`
	Text       string `key:"bind.NAME.text" doc:"The field that holds the text, such as body or after.body. Empty takes the whole value as plain text."`
	Style      string `key:"bind.NAME.style" match:"([A-Za-z0-9][A-Za-z0-9_-]{0,63})?" doc:"The style of all its records."`
	StyleField string `key:"bind.NAME.style_field" doc:"Or the field that names each record's style."`
	Results    string `key:"bind.NAME.results" match:"[A-Za-z0-9._-]{0,249}" doc:"An existing topic for its records with their text restyled. Empty learns from the text instead."`
	Field      string `key:"bind.NAME.field" default:"restyled" match:"[A-Za-z_][A-Za-z0-9_]*" doc:"The field that those records gain."`

	Strength     *float64 `key:"bind.NAME.strength" min:"0" max:"1" doc:"From 0, closest to the text, to 1, most changed. Empty is 0.5."`
	Alternatives int      `key:"bind.NAME.alternatives" default:"0" min:"0" max:"16" doc:"The most rewrites that a result lists, in one more field. 0 leaves that out."`
	Start        string   `key:"bind.NAME.start" default:"oldest" doc:"Where a new binding starts: oldest, newest, or a time such as 2026-01-31 or 2026-01-31T09:00:00Z."`
}

// Bindings are in the order of their names.
func (c Config) Bindings() (all []Binding) {
	for _, name := range slices.Sorted(maps.Keys(c.bindings)) {
		all = append(all, *c.bindings[name])
	}
	return all
}

func (c *Config) binding(name string) *Binding {
	if c.bindings[name] == nil {
		c.bindings[name] = &Binding{Name: name, Field: "restyled", Start: "oldest"}
	}
	return c.bindings[name]
}

// StartTime is zero for the oldest record, and beyond every record for the newest. A date is in UTC.
func (b Binding) StartTime() (time.Time, error) {
	switch {
	case b.Start == "oldest":
		return time.Time{}, nil
	case b.Start == "newest":
		return time.Now().AddDate(1, 0, 0), nil
	case len(b.Start) == len(time.DateOnly):
		return time.Parse(time.DateOnly, b.Start)
	}
	return time.Parse(time.RFC3339, b.Start)
}

func (b Binding) check(all []Binding) error {
	_, badStart := b.StartTime()
	switch key := "bind." + b.Name + "."; {
	case b.Topic == "":
		return fmt.Errorf("%stopic is missing: name the topic to read", key)
	case (b.Style == "") == (b.StyleField == ""):
		return fmt.Errorf("set one of %sstyle and %[1]sstyle_field", key)
	case b.StyleField != "" && b.Text == "":
		return fmt.Errorf("plain text has no fields: set %stext too, or %[1]sstyle in place of %[1]sstyle_field", key)
	case b.Results == "" && (b.Strength != nil || b.Alternatives > 0):
		return fmt.Errorf("a binding without results is learnt from, and restyles nothing: set %sresults, or leave out %[1]sstrength and %[1]salternatives", key)
	case b.Alternatives > 0 && b.Text == "":
		return fmt.Errorf("plain text has no field for %salternatives: send JSON or Avro, and set %[1]stext", key)
	case badStart != nil:
		return fmt.Errorf("%sstart cannot be %q: write oldest, newest, or a time such as 2026-01-31 or 2026-01-31T09:00:00Z", key, b.Start)
	case leadsTo(all, b.Results, b.Topic, map[string]bool{}):
		return fmt.Errorf("%sresults leads back to %s, which it reads, so each result would be restyled again: name another topic", key, b.Topic)
	}
	return nil
}

// leadsTo reports whether what is written to one topic reaches another, through any number of bindings.
func leadsTo(all []Binding, from, to string, seen map[string]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(all, func(b Binding) bool { return b.Topic == from && b.Results != "" && leadsTo(all, b.Results, to, seen) })
}
