package inference

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// Seq2Seq is a compact generator: a BART, T5 or mT5 model in two graphs. It works on tokens and knows nothing of text.
type Seq2Seq struct {
	Manifest
	encoder, decoder *session
	shortlist        shortlist
}

// LoadSeq2Seq loads the folder that a generator job wrote. It does not need the weights subfolder.
func LoadSeq2Seq(dir string, m Manifest, tok *tokenizer.Tokenizer) (*Seq2Seq, error) {
	var device []func(*ort.SessionOptions) error
	if hasCUDA && m.Precision == "fp32" { // CUDA has no kernels for the int8 products
		device = append(device, onCUDA)
	}
	cross := cacheNames("cross", m.Layers)
	encoder, err := openSession(filepath.Join(dir, "encoder.onnx"), []string{"input_ids", "attention_mask"}, cross, device...)
	if err != nil {
		return nil, err
	}
	decoder, err := openSession(filepath.Join(dir, "decoder.onnx"),
		slices.Concat([]string{"input_ids", "attention_mask", "top", "extra_ids"}, cross, cacheNames("past", m.Layers)),
		slices.Concat([]string{"log_probs", "token_ids"}, cacheNames("present", m.Layers)), device...)
	if err != nil {
		return nil, errors.Join(err, encoder.close())
	}
	return &Seq2Seq{Manifest: m, encoder: encoder, decoder: decoder, shortlist: newShortlist(m.Shortlist, tok)}, nil
}

// Close frees the model.
func (m *Seq2Seq) Close() error { return errors.Join(m.encoder.close(), m.decoder.close()) }

// Generate returns the hypotheses for each source, best first. They do not depend on the other sources.
func (m *Seq2Seq) Generate(ctx context.Context, sources [][]int64, how Decoding) ([][]Hypothesis, error) {
	return inBatches(ctx, sources, forDecoding(how.Beams), func(batch [][]int64) ([][]Hypothesis, error) { return decode(ctx, m, batch, how) })
}

func (m *Seq2Seq) end() int64 { return m.EOSID }

func (m *Seq2Seq) outputLimit(source []int64) int { return min(m.MaxOutputTokens, 3*len(source)+24) }

func (m *Seq2Seq) start(ctx context.Context, sources [][]int64, _, top int) (batch, error) {
	d, err := m.encode(ctx, sources, top)
	if source := sources[0]; len(sources) == 1 && top == 1 {
		return &loneBatch{d, draft{text: source[len(m.DecoderPrefix)-1 : len(source)-1]}}, err // without its special tokens
	}
	return d, err
}

// seq2seqBatch is the state of one batch between decoder steps.
type seq2seqBatch struct {
	model         *Seq2Seq
	mask, extra   *tensor[int64]     // by sentence
	cross         []*tensor[float32] // by sentence
	past, present []*tensor[float32] // by row
	input         *tensor[int64]     // by row: the tokens that the next step reads
	seen          int                // tokens in past

	top      *tensor[int64]
	logProbs *tensor[float32]
	tokenIDs *tensor[int64]
}

// encode starts a batch with one row for each source. Its steps yield the top best next tokens.
func (m *Seq2Seq) encode(ctx context.Context, sources [][]int64, top int) (*seq2seqBatch, error) {
	ids, mask := pad(sources, m.PadID)
	d := &seq2seqBatch{
		model:    m,
		mask:     mask,
		top:      newTensor[int64](1),
		logProbs: &tensor[float32]{},
		tokenIDs: &tensor[int64]{},
	}
	d.top.data[0] = int64(top)
	extra := make([][]int64, len(sources))
	for i, source := range sources {
		extra[i] = append(m.shortlist.extra(source), m.PadID) // no axis may be empty
	}
	d.extra, _ = pad(extra, m.PadID)
	d.input, _ = pad(slices.Repeat([][]int64{m.DecoderPrefix}, len(sources)), m.PadID)
	for range 2 * m.Layers {
		d.cross = append(d.cross, newTensor[float32](len(sources), m.Heads, len(ids.row(0)), m.HeadSize))
		d.past = append(d.past, newTensor[float32](len(sources), m.Heads, 0, m.HeadSize))
		d.present = append(d.present, &tensor[float32]{})
	}
	if err := m.encoder.run(ctx, []operand{ids, mask}, operands(nil, d.cross)); err != nil {
		return nil, fmt.Errorf("encode: %w", err)
	}
	return d, nil
}

func (d *seq2seqBatch) step(ctx context.Context) error {
	rows, tokens, top := int(d.input.shape[0]), int(d.input.shape[1]), int(d.top.data[0])
	d.seen += tokens
	d.logProbs.resize(rows, tokens, top)
	d.tokenIDs.resize(rows, tokens, top)
	for _, t := range d.present {
		t.resize(rows, d.model.Heads, d.seen, d.model.HeadSize)
	}
	inputs := operands(operands([]operand{d.input, d.mask, d.top, d.extra}, d.cross), d.past)
	if err := d.model.decoder.run(ctx, inputs, operands([]operand{d.logProbs, d.tokenIDs}, d.present)); err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	return nil
}

func (d *seq2seqBatch) next(row int) ([]int64, []float32) {
	ids := d.tokenIDs.row(row)
	last := len(ids) - int(d.top.data[0])
	return ids[last:], d.logProbs.row(row)[last:]
}

func (d *seq2seqBatch) guessed(int, int64) bool { return false }

func (d *seq2seqBatch) advance(sentences, rows []int, tokens []int64) {
	if len(sentences) < int(d.mask.shape[0]) {
		d.mask.gather(d.mask, sentences)
		d.extra.gather(d.extra, sentences)
		for _, t := range d.cross {
			t.gather(t, sentences)
		}
	}
	if isIdentity(rows, int(d.input.shape[0])) {
		d.past, d.present = d.present, d.past
	} else {
		for i, t := range d.past {
			t.gather(d.present[i], rows)
		}
	}
	d.input.resize(len(tokens), 1)
	copy(d.input.data, tokens)
}

func (d *seq2seqBatch) close() {}

func isIdentity(rows []int, count int) bool {
	for i, row := range rows {
		if i != row {
			return false
		}
	}
	return len(rows) == count
}

func operands(list []operand, cache []*tensor[float32]) []operand {
	for _, t := range cache {
		list = append(list, t)
	}
	return list
}
