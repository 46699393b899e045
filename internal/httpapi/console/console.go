// Package console holds the browser's side of the console: a page, and modules that need no build step.
package console

import (
	"embed"
	"net/http"
	"strings"
)

//go:embed index.html assets
var files embed.FS

const (
	assetsPath = "/assets/"
	// policy lets the page load and call nothing but this server, and makes the browser refuse any text that is set as HTML.
	policy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// Add routes the page and its assets.
func Add(mux *http.ServeMux) {
	server := http.FileServerFS(files)
	for _, pattern := range []string{"GET /{$}", "GET " + assetsPath + "{file}"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Cache-Control", "no-cache")
			server.ServeHTTP(w, r)
		})
	}
}

// IsPage reports a request for one of those.
func IsPage(r *http.Request) bool {
	name, isAsset := strings.CutPrefix(r.URL.Path, assetsPath)
	return r.Method == http.MethodGet && (r.URL.Path == "/" || isAsset && !strings.Contains(name, "/"))
}
