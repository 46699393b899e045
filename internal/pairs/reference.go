package pairs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/processors/match"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// sentencesInAPart keeps a record of the longest sentences within Kafka's limit.
const sentencesInAPart = 100

// ImportReference makes the rows a style's reference corpus, in place of any other. It returns their distinct number, or 0 if they were so already.
func (svc *Service) ImportReference(ctx context.Context, name string, rows []corpus.Row) (int, error) {
	texts := corpus.Texts(Distinct(name, rows))
	if err := svc.Styles.Declare(ctx, name, texts); err != nil {
		return 0, err
	}
	id := referenceID(texts)
	if svc.Styles.Known(name).Reference == id {
		return 0, nil
	}
	var parts []schemas.Reference
	for some := range slices.Chunk(texts, sentencesInAPart) {
		parts = append(parts, schemas.Reference{Style: name, Corpus: id, Sentences: some})
	}
	if err := topics.References.Publish(ctx, svc.Kafka, parts...); err != nil {
		return 0, err
	}
	return len(texts), svc.setReference(ctx, name, id)
}

func referenceID(texts []string) string {
	return fmt.Sprintf("r1-%.16x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(texts)), "\x00"))))
}

func (svc *Service) setReference(ctx context.Context, name, id string) error {
	_, err := svc.Styles.Change(ctx, name, func(style *schemas.Style) error { style.Reference = id; return nil })
	return err
}

func (svc *Service) reference(ctx context.Context, style schemas.Style) (texts []string, _ error) {
	if style.Reference == "" {
		return nil, nil
	}
	err := topics.References.Scan(ctx, svc.Kafka, func(part schemas.Reference, _ streams.Record) error {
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

// Matching returns the step that follows the filter. If a style has a reference corpus, it takes the author's accepted sentences
// off their way to the teacher.
func (svc *Service) Matching(spaces *vectors.Spaces, threshold float64) func(ctx context.Context, style string, filtered []schemas.Event) ([]schemas.Event, error) {
	matcher := vectors.PerSpace(spaces, func(s vectors.Space) *match.Processor {
		return &match.Processor{Corpus: svc.reference, Embed: s.Embedder.Embed, Store: spaces.Refilled(s), Threshold: threshold}
	})
	return func(ctx context.Context, name string, filtered []schemas.Event) (events []schemas.Event, _ error) {
		style, err := svc.Styles.Style(ctx, name)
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
			return events, fault.OrSetup(err)
		}
		matched, err := p.Process(ctx, style, accepted)
		return append(events, matched...), err
	}
}

// dropReference removes the vectors of a corpus that a style no longer has.
func (svc *Service) dropReference(ctx context.Context, name string, s vectors.Space) error {
	style, err := svc.Styles.Style(ctx, name)
	if err != nil || style.Reference != "" {
		return err
	}
	return (&match.Processor{Corpus: svc.reference, Store: s.Store}).Keep(ctx, style)
}
