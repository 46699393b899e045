package eval

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/schemas"
)

// FewestForSuccess is the author's pairs that it takes to tell the author's words and habits from chance.
const FewestForSuccess = 400

// Authored returns those of a style's pairs whose stylized side is the author's own.
func Authored(style string, pairs []schemas.Pair) []schemas.Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p schemas.Pair) bool { return p.Style != style || !origins.Of(p.Origin).Authored })
}

// MeasuresSuccess reports whether success can be measured in a style with so many of the author's pairs.
func MeasuresSuccess(library *model.Library, style schemas.Style, pairs int) bool {
	return pairs >= FewestForSuccess && library.MeaningJudgeName(style) != ""
}

// SuccessJudges opens the judges of success for the author's pairs. The caller closes it.
func SuccessJudges(ctx context.Context, library *model.Library, style schemas.Style, authored []schemas.Pair) (_ success.Judges, closer func() error, _ error) {
	meaning, err := library.MeaningJudge(ctx, style)
	if err != nil {
		return success.Judges{}, nil, err
	}
	return success.Judges{Author: success.NewAuthor(authored), Meaning: meaning}, meaning.Close, nil
}
