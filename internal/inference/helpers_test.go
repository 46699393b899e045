package inference

import (
	"io"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

func load[M io.Closer](t *testing.T, open func(string) (M, error), dir string) M {
	t.Helper()
	check(t, Init(testkit.Runtime(t)))
	model, err := open(dir)
	check(t, err)
	t.Cleanup(func() { check(t, model.Close()) })
	return model
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one that says %q", err, part)
	}
}
