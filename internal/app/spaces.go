package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/refill"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// spaceInterval is how often the styles are searched for an embedder whose collection nobody keeps full.
const spaceInterval = time.Second

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// space is an embedder with its own collection.
type space struct {
	model    string
	embedder *onnx.Embedder
	store    *patientStore
}

func (s space) embed(ctx context.Context, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
	return embed.Processor{Model: s.model, Embedder: s.embedder, Store: s.store}.Process(ctx, sentences)
}

// space opens a style's. A server that is down is no error here: stages pause until it is back.
func (a *App) space(ctx context.Context, style schemas.Style) (space, error) {
	model := a.embedderModel(style)
	return a.spaces.get(model, func() (_ space, err error) {
		s := space{model: model}
		if s.embedder, err = a.embedder(ctx, style); err != nil {
			return s, err
		}
		c := a.config
		vectors := vectorstore.Space{Embedder: model, Dimensions: s.embedder.Dimensions()}
		name := notInName.ReplaceAllString(c.KafkaPrefix+model, "-")
		qdrant := vectorstore.QdrantConfig{URL: c.QdrantURL, APIKey: c.QdrantAPIKey, Collection: cmp.Or(c.QdrantCollection, name)}
		if c.QdrantCollection != "" && model != a.embedderModel(schemas.Style{Language: language.English}) {
			qdrant.Collection += "-multilingual"
		}
		if qdrant.RootCAs, err = authorities("qdrant.ca_file", c.QdrantCAFile); err != nil {
			return s, err
		}
		s.store = &patientStore{open: func(ctx context.Context) (vectorstore.Store, error) {
			if qdrant.URL == "" {
				return vectorstore.OpenEmbedded(filepath.Join(a.home, "vectors", name), vectors)
			}
			return vectorstore.OpenQdrant(ctx, qdrant, vectors)
		}}
		if s.store.current, err = s.store.open(ctx); err != nil && (!a.service || !errors.Is(err, vectorstore.ErrUnavailable)) {
			return s, err
		}
		a.onClose(s.store.Close)
		return s, nil
	})
}

// spaceOfNew first gives a style its language, if these are its first sentences and another program wrote them.
func (a *App) spaceOfNew(ctx context.Context, name string, sentences []schemas.Sentence) (space, error) {
	var texts []string
	for _, s := range sentences {
		if err := embed.Check(s); err != nil {
			return space{}, fault.Permanent(err)
		}
		texts = append(texts, s.Text)
	}
	if err := a.settleLanguage(ctx, name, texts); err != nil {
		return space{}, err
	}
	s, err := a.space(ctx, a.State.Styles.Known(name))
	return s, notTheRecords(err)
}

// perSpace builds one processor for each embedder, for those that remember something between calls.
func perSpace[P any](a *App, build func(space) P) func(context.Context, schemas.Style) (P, error) {
	var built lazies[P]
	return func(ctx context.Context, style schemas.Style) (P, error) {
		return built.get(a.embedderModel(style), func() (p P, err error) {
			s, err := a.space(ctx, style)
			if err != nil {
				return p, err
			}
			return build(s), nil
		})
	}
}

func (a *App) keeper(s space) refill.Keeper {
	own := byStyle(func(ctx context.Context, name string, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
		// The embed stage has yet to reach a style without a language, and will store all of it.
		if style, err := a.style(ctx, name); err != nil || !a.State.Styles.HasLanguage(name) || a.embedderModel(style) != s.model {
			return nil, err
		}
		return s.embed(ctx, sentences)
	})
	return refill.Keeper{Kafka: a.Kafka, Store: s.store, Dimensions: s.embedder.Dimensions(), Embed: own}
}

// keepSpaces refills each embedder's collection whenever it is needed, until ctx ends.
func (a *App) keepSpaces(ctx context.Context) {
	var keepers sync.WaitGroup
	defer keepers.Wait()
	for kept := map[string]bool{}; ctx.Err() == nil; fault.Sleep(ctx, spaceInterval) {
		_ = a.eachStyle(func(style schemas.Style) error {
			if s, opened := a.spaces.peek(a.embedderModel(style)); opened && !kept[s.model] {
				kept[s.model] = true
				keepers.Go(func() { a.keeper(s).Run(ctx) })
			}
			return nil
		})
	}
}
