// Package bound reads another program's topic as sentences or as requests, and answers with that program's own records.
package bound

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// modelDelay is how often a style that cannot be served is tried again.
const modelDelay = 2 * time.Second

// Binding is safe for concurrent use.
type Binding struct {
	config.Binding
	Registry *kafka.Registry // nil if there is none

	layouts sync.Map // an Avro schema to its *layout
}

// Result is the value of a record, and the answer that is in it.
type Result struct {
	value  []byte
	answer schemas.TransferResult
}

// In is the topic that it reads.
func (b *Binding) In() streams.Topic[Record] {
	return streams.Topic[Record]{Name: kafka.Foreign(b.Topic), Codec: streams.Codec[Record]{Decode: b.decode}}
}

// Out is the topic of its results, which have their requests' keys.
func (b *Binding) Out() streams.Topic[Result] {
	return streams.Topic[Result]{
		Name: kafka.Foreign(b.Results), Key: func(Result) string { return "" },
		Codec: streams.Codec[Result]{Encode: func(r Result) ([]byte, error) { return r.value, nil }},
	}
}

// Begin gives the step of a new binding its start.
func (b *Binding) Begin(ctx context.Context, client *streams.Client, step string) error {
	start, err := b.StartTime()
	if err != nil {
		return err
	}
	return b.In().StartAt(ctx, client, step, start)
}

// Sentences splits the records' texts. Their source is the topic. A tombstone, a delete or a null has none.
func (b *Binding) Sentences(batch []Record) (rows []corpus.Row, _ error) {
	for _, r := range batch {
		if r.problem != nil && !r.null {
			return nil, fault.Permanent(r.problem)
		}
		for line := range strings.Lines(r.Text) {
			from := 0
			for _, end := range segment.Ends(line) {
				sentence := corpus.Cell(line[from:end])
				if from = end; !r.asks() || !strings.ContainsFunc(sentence, unicode.IsLetter) {
					continue
				} else if err := schemas.CheckText(sentence); err != nil {
					return nil, fault.Permanent(err)
				}
				rows = append(rows, corpus.Row{Place: corpus.Place{File: b.Topic}, Stylized: sentence})
			}
		}
	}
	return rows, nil
}

// Wire has a step restyle the records.
func (b *Binding) Wire(s *pipeline.Wiring[Record, Result], transfer document.Transfer) {
	s.Answer(func(r Record) (string, string) { return r.Style, r.Text }, func(r Result) schemas.TransferResult { return r.answer },
		func(ctx context.Context, batch []Record) ([]Result, error) { return b.restyle(ctx, transfer, batch) })
}

// restyle gives each record its result. A model that does not load, or a fixed style without one, has the records wait.
func (b *Binding) restyle(ctx context.Context, transfer document.Transfer, batch []Record) ([]Result, error) {
	var requests []schemas.TransferRequest
	for _, r := range batch {
		if r.asks() {
			requests = append(requests, schemas.TransferRequest{Style: r.Style, Text: r.Text, Strength: b.Strength, Alternatives: b.Alternatives})
		}
	}
	answers, err := transfer(ctx, requests)
	results := make([]Result, len(batch))
	for i := 0; err == nil && i < len(batch); i++ {
		answer := schemas.TransferResult{Text: batch[i].Text}
		if batch[i].asks() {
			answer, answers = answers[0], answers[1:]
		} else if problem := batch[i].problem; problem != nil {
			answer = schemas.TransferResult{Error: schemas.ErrorInvalid, Message: problem.Error()}
		}
		if answer.Error == schemas.ErrorFailed || answer.Error == schemas.ErrorNoModel && b.Style != "" {
			return nil, fault.Lacking(modelDelay, errors.New(answer.Message))
		}
		results[i].answer = answer
		results[i].value, err = b.answer(ctx, batch[i], answer)
	}
	return results, err
}
