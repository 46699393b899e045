package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Load reads a tokenizer.json. The file's truncation and padding are ignored.
func Load(path string) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("load tokenizer: %w", err)
	}
	t, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("load tokenizer %s: %w", path, err)
	}
	return t, nil
}

func parse(data []byte) (*Tokenizer, error) {
	var file struct {
		AddedTokens   []addedToken `json:"added_tokens"`
		Normalizer    *component   `json:"normalizer"`
		PreTokenizer  *component   `json:"pre_tokenizer"`
		Model         *component   `json:"model"`
		PostProcessor *component   `json:"post_processor"`
		Decoder       *component   `json:"decoder"`
	}
	err := json.Unmarshal(data, &file)
	if err != nil {
		return nil, fmt.Errorf("not a tokenizer.json: %w", err)
	}
	if file.Model == nil {
		return nil, errors.New("not a tokenizer.json: it has no model")
	}
	t := new(Tokenizer)
	if t.normalize, err = newNormalizer(file.Normalizer); err != nil {
		return nil, fmt.Errorf("normalizer: %w", err)
	}
	if t.split, err = newPreTokenizer(file.PreTokenizer); err != nil {
		return nil, fmt.Errorf("pre_tokenizer: %w", err)
	}
	if t.model, t.vocabulary, err = newModel(file.Model, endsInByteLevel(file.PreTokenizer)); err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	if t.frame, err = newFrame(file.PostProcessor); err != nil {
		return nil, fmt.Errorf("post_processor: %w", err)
	}
	if t.decode, err = newDecoder(file.Decoder); err != nil {
		return nil, fmt.Errorf("decoder: %w", err)
	}
	if err = t.addTokens(file.AddedTokens); err != nil {
		return nil, fmt.Errorf("added_tokens: %w", err)
	}
	return t, nil
}

func newModel(c *component, byteLevel bool) (model, vocabulary, error) {
	// Older files do not name the model's type; its fields tell.
	if c.kind == "" {
		var shape struct {
			Merges   json.RawMessage `json:"merges"`
			MaxChars json.RawMessage `json:"max_input_chars_per_word"`
			UnkID    json.RawMessage `json:"unk_id"`
		}
		switch err := c.into(&shape); {
		case err != nil:
			return nil, vocabulary{}, err
		case shape.Merges != nil:
			c.kind = "BPE"
		case shape.MaxChars != nil:
			c.kind = "WordPiece"
		case shape.UnkID != nil:
			c.kind = "Unigram"
		}
	}
	switch {
	case c.is("WordPiece"):
		return newWordPiece(c)
	case c.is("Unigram"):
		return newUnigram(c)
	case c.is("BPE") && byteLevel:
		return newBPE(c)
	case c.is("BPE"):
		return nil, vocabulary{}, unsupported("BPE without the ByteLevel pre-tokenizer")
	}
	return nil, vocabulary{}, c.unsupported()
}

// A component is one object of the file, whose "type" says how to read the rest.
type component struct {
	kind string
	raw  []byte
}

// UnmarshalJSON reads the type and keeps the rest for later.
func (c *component) UnmarshalJSON(data []byte) error {
	var head struct {
		Type string `json:"type"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	c.kind, c.raw = head.Type, append([]byte(nil), data...)
	return nil
}

func (c *component) is(kind string) bool { return c != nil && c.kind == kind }

func (c *component) into(settings any) error { return json.Unmarshal(c.raw, settings) }

func (c *component) unsupported() error { return unsupported(fmt.Sprintf("type %q", c.kind)) }

func unsupported(what string) error {
	return fmt.Errorf("%s is not supported; choose a model whose tokenizer is like BERT's, BART's, T5's, SmolLM2's, Qwen's or Llama 3's", what)
}
