package pairs

import (
	"context"

	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// RoundTrip makes a pair of each sentence and its translation there and back. The sentences are the author's, or if
// forward is set, the neutral sides. It returns the verdicts on those that had no such pair yet.
func (svc *Sources) RoundTrip(ctx context.Context, style string, rows []corpus.Row, route Route, forward bool) (verdicts Verdicts, err error) {
	if err := svc.Styles.Declare(ctx, style, corpus.Texts(rows)); err != nil {
		return verdicts, err
	}
	if route, err = route.From(svc.Styles.Known(style).Language); err != nil {
		return verdicts, err
	}
	pairs, err := svc.Pairs.Current(ctx, style)
	if err != nil {
		return verdicts, err
	}
	origin, done := schemas.OriginRoundTrip, map[string]bool{}
	if forward {
		origin = schemas.OriginTranslated
	}
	for _, pair := range pairs {
		if pair.Origin == origin {
			done[pair.SentenceID], done[pair.Neutral] = true, forward
		}
	}
	var sentences []schemas.Sentence
	for id, row := range distinct(style, rows) {
		if !done[row.Stylized] && (forward || !done[id]) {
			sentences = append(sentences, sentenceOf(style, row))
		}
	}
	translator, err := svc.Teacher.Open(ctx)
	if err != nil {
		return verdicts, err
	}
	defer svc.Teacher.Rest()
	var calls teacher.Calls
	bars := progress.Series{Out: svc.Progress}
	returned, err := teacher.AskAll(ctx, teacher.Batch{Style: style, Size: len(sentences), Concurrency: translator.Concurrency, Calls: &calls, Progress: func() {
		bars.Set("round trips", calls.Calls, len(sentences))
	}}, func(ctx context.Context, i int) (string, string, error) {
		return route.Travel(ctx, translator, style, sentences[i].Text)
	})
	if bars.Close(); err != nil {
		return verdicts, err
	}
	var candidates []schemas.Candidate
	for i, s := range sentences {
		c := schemas.Candidate{Sentence: s, Neutral: returned[i], Origin: origin, Teacher: calls.Model, Flaw: route.Flaw(s.Text, returned[i])}
		if forward {
			c.ID, c.Text, c.Neutral = schemas.SentenceID(style, returned[i]), returned[i], s.Text
		}
		if !done[c.ID] || c.Flaw != "" {
			candidates, done[c.ID] = append(candidates, c), true
		}
	}
	return svc.admit(ctx, style, candidates, func(schemas.Pair) {})
}
