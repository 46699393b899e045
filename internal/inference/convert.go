package inference

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	onnx "github.com/idiolect/idiolect/internal/inference/onnxfile"
	"github.com/idiolect/idiolect/internal/inference/safetensors"
)

const (
	// BaseVersion changes with the graph that ConvertBase writes. The graph is only ever in a cache.
	BaseVersion = "int8-3"

	baseGraph = "base.onnx"

	// adapterFactor multiplies every adapter's product, and is divided out of its weights. At a factor of 1, ONNX Runtime
	// multiplies a single row in another order than several, and a sentence's rewrite would depend on its batch.
	adapterFactor = 2

	// turns is how many attention takes in a step. Each batch needs one, and one more for each token of its drafts that it checks.
	turns       = 4
	mostGuesses = turns - 1
)

// turn names the inputs and outputs of one of attention's turns.
type turn struct {
	spread            string // the place in the flat list of each sentence's tokens
	last, longest     string // each sentence's last position, and the most tokens that any has
	past, present     []string
	rows, width, span string // their axes
}

func turnOf(number, layers int) turn {
	n := strconv.Itoa(number)
	return turn{"spread" + n, "last" + n, "longest" + n, cacheNames("past"+n, layers), cacheNames("present"+n, layers), "rows" + n, "width" + n, "span" + n}
}

// ErrOtherBase is wrapped by the error for weights that do not have the sum which an adapter names.
var ErrOtherBase = errors.New("are not those that the adapter was trained on")

// CheckBase reports whether the weights in a folder have a SHA-256 sum.
func CheckBase(dir, sum string) error {
	weights, err := safetensors.Open(dir)
	if err != nil {
		return err
	}
	found, err := weights.Sum()
	if err == nil && found != sum {
		err = fmt.Errorf("the weights in %s %w (SHA-256 %.12s, not %.12s)", dir, ErrOtherBase, found, sum)
	}
	return errors.Join(err, weights.Close())
}

// ConvertBase writes the graph of the causal language model in a folder, whose weights must have a SHA-256 sum. It multiplies in int8,
// with a scale for each token and each output, and takes an adapter as inputs.
//
// The graph reads a flat list of tokens, so that no time goes to padding. Only attention sees them by sentence, and "flat" has
// the way back. It gives the likeliest tokens after those in "read".
//
// Attention takes a batch's certain tokens in one turn, and each guess in a turn of its own, on the same cache. Several tokens
// in one turn are added up in another order than one, and a rewrite would depend on how many guesses its batch has room for.
func ConvertBase(ctx context.Context, from, sum, to string) (err error) {
	c := converter{}
	if c.architecture, err = readArchitecture(from); err != nil {
		return err
	} else if err := CheckBase(from, sum); err != nil {
		return err
	} else if c.weights, err = safetensors.Open(from); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.weights.Close()) }()
	c.Graph = onnx.Create(filepath.Join(to, baseGraph))
	c.begin()
	states := c.embed(c.Input("tokens", onnx.Int64, "tokens"))
	for layer := 0; layer < c.Layers && cmp.Or(c.err, ctx.Err()) == nil; layer++ {
		states = c.layer(layer, states)
	}
	c.head(c.Op("Gather", states, c.Input("read", onnx.Int64, "read")))
	config, err := os.ReadFile(filepath.Join(from, "config.json"))
	return errors.Join(err, c.err, ctx.Err(), c.Close(), os.WriteFile(filepath.Join(to, "config.json"), config, 0o644))
}

type converter struct {
	architecture
	*onnx.Graph
	weights *safetensors.Folder
	turns   []turn
	err     error

	hadamard, step, zero, tiny, cosines, sines string // constants that the layers share
}

// read gives zeros once something has failed.
func (c *converter) read(name string, shape ...int) []float32 {
	values, err := c.weights.Read(name, shape...)
	if c.err = cmp.Or(c.err, err); err != nil {
		return make([]float32, shape[len(shape)-1])
	}
	return values
}

func (c *converter) begin() {
	cosines, sines := c.angles()
	c.cosines, c.sines = c.Constant(onnx.Float, cosines, mostPositions, c.HeadSize/2), c.Constant(onnx.Float, sines, mostPositions, c.HeadSize/2)
	c.hadamard = c.Constant(onnx.Float, hadamard(), rotated, rotated)
	c.step, c.zero, c.tiny = c.Constant(onnx.Float, float32(1.0/127)), c.Constant(onnx.Uint8, uint8(128)), c.Constant(onnx.Float, float32(1e-12))
	c.Input("flat", onnx.Int64, "tokens")
	c.Input("own", onnx.Float, "tokens", "rank")
	for number := range turns {
		t := turnOf(number, c.Layers)
		c.turns = append(c.turns, t)
		c.Input(t.spread, onnx.Int64, t.rows, t.width)
		c.Input(t.last, onnx.Int32, t.rows)
		c.Input(t.longest, onnx.Int32, 1)
	}
}

// embed keeps the table in bf16, as the trainer does.
func (c *converter) embed(tokens string) string {
	halves := inBF16(c.read("model.embed_tokens.weight", c.Vocabulary, c.Width))
	return c.With("Cast", []string{c.Op("Gather", c.Constant(onnx.BFloat16, halves, c.Vocabulary, c.Width), tokens)}, onnx.Int("to", int(onnx.Float)))
}

