package restyle

import (
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/testkit"
)

var check = testkit.Check

func load(t *testing.T, dir string, engines Engines) *Generator {
	t.Helper()
	check(t, inference.Init(testkit.Runtime(t)))
	g, err := Load(dir, engines)
	check(t, err)
	t.Cleanup(func() { check(t, g.Close()) })
	return g
}

func restyle(t *testing.T, g *Generator, o Options, texts ...string) []string {
	t.Helper()
	results, err := g.Restyle(t.Context(), texts, o)
	check(t, err)
	return Best(results)
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one that says %q", err, part)
	}
}
