// Package dataset lets a job go through more pairs than it could hold.
package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

// Walk visits some pairs, in the same order at every call. Earlier says whether the weights that training starts from have seen one.
type Walk = func(visit func(pair schemas.Pair, earlier bool)) error

// Collect brings them into memory.
func Collect(walk Walk) (fresh, earlier []schemas.Pair, err error) {
	err = walk(func(pair schemas.Pair, seen bool) {
		if seen {
			earlier = append(earlier, pair)
		} else {
			fresh = append(fresh, pair)
		}
	})
	return fresh, earlier, err
}

// MostSampled bounds the pairs that a classifier, a judge or a word list is made from.
const MostSampled = 20_000

// Sample keeps all that it is given up to MostSampled, and beyond that at least half as many, evenly spaced.
type Sample[T any] struct {
	Items []T
	Given int

	halvings int
}

// Add gives it one more.
func (s *Sample[T]) Add(item T) {
	due := func() bool { return s.Given%(1<<s.halvings) == 0 }
	if due() && len(s.Items) == MostSampled {
		for i := range MostSampled / 2 {
			s.Items[i] = s.Items[2*i]
		}
		s.Items, s.halvings = s.Items[:MostSampled/2], s.halvings+1
	}
	if due() {
		s.Items = append(s.Items, item)
	}
	s.Given++
}

// InputID is the same for the inputs that one correction stands for.
func InputID(style, input string) string {
	return schemas.SentenceID(style, prose.Tidy(strings.TrimSpace(input)))
}

// CheckCorrection also refuses one that would break the program whose string it is.
func CheckCorrection(c schemas.Correction) error {
	if err := c.Check(); err != nil || c.Output == "" {
		return err
	} else if wanted := spans.Placeholders(c.Input); !slices.Equal(wanted, spans.Placeholders(c.Output)) {
		return fmt.Errorf("the output must have the input's placeholders, %q, and no others, with any unnumbered ones in their order", wanted)
	}
	return nil
}
