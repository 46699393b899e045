package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

func (r *runner) generator(ctx context.Context, planned, from schemas.Checkpoint, pairs lessons) (schemas.Checkpoint, error) {
	return r.publish(ctx, planned, func(run pytorch.Job, planned *schemas.Checkpoint, report func(pytorch.Progress)) error {
		recipe, style := r.Settings, r.Styles.Known(groups.Of(*planned)[0])
		run.Epochs, run.LearningRate, run.BatchSize = recipe.TrainEpochs, recipe.TrainLearningRate, recipe.TrainBatchSize
		run.Precision, run.ExtendVocabulary = recipe.TrainPrecision, recipe.TrainExtendVocabulary
		planned.Base = cmp.Or(planned.Base, groups.NextBase(schemas.Checkpoint{}, style)) // an earlier release's job may name none
		err := r.start(ctx, &run, planned.Base, from)
		if errors.Is(err, checkpoints.ErrDamaged) {
			report(pytorch.Progress{Message: fmt.Sprintf("starting over from %s, on all pairs, because %v", planned.Base, err)})
			from = schemas.Checkpoint{}
			err = r.start(ctx, &run, planned.Base, from)
		}
		if err != nil {
			return err
		}
		fresh, texts, err := r.layOut(&run, pairs, from.ID != "")
		var negatives []string
		if err == nil && recipe.TrainContrastive > 0 {
			negatives, err = r.contrast(ctx, &run, *planned, from, report)
		}
		if err == nil {
			err = r.train(ctx, run, planned, from, fresh, report)
		}
		if err != nil {
			return err
		}
		planned.Beams, planned.Settings["origins"] = recipe.TrainBeams, recipe.Mix().String()
		planned.Settings["contrastive"], planned.Settings["negatives"] = fmt.Sprint(run.Contrastive), strings.Join(negatives, ",")
		r.Library.RecordCheck(style, planned)
		return restyle.WriteFamiliar(run.OutDir, texts.Items)
	})
}

// layOut gives a generator's run its pairs, in files. Those of a contrastive run are listed in the run itself, since they get samples.
// It counts the new ones, and keeps both sides of some.
func (r *runner) layOut(run *pytorch.Job, pairs lessons, continuing bool) (fresh int, texts dataset.Sample[string], _ error) {
	if err := os.MkdirAll(run.WorkDir, 0o750); err != nil {
		return 0, texts, err
	}
	lesson := func(pair schemas.Pair) pytorch.Pair {
		e := shielded(r.Protect.Protected(), example(pair, prose.Tidy, r.Protect.Mask))
		if len(r.job.Styles) > 0 {
			e.Style = pair.Style
		}
		return e
	}
	for _, pair := range sample(pairs.heldOut, mostValidation) {
		run.Validation = append(run.Validation, lesson(pair))
	}
	run.NewFiles, run.EarlierFiles = []string{filepath.Join(run.WorkDir, "new.jsonl")}, []string{filepath.Join(run.WorkDir, "earlier.jsonl")}
	newFile, earlierFile := pytorch.CreatePairFile(run.NewFiles[0]), pytorch.CreatePairFile(run.EarlierFiles[0])
	err := pairs.walk(func(pair schemas.Pair, earlier bool) {
		e, list, file := lesson(pair), &run.Earlier, earlierFile
		if !earlier || !continuing {
			fresh, list, file = fresh+1, &run.New, newFile
		}
		if texts.Add(e.Neutral + "\n" + e.Stylized); r.Settings.TrainContrastive > 0 {
			*list = append(*list, e)
		} else {
			file.Add(e)
		}
	})
	return fresh, texts, errors.Join(err, newFile.Close(), earlierFile.Close())
}
