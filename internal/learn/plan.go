package learn

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// Service takes a style from an author's text to a served model.
type Service struct {
	Jobs     *state.Jobs
	Ledger   *state.Ledger
	Stored   *state.Pairs
	Teacher  config.LLM
	Library  *model.Library
	Server   *model.Server
	Styles   *style.Service
	Pipeline *pipeline.Pipeline
	Status   *status.Service
	Train    *train.Service
	Pairs    *pairs.Service
	Forward  *forward.Service
}

// Plan is what learning from some rows will take. Nothing of it is enqueued yet.
type Plan struct {
	Style string
	New   int // the distinct sentences that the style does not have
	// First is trained on, and then Rest, if there is any. They are the new ones within the limit, the most useful first.
	First, Rest []corpus.Row
	Pending     int // from earlier commands
	Total       int // the sentences and pairs that the style will have in the end
	Forward     int // the plain sentences that the teacher is to put into the voice
	MeanBytes   int // of a sentence
	Machine     Machine
}

// Plan takes no more of the rows than makes limit with those that the style already has. A limit of 0 takes all.
func (svc *Service) Plan(ctx context.Context, name string, rows []corpus.Row, limit int) (p Plan, err error) {
	if err := svc.Styles.Declare(ctx, name, corpus.Texts(rows)); err != nil {
		return p, err
	}
	status, err := svc.Status.Of(ctx, name)
	if err != nil {
		return p, err
	}
	style := svc.Styles.Known(name)
	if p.Style, p.Pending = name, status.Pending; limit > 0 && p.Pending > limit {
		return p, fmt.Errorf("style %s has %d sentences pending from an earlier command, which cannot be held back: "+
			"raise --sentences, or limit them with `idiolect budget`", name, p.Pending)
	}
	all, known := pairs.Distinct(name, rows), map[string]bool{}
	for _, row := range all {
		if standing, err := svc.Ledger.Find(ctx, name, schemas.SentenceID(name, row.Stylized)); err != nil {
			return p, err
		} else if standing.Collected {
			known[row.Stylized] = true
		}
	}
	p.New, p.MeanBytes = len(all)-len(known), Size(all)/max(1, len(all))
	taken := p.New
	if limit > 0 {
		taken = min(taken, max(0, limit-len(known)))
	}
	first := taken
	if early := min(Enough, int(*style.Threshold)); status.Checkpoint == nil && early > 0 {
		// A first model is not worth its training if the last would follow soon.
		if lacking := max(0, early-status.Sentences); taken-lacking >= early/2 {
			first = lacking
		}
	}
	if first < p.New {
		if all, err = svc.ranked(ctx, style, all); err != nil {
			return p, err
		}
	}
	all = slices.DeleteFunc(all, func(row corpus.Row) bool { return known[row.Stylized] })
	p.First, p.Rest = all[:first], all[first:taken]
	p.Total = max(status.Pairs+p.Pending+taken, status.Sentences+taken) + max(0, int(*style.SynthesisTarget)-status.Synthetic)
	if p.Forward, err = svc.Forward.Planned(ctx, name, p.Total); err != nil {
		return p, err
	}
	if p.Machine.GPU = assets.HasGPU(ctx); svc.Teacher.Endpoint() != "" {
		p.Machine.InFlight = svc.Teacher.LLMConcurrency * svc.Teacher.LLMPack
	}
	return p, nil
}

// Size is the bytes of some sentences.
func Size(rows []corpus.Row) (bytes int) {
	for _, row := range rows {
		bytes += len(row.Stylized)
	}
	return bytes
}

func (svc *Service) ranked(ctx context.Context, style schemas.Style, rows []corpus.Row) ([]corpus.Row, error) {
	dir, err := svc.Library.Cache.Model(ctx, svc.Library.EmbedderName(style), assets.Vocabulary)
	if err != nil {
		return nil, fmt.Errorf("embed.model: %w", err)
	}
	vocabulary, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, fmt.Errorf("cannot rank the sentences (%w): check embed.model", err)
	}
	ranked := make([]corpus.Row, len(rows))
	for place, i := range Rank(corpus.Texts(rows), vocabulary) {
		ranked[place] = rows[i]
	}
	return ranked, nil
}

// Downloads lists what this process has yet to fetch in order to carry out a plan.
func (svc *Service) Downloads(ctx context.Context, p Plan) (lacking []assets.Download, _ error) {
	c, style := svc.Library.Settings, svc.Styles.Known(p.Style)
	here := map[string]bool{}
	for _, step := range []string{"gate", "invert", "finetune"} {
		elsewhere, err := svc.Pipeline.RunsElsewhere(ctx, step)
		if err != nil {
			return nil, err
		}
		here[step] = !elsewhere
	}
	fetch := func(needed bool, name string, formats ...assets.Format) {
		if needed && name != "" && !slices.ContainsFunc(lacking, func(d assets.Download) bool { return d.Name == name }) {
			lacking = append(lacking, svc.Library.Cache.LackingModel(ctx, name, append(formats, assets.Safetensors)...)...)
		}
	}
	teaches := here["invert"] && svc.Teacher.Endpoint() == ""
	if c.PythonInterpreter == "" && (teaches || here["finetune"]) {
		lacking = svc.Library.Cache.LackingPython(ctx)
	}
	if c.ONNXLibrary == "" && (here["gate"] || here["finetune"]) {
		lacking = append(lacking, svc.Library.Cache.LackingRuntime()...)
	}
	fetch(teaches, svc.Teacher.Local(style.Language))
	served := svc.Jobs.Serving(p.Style, schemas.KindGenerator)
	base := groups.NextBase(served, style)
	fetch(here["finetune"] && base != served.Base, base)
	fetch(here["finetune"], style.ClassifierBase)
	fetch(here["gate"], svc.Library.EmbedderName(style), assets.Quantized, assets.ONNX)
	fetch(here["gate"], svc.Library.InferenceName(style), assets.Quantized, assets.ONNX)
	fetch(here["finetune"] && eval.MeasuresSuccess(svc.Library, style, p.Total), svc.Library.MeaningJudgeName(style))
	return lacking, nil
}
