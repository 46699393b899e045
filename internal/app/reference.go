package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/processors/match"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// sentencesInAPart keeps a record of the longest sentences within Kafka's limit.
const sentencesInAPart = 100

// ImportReference makes the rows a style's reference corpus, in place of any other. It returns their distinct number, or 0 if they were so already.
func (a *App) ImportReference(ctx context.Context, name string, rows []corpus.Row) (int, error) {
	texts := textsOf(firstOfEach(name, rows))
	if err := a.declareStyle(ctx, name, texts); err != nil {
		return 0, err
	}
	id := referenceID(texts)
	if a.State.Styles.Known(name).Reference == id {
		return 0, nil
	}
	var parts []schemas.Reference
	for some := range slices.Chunk(texts, sentencesInAPart) {
		parts = append(parts, schemas.Reference{Style: name, Corpus: id, Sentences: some})
	}
	if err := topics.References.Publish(ctx, a.Kafka, parts...); err != nil {
		return 0, err
	}
	return len(texts), a.setReference(ctx, name, id)
}

func referenceID(texts []string) string {
	return fmt.Sprintf("r1-%.16x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(texts)), "\x00"))))
}

func (a *App) setReference(ctx context.Context, name, id string) error {
	_, err := a.changeStyle(ctx, name, func(style *schemas.Style) error { style.Reference = id; return nil })
	return err
}

func (a *App) reference(ctx context.Context, style schemas.Style) (texts []string, _ error) {
	if style.Reference == "" {
		return nil, nil
	}
	err := topics.References.Scan(ctx, a.Kafka, func(part schemas.Reference, _ streams.Record) error {
		if part.Style == style.Name && part.Corpus == style.Reference {
			texts = append(texts, part.Sentences...)
		}
		return nil
	})
	slices.Sort(texts)
	if texts = slices.Compact(texts); err == nil && referenceID(texts) != style.Reference {
		err = fault.Setup(fmt.Errorf("the references topic no longer holds the corpus of style %s: restore it, or import another", style.Name))
	}
	return texts, err
}

// matching follows the filter. If the style has a reference corpus, it takes the author's accepted sentences off their way to the teacher.
func (a *App) matching() func(ctx context.Context, style string, filtered []schemas.Event) ([]schemas.Event, error) {
	matcher := perSpace(a, func(s space) *match.Processor {
		return &match.Processor{Corpus: a.reference, Embed: s.embedder.Embed, Store: whenFull{s.store, a.keeper(s)}, Threshold: a.config.MatchThreshold}
	})
	return func(ctx context.Context, name string, filtered []schemas.Event) (events []schemas.Event, _ error) {
		style, err := a.State.Styles.Style(ctx, name)
		if err != nil || style.Reference == "" {
			return filtered, err
		}
		var accepted []schemas.Accepted
		for _, event := range filtered {
			if s, ok := event.(schemas.Accepted); ok && !s.Synthetic {
				accepted = append(accepted, s)
			} else {
				events = append(events, event)
			}
		}
		p, err := matcher(ctx, style)
		if err != nil || len(accepted) == 0 {
			return events, notTheRecords(err)
		}
		matched, err := p.Process(ctx, style, accepted)
		return append(events, matched...), err
	}
}

// dropReference removes the vectors of a corpus that a style no longer has.
func (a *App) dropReference(ctx context.Context, name string, s space) error {
	style, err := a.State.Styles.Style(ctx, name)
	if err != nil || style.Reference != "" {
		return err
	}
	return (&match.Processor{Corpus: a.reference, Store: s.store}).Keep(ctx, style)
}
