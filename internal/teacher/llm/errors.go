package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/idiolect/idiolect/internal/fault"
)

const (
	outageDelay    = 2 * time.Second
	rateLimitDelay = 500 * time.Millisecond
	longestDelay   = time.Hour

	rateRemedy = "set llm.requests_per_minute or llm.tokens_per_minute if this lasts"
)

var (
	aboutQuota       = regexp.MustCompile(`(?i)insufficient[_ ](quota|credit|balance)|billing_|credit balance`)
	aboutTemperature = regexp.MustCompile(`(?i)temperature.{0,20} (deprecated|not supported)`)
	aboutReasoning   = regexp.MustCompile(`(?i)max_completion_tokens|unsupported.*(temperature|max_tokens)`)
)

// failure is a request that gave no reply. Its text is one short line without secrets.
type failure struct {
	status      int // 0 if there was none, or it was 200
	detail      string
	retryAfter  time.Duration
	unreachable bool
	crowded     bool  // whether fewer requests at a time would help
	cause       error // set only when a context ended
}

func (f *failure) Error() string { return f.detail }
func (f *failure) Unwrap() error { return f.cause }

// charged reports whether a model may have read the request. A gateway's refusal costs nothing.
func (f *failure) charged() bool {
	free := []int{401, 402, 403, 404, 405, 408, 429, 502, 503, 529}
	return !slices.Contains(free, f.status) && (!f.unreachable || errors.Is(f, context.DeadlineExceeded))
}

func (c *Client) describe(err error, header http.Header) *failure {
	f := &failure{detail: err.Error(), retryAfter: retryAfter(header)}
	if request, ok := errors.AsType[*openai.RequestError](err); ok {
		f.status, f.detail = request.HTTPStatusCode, fmt.Sprintf("HTTP %d %s", request.HTTPStatusCode, request.Body)
	} else if api, ok := errors.AsType[*openai.APIError](err); ok {
		code, _ := api.Code.(string)
		f.status, f.detail = api.HTTPStatusCode, fmt.Sprintf("HTTP %d %s %s", api.HTTPStatusCode, cmp.Or(code, api.Type), api.Message)
	} else if transport, ok := errors.AsType[*url.Error](err); ok {
		f.unreachable, f.detail = true, transport.Err.Error()
	}
	for _, ended := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, ended) {
			f.cause = ended
		}
	}
	secrets := []string{c.config.APIKey} // which some servers echo
	if address, err := url.Parse(c.config.BaseURL); err == nil {
		password, _ := address.User.Password()
		secrets = append(secrets, password, address.RawQuery)
	}
	for _, secret := range secrets {
		if len(secret) >= 8 {
			f.detail = strings.ReplaceAll(f.detail, secret, "***")
		} else if secret != "" { // which may be a part of any word
			f.detail = regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(strings.ToValidUTF8(secret, "?"))+`($|\W)`).ReplaceAllString(f.detail, "$1***$2")
		}
	}
	f.detail = fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ToValidUTF8(f.detail, "?")), " "))
	f.crowded = f.status == http.StatusTooManyRequests || fullCache.MatchString(f.detail)
	return f
}

// endpointFault pauses the stage, with the cause and the remedy.
func (c *Client) endpointFault(f *failure) error {
	explain := func(problem, remedy string) error {
		return fmt.Errorf("the teacher at %s %s (%s): %s", c.address(), problem, f.detail, remedy)
	}
	switch status := f.status; {
	case errors.Is(f, context.Canceled):
		return f
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Setup(explain("refused the API key", "set OPENAI_API_KEY to a valid key"))
	case status == http.StatusPaymentRequired, aboutQuota.MatchString(f.detail):
		return fault.Setup(explain("has no quota left", "add credit, or use another endpoint"))
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return fault.Lacking(cmp.Or(f.retryAfter, rateLimitDelay), explain("is limiting the rate", rateRemedy))
	case f.crowded:
		return fault.Outage(rateLimitDelay, explain("has no room for so many requests", "lower llm.concurrency, or give it a larger context"))
	case status/100 == 4 && aboutTheSentence.MatchString(f.detail):
		return fault.Setup(explain("refuses even a short, harmless sentence", "lower llm.demonstrations or llm.reasoning_tokens, or correct the style's demonstrations"))
	case status/100 == 4 && aboutReasoning.MatchString(f.detail):
		return fault.Setup(explain("refused a parameter", "set llm.reasoning to on for OpenAI's reasoning models, and to off for others"))
	case status/100 == 4:
		return fault.Setup(explain("refused the request", "check llm.model, llm.extra, and llm.base_url, which usually ends in /v1"))
	case errors.Is(f, context.DeadlineExceeded):
		return fault.Outage(outageDelay, explain("did not answer in time", "raise llm.timeout, or lower llm.concurrency for an endpoint, or free this machine for the local teacher"))
	case f.unreachable && !c.reached.Load():
		return fault.Setup(explain("cannot be reached", "start it, or correct llm.base_url (OPENAI_BASE_URL)"))
	}
	return fault.Outage(cmp.Or(f.retryAfter, outageDelay), explain("is failing", "check that server"))
}

func (c *Client) address() string {
	address, err := url.Parse(c.config.BaseURL)
	if err != nil {
		return "llm.base_url"
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

// retryAfter is zero if the endpoint did not say.
func retryAfter(header http.Header) time.Duration {
	var seconds float64
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = milliseconds / 1000
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		seconds = time.Until(date).Seconds()
	} else {
		seconds, _ = strconv.ParseFloat(header.Get("Retry-After"), 64)
	}
	if seconds > 0 {
		return time.Duration(min(seconds, longestDelay.Seconds()) * float64(time.Second))
	}
	return 0
}
