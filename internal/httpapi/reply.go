package httpapi

import (
	"bytes"
	"cmp"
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

// refusal is an error with its code. Any other error is a failure.
type refusal struct {
	code string
	error
}

// invalid blames the request.
func invalid(err error) error { return refusal{schemas.ErrorInvalid, err} }

// route returns an error only if it has written nothing.
type route func(http.ResponseWriter, *http.Request) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		refuse(w, r, err)
	}
}

// refuse words an error as OpenAI does on the routes that are theirs.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	refused, _ := errors.AsType[refusal](err)
	code := cmp.Or(refused.code, schemas.ErrorFailed)
	body := object{"error": code, "message": err.Error()}
	if isOpenAI(r) {
		kind := map[bool]string{true: "server_error", false: "invalid_request_error"}[statusOf[code] >= http.StatusInternalServerError]
		body = object{"error": object{"message": err.Error(), "type": kind, "code": code, "param": nil}}
	}
	_ = answer(w, statusOf[code], body, nil)
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if limit, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, refusal{errorTooLarge, fmt.Errorf("it is over %s: send it in parts, or raise http.max_body", size(limit.Limit))}
	} else if err != nil {
		return nil, invalid(fmt.Errorf("the body did not arrive: %w", err))
	}
	return body, nil
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}

func decode(r *http.Request, into any, shape string) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(topics.QuoteID(body)))
	if !isOpenAI(r) { // whose clients send many fields that mean nothing here
		decoder.DisallowUnknownFields()
	}
	if err = decoder.Decode(into); !utf8.Valid(body) { // which the decoder quietly replaces
		err = errors.New("it is not valid UTF-8")
	}
	if err != nil {
		return invalid(fmt.Errorf("the body must be JSON like %s: %w", shape, err))
	}
	return nil
}

// isOpenAI also takes in the unknown routes, which are likeliest to be others of theirs.
func isOpenAI(r *http.Request) bool {
	path := r.URL.Path
	return path == chatPath || path == responsesPath || strings.HasPrefix(path, modelsPath) || strings.HasPrefix(path, stylesPath) || r.Pattern == anyPath
}

// failure is a transfer's first error, if it has any.
func failure(results []schemas.TransferResult, err error) error {
	for _, result := range results {
		if result.Error != "" {
			return refusal{result.Error, errors.New(result.Message)}
		}
	}
	return err
}

// answer replies with a body, unless there is an error.
func answer(w http.ResponseWriter, status int, body any, err error) error {
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client has gone
	}
	return err
}
