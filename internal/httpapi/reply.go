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

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// The errors that only HTTP has.
const (
	errorUnauthorized = "unauthorized"
	errorForbidden    = "forbidden"
	errorNotFound     = "not_found"
	errorWrongMethod  = "wrong_method"
	errorConflict     = "conflict"
	errorTooLarge     = "too_large"
	errorRateLimited  = "rate_limited"
	errorUnavailable  = "unavailable"
	errorUpstream     = "upstream"
)

var statusOf = map[string]int{
	"":                   http.StatusOK,
	schemas.ErrorInvalid: http.StatusBadRequest,
	schemas.ErrorNoModel: http.StatusNotFound,
	schemas.ErrorFailed:  http.StatusInternalServerError,
	errorUnauthorized:    http.StatusUnauthorized,
	errorForbidden:       http.StatusForbidden,
	errorNotFound:        http.StatusNotFound,
	errorWrongMethod:     http.StatusMethodNotAllowed,
	errorConflict:        http.StatusConflict,
	errorTooLarge:        http.StatusRequestEntityTooLarge,
	errorRateLimited:     http.StatusTooManyRequests,
	errorUnavailable:     http.StatusServiceUnavailable,
	errorUpstream:        http.StatusBadGateway,
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(r.Body)
	if limit, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, r, errorTooLarge, fmt.Errorf("it is over %s: send it in parts, or raise http.max_body", size(limit.Limit)))
	} else if err != nil {
		refuse(w, r, schemas.ErrorInvalid, fmt.Errorf("the body did not arrive: %w", err))
	}
	return body, err == nil
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}

func decode(w http.ResponseWriter, r *http.Request, into any, shape string) bool {
	body, ok := readBody(w, r)
	if !ok {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(topics.QuoteID(body)))
	if !isOpenAI(r) { // whose clients send many fields that mean nothing here
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	if !utf8.Valid(body) { // which the decoder quietly replaces
		err = errors.New("it is not valid UTF-8")
	}
	if err != nil {
		refuse(w, r, schemas.ErrorInvalid, fmt.Errorf("the body must be JSON like %s: %w", shape, err))
	}
	return err == nil
}

// isOpenAI also takes in the unknown routes, which are likeliest to be others of theirs.
func isOpenAI(r *http.Request) bool {
	path := r.URL.Path
	return path == chatPath || path == responsesPath || strings.HasPrefix(path, modelsPath) || strings.HasPrefix(path, stylesPath) || r.Pattern == anyPath
}

// refuse words an error as OpenAI does on the routes that are theirs.
func refuse(w http.ResponseWriter, r *http.Request, code string, cause error) {
	if isOpenAI(r) {
		kind := map[bool]string{true: "server_error", false: "invalid_request_error"}[statusOf[code] >= http.StatusInternalServerError]
		reply(w, statusOf[code], map[string]any{"error": map[string]any{"message": cause.Error(), "type": kind, "code": code, "param": nil}})
		return
	}
	reply(w, statusOf[code], map[string]string{"error": code, "message": cause.Error()})
}

// refused answers with a transfer's first error, if it has any.
func refused(w http.ResponseWriter, r *http.Request, results []schemas.TransferResult, err error) bool {
	code, err := failure(results, err)
	if err != nil {
		refuse(w, r, code, err)
	}
	return err != nil
}

func failure(results []schemas.TransferResult, err error) (code string, _ error) {
	for _, result := range results {
		if result.Error != "" {
			return result.Error, errors.New(result.Message)
		}
	}
	return schemas.ErrorFailed, err
}

// answer replies with a body, unless there is an error.
func answer(w http.ResponseWriter, r *http.Request, status int, body any, err error) {
	if err != nil {
		refuse(w, r, schemas.ErrorFailed, err)
		return
	}
	reply(w, status, body)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
