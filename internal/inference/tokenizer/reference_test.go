package tokenizer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/idiolect/idiolect/internal/testkit"
)

const (
	miniLM = "sentence-transformers/all-MiniLM-L6-v2"
	bert   = "google-bert/bert-base-cased"
	bart   = testkit.BART
	t5     = "google-t5/t5-small"
	smolLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
)

var awkward = []string{
	"", " ", "   ", "\n", "a", "The quick brown fox, it isn't here; they're gone, I'd say. We do not know!",
	"Café naïve résumé Ångström Łódź", "Cafe\u0301 nai\u0308ve a\u0323\u0307\u0301 \u0301alone",
	"one\r\ntwo\rthree\n\nfour", "tab\tand\t\ttabs\v\f\u0085end", "  lead and   repeated  and trail  ",
	"zero\u200bwidth\u200cnon\u200djoiner\ufeffmark\u2060", "soft\u00adhyphen", "no\u00a0break\u2003em\u3000wide\u2028line",
	"👩\u200d👩\u200d👧\u200d👦 👍🏽 ❤\ufe0f 🇳🇿🇫🇷 1\ufe0f\u20e3 🫠", "你好，世界。日本語のテキスト ｶﾞ 한국어 \u1112\u1161\u11ab 𠮷",
	"wait… what... “quoted” ‘single’ — dash – en", "ﬁne ½ x² Ⅻ ㌔ ＡＢＣ ™ ²\u0301 ª\u0300",
	"İstanbul ıI ΟΔΥΣΣΕΥΣ Straße ǅ", "مَرْحَبًا שָׁלוֹם नमस्ते क्षि สวัสดี น้ำ", "nul\x00bell\a del\x7f \ufffd \ue000",
	"[CLS] a [SEP][MASK]b [mask] [UNK] [PAD", "<s>a</s> <pad>  <mask> b\t<mask><mask> <unk> </s",
	"x<extra_id_0>y <extra_id_10> <extra_id_100> ＜/s＞", "▁already ▁▁marked▁ Ġ ##ing ## #",
	"{braces} <angle> \\back ^hat ~tilde `tick` $5 a+b=c|d", "'s 'S ''ll 'tis o'er ' ' ' n't", "3.14159 1,000,000 00000 ٣٤",
	"<|im_start|>user\nIn 1884,  42 of\x04 th\x06em<|im_end|>\n", "\x04", "I'M HE'S we'LL it'ſ 'Really' ?!\r\n\r\n x \n \n  y\t(z) 1234567",
	strings.Repeat("a", 100), strings.Repeat("a", 101), strings.Repeat("é", 100), strings.Repeat("pneumono", 400),
	"z" + strings.Repeat("\u0301\u0323", 40), strings.Repeat(" ", 300) + "x",
}

// randomTexts splices pieces of the awkward strings with runs of one character,
// whose splits tie, and with arbitrary code points.
func randomTexts(random *rand.Rand, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		var text []rune
		for range 1 + random.IntN(8) {
			switch random.IntN(8) {
			case 0:
				text = append(text, random.Int32N(0x3100))
			case 1:
				text = append(text, random.Int32N(0x20000))
			case 2:
				text = append(text, slices.Repeat([]rune{' ' + random.Int32N(95)}, random.IntN(14))...)
			default:
				source := []rune(awkward[random.IntN(len(awkward))])
				source = source[random.IntN(len(source)+1):]
				text = append(text, source[:min(len(source), random.IntN(14))]...)
			}
		}
		texts[i] = string(text)
	}
	return texts
}

// randomSequences favours low ids, which hold the special tokens and single
// bytes, and includes ids past the end of the vocabulary.
func randomSequences(random *rand.Rand, n int) [][]int64 {
	sequences := make([][]int64, n)
	for i := range sequences {
		sequences[i] = make([]int64, random.IntN(12))
		for j := range sequences[i] {
			sequences[i][j] = random.Int64N([]int64{300, 300, 1200, 52000}[i%4])
		}
	}
	return sequences
}