func (c *converter) layer(layer int, states string) string {
	p, name := c.projectionsOf(layer), fmt.Sprintf("model.layers.%d.", layer)
	in := c.round(c.normalize(states, name+"input_layernorm", c.Width), c.Width)
	var parts []string
	for _, part := range p[:3] {
		heads := c.project(in, part)
		if norm := strings.Replace(part.name, "_proj", "_norm", 1); c.weights.Has(norm + ".weight") { // Qwen3's
			heads = c.reshape(c.normalize(c.reshape(heads, same, part.out/c.HeadSize, c.HeadSize), norm, c.HeadSize), same, part.out)
		}
		parts = append(parts, heads)
	}
	attended := c.attend(layer, c.With("Concat", parts, onnx.Int("axis", 1)), p[3].in)
	states = c.Op("Add", states, c.project(c.round(attended, p[3].in), p[3]))

	in = c.round(c.normalize(states, name+"post_attention_layernorm", c.Width), c.Width)
	gate := c.With("com.microsoft:QuickGelu", []string{c.project(in, p[4])}, onnx.Real("alpha", 1)) // which is SiLU
	return c.Op("Add", states, c.project(c.round(c.Op("Mul", gate, c.project(in, p[5])), c.Inner), p[6]))
}

// attend takes each token's queries, keys and values.
func (c *converter) attend(layer int, packed string, width int) string {
	var attended []string
	for number, t := range c.turns {
		spread := t.spread
		if number > 0 { // adding nothing makes it wait for the turn before, which writes its cache
			spread = c.Op("Add", spread, c.Op("Mul", c.Op("Size", attended[number-1]), c.Constant(onnx.Int64, int64(0))))
		}
		past, present, cache := t.past[2*layer:], t.present[2*layer:], []any{t.rows, c.KeyHeads, t.span, c.HeadSize}
		attended = append(attended, c.reshape(c.Node("com.microsoft:GroupQueryAttention",
			[]string{c.Op("Gather", packed, spread), "", "", c.Input(past[0], onnx.Float, cache...), c.Input(past[1], onnx.Float, cache...), t.last, t.longest, c.cosines, c.sines},
			[]string{"", c.Output(present[0], onnx.Float, cache...), c.Output(present[1], onnx.Float, cache...)},
			onnx.Int("num_heads", c.Heads), onnx.Int("kv_num_heads", c.KeyHeads), onnx.Int("do_rotary", 1)), rest, width))
	}
	return c.Op("Gather", c.With("Concat", attended, onnx.Int("axis", 0)), "flat")
}

func (c *converter) head(states string) {
	name := "lm_head.weight"
	if !c.weights.Has(name) {
		name = "model.embed_tokens.weight"
	}
	// What all tokens' vectors share changes no probability, and would only coarsen the rounding.
	weights, mean := c.read(name, c.Vocabulary, c.Width), make([]float32, c.Width)
	for row := range slices.Chunk(weights, c.Width) {
		for i, w := range row {
			mean[i] += w / float32(c.Vocabulary)
		}
	}
	for row := range slices.Chunk(weights, c.Width) {
		for i := range row {
			row[i] -= mean[i]
		}
	}
	in := c.round(c.normalize(states, "model.norm", c.Width), c.Width)
	logProbs := c.Op("LogSoftmax", c.Op("Mul", c.multiply(in, weights, c.Width), in.peaks))
	c.Node("TopK", []string{logProbs, c.Input("top", onnx.Int64, 1)}, []string{c.Output("log_probs", onnx.Float, "read", "top"), c.Output("token_ids", onnx.Int64, "read", "top")})
}

func (c *converter) normalize(states, name string, width int) string {
	return c.With("SimplifiedLayerNormalization", []string{states, c.Constant(onnx.Float, c.read(name+".weight", width), width)}, onnx.Real("epsilon", c.Epsilon))
}

// An axis of a new shape may be as it was, or take what the others leave. The first keeps its name. ONNX Runtime's plan for memory
// compares each value that has unnamed axes with all those before it, which would add seconds to every load.
const same, rest = 0, -1

func (c *converter) reshape(states string, axes ...int) string {
	var shape []int64
	for _, size := range axes {
		shape = append(shape, int64(size))
	}
	return c.Op("Reshape", states, c.Constant(onnx.Int64, shape, len(shape)))
}

// rounded is states as bytes, with the peak magnitude of each token's. ONNX Runtime's own rounding has one scale for a whole batch.
type rounded struct{ bytes, peaks string }

func (c *converter) round(states string, width int) rounded {
	mixed := c.reshape(c.Op("MatMul", c.reshape(states, same, width/rotated, rotated), c.hadamard), same, width)
	peaks := c.Op("Add", c.With("ReduceMax", []string{c.Op("Abs", mixed)}, onnx.Ints("axes", 1)), c.tiny)
	return rounded{c.Op("QuantizeLinear", c.Op("Div", mixed, peaks), c.step, c.zero), peaks}
}

// multiply leaves the product to be scaled by the peaks.
func (c *converter) multiply(in rounded, weights []float32, width int) string {
	columns, scales := quantize(weights, width)
	return c.product(in, c.Constant(onnx.Int8, columns, width, len(scales)), c.Constant(onnx.Float, scales, len(scales)))
}

func (c *converter) product(in rounded, columns, scales string) string {
	return c.Op("com.microsoft:MatMulIntegerToFloat", in.bytes, columns, c.step, scales, c.zero)
}

func (c *converter) project(in rounded, p projection) string {
	names := p.inputs()
	narrow := c.Op("Mul", c.product(in, c.Input(names[0], onnx.Int8, p.in, "rank"), c.Input(names[1], onnx.Float, "rank")), "own")
	whole := c.multiply(in, c.read(p.name+".weight", p.out, p.in), p.in)
	out := c.Op("Mul", c.With("Gemm", []string{narrow, c.Input(names[2], onnx.Float, "rank", p.out), whole}, onnx.Real("alpha", adapterFactor)), in.peaks)
	if c.weights.Has(p.name + ".bias") {
		return c.Op("Add", out, c.Constant(onnx.Float, c.read(p.name+".bias", p.out), p.out))
	}
	return out
}
