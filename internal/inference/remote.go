package inference

import (
	"context"
	"fmt"
	"slices"
)

// remoteSentences is how many are decoded together, which bounds a request.
const remoteSentences = 256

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

// Walk lets a guide lead each source's output.
func (r Remote) Walk(ctx context.Context, sources [][]int64, guides []Guide) error {
	for some := range slices.Chunk(sources, remoteSentences) {
		if err := walk(ctx, r, some, guides[:len(some)]); err != nil {
			return err
		}
		guides = guides[len(some):]
	}
	return nil
}

func (r Remote) end() int64 { return r.Manifest.EOSID }

func (r Remote) outputLimit(source []int64) int { return r.Manifest.adapterLimit(source) }

func (r Remote) start(_ context.Context, sources [][]int64, _, top int) (batch, error) {
	b := &remoteBatch{Remote: r, top: top}
	for _, source := range sources {
		b.rows = append(b.rows, remoteRow{source: source})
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
	source, output []int64
	ahead          []Next // from here on
}

// then is the row with one more token.
func (r remoteRow) then(token int64) remoteRow {
	next := remoteRow{source: r.source, output: append(slices.Clip(r.output), token)}
	if len(r.ahead) > 0 && r.ahead[0].Tokens[0] == token {
		next.ahead = r.ahead[1:]
	}
	return next
}

func (b *remoteBatch) step(ctx context.Context) error {
	var asking []*remoteRow
	var prompts [][]int64
	limit := 1
	for i, row := range b.rows {
		if len(row.ahead) == 0 {
			asking, prompts = append(asking, &b.rows[i]), append(prompts, slices.Concat(row.source, row.output))
			limit = max(limit, b.outputLimit(row.source)-len(row.output))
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
	next := b.rows[row].then(token)
	if len(next.ahead) > 0 {
		b.rows[row] = next
	}
	return len(next.ahead) > 0
}

func (b *remoteBatch) retreat(row, kept int) {
	b.rows[row] = remoteRow{source: b.rows[row].source, output: b.rows[row].output[:kept]}
}

func (b *remoteBatch) advance(_, rows []int, tokens []int64) {
	next := make([]remoteRow, len(rows))
	for i, row := range rows {
		next[i] = b.rows[row].then(tokens[i])
	}
	b.rows = next
}

func (b *remoteBatch) close() {}
