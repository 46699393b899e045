package assets

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Format is the kind of weights that a model is fetched for.
type Format string

// The formats. Pickled weights are never fetched.
const (
	Safetensors Format = "safetensors"
	ONNX        Format = "onnx"
	Quantized   Format = "quantized"  // ONNX in int8. It is stored under the name of the plain graph.
	Vocabulary  Format = "vocabulary" // no weights at all
)

const graphFile, quantizedFile = "onnx/model.onnx", "onnx/model_quantized.onnx"

var hubName = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)

// weights reports whether a repository's file holds weights in this format.
func (f Format) weights(file string) bool {
	if graph := map[Format]string{ONNX: graphFile, Quantized: quantizedFile}[f]; graph != "" { // a large one has its weights beside it
		return file == graph || strings.HasPrefix(file, graph+"_data") || file == graph+".data"
	}
	// Mistral's repositories hold the weights a second time, for its own programs.
	return f == Safetensors && path.Dir(file) == "." && path.Ext(file) == ".safetensors" && !strings.HasPrefix(file, "consolidated")
}

// firstPublished is the place of the first of some formats that a repository has weights in, or -1.
func firstPublished(formats []Format, files []hubFile) int {
	return slices.IndexFunc(formats, func(f Format) bool {
		return slices.ContainsFunc(files, func(file hubFile) bool { return f.weights(file.Path) })
	})
}

// needed keeps a repository's weights in this format, its configuration and its vocabulary.
func (f Format) needed(files []hubFile) []hubFile {
	return slices.DeleteFunc(files, func(file hubFile) bool {
		describes := path.Dir(file.Path) == "." && slices.Contains([]string{".json", ".txt", ".model", ".jinja"}, path.Ext(file.Path))
		return !describes && file.Path != "1_Pooling/config.json" && !f.weights(file.Path)
	})
}

// Folder reports whether a model's name is a folder of the user's, and gives its absolute path.
func Folder(name string) (string, bool) {
	path, err := filepath.Abs(name)
	return path, err == nil && name != "" && exists(filepath.Join(path, "config.json"))
}

// Model returns the folder of a model, given its name on Hugging Face or a folder of the user's.
func (c Cache) Model(ctx context.Context, name string, format Format) (string, error) {
	if path, ok := Folder(name); ok {
		return path, nil
	}
	if !hubName.MatchString(name) {
		return "", fmt.Errorf("model %q is neither a Hugging Face name (owner/model) nor a folder with a config.json", name)
	}
	for _, fuller := range []Format{Quantized, ONNX, Safetensors} {
		if format == Vocabulary && c.has(modelFolder(name, fuller)) {
			format = fuller
		}
	}
	return c.ensure(ctx, modelFolder(name, format), func(dir string) error {
		if err := c.fetchModel(ctx, name, format, dir); err != nil {
			return cannotFetch(name, err)
		}
		return nil
	})
}

func cannotFetch(name string, cause error) error {
	return fmt.Errorf("cannot fetch model %s: %w; you can also give the path of a folder that holds it", name, cause)
}

func modelFolder(name string, format Format) string {
	return filepath.Join("models", string(format), strings.ReplaceAll(name, "/", "--"))
}

func (c Cache) fetchModel(ctx context.Context, name string, format Format, dir string) error {
	revision, files, err := listRepository(ctx, name)
	if err != nil {
		return err
	}
	if format != Vocabulary {
		if firstPublished([]Format{format}, files) < 0 {
			return fmt.Errorf("it has no %s weights, so choose a model that has", format)
		}
		c.say("Fetching %s", name)
	}
	for _, file := range format.needed(files) {
		target := filepath.Join(dir, filepath.FromSlash(file.Path))
		if file.Path == quantizedFile {
			target = filepath.Join(dir, filepath.FromSlash(graphFile))
		}
		if info, err := os.Stat(target); err == nil && info.Size() == file.Size {
			continue
		}
		if err := download(ctx, name+"/resolve/"+revision+"/"+file.Path, file, target, c.Progress); err != nil {
			return err
		}
	}
	return nil
}
