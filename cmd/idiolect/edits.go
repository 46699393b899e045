package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/review"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// takeEdits restyles the input as it is served now, and makes a correction of each place where the output differs from that.
func (d *documents) takeEdits(ctx context.Context, a *app.App, like schemas.TransferRequest) error {
	info, err := os.Stat(d.input)
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	} else if err := serve.Check(schemas.TransferRequest{Style: cmp.Or(like.Style, "any"), Strength: like.Strength}); err != nil {
		return err
	}
	entries, size := []entry{{format: "any"}}, info.Size()
	if info.IsDir() {
		if entries, size, err = d.list(); err != nil {
			return err
		}
	}
	d.bar = progress.Share(os.Stderr, "comparing", 2*size)
	restyler := document.Through(ctx, serve.Processor{Generators: a.Server, See: d.see}.Process, like, &d.total)
	var corrections []schemas.Correction
	taken, left := map[[2]string]string{}, 0
	leave := func(name, text, why string) {
		left++
		say("%s: not taken, since %s: %.80q", name, why, text)
	}
	for _, e := range entries {
		if e.format == "" {
			continue
		}
		from, to := filepath.Join(d.input, e.name), filepath.Join(d.output, e.name)
		var edits review.Edits
		if err := d.member(from, func(options document.Options) (err error) {
			edits, err = d.compare(ctx, options, restyler, from, to)
			return err
		}); err != nil {
			return err
		}
		for _, text := range edits.Added {
			leave(to, text, "the input has no such passage")
		}
		for _, text := range edits.Removed {
			leave(to, text, "a correction cannot remove a passage")
		}
		for _, c := range edits.Corrections {
			c.Style = cmp.Or(c.Style, like.Style)
			key := [2]string{c.Style, dataset.InputID(c.Style, c.Input)}
			if err := dataset.CheckCorrection(c); err != nil {
				leave(to, c.Output, err.Error())
			} else if earlier, known := taken[key]; !known {
				taken[key], corrections = c.Output, append(corrections, c)
			} else if earlier != c.Output {
				leave(to, c.Output, "the same sentence is edited otherwise before that")
			}
		}
	}
	d.bar.Close()
	if err := a.Pairs.Correct(ctx, corrections...); err != nil {
		return err
	}
	if say("Corrections taken: %d. They are served from now on, and the next checkpoint learns them.", len(corrections)); left > 0 {
		return fmt.Errorf("another run would not keep the %d edits above: make those in %s", left, d.input)
	}
	return nil
}

func (d *documents) compare(ctx context.Context, options document.Options, restyler document.Restyler, from, to string) (review.Edits, error) {
	var edited []document.Passage
	d.reviewed, d.restyler = nil, func(passages []document.Passage) (texts []string, _ error) {
		for _, p := range passages {
			edited, texts = append(edited, p), append(texts, p.Text)
		}
		return texts, nil
	}
	if err := d.file(ctx, options, to, io.Discard); err != nil {
		return review.Edits{}, err
	}
	var served []review.Passage
	d.reviewed, d.restyler = func(_ string, p review.Passage) { served = append(served, p) }, restyler
	err := d.file(ctx, options, from, io.Discard)
	return review.Compare(served, edited), err
}
