package processors

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/schemas"
)

// Model restyles text in this process, with no broker, vector store or Python. It is safe for concurrent use.
type Model struct{ exported *portable.Model }

// OpenModel loads a folder that `idiolect export model --format onnx` wrote. It fetches ONNX Runtime into idiolect's
// cache, once, unless IDIOLECT_ONNX_LIBRARY names the library.
func OpenModel(ctx context.Context, folder string) (*Model, error) {
	settings, err := config.Load(config.Files{}, os.Environ(), nil)
	if err != nil {
		return nil, err
	}
	exported, err := portable.Open(ctx, folder, settings.Models, settings.Protect, io.Discard)
	if err != nil {
		return nil, err
	}
	return &Model{exported}, nil
}

// Restyle rewrites one text.
func (m *Model) Restyle(ctx context.Context, text string) (string, error) {
	results, err := m.Process(ctx, []schemas.TransferRequest{{Text: text}})
	if err != nil {
		return "", err
	} else if results[0].Error != "" {
		return "", errors.New(results[0].Message)
	}
	return results[0].Text, nil
}

// Process answers requests as the serve stage does: together, which is faster, and with documents, strengths and the rest.
// They may leave out the style.
func (m *Model) Process(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	return m.exported.Transfer(ctx, requests)
}

// Close frees the model.
func (m *Model) Close() error { return m.exported.Close() }