const (
	qwenPattern  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	llamaPattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

func splitting(pattern, behavior string) string {
	return fmt.Sprintf(`"pre_tokenizer": {"type": "Sequence", "pretokenizers": [
		{"type": "Split", "pattern": {"Regex": %q}, "behavior": %q, "invert": false},
		{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false}]}`, pattern, behavior)
}

// TestQwenAndLlama puts these families' components around SmolLM2's vocabulary.
// Merges across digits and line ends are added, so that the ids show where words end.
func TestQwenAndLlama(t *testing.T) {
	base, err := os.ReadFile(filepath.Join(testkit.Vocabulary(t, smolLM), "tokenizer.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Model map[string]any }
	if err := json.Unmarshal(base, &file); err != nil {
		t.Fatal(err)
	}
	vocab := file.Model["vocab"].(map[string]any)
	addWord := func(word string) {
		if vocab[word] == nil {
			vocab[word] = len(vocab)
		}
	}
	for _, rule := range []string{"0 0", "00 0", "3 4", "! č", "č Ċ", "Ċ t", "ĉ a", "S w", "¿ x"} {
		addWord(strings.ReplaceAll(rule, " ", ""))
		file.Model["merges"] = append(file.Model["merges"].([]any), rule)
	}
	addWord("123") // no merge makes it
	model := func(ignoreMerges bool) string {
		file.Model["ignore_merges"] = ignoreMerges
		data, err := json.Marshal(file.Model)
		if err != nil {
			t.Fatal(err)
		}
		return `, "model": ` + string(data)
	}
	const (
		offsets = `{"type": "ByteLevel", "add_prefix_space": true, "trim_offsets": false, "use_regex": true}`
		start   = `{"SpecialToken": {"id": "<|im_start|>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}`
	)
	texts := slices.Concat(awkward, randomTexts(rand.New(rand.NewPCG(5, 6)), 3000),
		[]string{"he'Swas it'ſx", "\U00011935\U00011930 \U00011938"})
	for r := rune(0x300); r < 0x1F000; r++ {
		if unicode.IsMark(r) || !norm.NFD.IsNormalString(string(r)) && !unicode.Is(unicode.Hangul, r) {
			texts = append(texts, "a\u0345"+string(r)+"\u0334\u0301 "+norm.NFD.String(string(r)))
		}
	}
	for name, patch := range map[string]string{
		"Qwen": splitting(qwenPattern, "Isolated") + model(false) + `, "normalizer": {"type": "NFC"}, "post_processor": ` + offsets,
		"Llama 3": splitting(llamaPattern, "Isolated") + model(true) + `, "post_processor": {"type": "Sequence", "processors": [` + offsets + `,
			{"type": "TemplateProcessing", "single": [` + start + `], "pair": [` + start + `, {"Sequence": {"id": "B", "type_id": 1}}],
			"special_tokens": {"<|im_start|>": {"id": "<|im_start|>", "ids": [1], "tokens": ["<|im_start|>"]}}}]}`,
	} {
		t.Run(name, func(t *testing.T) { compare(t, writePatched(t, string(base), "{"+patch+"}"), texts, nil) })
	}
}

func TestMatchesHuggingFace(t *testing.T) {
	folders := map[string]string{"Xenova": testkit.ONNXModel(t, "Xenova/all-MiniLM-L6-v2")}
	resave := []string{"resave"}
	for _, name := range []string{miniLM, bert, bart, t5, smolLM} {
		hub, saved := testkit.Vocabulary(t, name), t.TempDir()
		folders[filepath.Base(name)], folders[filepath.Base(name)+" saved by transformers"] = hub, saved
		resave = append(resave, hub, saved)
	}
	reference(t, nil, resave...)
	for name, folder := range folders {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			texts := slices.Concat(awkward, randomTexts(random, 3000))
			compare(t, filepath.Join(folder, "tokenizer.json"), texts, randomSequences(random, 1000))
		})
	}
}

// TestEveryCharacter puts each code point after a letter and before a
// contraction, where its class shows in the ids. Of the large uniform blocks it
// takes only the edges.
func TestEveryCharacter(t *testing.T) {
	var texts []string
	for _, span := range [][2]rune{{0, 0x3500}, {0x4D00, 0x4F00}, {0x9F00, 0xAD00}, {0xD700, 0xE100}, {0xF800, 0x20100},
		{0x2A600, 0x2A800}, {0x2B700, 0x2BA00}, {0x2CE00, 0x2CF00}, {0x2EB00, 0x30100}, {0xE0000, 0xE0200}} {
		for first := span[0]; first < span[1]; first += 16 {
			var text strings.Builder
			for r := first; r < first+16; r++ {
				text.WriteString("a" + string(r) + "'s ")
			}
			texts = append(texts, text.String())
		}
	}
	for _, name := range []string{miniLM, bart, t5, smolLM} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			compare(t, filepath.Join(testkit.Vocabulary(t, name), "tokenizer.json"), texts, nil)
		})
	}
}

