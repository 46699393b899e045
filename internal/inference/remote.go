package inference

import (
	"context"
	"fmt"
	"slices"
)

// remoteSentences is how many are decoded together, which bounds a request.
const remoteSentences = 256

// Next is the likeliest tokens at one place, best first, with their log probabilities.
type Next struct {
	Tokens   []int64
	LogProbs []float32
}

// Remote is an adapter that another engine runs. The search stays here, so it finds what it would with that engine's probabilities in this process.
type Remote struct {
	Manifest Manifest
	// Continue gives, for each prompt, the top tokens at each place of its greedy continuation, of which there are from one to limit.
	Continue func(ctx context.Context, prompts [][]int64, limit, top int) ([][]Next, error)
}

// Stepping is a Remote whose engine looks only one token ahead, and fills in a [][]Next.
func Stepping(m Manifest, next func(ctx context.Context, prompts [][]int64, top int, into any) error) Remote {
	return Remote{m, func(ctx context.Context, prompts [][]int64, _, top int) (places [][]Next, _ error) {
		err := next(ctx, prompts, top, &places)
		return places, err
	}}
}

// Generate returns the hypotheses for each source, best first.
func (r Remote) Generate(ctx context.Context, sources [][]int64, how Decoding) (results [][]Hypothesis, _ error) {
	for some := range slices.Chunk(sources, remoteSentences/max(1, how.Beams)) {
		found, err := decode(ctx, r, some, how)
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return results, nil
}

func (r Remote) end() int64 { return r.Manifest.EOSID }

func (r Remote) outputLimit(source []int64) int { return r.Manifest.adapterLimit(source) }

func (r Remote) start(_ context.Context, sources [][]int64, _, top int) (batch, error) {
	b := &remoteBatch{Remote: r, top: top}
	for _, source := range sources {
		b.rows = append(b.rows, remoteRow{tokens: source, left: r.outputLimit(source)})
	}
	return b, nil
}

// remoteBatch asks again only for the rows that have left their greedy continuation.
type remoteBatch struct {
	Remote
	top  int
	rows []remoteRow
}

type remoteRow struct {
	tokens []int64
	left   int    // that it may still get
	ahead  []Next // from here on
}

func (b *remoteBatch) step(ctx context.Context) error {
	var asking []*remoteRow
	var prompts [][]int64
	limit := 1
	for i, row := range b.rows {
		if len(row.ahead) == 0 {
			asking, prompts, limit = append(asking, &b.rows[i]), append(prompts, row.tokens), max(limit, row.left)
		}
	}
	if len(asking) == 0 {
		return nil
	}
	answers, err := b.Continue(ctx, prompts, limit, b.top)
	if err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	for i, row := range asking {
		row.ahead = answers[i]
	}
	return nil
}

func (b *remoteBatch) next(row int) ([]int64, []float32) {
	return b.rows[row].ahead[0].Tokens, b.rows[row].ahead[0].LogProbs
}

func (b *remoteBatch) guessed(row int, token int64) bool {
	r := &b.rows[row]
	right := len(r.ahead) > 1 && r.ahead[0].Tokens[0] == token
	if right {
		r.tokens, r.left, r.ahead = append(slices.Clip(r.tokens), token), r.left-1, r.ahead[1:]
	}
	return right
}

func (b *remoteBatch) advance(_, rows []int, tokens []int64) {
	next := make([]remoteRow, len(rows))
	for i, row := range rows {
		old := b.rows[row]
		if next[i] = (remoteRow{tokens: append(slices.Clip(old.tokens), tokens[i]), left: old.left - 1}); old.ahead[0].Tokens[0] == tokens[i] {
			next[i].ahead = old.ahead[1:]
		}
	}
	b.rows = next
}

func (b *remoteBatch) close() {}
