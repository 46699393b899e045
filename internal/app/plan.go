package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/model/tokenizer"
	"github.com/idiolect/idiolect/internal/pairs/learn"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// Plan is what learning from some rows will take. Nothing of it is enqueued yet.
type Plan struct {
	New int // the distinct sentences that the style does not have
	// First is trained on, and then Rest, if there is any. They are the new ones within the limit, the most useful first.
	First, Rest []corpus.Row
	Pending     int // from earlier commands
	Total       int // the sentences and pairs that the style will have in the end
	MeanBytes   int // of a sentence
	Machine     learn.Machine
}

// Plan takes no more of the rows than makes limit with those that the style already has. A limit of 0 takes all.
func (a *App) Plan(ctx context.Context, name string, rows []corpus.Row, limit int) (p Plan, err error) {
	if err := a.declareStyle(ctx, name, textsOf(rows)); err != nil {
		return p, err
	}
	styles, _, err := a.ledger(ctx)
	if err != nil {
		return p, err
	}
	status, style := styles[name], a.State.Styles.Known(name)
	if p.Pending = status.Pending; limit > 0 && p.Pending > limit {
		return p, fmt.Errorf("style %s has %d sentences pending from an earlier command, which cannot be held back: "+
			"raise --sentences, or limit them with `idiolect budget`", name, p.Pending)
	}
	var all []corpus.Row
	known, bytes := map[string]bool{}, 0
	for id, row := range distinct(name, rows) {
		standing, err := a.State.Ledger.Find(ctx, name, id)
		if err != nil {
			return p, err
		} else if standing.Collected {
			known[row.Stylized] = true
		}
		all, bytes = append(all, row), bytes+len(row.Stylized)
	}
	p.New, p.MeanBytes = len(all)-len(known), bytes/max(1, len(all))
	taken := p.New
	if limit > 0 {
		taken = min(taken, max(0, limit-len(known)))
	}
	first := taken
	if early := int(*style.Threshold); status.Checkpoint == nil && early > 0 {
		// A first model is not worth its training if the last would follow soon.
		if lacking := max(0, early-status.Sentences); taken-lacking >= early/2 {
			first = lacking
		}
	}
	if first < p.New {
		if all, err = a.ranked(ctx, style, all); err != nil {
			return p, err
		}
	}
	all = slices.DeleteFunc(all, func(row corpus.Row) bool { return known[row.Stylized] })
	p.First, p.Rest = all[:first], all[first:taken]
	p.Total = max(status.Pairs+p.Pending+taken, status.Sentences+taken) + max(0, int(*style.SynthesisTarget)-status.Synthetic)
	if p.Machine.GPU = assets.HasGPU(ctx); a.config.Endpoint() != "" {
		p.Machine.InFlight = a.config.LLMConcurrency * a.config.LLMPack
	}
	return p, nil
}

func (a *App) ranked(ctx context.Context, style schemas.Style, rows []corpus.Row) ([]corpus.Row, error) {
	dir, err := a.cache.Model(ctx, a.embedderModel(style), assets.Vocabulary)
	if err != nil {
		return nil, fmt.Errorf("embed.model: %w", err)
	}
	vocabulary, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, fmt.Errorf("cannot rank the sentences (%w): check embed.model", err)
	}
	ranked := make([]corpus.Row, len(rows))
	for place, i := range learn.Rank(textsOf(rows), vocabulary) {
		ranked[place] = rows[i]
	}
	return ranked, nil
}

// Downloads lists what this process has yet to fetch in order to make a style's pairs and train on them.
func (a *App) Downloads(ctx context.Context, name string) (lacking []assets.Download, _ error) {
	c, style := a.config, a.State.Styles.Known(name)
	here := map[string]bool{}
	for _, step := range []string{"gate", "invert", "finetune"} {
		elsewhere, err := a.runsElsewhere(ctx, step)
		if err != nil {
			return nil, err
		}
		here[step] = !elsewhere
	}
	model := func(needed bool, name string, formats ...assets.Format) {
		if needed && name != "" && !slices.ContainsFunc(lacking, func(d assets.Download) bool { return d.Name == name }) {
			lacking = append(lacking, a.cache.LackingModel(ctx, name, append(formats, assets.Safetensors)...)...)
		}
	}
	teaches, device := here["invert"] && c.Endpoint() == "", pytorch.Device{Kind: c.TrainDevice}
	if device.Kind == "auto" && !assets.HasGPU(ctx) {
		device.Kind = "cpu"
	}
	if c.PythonInterpreter == "" && (teaches || here["finetune"]) {
		lacking = a.cache.LackingPython(ctx)
	}
	if c.ONNXLibrary == "" && (here["gate"] || here["finetune"]) {
		lacking = append(lacking, a.cache.LackingRuntime()...)
	}
	model(teaches, a.localTeacher(style.Language))
	model(here["finetune"] && a.State.Jobs.Serving(name).ID == "", cmp.Or(style.Base, train.DefaultBase(device)))
	model(here["finetune"], style.ClassifierBase)
	model(here["gate"], a.embedderModel(style), assets.Quantized, assets.ONNX)
	model(here["gate"], a.inferenceModel(style), assets.Quantized, assets.ONNX)
	return lacking, nil
}
