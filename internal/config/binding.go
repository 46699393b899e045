package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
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
		c.bindings[name] = &Binding{Name: name, Field: "restyled"}
	}
	return c.bindings[name]
}

func (b Binding) check(all []Binding) error {
	switch key := "bind." + b.Name + "."; {
	case b.Topic == "":
		return fmt.Errorf("%stopic is missing: name the topic to read", key)
	case (b.Style == "") == (b.StyleField == ""):
		return fmt.Errorf("set one of %sstyle and %[1]sstyle_field", key)
	case b.StyleField != "" && b.Text == "":
		return fmt.Errorf("plain text has no fields: set %stext too, or %[1]sstyle in place of %[1]sstyle_field", key)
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
