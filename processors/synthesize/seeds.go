package synthesize

import (
	"context"
	"math/rand/v2"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
)

const (
	examplesShown = 6
	mostSeeds     = 5000
)

// seeds are the author's sentences that the teacher may be shown.
type seeds struct {
	texts     []string
	collected int // the style's sentences when they were sampled
}

// seedsOf leaves out held-out sentences, which would otherwise leak into training as near copies.
func (p *Processor) seedsOf(ctx context.Context, style string, collected int) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.seeds[style]; len(known.texts) >= examplesShown && collected >= known.collected && 10*collected < 11*known.collected {
		return known.texts, nil
	}
	points, _, err := sampling.Sentences(ctx, p.Store, style, mostSeeds)
	if err != nil {
		return nil, err
	}
	fresh := seeds{collected: collected}
	for _, point := range points {
		if paired, err := p.Paired(ctx, style, point.ID); err != nil {
			return nil, err
		} else if paired && !prose.HeldOut(point.Text) && !p.Deny.forbids(point.Text) {
			fresh.texts = append(fresh.texts, prose.Tidy(point.Text))
		}
	}
	if p.seeds == nil {
		p.seeds = map[string]seeds{}
	}
	p.seeds[style] = fresh
	return fresh.texts, nil
}

func draw(texts []string, round, request int) (examples []string) {
	order := rand.New(rand.NewPCG(uint64(round), uint64(request))).Perm(len(texts))
	for _, i := range order[:min(len(order), examplesShown)] {
		examples = append(examples, texts[i])
	}
	return examples
}
