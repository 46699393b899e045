// Package httpapi is the HTTP face of a running up.
package httpapi

import (
	"cmp"
	"context"
	_ "embed" // for the OpenAPI document
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Services are what the routes call.
type Services struct {
	Catalog  *model.Catalog
	Server   *model.Server
	Pipeline *pipeline.Pipeline
	Status   *status.Service
	Pairs    *pairs.Service
	Gates    model.Gates
	Styles   *state.Styles
	Kafka    *streams.Client
	Metrics  prometheus.Gatherer
}

type api struct {
	Services
	settings   config.HTTP
	batcher    *batcher
	protected  spans.Finder
	served     func(context.Context) (map[string]schemas.Checkpoint, error)
	correction func(ctx context.Context, style, input string) (string, error)
	stopping   context.Context // ends the streams, which would otherwise hold a shutdown up
}

const anyPath = "/"

//go:embed openapi.json
var openAPI []byte

// restyling are the routes that need only a model.
func (a api) restyling() map[string]route {
	return map[string]route{
		"POST /v1/transfer":                      a.transfer,
		"POST " + chatPath:                       a.chat,
		"POST " + responsesPath:                  a.respond,
		"GET " + modelsPath:                      a.models,
		"GET " + modelsPath + "/{model}":         a.models,
		"POST " + proxyPath + "chat/completions": a.proxy,
		"POST " + proxyPath + "responses":        a.proxy,
		"GET " + readyPath:                       a.ready,
		"GET /openapi.json": func(w http.ResponseWriter, _ *http.Request) error {
			return answer(w, http.StatusOK, json.RawMessage(openAPI), nil)
		},
	}
}

// public are the routes that openapi.json describes.
func (a api) public() map[string]route {
	routes := a.restyling()
	maps.Copy(routes, map[string]route{
		"POST /v1/requests":    a.request,
		"GET /v1/results":      a.results,
		"POST /v1/corrections": a.correct,
		"POST /v1/sentences":   a.sentences,
		"POST /v1/files":       a.file,
		"GET /v1/status":       a.status,
		"GET /metrics": func(w http.ResponseWriter, r *http.Request) error {
			promhttp.HandlerFor(a.Metrics, promhttp.HandlerOpts{}).ServeHTTP(w, r)
			return nil
		},
	})
	return routes
}

func (a api) muxOf(routes map[string]route) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle(proxyPath, route(a.proxy)) // the upstream's other routes
	mux.Handle(anyPath, route(func(w http.ResponseWriter, r *http.Request) error {
		other := r.Clone(r.Context())
		for _, other.Method = range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := mux.Handler(other); pattern != anyPath {
				w.Header().Set("Allow", other.Method)
				return refusal{errorWrongMethod, fmt.Errorf("%.100s takes %s, and not %.20s", r.URL.Path, other.Method, r.Method)}
			}
		}
		remedy := "/openapi.json lists the routes, and a client's base URL ends in /v1 or /styles/STYLE/v1"
		if a.Pipeline == nil {
			remedy = "this server has only a model, so POST to /v1/transfer, " + chatPath + " or " + responsesPath
		}
		return refusal{errorNotFound, fmt.Errorf("there is no route %.100s: %s", r.URL.Path, remedy)}
	}))
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	return mux
}

func (a api) ready(w http.ResponseWriter, r *http.Request) error {
	if a.Pipeline != nil {
		if err := a.Pipeline.Ready(r.Context()); err != nil {
			return refusal{errorUnavailable, err}
		}
	}
	return answer(w, http.StatusOK, map[string]bool{"ok": true}, nil)
}

func decodeTransfer(r *http.Request) (schemas.TransferRequest, error) {
	var request struct {
		schemas.TransferRequest
		Text *string `json:"text"`
	}
	if err := decode(r, &request, `{"style": "...", "text": "..."}`); err != nil || request.Text == nil {
		return request.TransferRequest, cmp.Or(err, invalid(topics.ErrNoText))
	}
	request.TransferRequest.Text = *request.Text
	return request.TransferRequest, nil
}

func (a api) transfer(w http.ResponseWriter, r *http.Request) error {
	request, err := decodeTransfer(r)
	if err != nil {
		return err
	}
	result, err := a.batcher.transfer(r.Context(), request)
	return answer(w, statusOf[result.Error], result, err)
}

func (a api) correct(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		schemas.Correction
		Output *string `json:"output"` // so that a misspelt field withdraws nothing
	}
	if err := decode(r, &request, `{"style": "...", "input": "...", "output": "..."}`); err != nil {
		return err
	} else if request.Output == nil {
		return invalid(errors.New("there is no output: give one, or an empty one to withdraw a correction"))
	}
	correction := schemas.Correction{Style: request.Style, Input: request.Input, Output: *request.Output}
	if err := dataset.CheckCorrection(correction); err != nil {
		return invalid(err)
	}
	if served, err := a.Catalog.Serving(r.Context(), correction.Style, schemas.KindGenerator); err == nil && served.ID == "" {
		return refusal{schemas.ErrorNoModel, fmt.Errorf("style %s has no model whose output could be corrected", correction.Style)}
	}
	return answer(w, http.StatusOK, correction, a.Pairs.Correct(r.Context(), correction))
}

func (a api) sentences(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Style     string   `json:"style"`
		Sentences []string `json:"sentences"`
	}
	if err := decode(r, &request, `{"style": "...", "sentences": ["..."]}`); err != nil {
		return err
	}
	if err := schemas.CheckStyle(request.Style); err != nil {
		return invalid(err)
	}
	rows := make([]corpus.Row, len(request.Sentences))
	for i, text := range request.Sentences {
		rows[i] = corpus.Row{Place: corpus.Place{File: "http", Line: i + 1}, Stylized: strings.TrimSpace(text)}
		if err := schemas.CheckText(text); err != nil {
			return invalid(fmt.Errorf("sentence %d: %w", i+1, err))
		}
	}
	added, err := a.Pairs.Ingest(r.Context(), request.Style, rows)
	return answer(w, http.StatusAccepted, map[string]int{"added": added, "known": len(rows) - added}, err)
}

func (a api) status(w http.ResponseWriter, r *http.Request) error {
	status, err := a.Status.Whole(r.Context())
	return answer(w, http.StatusOK, status, err)
}
