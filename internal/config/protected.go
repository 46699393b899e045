package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// Protected finds the spans that no rewrite may change.
func (c Protect) Protected() spans.Finder { return c.protected }

// Protecting returns the settings with more patterns and terms.
func (c Protect) Protecting(patterns, terms string) (Protect, error) {
	c.ProtectPatterns, c.ProtectTerms = strings.TrimSpace(c.ProtectPatterns+"\n"+patterns), strings.TrimSpace(c.ProtectTerms+"\n"+terms)
	items := func(list string) []string {
		return slices.DeleteFunc(prose.Each(strings.Split(list, "\n"), strings.TrimSpace), func(item string) bool { return item == "" })
	}
	var err error
	if c.protected, err = spans.New(items(c.ProtectPatterns), items(strings.ReplaceAll(c.ProtectTerms, ",", "\n"))); err != nil {
		err = fmt.Errorf("protect.patterns must be regular expressions in Go's syntax: %w", err)
	}
	return c, err
}

// Mask takes the contact details out of a text, unless that is turned off.
func (c Protect) Mask(text string) string {
	if !c.MaskContacts {
		return text
	}
	return spans.Mask(text).Text
}
