package inference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// mostPositions is the tokens that a source and its output may have together.
const mostPositions = 1024

// causalTypes are the architectures that take an adapter. folders.py has the same.
var causalTypes = []string{"llama", "qwen2", "qwen3"}

// architecture is the config.json of a causal language model.
type architecture struct {
	Type       string  `json:"model_type"`
	Vocabulary int     `json:"vocab_size"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	KeyHeads   int     `json:"num_key_value_heads"`
	HeadSize   int     `json:"head_dim"`
	Epsilon    float32 `json:"rms_norm_eps"`
	Activation string  `json:"hidden_act"`

	// Older files have the first two, and newer ones the third.
	Theta   float64 `json:"rope_theta"`
	Scaling rope    `json:"rope_scaling"`
	Rope    rope    `json:"rope_parameters"`
}

type rope struct {
	Type       string  `json:"rope_type"`
	OlderType  string  `json:"type"`
	Theta      float64 `json:"rope_theta"`
	Factor     float64 `json:"factor"`
	LowFactor  float64 `json:"low_freq_factor"`
	HighFactor float64 `json:"high_freq_factor"`
	Positions  float64 `json:"original_max_position_embeddings"`
}

// TakesAdapter reports whether a model's folder holds a causal language model, and fails for one that cannot be served.
func TakesAdapter(dir string) (bool, error) {
	a, err := readArchitecture(dir)
	if !slices.Contains(causalTypes, a.Type) {
		return false, nil
	}
	return true, err
}

func readArchitecture(dir string) (a architecture, _ error) {
	data, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil {
		return a, fmt.Errorf("read the configuration in %s: %w", dir, err)
	}
	a.KeyHeads, a.HeadSize, a.Rope = cmp.Or(a.KeyHeads, a.Heads), cmp.Or(a.HeadSize, a.Width/max(1, a.Heads)), cmp.Or(a.Rope, a.Scaling)
	a.Rope.Theta, a.Rope.Type = cmp.Or(a.Rope.Theta, a.Theta, 10_000), cmp.Or(a.Rope.Type, a.Rope.OlderType, "default")
	var unusual string
	switch {
	case !slices.Contains(causalTypes, a.Type):
		unusual = "the architecture " + a.Type
	case a.Activation != "silu":
		unusual = "the activation " + a.Activation
	case a.Rope.Type != "default" && a.Rope.Type != "llama3":
		unusual = "positions of the kind " + a.Rope.Type
	case a.Layers > mostLayers || max(a.Width, a.Heads, a.HeadSize, a.Heads*a.HeadSize, a.Inner/4, a.Vocabulary/32) > mostWidth || a.KeyHeads > a.Heads:
		unusual = "sizes beyond any real model's"
	case min(a.Vocabulary, a.Width, a.Inner, a.Layers, a.KeyHeads, a.HeadSize) < 1 || a.HeadSize%16+a.Width%rotated+a.Inner%rotated+a.Heads*a.HeadSize%rotated != 0:
		unusual = fmt.Sprintf("widths that are no multiples of %d, or heads that are none of 16", rotated)
	default:
		return a, nil
	}
	return a, fmt.Errorf("the model in %s has %s, which cannot be served: choose another train.base", dir, unusual)
}

// projection is one of a layer's linear maps, each of which has an adapter.
type projection struct {
	name    string
	in, out int
}

// projections are in the order of the graph's inputs.
func (a architecture) projections() (all []projection) {
	for layer := range a.Layers {
		all = append(all, a.projectionsOf(layer)...)
	}
	return all
}

func (a architecture) projectionsOf(layer int) []projection {
	queries, keys := a.Heads*a.HeadSize, a.KeyHeads*a.HeadSize
	all := []projection{
		{"self_attn.q_proj", a.Width, queries}, {"self_attn.k_proj", a.Width, keys}, {"self_attn.v_proj", a.Width, keys}, {"self_attn.o_proj", queries, a.Width},
		{"mlp.gate_proj", a.Width, a.Inner}, {"mlp.up_proj", a.Width, a.Inner}, {"mlp.down_proj", a.Inner, a.Width},
	}
	for i := range all {
		all[i].name = fmt.Sprintf("model.layers.%d.%s", layer, all[i].name)
	}
	return all
}

// inputs name an adapter's part for the projection: its first matrix in int8, that one's scales, and its second matrix.
func (p projection) inputs() []string {
	return []string{p.name + ".down", p.name + ".scales", p.name + ".up"}
}

// angles are the cosines and sines by which each position turns each pair of a head's channels.
func (a architecture) angles() (cosines, sines []float32) {
	for position := range mostPositions {
		for pair := range a.HeadSize / 2 {
			frequency := math.Pow(a.Rope.Theta, -2*float64(pair)/float64(a.HeadSize))
			if r := a.Rope; r.Type == "llama3" { // which slows the slow ones down
				kept := min(1, max(0, (r.Positions*frequency/(2*math.Pi)-r.LowFactor)/(r.HighFactor-r.LowFactor)))
				frequency *= kept + (1-kept)/r.Factor
			}
			sine, cosine := math.Sincos(float64(position) * frequency)
			cosines, sines = append(cosines, float32(cosine)), append(sines, float32(sine))
		}
	}
	return cosines, sines
}
