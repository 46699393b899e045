package tokenizer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/testkit"
)

func load(t testing.TB, name string) *Tokenizer {
	t.Helper()
	tokenizer, err := Load(filepath.Join(testkit.Vocabulary(t, name), "tokenizer.json"))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

// writePatched writes base with the top-level fields of patch in place of its own.
func writePatched(t *testing.T, base, patch string) string {
	t.Helper()
	var fields map[string]json.RawMessage
	for _, layer := range []string{base, patch} {
		if err := json.Unmarshal([]byte(layer), &fields); err != nil {
			t.Fatal(err)
		}
	}
	data, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "tokenizer.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadRefuses(t *testing.T) {
	const (
		base      = `{"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0]]}}`
		byteLevel = `"pre_tokenizer": {"type": "ByteLevel"}`
	)
	if _, err := Load(writePatched(t, base, `{}`)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ patch, want string }{
		{`"model": null`, "no model"},
		{`"model": 7`, "not a tokenizer.json"},
		{`"model": {"type": "WordLevel"}`, `model: type "WordLevel" is not supported`},
		{`"model": {"type": "WordPiece", "unk_token": "?", "vocab": {}}`, "unk_token"},
		{`"model": {"type": "WordPiece", "unk_token": "?", "vocab": {"?": "one"}}`, `"?" has no id`},
		{`"model": {"type": "Unigram", "unk_id": 1, "vocab": [["a", 0]]}`, "unk_id"},
		{`"model": {"type": "Unigram", "unk_id": 0, "vocab": [["a"]]}`, "entry 0"},
		{`"model": {"type": "Unigram", "byte_fallback": true}`, "byte_fallback"},
		{`"model": {"type": "BPE"}`, "without the ByteLevel"},
		{`"model": {"type": "BPE", "unk_token": "?"}, ` + byteLevel, "without the byte"},
		{`"model": {"type": "BPE", "byte_fallback": true}, ` + byteLevel, "without the byte"},
		{`"model": {"type": "BPE"}, "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}, {"type": "WhitespaceSplit"}]}`, "without the ByteLevel"},
		{`"pre_tokenizer": {"type": "Digits"}`, "individual_digits"},
		{`"model": {"type": "BPE", "dropout": 0.1}, ` + byteLevel, "dropout"},
		{`"model": {"type": "BPE", "end_of_word_suffix": "</w>"}, ` + byteLevel, "suffix"},
		{`"normalizer": {"type": "Sequence", "normalizers": [{"type": "Nmt"}]}`, `normalizer: type "Nmt"`},
		{`"normalizer": {"type": "Precompiled", "precompiled_charsmap": "/////w=="}`, "damaged"},
		{`"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Punctuation"}]}`, `pre_tokenizer: type "Punctuation"`},
		{`"pre_tokenizer": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first"}`, "prepend_scheme"},
		{`"pre_tokenizer": {"type": "Metaspace"}`, "not one character"},
		{`"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "\\s+"}, "behavior": "Isolated"}`, "Split at `\\s+`"},
		{splitting(qwenPattern, "Removed"), "does not isolate"},
		{`"post_processor": {"type": "Sequence", "processors": [{"type": "Other"}]}`, `post_processor: type "Other"`},
		{`"post_processor": {"type": "Sequence", "processors": [{"type": "BertProcessing"}, {"type": "BertProcessing"}]}`, "twice"},
		{`"post_processor": {"type": "RobertaProcessing"}`, "cls and sep"},
		{`"post_processor": {"type": "TemplateProcessing", "single": [{"SpecialToken": {"id": "x"}}]}`, "has no id"},
		{`"decoder": {"type": "CTC"}`, `decoder: type "CTC"`},
		{`"added_tokens": [{"id": 1, "content": "x", "single_word": true}]`, "single_word"},
	} {
		path := writePatched(t, base, "{"+c.patch+"}")
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want an error with the path and %q", c.patch, err, c.want)
		}
	}
}

func TestFilesThatAreTheSameShareATokenizer(t *testing.T) {
	const base = `{"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0]]}}`
	var loaded []*Tokenizer
	for _, patch := range []string{"{}", "{}", `{"normalizer": {"type": "NFC"}}`} {
		tokenizer, err := Load(writePatched(t, base, patch))
		testkit.Check(t, err)
		loaded = append(loaded, tokenizer)
	}
	if loaded[0] != loaded[1] || loaded[0] == loaded[2] {
		t.Errorf("they are at %p, %p and %p", loaded[0], loaded[1], loaded[2])
	}
}

func TestGoroutinesShareATokenizer(t *testing.T) {
	text := strings.Join(awkward, " ")
	for _, name := range []string{miniLM, bart, t5} {
		shared, got := load(t, name), make([][]int64, 4)
		var group sync.WaitGroup
		for i := range got {
			group.Go(func() { got[i] = shared.Encode(text) })
		}
		group.Wait()
		if want := shared.Encode(text); slices.ContainsFunc(got, func(ids []int64) bool { return !slices.Equal(ids, want) }) {
			t.Errorf("%s: a concurrent call gave other ids", name)
		}
	}
}

func TestRealModels(t *testing.T) {
	for _, c := range []struct {
		name, token string
		id, unknown int64
		hasUnknown  bool
	}{{miniLM, "[SEP]", 102, 100, true}, {bart, "<mask>", 50264, 0, false}, {t5, "<extra_id_0>", 32099, 2, true}} {
		tokenizer := load(t, c.name)
		t.Run(c.name+" lookups", func(t *testing.T) {
			if got := tokenizer.EncodePlain(c.token); !slices.Equal(got, []int64{c.id}) {
				t.Errorf("EncodePlain(%q) = %v", c.token, got)
			}
			if id, ok := tokenizer.Unknown(); ok != c.hasUnknown || id != c.unknown {
				t.Errorf("Unknown() = %d, %t", id, ok)
			}
			if got := tokenizer.Decode(append(tokenizer.Encode("good day"), -100, 1<<40)); got != "good day" {
				t.Errorf("ids outside the vocabulary gave %q", got)
			}
		})
		// Quadratic work on a megabyte takes far longer than this limit.
		t.Run(c.name+" megabyte word", func(t *testing.T) {
			for _, unit := range []string{"ab", "\u0301", " "} {
				start := time.Now()
				tokenizer.Encode(strings.Repeat(unit, 1<<20/len(unit)))
				if took := time.Since(start); took > time.Minute {
					t.Errorf("a megabyte of %+q took %s", unit, took)
				}
			}
		})
	}
}

func FuzzEncode(f *testing.F) {
	lossless := load(f, bart)
	tokenizers := []*Tokenizer{lossless, load(f, miniLM), load(f, t5)}
	for _, text := range append([]string{"\xff", "a\xe2\x96", "\xed\xa0\x80 \xc0\xaf"}, awkward...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range tokenizers {
			if got := tokenizer.Decode(tokenizer.Encode(text)); !utf8.ValidString(got) {
				t.Errorf("%+q came back as invalid UTF-8: %+q", text, got)
			}
		}
		got := lossless.Decode(lossless.Encode(text))
		if utf8.ValidString(text) && !strings.Contains(text, "<") && got != text {
			t.Errorf("byte-level BPE turned %+q into %+q", text, got)
		}
	})
}
