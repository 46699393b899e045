// Package portable is the folder of an exported model, and serves it. It knows nothing of Kafka, SQLite or buckets.
package portable

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/model/sums"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/schemas"
)

const (
	packingFile, sumsFile = "serving.json", "SHA256SUMS"
	packingFormat         = 1
)

// An exported folder has the pretrained models that it serves with in these, so that it outlasts any change on a hub.
const (
	BaseFolder  = "base"
	JudgeFolder = "judge"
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

// Checkpoints lists those that it has, the generator last.
func (p Packing) Checkpoints() []schemas.Checkpoint {
	return slices.DeleteFunc([]schemas.Checkpoint{p.Classifier, p.Generator}, func(c schemas.Checkpoint) bool { return c.ID == "" })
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
	list, _ := os.ReadFile(filepath.Join(folder, sumsFile))
	if own, err := sums.File(folder, ".", packingFile); err != nil || !strings.Contains(string(list), own.SHA256) {
		return p, damaged(packingFile)
	}
	if err := json.Unmarshal(data, &p); err != nil || p.Format != packingFormat {
		return p, fmt.Errorf("%s has format %d, and this build reads format %d: upgrade idiolect", folder, p.Format, packingFormat)
	}
	p.Generator.Kind, p.Classifier.Kind = schemas.KindGenerator, schemas.KindClassifier
	for part, files := range map[string][]schemas.File{
		schemas.KindGenerator: p.Generator.Files, schemas.KindClassifier: p.Classifier.Files, JudgeFolder: p.Judge, BaseFolder: p.Base,
	} {
		if err := onlyListed(folder, part, files); err != nil {
			return p, err
		}
		for _, want := range files {
			// A base's weights are checked against the adapter when they are converted, which spares reading gigabytes at every start.
			if part == BaseFolder && filepath.Ext(want.Path) == ".safetensors" && filepath.Base(want.Path) == want.Path {
				continue
			} else if got, _ := sums.File(folder, part, want.Path); got != want || !filepath.IsLocal(want.Path) {
				return p, damaged(part + "/" + want.Path)
			}
		}
	}
	return p, schemas.CheckStyle(p.Style)
}

// onlyListed refuses a part of a folder that has a link, or a file which its description does not name. Hidden files are a desktop's, and are never read.
func onlyListed(folder, part string, listed []schemas.File) error {
	root := filepath.Join(folder, part)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		named := func(file schemas.File) bool { return filepath.Join(root, file.Path) == path }
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir():
			return err
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a device: copy the folder again, with the files themselves (cp -rL)", path)
		case !slices.ContainsFunc(listed, named) && !strings.HasPrefix(entry.Name(), "."):
			return fmt.Errorf("%s is no part of the exported model: remove it, or copy the folder again", path)
		}
		return nil
	})
}

// Write adds the description and the sums to a folder that has all the rest.
func (p Packing) Write(folder string) error {
	p.Format = packingFormat
	data, err := json.MarshalIndent(p, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, packingFile), append(data, '\n'), 0o644)
	}
	if err != nil {
		return err
	}
	files, err := sums.Folder(folder)
	var list []byte
	for _, file := range files {
		list = fmt.Appendf(list, "%s  %s\n", file.SHA256, file.Path)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(folder, sumsFile), list, 0o644))
}

// Load opens the models of a folder, and returns once each has answered. The classifier is nil if there is none. The caller closes them.
func (p Packing) Load(ctx context.Context, models *pretrained.Models, folder string) (*restyle.Generator, *inference.Classifier, error) {
	base, err := filepath.Abs(filepath.Join(folder, BaseFolder))
	if err == nil && models.Settings.ONNXLibrary == "" {
		err = models.Cache.ImportRuntime(ctx, filepath.Join(folder, assets.RuntimeFile))
	}
	if err == nil {
		err = models.Runtime(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	generator, err := restyle.Load(filepath.Join(folder, schemas.KindGenerator), models.Bases(ctx, base).Engine)
	if err != nil {
		return nil, nil, err
	}
	var classifier *inference.Classifier
	if err = generator.Warm(ctx, p.Style); err == nil && p.Classifier.ID != "" {
		if classifier, err = inference.LoadClassifier(filepath.Join(folder, schemas.KindClassifier)); err == nil {
			if err = classifier.Warm(ctx); err != nil {
				err = errors.Join(err, classifier.Close())
			}
		}
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("the model in %s does not run (%w): export it again", folder, err), generator.Close())
	}
	return generator, classifier, nil
}
