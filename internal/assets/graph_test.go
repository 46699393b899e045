package assets

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

func TestAMeasuredModelIsRoundedThoughTheHubHasItsExactGraph(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in
		if r.URL.Path == "/api/models/a/b" {
			_, _ = io.WriteString(w, `{"sha":"c0"}`)
		} else if r.URL.Query().Has("recursive") {
			_, _ = io.WriteString(w, `[{"path":"model.safetensors"},{"path":"onnx/model.onnx"}]`)
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	for want, formats := range map[string][]Format{"int8": InInt8, "onnx": AsPublished} {
		cache, conversions := Cache{Dir: t.TempDir(), Progress: io.Discard}, 0
		for _, cache.Offline = range []bool{false, true} {
			dir, err := cache.Graph(t.Context(), "a/b", "int8", formats, func(context.Context, string, string) error { conversions++; return nil })
			if err != nil || filepath.Base(filepath.Dir(dir)) != want || conversions > 1 {
				t.Errorf("%v: got %s after %d conversions, %v", formats, dir, conversions, err)
			}
		}
	}
	failure := errors.New("out of memory")
	dir, err := Cache{Dir: t.TempDir(), Progress: io.Discard}.Graph(t.Context(), "a/b", "int8", InInt8, func(context.Context, string, string) error { return failure })
	if !errors.Is(err, failure) {
		t.Errorf("a conversion that failed gave %q, %v", dir, err)
	}
}
