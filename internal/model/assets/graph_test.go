package assets

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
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
	for _, c := range []struct {
		measured bool
		failure  error
		want     string
	}{{true, nil, "int8"}, {true, errors.New("there is no Python"), "onnx"}, {false, nil, "onnx"}} {
		var said strings.Builder
		cache, conversions := Cache{Dir: t.TempDir(), Progress: &said}, 0
		find := map[bool]func(context.Context, string, string, Converter) (string, error){true: cache.Rounded, false: cache.Graph}[c.measured]
		for range 2 {
			dir, err := find(t.Context(), "a/b", "int8", func(context.Context, string, string) error { conversions++; return c.failure })
			if err != nil || filepath.Base(filepath.Dir(dir)) != c.want {
				t.Errorf("%+v: got %s, %v", c, dir, err)
			}
		}
		if conversions > 1 || strings.Contains(said.String(), "fp32") != (c.failure != nil) {
			t.Errorf("%+v: %d conversions, and it said %q", c, conversions, said.String())
		}
	}
}
