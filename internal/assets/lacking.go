package assets

import (
	"context"
	"slices"
)

// Download is something that the cache lacks. Its Bytes are 0 if the hub does not tell them.
type Download struct {
	Name  string
	Bytes int64
}

// LackingRuntime is what Runtime would fetch.
func (c Cache) LackingRuntime() []Download {
	if c.has(runtimeFolder) {
		return nil
	}
	return []Download{{"ONNX Runtime", runtimeBytes}}
}

// LackingPython is what Python would fetch.
func (c Cache) LackingPython(ctx context.Context) []Download {
	fitting := fittingBuild(ctx)
	if c.has(pythonFolder(fitting)) {
		return nil
	}
	return []Download{{"PyTorch for " + fitting.purpose + ", with transformers", fitting.megabytes * 1e6}}
}

// LackingModel is what Model would fetch, in the first of the formats that the model is published in.
// A failure is left for the fetch itself to report.
func (c Cache) LackingModel(ctx context.Context, name string, formats ...Format) []Download {
	if _, own := Folder(name); own || !hubName.MatchString(name) || slices.ContainsFunc(formats, func(f Format) bool { return c.has(modelFolder(name, f)) }) {
		return nil
	}
	lacking := Download{Name: name}
	_, files, _ := listRepository(ctx, name)
	if i := firstPublished(formats, files); i >= 0 {
		for _, file := range formats[i].needed(files) {
			lacking.Bytes += file.Size
		}
	}
	return []Download{lacking}
}
