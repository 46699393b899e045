package config

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/idiolect/idiolect/schemas"
)

// These carry the settings that a user has given into events, where they hold for every process.

// Declare puts those of a style into it.
func (c Config) Declare(style *schemas.Style) {
	if c.Given("train.threshold") {
		style.Threshold = new(int64(c.TrainThreshold))
	}
	if c.Given("train.base") {
		style.Base = c.TrainBase
	}
	if c.Given("train.extend_vocabulary") {
		style.ExtendVocabulary = c.TrainExtendVocabulary
	}
	if c.Given("train.classifier") {
		style.ClassifierBase = c.TrainClassifier
	}
	if c.Given("synthesize.target") {
		style.SynthesisTarget = new(int64(c.SynthesizeTarget))
	}
}

// Request has those of a job, for any model.
func (c Config) Request() schemas.TrainingRequest {
	request := schemas.TrainingRequest{Base: c.TrainBase, Epochs: c.TrainEpochs, Recipe: map[string]string{}}
	if c.Given("train.device") {
		request.Device = c.TrainDevice
	}
	for tag, value := range fields(&c.Train) {
		if key := tag.Get("key"); tag.Get("recipe") != "" && c.given[key] {
			request.Recipe[key] = fmt.Sprint(value)
			if items, ok := value.Interface().([]string); ok {
				request.Recipe[key] = strings.Join(items, ",")
			}
		}
	}
	return request
}

// Following returns the settings of a job. Its record overrules this process's, and its recipe can change no others.
func (c Train) Following(job schemas.Job) (Train, error) {
	c.TrainEpochs, c.TrainDevice, c.TrainExtendVocabulary = cmp.Or(job.Epochs, c.TrainEpochs), cmp.Or(job.Device, c.TrainDevice), job.ExtendVocabulary
	left := maps.Clone(job.Recipe)
	for tag, value := range fields(&c) {
		if text, ok := left[tag.Get("key")]; ok && tag.Get("recipe") != "" && parse(strings.TrimSpace(text), value, tag) == nil {
			delete(left, tag.Get("key"))
		}
	}
	if len(left) > 0 {
		return c, fmt.Errorf("this worker cannot follow %v in the job's recipe: upgrade it, or train again without", left)
	}
	return c, c.check()
}
