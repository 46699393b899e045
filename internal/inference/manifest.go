package inference

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// manifestFormat is the version of model.json, and so of the graphs' inputs and outputs.
const manifestFormat = 1

// manifest is the model.json that the trainer writes. A classifier has only the first three fields, and a language model four.
type manifest struct {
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
}

func readFolder(dir, kind string) (manifest, *tokenizer.Tokenizer, error) {
	m, err := readManifest(dir, kind)
	if err != nil {
		return m, nil, err
	}
	tok, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	return m, tok, err
}

func readManifest(dir, kind string) (manifest, error) {
	path := filepath.Join(dir, "model.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return manifest{}, fmt.Errorf("%s is not a checkpoint: %w", dir, err)
	}
	// The version is read alone, because another format may give the other fields other types.
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return manifest{}, fmt.Errorf("read %s: %w", path, err)
	}
	if version.Format != manifestFormat {
		return manifest{}, fmt.Errorf("%s has format %d, and this build reads format %d: upgrade idiolect or train again",
			path, version.Format, manifestFormat)
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return manifest{}, fmt.Errorf("read %s: %w", path, err)
	}
	if m.Kind != kind {
		return manifest{}, fmt.Errorf("%s holds a %s, not a %s", dir, m.Kind, kind)
	}
	decodable := min(m.Layers, m.Heads, m.HeadSize, m.MaxOutputTokens, len(m.DecoderPrefix), len(m.Alphabet)) > 0
	if m.MaxSourceTokens < 2 || kind == "generator" && !decodable {
		return manifest{}, fmt.Errorf("%s is incomplete: train again", path)
	}
	return m, nil
}
