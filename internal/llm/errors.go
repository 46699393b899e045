package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/idiolect/idiolect/internal/fault"
)

const outageDelay = 2 * time.Second

// aboutTheSentence matches the refusals that another sentence would not meet.
var aboutTheSentence = regexp.MustCompile(`(?i)content[_ ](filter|policy|management)|context[_ ](length|size|window)`)

// classify decides whose fault an error is. When in doubt it blames the endpoint, which loses nothing.
func (c *Client) classify(sentenceID string, err error, header http.Header) error {
	status, detail := statusOf(err), c.describe(err)
	explain := func(problem, remedy string) error {
		return fmt.Errorf("the teacher at %s %s (%s): %s", c.address(), problem, detail, remedy)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated), errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return fault.Setup(explain("cannot be used with this model", "set llm.model to a chat model that takes temperature 0"))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Setup(explain("refused the API key", "set OPENAI_API_KEY to a valid key"))
	case status == http.StatusPaymentRequired, strings.Contains(detail, "insufficient_quota"):
		return fault.Setup(explain("has no quota left", "add credit, or use another endpoint"))
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return fault.Outage(retryAfter(header), explain("is limiting the rate", "lower llm.concurrency if this lasts"))
	case status/100 == 4 && aboutTheSentence.MatchString(detail):
		return fault.Permanent(fmt.Errorf("the teacher refused this sentence (%s)", detail))
	case status/100 == 4:
		return fault.Setup(explain("refused the request", "check llm.model, and llm.base_url, which usually ends in /v1"))
	case errors.Is(err, context.DeadlineExceeded):
		return fault.Outage(outageDelay, explain("did not answer in time", "raise llm.timeout or lower llm.concurrency"))
	case unreachable && c.successes == 0:
		return fault.Setup(explain("cannot be reached", "start it, or correct llm.base_url (OPENAI_BASE_URL)"))
	}
	// A sentence uses up an attempt only if others were answered since it last failed.
	before, failed := c.failedAt[sentenceID]
	c.failedAt[sentenceID] = c.successes
	if failed && c.successes > before && !unreachable {
		return fmt.Errorf("the teacher fails on this sentence (%s)", detail)
	}
	return fault.Outage(retryAfter(header), explain("is failing", "check that server"))
}

func statusOf(err error) int {
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		return api.HTTPStatusCode
	}
	if request, ok := errors.AsType[*openai.RequestError](err); ok {
		return request.HTTPStatusCode
	}
	return 0
}

// describe gives an error on one short line, without the key, which some servers echo.
func (c *Client) describe(err error) string {
	text := err.Error()
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		code, _ := api.Code.(string)
		text = fmt.Sprintf("HTTP %d %s %s", api.HTTPStatusCode, code, api.Message)
	} else if request, ok := errors.AsType[*openai.RequestError](err); ok {
		text = fmt.Sprintf("HTTP %d %s", request.HTTPStatusCode, request.Body)
	} else if transport, ok := errors.AsType[*url.Error](err); ok {
		text = transport.Err.Error()
	}
	if c.config.APIKey != "" {
		text = strings.ReplaceAll(text, c.config.APIKey, "***")
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " "))
}

func (c *Client) address() string {
	address, err := url.Parse(c.config.BaseURL)
	if err != nil {
		return "llm.base_url"
	}
	return address.Redacted()
}

func retryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 3600) * float64(time.Second))
	}
	return outageDelay
}
