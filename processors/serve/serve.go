// Package serve answers transfer requests with each style's current checkpoint.
package serve

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	maxBeams     = 16
	maxTextBytes = 100_000
	maxIDBytes   = 1000
)

// Processor is the serve stage. It also answers HTTP and the command line.
type Processor struct {
	Generators interface {
		// Restyle takes 0 beams to mean the checkpoint's.
		Restyle(ctx context.Context, style string, texts []string, beams int) (Restyled, error)
	}
}

// Restyled is a generator's answer.
type Restyled struct {
	Checkpoint string   // empty while the style has none
	Texts      []string // one for each input
	Skipped    []int    // for each, how many sentences had no usable rewrite
}

// Process gives every request a result, in order. It fails only when ctx ends.
func (p Processor) Process(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	type decoding struct {
		style string
		beams int
	}
	results := make([]schemas.TransferResult, len(requests))
	groups := map[decoding][]int{}
	for i, request := range requests {
		results[i] = schemas.TransferResult{ID: request.ID, Style: request.Style}
		if err := check(request); err != nil {
			results[i].Error, results[i].Message = schemas.ErrorInvalid, err.Error()
			continue
		}
		key := decoding{request.Style, request.Beams}
		groups[key] = append(groups[key], i)
	}
	for key, members := range groups {
		texts := make([]string, len(members))
		for j, i := range members {
			texts[j] = prose.Tidy(requests[i].Text)
		}
		restyled, err := p.Generators.Restyle(ctx, key.style, texts, key.beams)
		for j, i := range members {
			switch result := &results[i]; {
			case err != nil:
				result.Error, result.Message = schemas.ErrorFailed, err.Error()
			case restyled.Checkpoint == "":
				result.Error = schemas.ErrorNoModel
				result.Message = fmt.Sprintf("no model yet for style %s: make one with `idiolect learn FILE --style %[1]s`", key.style)
			default:
				result.Text, result.Skipped, result.Checkpoint = restyled.Texts[j], restyled.Skipped[j], restyled.Checkpoint
			}
		}
	}
	return results, ctx.Err()
}

func check(request schemas.TransferRequest) error {
	switch {
	case len(request.ID) > maxIDBytes:
		return fmt.Errorf("the id has %d bytes and the limit is %d", len(request.ID), maxIDBytes)
	case len(request.Text) > maxTextBytes:
		return fmt.Errorf("the text has %d bytes and the limit is %d: send it in parts", len(request.Text), maxTextBytes)
	case !utf8.ValidString(request.Text):
		return errors.New("the text is not valid UTF-8: convert it to UTF-8")
	case request.Beams < 0 || request.Beams > maxBeams:
		return fmt.Errorf("beams must be between 0 and %d", maxBeams)
	}
	return schemas.CheckStyle(request.Style)
}
