// Package inference runs the project's models in ONNX Runtime: the sentence embedder, and the classifiers and
// generators that package trainer exports. Call Init first. Every type is safe for concurrent use, and
// Close waits for the graph runs in progress.
package inference

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// oldestRuntime is the oldest release with the C API version that the Go binding asks for.
const oldestRuntime = "1.24"

var (
	initMu  sync.Mutex
	hasCUDA bool // whether the library is a GPU build

	errClosed = errors.New("the model is closed")
)

// Init loads ONNX Runtime's shared library, with its telemetry off. A process holds one library, so
// calls after the first successful one do nothing.
func Init(libraryPath string) error {
	initMu.Lock()
	defer initMu.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	if _, err := os.Stat(libraryPath); err != nil {
		return fmt.Errorf("the ONNX Runtime library is missing (%w)", err)
	}
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	_, missing := os.Stat(filepath.Join(filepath.Dir(libraryPath), "libonnxruntime_providers_cuda.so"))
	hasCUDA = missing == nil
	ort.SetSharedLibraryPath(libraryPath)
	err := ort.InitializeEnvironment(ort.WithLogLevelError())
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "setting ORT API base"):
		return fmt.Errorf("the ONNX Runtime at %s is too old: %s or newer is needed", libraryPath, oldestRuntime)
	default:
		return fmt.Errorf("%s is not an ONNX Runtime library for this machine (%w)", libraryPath, err)
	}
}

// session is one loaded graph.
type session struct {
	mu    sync.RWMutex
	graph *ort.DynamicAdvancedSession // nil once closed
}

func openSession(path string, inputs, outputs []string, further ...func(*ort.SessionOptions) error) (*session, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(
		options.SetIntraOpNumThreads(1), // see cores
		// Memory is planned for each input shape, and shapes here seldom repeat.
		options.SetMemPattern(false),
	)
	for _, set := range further {
		err = errors.Join(err, set(options))
	}
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	graph, err := ort.NewDynamicAdvancedSession(path, inputs, outputs, options)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return &session{graph: graph}, nil
}

// onCUDA puts a graph on the first GPU, in true fp32.
func onCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err == nil {
		err = errors.Join(cuda.Update(map[string]string{"use_tf32": "0"}), options.AppendExecutionProviderCUDA(cuda), cuda.Destroy())
	}
	if err != nil {
		return fmt.Errorf("ONNX Runtime cannot use CUDA (%w): check the driver with nvidia-smi, or unset onnx.library to serve on the CPU", err)
	}
	return nil
}

// run computes the outputs in place. They must have the shapes that the graph produces.
func (s *session) run(ctx context.Context, inputs, outputs []operand) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.graph == nil {
		return errClosed
	}
	values := make([]ort.Value, 0, len(inputs)+len(outputs))
	defer func() {
		for _, value := range values {
			err = errors.Join(err, value.Destroy())
		}
	}()
	for _, operands := range [][]operand{inputs, outputs} {
		for _, o := range operands {
			value, err := o.lend()
			if err != nil {
				return err
			}
			values = append(values, value)
		}
	}
	return s.graph.Run(values[:len(inputs)], values[len(inputs):])
}

func (s *session) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.graph == nil {
		return nil
	}
	err := s.graph.Destroy()
	s.graph = nil
	giveBack()
	return err
}

// cacheNames lists a graph's attention cache tensors: the key and the value of each layer.
func cacheNames(prefix string, layers int) []string {
	var names []string
	for layer := range layers {
		names = append(names, prefix+"_key_"+strconv.Itoa(layer), prefix+"_value_"+strconv.Itoa(layer))
	}
	return names
}
