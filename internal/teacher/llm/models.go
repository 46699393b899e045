package llm

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/idiolect/idiolect/internal/fault"
)

func (c *Client) findModel(ctx context.Context) (string, error) {
	if c.config.Model != "" {
		return c.config.Model, nil
	}
	return c.model.Get(func() (string, error) {
		names, err := c.listModels(ctx)
		if err != nil {
			return "", err
		} else if len(names) != 1 {
			return "", fault.Setup(fmt.Errorf("the teacher at %s lists %d models: name one with llm.model", c.address(), len(names)))
		}
		return names[0], nil
	})
}

// listModels returns none for an endpoint that has no such route.
func (c *Client) listModels(ctx context.Context) (names []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	list, err := c.api.ListModels(ctx)
	if err != nil {
		failure := c.describe(err, list.Header())
		if s := failure.status; s != http.StatusNotFound && s != http.StatusMethodNotAllowed && s != http.StatusNotImplemented {
			return nil, c.endpointFault(failure)
		}
	}
	for _, model := range list.Models {
		names = append(names, model.ID)
	}
	return names, nil
}

// Check says what the endpoint's list of models shows, which costs nothing.
func (c *Client) Check(ctx context.Context) (string, error) {
	model, err := c.findModel(ctx)
	if err != nil {
		return "", err
	}
	switch names, err := c.listModels(ctx); {
	case err != nil:
		return "", err
	case slices.Contains(names, model) || slices.Contains(names, model+":latest") || slices.Contains(names, "models/"+model): // as Ollama and Gemini list them
		return fmt.Sprintf("%s at %s", model, c.address()), nil
	case len(names) == 0 || c.config.azure(): // Azure lists no deployments
		return fmt.Sprintf("%s answers, and does not say whether it has %s", c.address(), model), nil
	default:
		return "", fmt.Errorf("the teacher at %s does not list %s: set llm.model to one such as %s", c.address(), model, names[0])
	}
}
