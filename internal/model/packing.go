package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

// Packed is an exported model, with the number of corrections that stayed at home because they have contact details.
type Packed struct {
	portable.Packing
	Withheld int
}

// Pack writes what it takes to serve a style to a new folder. An empty id is the served generator.
func (c *Catalog) Pack(ctx context.Context, style, id, folder string) (p Packed, _ error) {
	generator, err := c.Generator(ctx, style, id)
	if err != nil {
		return p, err
	}
	settings, err := c.Styles.Get(ctx, style)
	if err != nil {
		return p, err
	}
	leaving := func(k schemas.Checkpoint) schemas.Checkpoint {
		k = factsOf(k, "").Checkpoint
		k.Files, k.Data, k.Reason = slices.DeleteFunc(slices.Clone(k.Files), state.Trains), nil, ""
		return k
	}
	p.Packing = portable.Packing{
		Style: style, Language: settings.Language, ProtectPatterns: c.Protect.ProtectPatterns, ProtectTerms: c.Protect.ProtectTerms,
		Generator: leaving(generator),
	}
	if classifier := c.Jobs.Serving(style, schemas.KindClassifier); classifier.ID != "" {
		p.Classifier = leaving(classifier)
	}
	if name := c.Library.EmbedderName(settings); !filepath.IsAbs(name) {
		p.Embedder = name
	}
	judge := c.Library.CheckerName(settings, generator)
	if p.JudgeName = judge; filepath.IsAbs(judge) {
		p.JudgeName = filepath.Base(judge)
	}
	if p.Corrections, err = c.Corrections.Standing(ctx, style); err != nil {
		return p, err
	}
	all, private := len(p.Corrections), func(text string) bool { return spans.Mask(text).Text != text }
	p.Corrections = slices.DeleteFunc(p.Corrections, func(c schemas.Correction) bool { return private(c.Input) || private(c.Output) })
	p.Withheld = all - len(p.Corrections)
	slices.SortFunc(p.Corrections, func(a, b schemas.Correction) int { return cmp.Compare(a.Input, b.Input) })
	f := factsOf(generator, settings.Language)
	f.Portable, f.StyleNames = true, []string{style}
	err = export(folder, f, func(partial string) error { return c.Library.fill(ctx, &p.Packing, generator, judge, partial) })
	return p, err
}

func copyFiles(files []schemas.File, from, to string) error {
	for _, file := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(to, file.Path)), 0o755); err != nil {
			return err
		}
		in, err := os.Open(filepath.Join(from, file.Path))
		if err != nil {
			return err
		}
		out, err := os.Create(filepath.Join(to, file.Path))
		if err == nil {
			_, err = io.Copy(out, in)
			err = errors.Join(err, out.Close())
		}
		if err = errors.Join(err, in.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Unpack has a folder's checkpoints serve a style of this home, and returns the generator.
func (c *Catalog) Unpack(ctx context.Context, p portable.Packing, folder, style string) (served schemas.Checkpoint, _ error) {
	if len(p.Generator.Styles) > 0 && style != p.Style {
		return served, fmt.Errorf("this model has learnt several styles, and tells them by name: import it as %s", p.Style)
	}
	for _, k := range p.Checkpoints() {
		k.Model, k.Styles, k.Data, k.Reason = style, nil, nil, importedFrom+k.ID
		if tainted, err := c.Tainted(ctx, k); err != nil {
			return served, err
		} else if tainted {
			return served, refusal("this model may have learnt from text that was forgotten here: if it comes from elsewhere, import it as a style that has forgotten nothing")
		}
	}
	generator, classifier, err := p.Load(ctx, c.Library.Models, folder)
	if classifier != nil {
		err = classifier.Close()
	}
	if err != nil {
		return served, err
	} else if err := errors.Join(generator.Close(), c.Library.importBase(ctx, p, folder)); err != nil {
		return served, err
	}
	now := time.Now().UnixMilli()
	for _, k := range p.Checkpoints() {
		parent, err := c.Latest(ctx, style, k.Kind)
		if err != nil {
			return served, err
		}
		k.Model, k.Styles, k.Job, k.Parent, k.At = style, nil, fmt.Sprint(style, "-import-", now), parent.ID, now
		k.Status, k.Reason, k.Action, k.Replaces, k.Digest = schemas.StatusPromoted, importedFrom+k.ID, "", "", ""
		if !strings.Contains(k.Base, "/") { // it was a folder of another machine
			k.Base = ""
		}
		dir, release, err := c.Library.Store.Workspace(ctx, k)
		if err != nil {
			return served, err
		}
		if err = copyFiles(k.Files, filepath.Join(folder, k.Kind), dir); err == nil {
			served, err = c.Library.Store.Publish(ctx, dir, k)
		}
		if release(false); err == nil {
			err = topics.Checkpoints.Publish(ctx, c.Kafka, served)
		}
		if err != nil {
			return served, err
		}
	}
	serving, err := c.Serving(ctx, style, schemas.KindGenerator)
	if err == nil && serving.ID != served.ID {
		err = fmt.Errorf("another checkpoint was promoted meanwhile: `idiolect checkpoints promote %s` serves this one", served.ID)
	}
	return served, err
}
