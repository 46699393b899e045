package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"

	"github.com/tidwall/gjson"
)

const maxResponseBytes = 512 << 10

// call is what go-openai cannot say or hear in one request: a temperature of 0, fields that it
// does not know or would refuse, and whether the model reasoned.
type call struct {
	fields   map[string]any
	reasoned bool
}

type callKey struct{}

func (c *call) in(ctx context.Context, extra map[string]any) context.Context {
	maps.Copy(c.fields, extra)
	return context.WithValue(ctx, callKey{}, c)
}

// exchange completes each request, and bounds and inspects its answer.
type exchange struct {
	client  *http.Client
	listing http.Header // if set, the headers of a request for the list of models
}

func (e exchange) Do(request *http.Request) (*http.Response, error) {
	c, _ := request.Context().Value(callKey{}).(*call)
	if c != nil {
		if err := c.amend(request); err != nil {
			return nil, err
		}
	} else if e.listing != nil {
		request.Header, request.URL.RawQuery = e.listing.Clone(), "limit=1000"
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if response.Body = io.NopCloser(bytes.NewReader(body)); c != nil && response.StatusCode == http.StatusOK {
		c.inspect(response, body)
	}
	return response, nil
}

func (c *call) amend(request *http.Request) error {
	var fields map[string]any
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return err
	}
	maps.Copy(fields, c.fields)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	body, err := json.Marshal(fields)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}

// inspect gives a 200 that carries an error the status that it should have had.
func (c *call) inspect(response *http.Response, body []byte) {
	if !gjson.ValidBytes(body) { // which go-openai reports
		return
	}
	said := func(value gjson.Result) bool { return value.String() != "" && value.Type != gjson.False }
	answer := gjson.ParseBytes(body)
	failure := answer.Get("error")
	c.reasoned = answer.Get("usage.completion_tokens_details.reasoning_tokens").Int() > 0
	for _, choice := range answer.Get("choices").Array() {
		c.reasoned = c.reasoned || said(choice.Get("message.reasoning")) || said(choice.Get("message.reasoning_content"))
		if own := choice.Get("error"); said(own) {
			failure = own
		}
	}
	if code := failure.Map()["code"].Num; code >= 400 && code <= 599 {
		response.StatusCode = int(code)
	} else if said(failure) {
		response.StatusCode = http.StatusInternalServerError
	}
}
