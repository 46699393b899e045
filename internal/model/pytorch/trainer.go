// Package pytorch fine-tunes models and exports them to ONNX by running the embedded Python package as
// a child process. docs/training.md describes the job file, the defaults and the output.
package pytorch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// jobFormat is the version of the job file. job.py refuses any other.
const jobFormat = 1

// LeastReplay is job.py's MIN_REPLAY: a run takes as many earlier pairs as it has new ones, and at least so many.
const LeastReplay = 256

// The kinds of job.
const (
	Generator     = "generator"
	Classifier    = "classifier"
	LanguageModel = "language_model" // it reads only the stylized sides
)

// How well a pair's sides fit each other.
const (
	Close = "close"
	Loose = "loose"
)

// The failures after which the same job may succeed.
var (
	ErrKilled   = errors.New("the trainer was killed, perhaps for lack of memory")
	ErrDiskFull = errors.New("the disk is full")
)

// Trainer runs training jobs. It is safe for concurrent use by jobs with separate folders.
type Trainer struct {
	Python string // an interpreter that has PyTorch, transformers and onnx
	Dir    string // where the Python source is unpacked
}

// Device is where training runs.
type Device struct {
	Kind string `json:"kind"` // cuda, mps or cpu
	Name string `json:"name"`
	BF16 bool   `json:"bf16"`
	// Unusable says why a GPU that is there was passed over, and the remedy.
	Unusable string `json:"unusable"`
}

// Pair is one sentence in neutral words and in the style.
type Pair struct {
	Neutral  string `json:"neutral"`
	Stylized string `json:"stylized"`
	// Style is set for a group's generator, which learns a prefix for each.
	Style string `json:"style,omitempty"`
	// Fit is Close or Loose, if that is known. An adapter leaves a loose pair out. A compact generator learns it as another task, and goes by length where it is not known.
	Fit string `json:"fit,omitempty"`
	// The contrastive loss passes over a pair that lacks a positive, or ends up with no negative.
	Positive  string   `json:"positive,omitempty"`
	Negatives []string `json:"negatives,omitempty"`
}

// Job is one training run.
type Job struct {
	// Kind is Generator, Classifier or LanguageModel.
	Kind string `json:"kind"`
	// Base is the folder of the base model, or the "weights" subfolder of a compact parent. A Llama or Qwen base gets an adapter.
	Base string `json:"base"`
	// Parent is the folder of the adapter to continue, if there is one.
	Parent string `json:"parent,omitempty"`
	// New pairs are all trained on, with a seeded sample of the Earlier ones that the parent saw.
	// Validation may be empty.
	New        []Pair `json:"new,omitempty"`
	Earlier    []Pair `json:"earlier,omitempty"`
	Validation []Pair `json:"validation,omitempty"`
	// NewFiles and EarlierFiles hold more of those, which the trainer never has in memory together.
	NewFiles     []string `json:"new_files,omitempty"`
	EarlierFiles []string `json:"earlier_files,omitempty"`
	// Device is auto (the default), cuda, mps or cpu.
	Device string `json:"device,omitempty"`
	// Epochs, LearningRate and BatchSize, when zero, follow from the architecture, device and data size.
	Epochs       int     `json:"epochs,omitempty"`
	LearningRate float64 `json:"learning_rate,omitempty"`
	BatchSize    int     `json:"batch_size,omitempty"`
	Seed         int64   `json:"seed"`
	// Splits is how many parts each batch is taken in, to save memory. The gradients are the same.
	Splits int `json:"splits,omitempty"`
	// ExtendVocabulary gives a T5 generator the characters of the pairs that it lacks.
	ExtendVocabulary bool `json:"extend_vocabulary,omitempty"`
	// Contrastive is the weight of a generator's contrastive loss. OtherAuthors and MaskModel, a folder, each add a negative to every pair.
	Contrastive  float64 `json:"contrastive,omitempty"`
	OtherAuthors bool    `json:"other_authors,omitempty"`
	MaskModel    string  `json:"mask_model,omitempty"`
	// Precision of the exported graphs is int8 (the default) or fp32.
	Precision string `json:"precision,omitempty"`
	// WorkDir holds the resume state: the same job run again continues from it, or only exports if
	// training had finished. It is up to three times the model's size, and the caller removes it.
	WorkDir string `json:"work_dir"`
	// OutDir receives the checkpoint.
	OutDir string `json:"out_dir"`
	// SaveSeconds is the time between saves of the resume state. Zero is one minute.
	SaveSeconds float64 `json:"save_seconds,omitempty"`
}

