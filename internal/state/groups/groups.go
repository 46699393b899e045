// Package groups says which styles a model has. A model is named after its group, or after its one style.
package groups

import (
	"cmp"
	"slices"

	"github.com/idiolect/idiolect/schemas"
)

// ModelOf names the model that a style's pairs train.
func ModelOf(style schemas.Style) string { return cmp.Or(style.Group, style.Name) }

// OfJob lists the styles that a job trains on. A job that is zero has none.
func OfJob(job schemas.Job) []string { return listed(job.Model, job.Styles) }

// Of lists the styles that a checkpoint has learnt. One that is zero has none.
func Of(checkpoint schemas.Checkpoint) []string { return listed(checkpoint.Model, checkpoint.Styles) }

// Has reports whether a checkpoint has learnt a style.
func Has(checkpoint schemas.Checkpoint, style string) bool {
	return slices.Contains(Of(checkpoint), style)
}

// Listing is what an event's Styles hold for a model with these members.
func Listing(model string, members []string) []string {
	if slices.Equal(members, []string{model}) {
		return nil
	}
	return members
}

func listed(model string, styles []string) []string {
	if len(styles) == 0 && model != "" {
		return []string{model}
	}
	return styles
}
