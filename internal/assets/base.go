package assets

import (
	"context"
	"path/filepath"
)

// An adapter names its base by the SHA-256 sum of the weights, and so does the cache.
func baseFolder(sum, variant string) string { return filepath.Join("models", "bases", sum, variant) }

const importedBase = "imported"

// BaseGraph returns the folder of a base in the form that is served, which convert writes once.
func (c Cache) BaseGraph(ctx context.Context, name, sum, variant string, convert func(dir string) error) (string, error) {
	c.Offline = false // which is about downloads, and convert's own calls keep to it
	return c.ensure(ctx, baseFolder(sum, variant), func(dir string) error {
		c.say("Converting %s to int8 (once)", name)
		return convert(dir)
	})
}

// BaseWeights returns the folder of a base that came with an imported model, or else of the model of that name.
func (c Cache) BaseWeights(ctx context.Context, name, sum string) (string, error) {
	if c.has(baseFolder(sum, importedBase)) {
		return filepath.Join(c.Dir, baseFolder(sum, importedBase)), nil
	}
	return c.Model(ctx, name, Safetensors)
}

// ImportBase keeps the weights that fill writes, unless it has them.
func (c Cache) ImportBase(ctx context.Context, sum string, fill func(dir string) error) error {
	_, err := c.ensure(ctx, baseFolder(sum, importedBase), fill)
	return err
}