// Progress is a report from a running job. One with a Message is worth logging; the rest mark steps.
type Progress struct {
	Phase   string  `json:"phase"` // load, train, validate or export
	Message string  `json:"message"`
	Step    int     `json:"step"`
	Steps   int     `json:"steps"`
	Loss    float64 `json:"loss"` // the mean of the last few steps
}

// Result describes a finished job, with its defaults filled in.
type Result struct {
	Device         string  `json:"device"`
	Epochs         int     `json:"epochs"`
	Steps          int     `json:"steps"`
	BatchSize      int     `json:"batch_size"`
	Splits         int     `json:"splits"`     // as the run ended
	Examples       int     `json:"examples"`   // per epoch; a classifier makes two of each pair
	Skipped        int     `json:"skipped"`    // pairs too long, or that the vocabulary cannot write
	ResumedAt      int     `json:"resumed_at"` // steps that earlier runs had taken
	LearningRate   float64 `json:"learning_rate"`
	TrainLoss      float64 `json:"train_loss"`      // over the last epoch
	ValidationLoss float64 `json:"validation_loss"` // zero without validation pairs
	Seconds        float64 `json:"seconds"`         // this run's training, without loading and export
}

// Device reports what want (auto, cuda, mps or cpu) selects on this machine. It fails if that device,
// the interpreter or one of its libraries is missing.
func (t Trainer) Device(ctx context.Context, want string) (Device, error) {
	var device Device
	err := t.call(ctx, "device", &device, nil, "--probe="+cmp.Or(want, "auto"))
	return device, err
}

// Finding is one result of Check.
type Finding struct {
	Part  string `json:"part"`
	State string `json:"state"`
	OK    bool   `json:"ok"`
}

// Check trains, stops, resumes and exports a model with random weights on a device, in a folder that the caller removes.
func (t Trainer) Check(ctx context.Context, want, dir string, report func(Progress)) ([]Finding, error) {
	var checked struct{ Findings []Finding }
	err := t.call(ctx, "checked", &checked, report, "--check", want, dir)
	return checked.Findings, err
}

// Run trains and exports a model, calling report, if it is not nil, on the caller's goroutine.
// When ctx ends, the job saves its state and Run returns the context's error.
func (t Trainer) Run(ctx context.Context, job Job, report func(Progress)) (Result, error) {
	path, err := writeJob(job)
	if err != nil {
		return Result{}, fmt.Errorf("write the training job: %w", err)
	}
	var result Result
	err = t.call(ctx, "result", &result, report, path)
	return result, err
}

// Conversion says how a pretrained encoder is exported.
type Conversion struct {
	Head      string // logits for a classifier's, or states for a vector per token
	Layers    int    // how many to keep; 0 is all
	Precision string // int8 or fp32
}

func (c Conversion) String() string { return fmt.Sprint(c.Head, "-", c.Layers, "-", c.Precision) }

// Convert writes the model in base to out as onnx/model.onnx, with its tokenizer and configuration.
func (t Trainer) Convert(ctx context.Context, base, out string, how Conversion) error {
	return t.call(ctx, "converted", new(struct{}), nil, "--convert", base, out, how.Head, strconv.Itoa(how.Layers), how.Precision)
}

// Merge writes model.gguf and its Modelfile to out: a base with an adapter merged into it, and the prompt of one style.
func (t Trainer) Merge(ctx context.Context, base, adapter, style, out string) error {
	return t.call(ctx, "merged", new(struct{}), nil, "--merge", base, adapter, style, out)
}

func writeJob(job Job) (string, error) {
	if job.WorkDir == "" {
		return "", errors.New("it names no work folder")
	}
	data, err := json.Marshal(struct {
		Format int `json:"format"`
		Job
	}{jobFormat, job})
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join(job.WorkDir, "job.json"))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(job.WorkDir, 0o750); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}
