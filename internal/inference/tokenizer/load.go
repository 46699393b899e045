package tokenizer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"weak"

	"github.com/tidwall/gjson"
)

// loaded has a weak.Pointer to each Tokenizer in use, by its file's sum. All the adapters on one base have the same.
var loaded sync.Map

// Load reads a tokenizer.json. The file's truncation and padding are ignored.
func Load(path string) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("load tokenizer: %w", err)
	}
	sum := sha256.Sum256(data)
	if known, ok := loaded.Load(sum); ok {
		if t := known.(weak.Pointer[Tokenizer]).Value(); t != nil {
			return t, nil
		}
	}
	t, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("load tokenizer %s: %w", path, err)
	}
	loaded.Store(sum, weak.Make(t))
	return t, nil
}

func parse(data []byte) (*Tokenizer, error) {
	err := json.Unmarshal(data, new(struct{})) // gjson checks nothing
	if err != nil {
		return nil, fmt.Errorf("not a tokenizer.json: %w", err)
	}
	file := gjson.Parse(strings.ToValidUTF8(string(data), "\uFFFD"))
	model, splitter := file.Get("model"), file.Get("pre_tokenizer")
	if !model.IsObject() {
		return nil, errors.New("not a tokenizer.json: it has no model")
	}
	t := new(Tokenizer)
	if t.normalize, err = newNormalizer(file.Get("normalizer")); err != nil {
		return nil, fmt.Errorf("normalizer: %w", err)
	}
	if t.split, err = newPreTokenizer(splitter); err != nil {
		return nil, fmt.Errorf("pre_tokenizer: %w", err)
	}
	if t.vocabulary, err = newVocabulary(model.Get("vocab")); err == nil {
		t.model, err = newModel(model, t.ids, endsInByteLevel(splitter))
	}
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	if t.frame, err = newFrame(file.Get("post_processor")); err != nil {
		return nil, fmt.Errorf("post_processor: %w", err)
	}
	if t.decode, err = newDecoder(file.Get("decoder")); err != nil {
		return nil, fmt.Errorf("decoder: %w", err)
	}
	if err = t.addTokens(file.Get("added_tokens").Array()); err != nil {
		return nil, fmt.Errorf("added_tokens: %w", err)
	}
	return t, nil
}

func newModel(c component, ids map[string]int64, byteLevel bool) (model, error) {
	// Older files do not name the model's type; its fields tell.
	is := func(name, field string) bool { return kind(c) == name || kind(c) == "" && c.Get(field).Exists() }
	switch {
	case is("BPE", "merges"):
		return newBPE(c, ids, byteLevel)
	case is("WordPiece", "max_input_chars_per_word"):
		return newWordPiece(c, ids)
	case is("Unigram", "unk_id"):
		return newUnigram(c)
	}
	return nil, unsupportedKind(c)
}

// A component is one object of the file, whose "type" says how to read the rest.
type component = gjson.Result

// absent is the kind of a component that the file leaves out.
const absent = "null"

func kind(c component) string {
	if c.Type == gjson.Null {
		return absent
	}
	return c.Get("type").Str
}

// flag reads a setting, which has a usual value where the file gives none.
func flag(c component, name string, usual bool) bool {
	if setting := c.Get(name); setting.IsBool() {
		return setting.Bool()
	}
	return usual
}

func unsupportedKind(c component) error { return unsupported(fmt.Sprintf("type %q", kind(c))) }

func unsupported(what string) error {
	return fmt.Errorf("%s is not supported; choose a model whose tokenizer is like BERT's, BART's, T5's, SmolLM2's, Qwen's or Llama 3's", what)
}
