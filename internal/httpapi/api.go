// Package httpapi is the HTTP face of a running up.
package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// The errors that only HTTP has.
const (
	errorUnauthorized = "unauthorized"
	errorForbidden    = "forbidden"
	errorTooLarge     = "too_large"
	errorRateLimited  = "rate_limited"
	errorUnavailable  = "unavailable"
)

var statusOf = map[string]int{
	"":                   http.StatusOK,
	schemas.ErrorInvalid: http.StatusBadRequest,
	schemas.ErrorNoModel: http.StatusNotFound,
	schemas.ErrorFailed:  http.StatusInternalServerError,
	errorUnauthorized:    http.StatusUnauthorized,
	errorForbidden:       http.StatusForbidden,
	errorTooLarge:        http.StatusRequestEntityTooLarge,
	errorRateLimited:     http.StatusTooManyRequests,
	errorUnavailable:     http.StatusServiceUnavailable,
}

type api struct {
	app     *app.App
	batcher *batcher
}

func (a api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/transfer", a.transfer)
	mux.HandleFunc("POST /v1/sentences", a.sentences)
	mux.HandleFunc("GET /v1/status", a.status)
	mux.HandleFunc("GET "+readyPath, a.ready)
	mux.Handle("GET /metrics", promhttp.HandlerFor(a.app.Metrics, promhttp.HandlerOpts{}))
	return mux
}

func (a api) ready(w http.ResponseWriter, r *http.Request) {
	if err := a.app.Ready(r.Context()); err != nil {
		refuse(w, errorUnavailable, err)
		return
	}
	reply(w, http.StatusOK, map[string]bool{"ok": true})
}

func (a api) transfer(w http.ResponseWriter, r *http.Request) {
	var request schemas.TransferRequest
	if !decode(w, r, &request, `{"style": "...", "text": "..."}`) {
		return
	}
	result, err := a.batcher.transfer(r.Context(), request)
	if err != nil {
		refuse(w, schemas.ErrorFailed, err)
		return
	}
	reply(w, statusOf[result.Error], result)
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
	body, err := io.ReadAll(r.Body)
	if err == nil && !utf8.Valid(body) { // which the decoder would quietly replace
		err = errors.New("it is not valid UTF-8")
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	if limit, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, errorTooLarge, fmt.Errorf("the body is over %d bytes: send it in parts", limit.Limit))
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
