// Package vectors keeps the sentences' vectors: a collection for each embedder, which is filled again if it is lost.
package vectors

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/lazy"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
	"github.com/idiolect/idiolect/vectorstore"
)

// spaceInterval is how often the styles are searched for an embedder whose collection nobody keeps full.
const spaceInterval = time.Second

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Spaces opens a Space for each embedder that the styles use.
type Spaces struct {
	Kafka    *streams.Client
	Ledger   *state.Ledger
	Styles   *state.Styles
	Settings config.Qdrant
	Prefix   string // Kafka's, which collections have too
	Library  *model.Library
	Home     string
	Patient  bool // whether a server that is down at the start is waited for

	opened lazy.Map[Space]
}

// Space is an embedder with its own collection.
type Space struct {
	Model    string
	Embedder *inference.Embedder
	Store    vectorstore.Store
	spaces   *Spaces
}

// Embed does the embed stage's work. Records come in no particular order, and a refill runs beside them, so it then sets
// right each sentence that the ledger has a later word on. Whatever is published after that look is stored after this call.
func (s Space) Embed(ctx context.Context, sentences []schemas.Sentence) ([]schemas.Embedded, error) {
	p := embed.Processor{Model: s.Model, Embedder: s.Embedder, Store: s.Store}
	embedded, err := p.Process(ctx, sentences)
	for written := sentences; err == nil; {
		if written, err = s.overtaken(ctx, written); err != nil || len(written) == 0 {
			break
		}
		_, err = p.Process(ctx, written)
	}
	return embedded, err
}

// overtaken returns, as they stand now, the sentences that have since been forgotten or brought back.
func (s Space) overtaken(ctx context.Context, sentences []schemas.Sentence) (changed []schemas.Sentence, _ error) {
	if err := s.spaces.Ledger.Sync(ctx); err != nil {
		return nil, err
	}
	for _, sentence := range sentences {
		now, err := s.spaces.Ledger.Find(ctx, sentence.Style, schemas.SentenceID(sentence.Style, sentence.Text))
		if err != nil {
			return nil, err
		}
		if now.Collected == sentence.Retracted {
			sentence.Retracted = !now.Collected
			changed = append(changed, sentence)
		}
	}
	return changed, nil
}

// Open opens a style's. A server that is down is no error here: stages pause until it is back.
func (v *Spaces) Open(ctx context.Context, style schemas.Style) (Space, error) {
	model := v.Library.EmbedderName(style)
	return v.opened.Get(model, func() (_ Space, err error) {
		s := Space{Model: model, spaces: v}
		if s.Embedder, err = v.Library.Embedder(ctx, style); err != nil {
			return s, err
		}
		store := &patientStore{open: func(ctx context.Context) (vectorstore.Store, error) {
			return v.openStore(ctx, vectorstore.Space{Embedder: model, Dimensions: s.Embedder.Dimensions()})
		}}
		if store.current, err = store.open(ctx); err != nil && (!v.Patient || !errors.Is(err, vectorstore.ErrUnavailable)) {
			return s, err
		}
		v.Library.Own(store.Close)
		s.Store = store
		return s, nil
	})
}

// multilingual ends the name of the second collection, where the settings name the first.
const multilingual = "-multilingual"

func (v *Spaces) nameOf(embedder string) string {
	return notInName.ReplaceAllString(v.Prefix+embedder, "-")
}

func (v *Spaces) qdrant() (qdrant vectorstore.QdrantConfig, err error) {
	qdrant.URL, qdrant.APIKey = v.Settings.QdrantURL, v.Settings.QdrantAPIKey
	qdrant.RootCAs, err = config.Authorities("qdrant.ca_file", v.Settings.QdrantCAFile)
	return qdrant, err
}

func (v *Spaces) openStore(ctx context.Context, space vectorstore.Space) (vectorstore.Store, error) {
	qdrant, err := v.qdrant()
	if err != nil {
		return nil, err
	} else if qdrant.URL == "" {
		return vectorstore.OpenEmbedded(filepath.Join(v.Home, "vectors", v.nameOf(space.Embedder)), space)
	}
	qdrant.Collection = cmp.Or(v.Settings.QdrantCollection, v.nameOf(space.Embedder))
	if v.Settings.QdrantCollection != "" && space.Embedder != v.Library.EmbedderName(schemas.Style{Language: language.English}) {
		qdrant.Collection += multilingual
	}
	return vectorstore.OpenQdrant(ctx, qdrant, space)
}

// Release closes the stores, so that another process can open them. Each opens again when it is next used.
func (v *Spaces) Release() (err error) {
	for s := range v.opened.Opened {
		err = errors.Join(err, s.Store.Close())
	}
	return err
}

// Peek returns a style's space if it is open.
func (v *Spaces) Peek(style schemas.Style) (Space, bool) {
	return v.opened.Peek(v.Library.EmbedderName(style))
}

// Prepare opens a style's space for the embed stage, and must come before that stage's first sentence.
func (v *Spaces) Prepare(ctx context.Context, style schemas.Style) error {
	s, err := v.Open(ctx, style)
	if err != nil {
		return err
	}
	if err := s.prepare(ctx); !fault.Passes(err) { // a store that is down gets a refill that it may not need
		return err
	}
	return nil
}

// Refilled is a space's store for a stage that needs all of a style's sentences: counting them waits while a refill is under way.
func (v *Spaces) Refilled(s Space) vectorstore.Store { return refilledStore{s.Store, s} }

// PerSpace builds one processor for each embedder, for those that remember something between calls.
func PerSpace[P any](v *Spaces, build func(Space) P) func(context.Context, schemas.Style) (P, error) {
	var built lazy.Map[P]
	return func(ctx context.Context, style schemas.Style) (P, error) {
		return built.Get(v.Library.EmbedderName(style), func() (p P, err error) {
			s, err := v.Open(ctx, style)
			if err != nil {
				return p, err
			}
			return build(s), nil
		})
	}
}

// KeepFull refills each embedder's collection whenever it is needed, until ctx ends.
func (v *Spaces) KeepFull(ctx context.Context) {
	var keepers sync.WaitGroup
	defer keepers.Wait()
	for kept := map[string]bool{}; ctx.Err() == nil; fault.Sleep(ctx, spaceInterval) {
		_ = v.Styles.Each(func(style schemas.Style) error {
			if s, opened := v.Peek(style); opened && !kept[s.Model] {
				kept[s.Model] = true
				keepers.Go(func() { s.refill(ctx) })
				keepers.Go(func() { s.recount(ctx) })
			}
			return nil
		})
	}
}
