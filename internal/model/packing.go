package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

const (
	packingFile, sumsFile = "serving.json", "SHA256SUMS"
	packingFormat         = 1
)

// Packing describes a folder that serves one style without a home. Each checkpoint's files are in a subfolder that is named for its kind.
type Packing struct {
	Format          int                  `json:"format"`
	Style           string               `json:"style"`
	Language        string               `json:"language"`
	Generator       schemas.Checkpoint   `json:"generator"`
	Classifier      schemas.Checkpoint   `json:"classifier,omitzero"`
	Embedder        string               `json:"embedder"` // that reranks, if it is a published one
	Corrections     []schemas.Correction `json:"corrections"`
	ProtectPatterns string               `json:"protect_patterns"`
	ProtectTerms    string               `json:"protect_terms"`
	Base            []schemas.File       `json:"base,omitempty"`  // in the subfolder base: an adapter's, as it was published
	Judge           []schemas.File       `json:"judge,omitempty"` // in the subfolder judge: the NLI model that checks the rewrites
	JudgeName       string               `json:"judge_name,omitempty"`
}

func (p Packing) checkpoints() []schemas.Checkpoint {
	return slices.DeleteFunc([]schemas.Checkpoint{p.Classifier, p.Generator}, func(c schemas.Checkpoint) bool { return c.ID == "" })
}

// Pack writes what it takes to serve a style to a new folder. An empty id is the served generator.
func (c *Catalog) Pack(ctx context.Context, style, id, folder string) (p Packing, _ error) {
	generator, err := c.Generator(ctx, style, id)
	if err != nil {
		return p, err
	}
	settings, err := c.State.Styles.Get(ctx, style)
	if err != nil {
		return p, err
	}
	leaving := func(k schemas.Checkpoint) schemas.Checkpoint {
		k = factsOf(k, "").Checkpoint
		k.Files, k.Data, k.Reason = slices.DeleteFunc(slices.Clone(k.Files), state.Trains), nil, ""
		return k
	}
	config := c.Library.Config
	p = Packing{
		Format: packingFormat, Style: style, Language: settings.Language, ProtectPatterns: config.ProtectPatterns, ProtectTerms: config.ProtectTerms,
		Generator: leaving(generator),
	}
	if classifier := c.State.Jobs.Serving(style, schemas.KindClassifier); classifier.ID != "" {
		p.Classifier = leaving(classifier)
	}
	if name := c.Library.EmbedderName(settings); !filepath.IsAbs(name) {
		p.Embedder = name
	}
	if p.JudgeName = c.Library.checkerName(settings, generator); filepath.IsAbs(p.JudgeName) {
		p.JudgeName = filepath.Base(p.JudgeName)
	}
	if p.Corrections, err = c.State.Corrections.Standing(ctx, style); err != nil {
		return p, err
	}
	slices.SortFunc(p.Corrections, func(a, b schemas.Correction) int { return cmp.Compare(a.Input, b.Input) })
	f := factsOf(generator, settings.Language)
	f.Portable, f.StyleNames = true, []string{style}
	return p, export(folder, f, func(partial string) (err error) {
		if p.Base, p.Judge, err = c.Library.packPretrained(ctx, settings, generator, partial); err != nil {
			return err
		}
		return c.fill(ctx, p, partial)
	})
}

func (c *Catalog) fill(ctx context.Context, p Packing, folder string) error {
	for _, k := range p.checkpoints() {
		dir, err := c.Library.Store.Verify(ctx, k, false)
		if err == nil {
			err = copyFiles(k.Files, dir, filepath.Join(folder, k.Kind))
		}
		if err != nil {
			return err
		}
	}
	data, err := json.MarshalIndent(p, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, packingFile), append(data, '\n'), 0o644)
	}
	if err != nil {
		return err
	}
	files, err := checkpoints.Sum(folder)
	var sums []byte
	for _, file := range files {
		sums = fmt.Appendf(sums, "%s  %s\n", file.SHA256, file.Path)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(folder, sumsFile), sums, 0o644))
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

// ReadPacking returns once all that a folder's description names matches its sum.
func ReadPacking(folder string) (p Packing, _ error) {
	data, err := os.ReadFile(filepath.Join(folder, packingFile))
	if err != nil {
		return p, fmt.Errorf("%s is no exported model (%w): make one with `idiolect export model --format onnx`", folder, err)
	}
	damaged := func(path string) error {
		return fmt.Errorf("%s in %s is absent or does not match its SHA-256 sum: copy the folder again", path, folder)
	}
	sums, _ := os.ReadFile(filepath.Join(folder, sumsFile))
	if own, err := checkpoints.Describe(folder, packingFile); err != nil || !strings.Contains(string(sums), own.SHA256) {
		return p, damaged(packingFile)
	}
	if err := json.Unmarshal(data, &p); err != nil || p.Format != packingFormat {
		return p, fmt.Errorf("%s has format %d, and this build reads format %d: upgrade idiolect", folder, p.Format, packingFormat)
	}
	p.Generator.Kind, p.Classifier.Kind = schemas.KindGenerator, schemas.KindClassifier
	// A base's weights are checked against the adapter when they are converted, which spares reading gigabytes at every start.
	config := slices.DeleteFunc(slices.Clone(p.Base), func(file schemas.File) bool { return filepath.Ext(file.Path) == ".safetensors" })
	for part, files := range map[string][]schemas.File{
		schemas.KindGenerator: p.Generator.Files, schemas.KindClassifier: p.Classifier.Files, judgeFolder: p.Judge, baseFolder: config,
	} {
		for _, want := range files {
			if got, _ := checkpoints.Describe(filepath.Join(folder, part), want.Path); got != want || !filepath.IsLocal(want.Path) {
				return p, damaged(part + "/" + want.Path)
			}
		}
	}
	return p, schemas.CheckStyle(p.Style)
}

// Unpack has a folder's checkpoints serve a style of this home, and returns the generator.
func (c *Catalog) Unpack(ctx context.Context, p Packing, folder, style string) (served schemas.Checkpoint, _ error) {
	if len(p.Generator.Styles) > 0 && style != p.Style {
		return served, fmt.Errorf("this model has learnt several styles, and tells them by name: import it as %s", p.Style)
	}
	for _, k := range p.checkpoints() {
		k.Model, k.Styles, k.Data, k.Reason = style, nil, nil, importedFrom+k.ID
		if tainted, err := c.Tainted(ctx, k); err != nil {
			return served, err
		} else if tainted {
			return served, refusal("this model may have learnt from text that was forgotten here: if it comes from elsewhere, import it as a style that has forgotten nothing")
		}
	}
	if err := c.Library.Runtime(ctx); err != nil {
		return served, err
	}
	generator, err := c.Library.unpacked(ctx, folder)
	if err != nil {
		return served, err
	} else if err := errors.Join(generator.Close(), c.Library.importBase(ctx, p, folder)); err != nil {
		return served, err
	}
	now := time.Now().UnixMilli()
	for _, k := range p.checkpoints() {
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
			err = topics.Checkpoints.Publish(ctx, c.State.Kafka, served)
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
