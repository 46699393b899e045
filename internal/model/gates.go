package model

import (
	"cmp"
	"context"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/schemas"
)

// Gates gives each style's gate its limits and its models.
type Gates struct {
	Settings config.Gate
	Server   *Server
}

// Limits is a style's gate without its models.
func (g Gates) Limits(style schemas.Style) gate.Processor {
	c, usual := g.Settings, language.Of(style.Language)
	return gate.Processor{
		MinSimilarity: *cmp.Or(c.GateMinSimilarity, &usual.MinSimilarity), MaxLengthRatio: *cmp.Or(c.GateMaxLengthRatio, &usual.MaxLengthRatio),
		MinEntailment: c.GateMinEntailment, MaxContradiction: c.GateMaxContradiction, MaxNegated: c.GateMaxNegated, MinNeutrality: c.GateMinNeutrality,
		Names: c.GateNames, Numbers: c.GateNumbers,
	}
}

// Open returns a style's gate, without a second try.
func (g Gates) Open(ctx context.Context, style schemas.Style) (_ gate.Processor, err error) {
	p, c := g.Limits(style), g.Server.catalog
	p.SameSpans, p.Classify, p.InferenceName = c.Protect.Protected().Same, g.Server.Classifier(style.Name), c.Library.InferenceName(style)
	if p.Embedder, err = c.Library.Embedder(ctx, style); err == nil && p.InferenceName != "" {
		p.Inference, err = c.Library.Inference(ctx, style)
	}
	return p, err
}
