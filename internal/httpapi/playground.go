package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/review"
	"github.com/idiolect/idiolect/internal/text/worddiff"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// mostTried is the bytes of prose that a page waits for.
const mostTried = 100_000

// trial is what the playground asks: about a bare text, or with a format about a file.
type trial struct {
	Text, Name, Format, Column string
	File                       []byte
	Strength                   *float64
	Alternatives               int
	Rewrites                   []string // of the file's passages, as the page shows them
}

func (t trial) restyle(r *http.Request, out io.Writer, restyle document.Restyler, written func(document.Passage, string)) error {
	options := document.OptionsOf(schemas.TransferRequest{Format: t.Format, Column: t.Column})
	options.Written = written
	_, err := options.Restyle(r.Context(), cmp.Or(t.Name, "the text"), bytes.NewReader(t.File), out, restyle)
	return err
}

type shownSentence struct {
	prose.Rewrite
	Diff []worddiff.Word `json:"diff"`
}

// try answers with each passage's sentences. The served checkpoint answers as it does on every route.
func (a api) try(r *http.Request, style string, c change) (_ any, err error) {
	var log review.Log
	processor := serve.Processor{Generators: a.Server, See: log.See}
	// Just after a promotion, the checkpoint before it still answers.
	if loaded, _ := a.Server.Restyle(r.Context(), serve.Options{Style: style}, []string{""}); len(loaded) == 0 || loaded[0].Checkpoint != c.Checkpoint {
		other, err := a.Server.OpenTrial(r.Context(), style, c.Checkpoint, "")
		if err != nil {
			return nil, err
		}
		defer func() { _ = other.Close() }()
		processor.Generators = other
	}
	like := schemas.TransferRequest{Style: style, Text: c.Text, Strength: c.Strength, Alternatives: c.Alternatives}
	results, err := processor.Process(r.Context(), []schemas.TransferRequest{like})
	if err = failure(results, err); err != nil {
		return nil, err
	}
	passages := [][]shownSentence{}
	show := func(passage document.Passage, text string) {
		var shown []shownSentence
		for _, s := range log.Written(passage, text).Sentences {
			if shown = append(shown, shownSentence{Rewrite: s}); s.Text != s.Input {
				shown[len(shown)-1].Diff = worddiff.Of(s.Input, s.Text)
			}
		}
		passages = append(passages, shown)
	}
	if c.Format == "" {
		show(document.Passage{Text: c.Text}, results[0].Text)
		return object{"checkpoint": results[0].Checkpoint, "passages": passages, "alternatives": results[0].Alternatives}, nil
	}
	var total schemas.TransferResult
	size, through := 0, document.Through(r.Context(), processor.Process, like, &total)
	log = review.Log{}
	err = c.restyle(r, io.Discard, func(passages []document.Passage) ([]string, error) {
		for _, p := range passages {
			size += len(p.Text)
		}
		if size > mostTried {
			return nil, fmt.Errorf("it has more than %d bytes of prose: restyle it with `idiolect transfer --input`", mostTried)
		}
		return through(passages)
	}, show)
	if err != nil && total.Error == "" {
		return nil, invalid(err)
	}
	return object{"checkpoint": results[0].Checkpoint, "passages": passages}, err
}

// written puts the rewrites that the page shows into their file.
func written(r *http.Request, _ string, c change) (any, error) {
	var file bytes.Buffer
	left := c.Rewrites
	var unfit []string
	shown := 0
	err := c.restyle(r, &file, func(passages []document.Passage) ([]string, error) {
		if len(passages) > len(left) {
			return nil, errors.New("the file has more passages than were shown: restyle it again")
		}
		rewrites := slices.Clone(left[:len(passages)])
		left = left[len(passages):]
		return rewrites, nil
	}, func(passage document.Passage, text string) {
		if shown++; text == passage.Text && c.Rewrites[shown-1] != text {
			unfit = append(unfit, text)
		}
	})
	if err != nil {
		return nil, invalid(err)
	}
	return object{"file": file.Bytes(), "unfit": unfit}, nil
}
