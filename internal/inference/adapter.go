package inference

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/semaphore"

	"github.com/idiolect/idiolect/internal/inference/safetensors"
)

const (
	// cacheBytes bounds a batch's attention cache, and so its rows.
	cacheBytes = 800 << 20
	mostRows   = 64
	// mostWeight is beyond any that training gives. Near infinity, one would spoil the other adapters of a step.
	mostWeight = 1e6
)

// AdapterFile has an adapter's weights.
const AdapterFile = "adapter_model.safetensors"

// Base is a causal language model. One in memory serves any number of adapters.
type Base struct {
	architecture
	session *session
	steps   steps
	batches *semaphore.Weighted // one for each turn, and two for a batch with over half of cacheBytes
}

// LoadBase loads the folder that ConvertBase wrote.
func LoadBase(dir string) (_ *Base, err error) {
	b := &Base{batches: semaphore.NewWeighted(turns)}
	b.steps = steps{base: b, lone: bank{held: make([]*Adapter, 1)}, mixed: bank{held: make([]*Adapter, turns)}}
	if b.architecture, err = readArchitecture(dir); err != nil {
		return nil, err
	}
	inputs, outputs := []string{"tokens", "flat", "read", "top"}, []string{"log_probs", "token_ids"}
	var past []string
	for turn := range turns {
		t := turnOf(turn, b.Layers)
		inputs, past, outputs = append(inputs, t.spread, t.last, t.longest), append(past, t.past...), append(outputs, t.present...)
	}
	inputs = append(append(inputs, past...), "own")
	for _, p := range b.projections() {
		inputs = append(inputs, p.inputs()...)
	}
	b.session, err = openSession(filepath.Join(dir, baseGraph), inputs, outputs, func(options *ort.SessionOptions) error {
		on := func(name string) error { return options.AddSessionConfigEntry("session."+name, "1") }
		return errors.Join(options.SetIntraOpNumThreads(allCores), on("force_spinning_stop"), // every step reads all the weights, so the cores share it
			on("prepack.enable_parallel"), on("use_device_allocator_for_initializers"), // which halve the time to load
			options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll)) // the graph is written as it is to run
	})
	return b, err
}

// Close frees the model.
func (b *Base) Close() error {
	defer b.steps.close()
	return b.session.close()
}

// Adapter is a base with a LoRA adapter. It needs no closing, and works while the base is open.
type Adapter struct {
	lora[uint16]
	factor   float32 // of its second matrices
	manifest Manifest
	base     *Base
}

// LoadAdapter reads an adapter in PEFT's layout.
func LoadAdapter(dir string, m Manifest, base *Base) (_ *Adapter, err error) {
	var config struct {
		Rank  int     `json:"r"`
		Alpha float32 `json:"lora_alpha"`
	}
	data, err := os.ReadFile(filepath.Join(dir, "adapter_config.json"))
	if err == nil {
		err = json.Unmarshal(data, &config)
	}
	if err != nil || config.Rank < 1 || config.Rank > mostWidth {
		return nil, fmt.Errorf("read the adapter's configuration in %s: %w", dir, cmp.Or(err, errors.New("it has no rank")))
	}
	weights, err := safetensors.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, weights.Close()) }()
	a := &Adapter{newLora[uint16](base.architecture, config.Rank), config.Alpha / float32(config.Rank) / adapterFactor, m, base}
	runtime.AddCleanup(a, func(free func()) { free() }, a.free)
	for i, p := range base.projections() {
		down, errDown := weights.Read("base_model.model."+p.name+".lora_A.weight", a.rank, p.in)
		up, errUp := weights.Read("base_model.model."+p.name+".lora_B.weight", p.out, a.rank)
		if err := cmp.Or(errDown, errUp); err != nil {
			return nil, fmt.Errorf("the adapter in %s does not fit its base: %w", dir, err)
		}
		if !bounded(down...) || !bounded(up...) || !bounded(a.factor) {
			return nil, fmt.Errorf("the adapter in %s has weights that no training gives: train or export it again", dir)
		}
		columns, scales := quantize(down, p.in)
		copy(a.parts[i].down, columns)
		copy(a.parts[i].scales, scales)
		copy(a.parts[i].up, transposed(inBF16(up), a.rank))
	}
	return a, nil
}

func bounded(weights ...float32) bool {
	return !slices.ContainsFunc(weights, func(w float32) bool { return !(-mostWeight < w && w < mostWeight) })
}

// Generate returns the hypotheses for each source, best first. They do not depend on the other sources.
func (a *Adapter) Generate(ctx context.Context, sources [][]int64, how Decoding) ([][]Hypothesis, error) {
	results := make([][]Hypothesis, len(sources))
	return results, a.inBatches(ctx, sources, max(1, how.Beams), func(members []int, beams int) error {
		narrowed := how
		narrowed.Beams = beams
		found, err := decode(ctx, a, pick(sources, members), narrowed)
		for i, own := range found {
			results[members[i]] = own
		}
		return err
	})
}

// Walk lets a guide lead each source's output.
func (a *Adapter) Walk(ctx context.Context, sources [][]int64, guides []Guide) error {
	return a.inBatches(ctx, sources, 1, func(members []int, _ int) error { return walk(ctx, a, pick(sources, members), pick(guides, members)) })
}

// inBatches runs as many sources at once as the cache has room for. A very long one gets fewer beams.
func (a *Adapter) inBatches(ctx context.Context, sources [][]int64, beams int, run func(members []int, beams int) error) error {
	room := cacheBytes / (2 * a.base.Layers * a.base.KeyHeads * a.base.HeadSize * 4) // in tokens
	for order := longestFirst(sources); len(order) > 0; {
		span := a.span(sources[order[0]])
		rows := min(mostRows, max(1, room/span))
		members := order[:min(max(1, rows/beams), len(order))]
		halves := int64(min(2, 1+2*len(members)*min(beams, rows)*span/room))
		if order = order[len(members):]; a.base.batches.Acquire(ctx, halves) != nil {
			return ctx.Err()
		}
		err := run(members, min(beams, rows))
		if a.base.batches.Release(halves); err != nil {
			return err
		}
	}
	return nil
}

func (a *Adapter) end() int64 { return a.manifest.EOSID }

func (a *Adapter) outputLimit(source []int64) int { return a.manifest.adapterLimit(source) }

// adapterLimit is tighter than a compact model's, because every row's cache is set aside for it.
func (m Manifest) adapterLimit(source []int64) int {
	return min(m.MaxOutputTokens, 3*len(source)/2+12, mostPositions-mostGuesses-len(source))
}

// span is the most tokens that a source, its output and the guesses beyond that have.
func (a *Adapter) span(source []int64) int { return len(source) + a.outputLimit(source) + mostGuesses }