// TestSettings covers the accepted settings that the published files do not use.
func TestSettings(t *testing.T) {
	const added = `{"id": 32100, "content": "a b", "special": false, "single_word": false, "lstrip": true, "rstrip": true, "normalized": true}`
	for name, c := range map[string]struct{ model, patch string }{
		"cased without accents": {miniLM, `{"decoder": {"type": "WordPiece", "prefix": "##", "cleanup": false},
			"post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 101], "sep": ["[SEP]", 102]},
			"normalizer": {"type": "Sequence", "normalizers": [{"type": "BertNormalizer",
			"clean_text": false, "handle_chinese_chars": false, "strip_accents": true, "lowercase": false}]}}`},
		"prefix space": {bart, `{"post_processor": null, "decoder": null,
			"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": true, "trim_offsets": true, "use_regex": false}}`},
		"metaspace alone": {t5, `{"added_tokens": [` + added + `],
			"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}}`},
		"stripped and replaced": {t5, `{"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
			"normalizer": {"type": "Sequence", "normalizers": [{"type": "Strip", "strip_left": true, "strip_right": true},
			{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}, {"type": "Replace", "pattern": {"String": "."}, "content": "$1"}]}}`},
		"metaspace unsplit": {t5, `{"decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"},
			"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": false}}`},
	} {
		t.Run(name, func(t *testing.T) {
			base, err := os.ReadFile(filepath.Join(testkit.Vocabulary(t, c.model), "tokenizer.json"))
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(3, 4))
			texts := slices.Concat(awkward, []string{"x  a b  y", "a b", "ａ ba b"}, randomTexts(random, 500))
			compare(t, writePatched(t, string(base), c.patch), texts, randomSequences(random, 200))
		})
	}
}

func compare(t *testing.T, path string, texts []string, sequences [][]int64) {
	t.Helper()
	tokenizer, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	request, err := json.Marshal(map[string]any{"texts": texts, "sequences": sequences})
	if err != nil {
		t.Fatal(err)
	}
	var want struct {
		IDs, Plain         [][]int64
		Decoded, Sequences []string
	}
	if err := json.Unmarshal(reference(t, request, "answer", path), &want); err != nil {
		t.Fatal(err)
	}
	differences := 0
	differs := func(call string, input, got, want any) {
		if differences++; differences <= 5 {
			t.Errorf("%s(%+q)\n got %#v\nwant %#v", call, input, got, want)
		}
	}
	for i, text := range texts {
		if got := tokenizer.Encode(text); !slices.Equal(got, want.IDs[i]) {
			differs("Encode", text, got, want.IDs[i])
		} else if got := tokenizer.EncodePlain(text); !slices.Equal(got, want.Plain[i]) {
			differs("EncodePlain", text, got, want.Plain[i])
		} else if got := tokenizer.Decode(want.IDs[i]); got != want.Decoded[i] {
			differs("Decode of Encode", text, got, want.Decoded[i])
		}
	}
	for i, ids := range sequences {
		if got := tokenizer.Decode(ids); got != want.Sequences[i] {
			differs("Decode", ids, got, want.Sequences[i])
		}
	}
	if differences > 0 {
		t.Errorf("%d of %d cases differ", differences, len(texts)+len(sequences))
	}
}

func reference(t *testing.T, input []byte, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testkit.Python(t), append([]string{"testdata/reference.py"}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("reference.py: %v\n%s", err, &stderr)
	}
	return output
}
