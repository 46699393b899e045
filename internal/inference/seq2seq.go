package inference

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// seq2seq is a generator's two graphs. It works on tokens and knows nothing of text.
type seq2seq struct {
	manifest
	encoder, decoder *session
	shortlist        shortlist
}

// hypothesis is a decoded sequence, without the decoder's prefix and the end token.
type hypothesis struct {
	tokens []int64
	score  float32 // log probability; set by beam search only
	ended  bool    // false if it ran into the length limit, or was hopeless
}

func openSeq2Seq(dir string, m manifest) (*seq2seq, error) {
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
	return &seq2seq{manifest: m, encoder: encoder, decoder: decoder}, nil
}

func (m *seq2seq) close() error { return errors.Join(m.encoder.close(), m.decoder.close()) }

// hopeless reports whether no ending could make an output fit to serve. Greedy decoding then leaves it unended.
type hopeless func(source, output []int64) bool

func never(_, _ []int64) bool { return false }

// generate returns the hypotheses for each source, best first.
func (m *seq2seq) generate(ctx context.Context, sources [][]int64, beams int, lost hopeless) ([][]hypothesis, error) {
	return inBatches(ctx, sources, forDecoding(beams), func(batch [][]int64) ([][]hypothesis, error) {
		if beams <= 1 && len(batch) == 1 { // the rows of a batch share one position, so they cannot each run ahead
			return m.speculate(ctx, batch[0], lost)
		}
		if beams <= 1 {
			return m.greedy(ctx, batch, lost)
		}
		return m.beamSearch(ctx, batch, beams)
	})
}

// outputLimit is the most tokens decoded for a source, counting the end token. A rewrite that needs
// more is taken to be a loop.
func (m *seq2seq) outputLimit(source []int64) int { return min(m.MaxOutputTokens, 3*len(source)+24) }

// decoding is the state of one batch between decoder steps. Each sentence that is left has the same
// number of consecutive rows, one for each of its beams.
type decoding struct {
	model         *seq2seq
	mask, extra   *tensor[int64]     // by sentence
	cross         []*tensor[float32] // by sentence
	past, present []*tensor[float32] // by row
	input         *tensor[int64]     // by row: the tokens that the next step reads
	seen          int                // tokens in past

	top      *tensor[int64]
	logProbs *tensor[float32]
	tokenIDs *tensor[int64]
}

// encode starts a decoding with one row for each source. Its steps yield the top best next tokens.
func (m *seq2seq) encode(ctx context.Context, sources [][]int64, top int) (*decoding, error) {
	ids, mask := pad(sources, m.PadID)
	d := &decoding{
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

// step runs the decoder on every row. Read the outcome with next, then call advance.
func (d *decoding) step(ctx context.Context) error {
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

// next returns the likeliest next tokens of a row, best first, and their log probabilities.
func (d *decoding) next(row int) ([]int64, []float32) {
	ids := d.tokenIDs.row(row)
	last := len(ids) - int(d.top.data[0])
	return ids[last:], d.logProbs.row(row)[last:]
}

// advance keeps the given sentences, in increasing order. New row i continues old row rows[i] with tokens[i].
func (d *decoding) advance(sentences, rows []int, tokens []int64) {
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
