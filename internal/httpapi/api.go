// Package httpapi is the HTTP face of a running up.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/corpus"
	"github.com/idiolect/idiolect/schemas"
)

const maxBodyBytes = 4 << 20

var statusOf = map[string]int{
	"":                   http.StatusOK,
	schemas.ErrorInvalid: http.StatusBadRequest,
	schemas.ErrorNoModel: http.StatusNotFound,
	schemas.ErrorFailed:  http.StatusInternalServerError,
}

// Serve answers until ctx ends, and then gives the requests under way the drain time to finish.
func Serve(ctx context.Context, listener net.Listener, a *app.App, drain time.Duration) error {
	api := api{a}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/transfer", api.transfer)
	mux.HandleFunc("POST /v1/sentences", api.sentences)
	mux.HandleFunc("GET /v1/status", api.status)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, map[string]bool{"ok": true}) })
	server := &http.Server{
		Handler:           http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBodyBytes)),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}

type api struct{ app *app.App }

func (a api) transfer(w http.ResponseWriter, r *http.Request) {
	var request schemas.TransferRequest
	if !decode(w, r, &request, `{"style": "...", "text": "..."}`) {
		return
	}
	results, err := a.app.Transfer(r.Context(), []schemas.TransferRequest{request})
	if err != nil {
		refuse(w, schemas.ErrorFailed, err)
		return
	}
	reply(w, statusOf[results[0].Error], results[0])
}

func (a api) sentences(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Style     string   `json:"style"`
		Sentences []string `json:"sentences"`
	}
	if !decode(w, r, &request, `{"style": "...", "sentences": ["..."]}`) {
		return
	}
	problem := schemas.CheckStyle(request.Style)
	rows := make([]corpus.Row, len(request.Sentences))
	for i, text := range request.Sentences {
		rows[i] = corpus.Row{Place: corpus.Place{File: "http", Line: i + 1}, Stylized: strings.TrimSpace(text)}
		if err := schemas.CheckText(text); err != nil && problem == nil {
			problem = fmt.Errorf("sentence %d: %w", i+1, err)
		}
	}
	if problem != nil {
		refuse(w, schemas.ErrorInvalid, problem)
		return
	}
	added, err := a.app.Ingest(r.Context(), request.Style, rows)
	if err != nil {
		refuse(w, schemas.ErrorFailed, err)
		return
	}
	reply(w, http.StatusAccepted, map[string]int{"added": added, "known": len(rows) - added})
}

func (a api) status(w http.ResponseWriter, r *http.Request) {
	status, err := a.app.Status(r.Context())
	if err != nil {
		refuse(w, schemas.ErrorFailed, err)
		return
	}
	reply(w, http.StatusOK, status)
}

func decode(w http.ResponseWriter, r *http.Request, into any, shape string) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, schemas.ErrorInvalid, fmt.Errorf("the body is over %d MiB: send it in parts", maxBodyBytes>>20))
	} else if err != nil {
		refuse(w, schemas.ErrorInvalid, fmt.Errorf("the body must be JSON like %s: %w", shape, err))
	}
	return err == nil
}

func refuse(w http.ResponseWriter, code string, cause error) {
	reply(w, statusOf[code], map[string]string{"error": code, "message": cause.Error()})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
