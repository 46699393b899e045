// Package serve answers transfer requests with each style's current checkpoint.
package serve

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	maxBeams     = 16
	maxTextBytes = 100_000
	maxIDBytes   = 1000

	groupsAtOnce = 4 // as many styles as can share a step of their base
)

// Processor is the serve stage. It also answers HTTP and the command line.
type Processor struct {
	// Generators is called for several styles at once.
	Generators interface {
		Restyle(ctx context.Context, asked Options, texts []string) (Restyled, error)
	}
	// See, if set, is told in order what has become of the sentences of each bare text.
	See func(text string, sentences []prose.Rewrite)
}

// Options is what the requests of one batch have in common. A zero takes the checkpoint's setting.
type Options struct {
	Style             string
	Beams, Candidates int
	Scores            bool
	Boldness          float64 // a strength from 0 to 1, as -1 to 1
	Alternatives      int
	Verify            bool
}

// Restyled has a result for each text, without its id and style. It is empty while the style has no checkpoint.
type Restyled []Result

// Result is one of those.
type Result struct {
	schemas.TransferResult
	Sentences []prose.Rewrite
}

// Texts are the rewrites alone.
func (r Restyled) Texts() (texts []string) {
	for _, result := range r {
		texts = append(texts, result.Text)
	}
	return texts
}

// Process gives every request a result, in order. It fails only when ctx ends.
func (p Processor) Process(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	results := make([]schemas.TransferResult, len(requests))
	groups, sentences := map[Options][]int{}, make([][]prose.Rewrite, len(requests))
	for i, request := range requests {
		results[i] = schemas.TransferResult{ID: request.ID, Style: request.Style}
		if err := Check(request); err != nil {
			results[i].Error, results[i].Message = schemas.ErrorInvalid, err.Error()
			continue
		} else if request.Format != "" {
			results[i] = document.Answer(ctx, p.Process, request)
			continue
		}
		key := Options{Style: request.Style, Beams: request.Beams, Candidates: request.Candidates, Scores: request.Scores, Alternatives: request.Alternatives, Verify: request.Verify}
		if request.Strength != nil {
			key.Boldness = 2**request.Strength - 1
		}
		groups[key] = append(groups[key], i)
	}
	var asking errgroup.Group
	asking.SetLimit(groupsAtOnce)
	for key, members := range groups {
		asking.Go(func() (panicked error) {
			defer fault.Recover(&panicked)
			p.answer(ctx, key, members, requests, results, sentences)
			return nil
		})
	}
	if panicked := asking.Wait(); panicked != nil {
		panic(panicked) // in the caller's goroutine, where a stage parks the record that caused it
	}
	for i, request := range requests {
		if p.See != nil && request.Format == "" {
			p.See(request.Text, sentences[i])
		}
	}
	return results, ctx.Err()
}

// answer fills in the places of one group's members.
func (p Processor) answer(ctx context.Context, key Options, members []int, requests []schemas.TransferRequest, results []schemas.TransferResult, sentences [][]prose.Rewrite) {
	texts := make([]string, len(members))
	for j, i := range members {
		texts[j] = requests[i].Text
	}
	restyled, err := p.Generators.Restyle(ctx, key, texts)
	for j, i := range members {
		switch result := &results[i]; {
		case err != nil:
			result.Error, result.Message = schemas.ErrorFailed, err.Error()
		case len(restyled) == 0:
			result.Error = schemas.ErrorNoModel
			result.Message = fmt.Sprintf("no model yet for style %s: make one with `idiolect learn FILE --style %[1]s`", key.Style)
		default:
			restyled[j].ID, restyled[j].Style = result.ID, result.Style
			*result, sentences[i] = restyled[j].TransferResult, restyled[j].Sentences
		}
	}
}

// Check reports why a request is invalid.
func Check(request schemas.TransferRequest) error {
	switch {
	case len(request.ID) > maxIDBytes:
		return fmt.Errorf("the id has %d bytes and the limit is %d", len(request.ID), maxIDBytes)
	case len(request.Text) > maxTextBytes:
		return fmt.Errorf("the text has %d bytes and the limit is %d: send it in parts", len(request.Text), maxTextBytes)
	case !utf8.ValidString(request.Text):
		return errors.New("the text is not valid UTF-8: convert it to UTF-8")
	case request.Strength != nil && !(*request.Strength >= 0 && *request.Strength <= 1):
		return errors.New("the strength must be between 0 and 1")
	case request.Alternatives < 0 || request.Alternatives > maxBeams:
		return fmt.Errorf("alternatives must be between 0 and %d", maxBeams)
	case min(request.Beams, request.Candidates) < 0 || max(request.Beams, request.Candidates) > maxBeams:
		return fmt.Errorf("beams and candidates must be between 0 and %d", maxBeams)
	}
	if err := checkDocument(request); err != nil || request.Style == "" && request.StyleColumn != "" {
		return err
	}
	return schemas.CheckStyle(request.Style)
}

func checkDocument(request schemas.TransferRequest) error {
	switch options := document.OptionsOf(request); {
	case request.Column+request.StyleColumn != "" && !options.HasColumns():
		return errors.New("only a table or JSON has columns: give its format, or no column")
	case request.Format == "":
		return nil
	case request.Format == "docx":
		return errors.New("a Word document is no text: restyle it with `idiolect transfer --input`, or in the console")
	case request.Alternatives > 1 || request.Scores:
		return errors.New("a document has no alternatives and no scores: ask for those of bare text")
	default:
		return options.Check()
	}
}
