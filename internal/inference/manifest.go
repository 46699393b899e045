package inference

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// The versions of model.json. The first also fixes the inputs and outputs of the folder's graphs, and the second is an adapter's, which has none.
const graphsFormat, adapterFormat = 1, 2

const mostLayers, mostWidth = 256, 1 << 15

var sha256Sum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Manifest is the model.json that the trainer writes. A classifier has only the first three fields, and a language model four.
type Manifest struct {
	Kind            string `json:"kind"`
	PadID           int64  `json:"pad_id"`
	MaxSourceTokens int    `json:"max_source_tokens"`

	EOSID           int64    `json:"eos_id"`
	DecoderPrefix   []int64  `json:"decoder_prefix"`
	Layers          int      `json:"layers"`
	Heads           int      `json:"heads"`
	HeadSize        int      `json:"head_size"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	Alphabet        string   `json:"alphabet"`
	Reserved        []string `json:"reserved"`
	SpacesChinese   bool     `json:"spaces_chinese"` // whether decoding puts spaces around Chinese characters
	Shortlist       []int64  `json:"shortlist"`      // the tokens that the decoder always scores, in order; empty is all
	Precision       string   `json:"precision"`

	Prefixes map[string][]int64 `json:"prefixes"` // by style, for a group's generator: the tokens that its input starts with

	// These are an adapter's.
	BaseSHA256 string                       `json:"base_sha256"` // of its base's weights
	Opening    []int64                      `json:"opening"`     // the tokens before its input
	Closing    []int64                      `json:"closing"`     // and after
	Odds       map[string]map[int64]float32 `json:"odds"`        // by style: each token's log odds between the stylized and the neutral sides
}

// ReadFolder reads what every checkpoint's folder has.
func ReadFolder(dir, kind string) (Manifest, *tokenizer.Tokenizer, error) {
	m, err := ReadManifest(dir, kind)
	if err != nil {
		return m, nil, err
	}
	tok, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err == nil && !m.fits(tok.Size()) {
		err = fmt.Errorf("the model.json in %s names tokens that its tokenizer lacks: train or export it again", dir)
	}
	return m, tok, err
}

// ReadManifest reads a model.json of a kind.
func ReadManifest(dir, kind string) (Manifest, error) {
	path := filepath.Join(dir, "model.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return Manifest{}, fmt.Errorf("%s is not a checkpoint: %w", dir, err)
	}
	// The version is read alone, because another format may give the other fields other types.
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return Manifest{}, fmt.Errorf("read %s: %w", path, err)
	}
	if version.Format != graphsFormat && version.Format != adapterFormat {
		return Manifest{}, fmt.Errorf("%s has format %d, and this build reads formats %d and %d: upgrade idiolect or train again",
			path, version.Format, graphsFormat, adapterFormat)
	}
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return Manifest{}, fmt.Errorf("read %s: %w", path, err)
	}
	if m.Kind != kind {
		return Manifest{}, fmt.Errorf("%s holds a %s, not a %s", dir, m.Kind, kind)
	}
	decodable := min(m.Layers, m.Heads, m.HeadSize, m.MaxOutputTokens, len(m.DecoderPrefix), len(m.Alphabet)) > 0
	if version.Format == adapterFormat {
		decodable = sha256Sum.MatchString(m.BaseSHA256) && min(m.MaxOutputTokens, len(m.Opening), len(m.Closing), len(m.Alphabet)) > 0 && m.MaxSourceTokens < mostPositions-mostGuesses
	} else {
		m.BaseSHA256 = ""
	}
	if m.MaxSourceTokens < 2 || kind == "generator" && !decodable {
		return Manifest{}, fmt.Errorf("%s is incomplete: train again", path)
	} else if !m.bounded() {
		return Manifest{}, fmt.Errorf("%s has sizes that no model has: train or export it again", path)
	}
	return m, nil
}

// bounded holds for any real model. Memory is set aside by these sizes before a graph could refuse them.
func (m Manifest) bounded() bool {
	return m.Layers <= mostLayers && max(m.Heads, m.HeadSize, m.Heads*m.HeadSize) <= mostWidth && len(m.DecoderPrefix) <= 2 &&
		max(m.MaxSourceTokens, m.MaxOutputTokens) <= mostPositions
}

// fits reports whether every token that it names is below a vocabulary's size.
func (m Manifest) fits(vocabulary int64) bool {
	named := slices.Concat(append(slices.Collect(maps.Values(m.Prefixes)), m.DecoderPrefix, m.Opening, m.Closing, []int64{m.EOSID, m.PadID})...)
	return slices.Min(named) >= 0 && slices.Max(named) < vocabulary
}
