package model

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the card
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

const adapterConfig = "adapter_config.json"

//go:embed card.md
var cardText string

var card = template.Must(template.New("card").Funcs(template.FuncMap{"join": strings.Join}).Parse(cardText))

type facts struct {
	schemas.Checkpoint
	StyleNames         []string
	Language, Example  string
	Published, Adapter bool
	Opening, Closing   string // the ids of the tokens around an adapter's input, as a list
	End                int64
	Portable           bool // whether it is for idiolect, and not for transformers
	GGUF               bool
}

// The formats of other engines. An adapter's folder for transformers is PEFT's.
const (
	Transformers = "transformers"
	PEFT         = "peft"
	GGUF         = "gguf"
)

// Export writes a generator to a folder that another engine loads, with a card that describes it, and returns its id.
func (c *Catalog) Export(ctx context.Context, style, id, format, folder string) (string, error) {
	checkpoint, err := c.Generator(ctx, style, id)
	if err != nil {
		return "", err
	} else if format != Transformers && !IsAdapter(checkpoint) {
		return "", refusal("%s is a compact student, and only an adapter has the format %s: use --format transformers or onnx", checkpoint.ID, format)
	}
	dir, err := c.Library.Store.Verify(ctx, checkpoint, !IsAdapter(checkpoint))
	if err != nil {
		return "", err
	}
	settings, err := c.Styles.Get(ctx, style)
	if err != nil {
		return "", err
	}
	f := factsOf(checkpoint, settings.Language)
	if f.GGUF = format == GGUF; f.GGUF {
		f.StyleNames = []string{style}
		return checkpoint.ID, export(folder, f, func(partial string) error {
			base, err := c.Library.BaseOf(ctx, checkpoint, dir)
			if err != nil {
				return err
			}
			trainer, err := c.Library.Trainer(ctx)
			if err != nil {
				return err
			}
			return trainer.Merge(ctx, base, dir, style, partial)
		})
	} else if f.Adapter {
		f.StyleNames = []string{style}
		return checkpoint.ID, exportAdapter(dir, folder, f)
	}
	weights := filepath.Join(dir, checkpoints.Weights)
	config, err := os.ReadFile(filepath.Join(weights, "config.json"))
	if err != nil {
		return "", err
	}
	if len(checkpoint.Styles) > 0 && gjson.GetBytes(config, "model_type").Str == "bart" { // for which a space would change the first word's token
		f.Example = style + " style:" + f.Example
	} else if len(checkpoint.Styles) > 0 {
		f.Example = style + " style: " + f.Example
	}
	return checkpoint.ID, export(folder, f, func(partial string) error { return os.CopyFS(partial, os.DirFS(weights)) })
}

// exportAdapter writes PEFT's own files, and the tokenizer.
func exportAdapter(dir, folder string, f facts) error {
	m, err := inference.ReadManifest(dir, schemas.KindGenerator)
	if err != nil {
		return err
	}
	list := func(ids []int64) string { return strings.ReplaceAll(fmt.Sprint(ids), " ", ", ") }
	f.Opening, f.Closing, f.End = list(slices.Concat(m.Opening, m.Prefixes[f.StyleNames[0]])), list(m.Closing), m.EOSID
	return export(folder, f, func(partial string) error {
		if _, err := copyMatching(dir, partial, inference.AdapterFile, "tokenizer.json"); err != nil {
			return err
		}
		config, err := os.ReadFile(filepath.Join(dir, adapterConfig))
		if err == nil {
			config, err = sjson.SetBytes(config, "base_model_name_or_path", f.Base)
		}
		return cmp.Or(err, os.WriteFile(filepath.Join(partial, adapterConfig), config, 0o644))
	})
}

// export fills a folder that is new or empty, whole or not at all, and adds the card.
func export(folder string, f facts, fill func(partial string) error) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder", folder)
	}
	var text bytes.Buffer
	err := card.Execute(&text, f)
	if err != nil {
		return err
	}
	if folder, err = filepath.Abs(folder); err == nil {
		err = os.MkdirAll(filepath.Dir(folder), 0o755)
	}
	if err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), ".idiolect-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := errors.Join(fill(partial), os.WriteFile(filepath.Join(partial, "README.md"), text.Bytes(), 0o644), os.Chmod(partial, 0o755)); err != nil {
		return err
	}
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		_ = os.Remove(folder) // it is empty
	}
	return os.Rename(partial, folder)
}

func factsOf(checkpoint schemas.Checkpoint, tag string) facts {
	f := facts{Checkpoint: checkpoint, StyleNames: groups.Of(checkpoint), Language: language.Primary(tag), Example: "Where are you going?", Published: filepath.IsLocal(checkpoint.Base), Adapter: IsAdapter(checkpoint)}
	if f.Language == language.Chinese {
		f.Example = "你要去哪里？"
	}
	if filepath.IsAbs(f.Base) { // the folders of this machine are nobody else's business
		f.Base, f.Settings = filepath.Base(f.Base), map[string]string{}
		for name, value := range checkpoint.Settings {
			f.Settings[name] = strings.ReplaceAll(value, checkpoint.Base, f.Base)
		}
	}
	return f
}
