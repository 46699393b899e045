package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/httpapi/relay"
	"github.com/idiolect/idiolect/schemas"
)

const (
	stylesPath = "/styles/"
	proxyPath  = stylesPath + "{style}/v1/"
	via        = "1.1 idiolect"
)

// proxy hands a request to the upstream LLM, and restyles what that writes.
func (a api) proxy(w http.ResponseWriter, r *http.Request) error {
	style, rest := r.PathValue("style"), strings.SplitN(r.URL.EscapedPath(), "/", 5)[4]
	path, _ := url.PathUnescape(rest)
	upstream, err := url.Parse(a.settings.UpstreamBaseURL)
	switch {
	case err != nil || upstream.Host == "":
		return refusal{errorNotFound, errors.New("there is no LLM to ask: set upstream.base_url, or call /v1 to restyle your own text")}
	case slices.Contains(r.Header.Values("Via"), via):
		return invalid(errors.New("the request has come through idiolect already: set upstream.base_url to the LLM's own address"))
	case strings.Contains(path, "..") || strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		return invalid(errors.New("only plain HTTP requests for paths below upstream.base_url are passed on"))
	}
	body, err := readBody(r)
	if err != nil {
		return err
	}
	restyled := r.Method == http.MethodPost && slices.Contains([]string{"chat/completions", "responses"}, strings.Trim(path, "/")) && !relay.Constrained(body)
	if restyled { // no text, but it loads the model, or says why not before a reply is paid for
		results, err := a.batcher.restyle(context.WithoutCancel(r.Context()), []schemas.TransferRequest{{Style: style}})
		if err = failure(results, err); err != nil {
			return err
		}
	}
	(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Path, p.Out.URL.RawPath = "/"+path, "/"+rest
			p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			if len(body) == 0 {
				p.Out.Body = nil
			}
			a.disguise(p.Out)
			p.SetURL(upstream)
		},
		ModifyResponse: func(response *http.Response) error {
			if err := screen(response); err != nil || !restyled || response.StatusCode != http.StatusOK {
				return err
			}
			return restyleBody(response, relay.New(r.Context(), style, a.batcher.transferAll, a.protected))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if _, ours := errors.AsType[refusal](err); !ours {
				err = refusal{errorUpstream, fmt.Errorf("the upstream LLM gave no usable answer (%w): check upstream.base_url, and that it is running", err)}
			}
			refuse(w, r, err)
		},
	}).ServeHTTP(w, r)
	return nil
}

// disguise takes out of a request what was meant for this server, and puts in the upstream's key.
func (a api) disguise(out *http.Request) {
	// Without Accept-Encoding, the transport asks for an encoding that it can undo.
	for _, name := range []string{"Accept-Encoding", "Cookie", "Origin", "Referer", "Connection", "Upgrade", "Expect"} {
		out.Header.Del(name)
	}
	if token := a.settings.HTTPToken; token != "" { // which some clients also send as api-key, or in the query
		ours := func(_ string, values []string) bool { return strings.Contains(strings.Join(values, ""), token) }
		maps.DeleteFunc(out.Header, ours)
		if query := out.URL.Query(); ours("", slices.Concat(slices.Collect(maps.Values(query))...)) {
			maps.DeleteFunc(query, ours)
			out.URL.RawQuery = query.Encode()
		}
	}
	if key := a.settings.UpstreamAPIKey; key != "" {
		out.Header.Set("Authorization", "Bearer "+key)
	}
	out.Header.Add("Via", via)
}

// screen keeps the upstream from sending a client elsewhere, or from speaking to a browser in this server's name.
func screen(response *http.Response) error {
	maps.DeleteFunc(response.Header, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "Access-Control-") || slices.Contains([]string{"Set-Cookie", "Alt-Svc", "Strict-Transport-Security"}, name)
	})
	response.Header.Set("Content-Security-Policy", "sandbox")
	if response.StatusCode/100 == 3 && response.Header.Get("Location") != "" {
		return errors.New("it redirects to another address, which is not followed")
	}
	return nil
}

func restyleBody(response *http.Response, reply *relay.Reply) error {
	original := response.Body
	response.Header.Del("Content-Length")
	if response.ContentLength = -1; strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Header.Set("X-Accel-Buffering", "no")
		from, to := io.Pipe()
		response.Body = from
		go func() {
			_ = to.CloseWithError(reply.Stream(original, to))
			_ = original.Close()
		}()
		return nil
	}
	body, err := io.ReadAll(original)
	if err = cmp.Or(err, original.Close()); err != nil {
		return err
	} else if !json.Valid(body) {
		return errors.New("its reply is neither JSON nor an event stream")
	}
	text, err := reply.Whole(string(body))
	if err != nil {
		return refusal{schemas.ErrorFailed, fmt.Errorf("the reply could not be restyled: %w", err)}
	}
	response.Body = io.NopCloser(strings.NewReader(text))
	return nil
}
