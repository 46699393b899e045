package assets

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestAModelIsFetchedWholeOnceAndWithoutPickles(t *testing.T) {
	var damaged atomic.Bool
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in
		switch r.URL.Path {
		case "/api/models/a/b":
			_, _ = io.WriteString(w, `{"sha":"c0"}`)
		case "/api/models/a/b/tree/c0":
			_, _ = fmt.Fprintf(w, `[{"path":"pytorch_model.bin","size":1},{"path":"model.safetensors","size":7,"lfs":{"oid":"%x"}}]`,
				sha256.Sum256([]byte("weights")))
		case "/a/b/resolve/c0/model.safetensors":
			_, _ = io.WriteString(w, map[bool]string{false: "weights", true: "wrights"}[damaged.Load()])
		default:
			http.NotFound(w, r)
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	cache := Cache{Dir: t.TempDir(), Progress: io.Discard}

	damaged.Store(true)
	for name, want := range map[string]string{"a/b": "damaged", "a/typo": "check the name", "../up": "neither"} {
		if _, err := cache.Model(t.Context(), name, Safetensors); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := cache.Model(t.Context(), "a/b", ONNX); err == nil || !strings.Contains(err.Error(), "no onnx weights") {
		t.Errorf("got %v", err)
	}
	damaged.Store(false)
	for range 2 {
		if dir, err := cache.Model(t.Context(), "a/b", Safetensors); err != nil || !exists(filepath.Join(dir, "model.safetensors")) {
			t.Fatalf("got %s, %v", dir, err)
		}
		hub.Close()
	}
}

func TestEveryPageOfAListingAndAGraphsOwnWeightsAreFetched(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in
		switch {
		case r.URL.Path == "/api/models/a/b":
			_, _ = io.WriteString(w, `{"sha":"c0"}`)
		case r.URL.Query().Get("cursor") == "2":
			_, _ = io.WriteString(w, `[{"path":"onnx/model_quantized.onnx"},{"path":"onnx/model_quantized.onnx_data"},{"path":"onnx/model.onnx_data"}]`)
		case r.URL.Query().Has("recursive"):
			w.Header().Set("Link", `<http://`+r.Host+r.URL.Path+`?recursive=true&cursor=2>; rel="next"`)
			_, _ = io.WriteString(w, `[{"path":"config.json"}]`)
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	dir, err := Cache{Dir: t.TempDir(), Progress: io.Discard}.Model(t.Context(), "a/b", Quantized)
	for file, want := range map[string]bool{"config.json": true, "onnx/model.onnx": true, "onnx/model_quantized.onnx_data": true, "onnx/model.onnx_data": false} {
		if err != nil || exists(filepath.Join(dir, file)) != want {
			t.Errorf("%s should be there: %v; got %v", file, want, err)
		}
	}
}

func TestABrokenDownloadGoesOnWithTheKeptToken(t *testing.T) {
	const weights = "seventeen weights"
	var asked []string
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in
		switch {
		case r.Header.Get("Authorization") != "Bearer kept":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/models/a/b":
			_, _ = io.WriteString(w, `{"sha":"c0"}`)
		case r.URL.Query().Has("recursive"):
			_, _ = fmt.Fprintf(w, `[{"path":"consolidated.safetensors","size":9},{"path":"model.safetensors","size":17,"lfs":{"oid":"%x"}}]`, sha256.Sum256([]byte(weights)))
		case asked == nil:
			asked = []string{path.Base(r.URL.Path)}
			w.Header().Set("Content-Length", "17")
			_, _ = io.WriteString(w, weights[:9])
		default:
			asked = append(asked, r.Header.Get("Range"))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
		}
	}))
	defer hub.Close()
	cache := Cache{Dir: t.TempDir(), Progress: io.Discard}
	for name, value := range map[string]string{"HF_ENDPOINT": hub.URL, "HF_HOME": cache.Dir, "HF_TOKEN": "", "HF_TOKEN_PATH": ""} {
		t.Setenv(name, value)
	}
	if err := os.WriteFile(filepath.Join(cache.Dir, "token"), []byte("kept\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, broken := cache.Model(t.Context(), "a/b", Safetensors)
	if _, err := cache.Model(t.Context(), "a/b", Safetensors); broken == nil || err != nil || fmt.Sprint(asked) != "[model.safetensors bytes=9-]" {
		t.Errorf("after %v it asked for %v: %v", broken, asked, err)
	}
}
