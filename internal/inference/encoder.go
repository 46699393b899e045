package inference

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// encoder is a pretrained BERT-like model, in the layout that hubs publish: onnx/model.onnx, tokenizer.json and config.json.
type encoder struct {
	tokenizer *tokenizer.Tokenizer
	session   *session
	width     int  // of its output's last axis
	rows      int  // the most in a batch
	typeIDs   bool // whether the graph takes token_type_ids
	config    struct {
		PadID  int64             `json:"pad_token_id"`
		Labels map[string]string `json:"id2label"`
	}
}

// loadEncoder takes the first output that has so many axes. Lacking says what a model without one lacks.
func loadEncoder(dir string, axes int, lacking string) (e encoder, err error) {
	if e.tokenizer, err = tokenizer.Load(filepath.Join(dir, "tokenizer.json")); err != nil {
		return e, err
	}
	config, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err == nil {
		err = json.Unmarshal(config, &e.config)
	}
	if err != nil {
		return e, fmt.Errorf("read the configuration in %s: %w", dir, err)
	}
	path := filepath.Join(dir, "onnx", "model.onnx")
	inputs, outputs, err := describe(path)
	if err != nil {
		return e, fmt.Errorf("load %s: %w", path, err)
	}
	output := slices.IndexFunc(outputs, func(o ort.InputOutputInfo) bool { return len(o.Dimensions) == axes && o.Dimensions[axes-1] > 0 })
	if output < 0 {
		return e, fmt.Errorf("%s gives no %s", path, lacking)
	}
	if e.rows, err = safeRows(path); err != nil {
		return e, err
	}
	e.width = int(outputs[output].Dimensions[axes-1])
	names := []string{"input_ids", "attention_mask"}
	if e.typeIDs = slices.ContainsFunc(inputs, func(i ort.InputOutputInfo) bool { return i.Name == "token_type_ids" }); e.typeIDs {
		names = append(names, "token_type_ids")
	}
	e.session, err = openSession(path, names, []string{outputs[output].Name})
	return e, err
}

// describe opens a graph without preparing it to run, which would take as long as loading it.
func describe(path string) (inputs, outputs []ort.InputOutputInfo, _ error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll), options.AddSessionConfigEntry("session.disable_prepacking", "1"),
		options.SetExecutionMode(ort.ExecutionModeParallel), options.SetInterOpNumThreads(2), options.SetIntraOpNumThreads(1)) // which spares it the plan for memory
	if err != nil {
		return nil, nil, err
	}
	return ort.GetInputOutputInfoWithOptions(path, options)
}

// safeRows is 1 for a graph that rounds all of a batch by one scale, as published int8 graphs do: a text's result would depend on its neighbours.
func safeRows(path string) (int, error) {
	const nodesBytes = 4 << 20 // they come before the weights
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	nodes, err := io.ReadAll(io.LimitReader(file, nodesBytes))
	if err = errors.Join(err, file.Close()); bytes.Contains(nodes, []byte("DynamicQuantize")) {
		return 1, err
	}
	return batchRows, err
}

// run fills out, which must have the output's shape. Types may be nil for single texts.
func (e *encoder) run(ctx context.Context, batch, types [][]int64, out *tensor[float32]) error {
	ids, mask := pad(batch, e.config.PadID)
	inputs := []operand{ids, mask}
	if e.typeIDs {
		padded := newTensor[int64](len(batch), len(ids.row(0)))
		for i, row := range types {
			copy(padded.row(i), row)
		}
		inputs = append(inputs, padded)
	}
	return e.session.run(ctx, inputs, []operand{out})
}

// Close frees the model.
func (e *encoder) Close() error { return e.session.close() }
