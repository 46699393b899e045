package train

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
)

// lessons is what stays in memory of a generator's pairs.
type lessons struct {
	fresh, earlier int
	pared          bool
	texts          dataset.Sample[string] // both sides of each
}

// layOut gives a generator's run its pairs, in files. Only those that Go needs again are listed in the run itself:
// the users' corrections, which practice repeats, and all of a contrastive run's, which get samples.
func (r Runner) layOut(ctx context.Context, run *pytorch.Job, planned schemas.Checkpoint, data finetune.Data) (l lessons, _ error) {
	parers, err := r.parers(ctx, planned)
	if err = errors.Join(err, os.MkdirAll(run.WorkDir, 0o750)); err != nil {
		return l, err
	}
	if l.pared = parers != nil; l.pared {
		run.Stress = paredStress
	}
	validation := sample(data.Validation, mostValidation)
	run.Validation = examples(planned, r.masked(validation))
	for i, pair := range validation {
		if parers.takes(pair) {
			run.Validation[i], _ = parers.pare(pair, run.Validation[i])
		}
	}
	run.Validation = shielded(r.Config.Protected(), run.Validation)
	run.NewFiles, run.EarlierFiles = []string{filepath.Join(run.WorkDir, "new.jsonl")}, []string{filepath.Join(run.WorkDir, "earlier.jsonl")}
	newFile, earlierFile, protected := pytorch.CreatePairFile(run.NewFiles[0]), pytorch.CreatePairFile(run.EarlierFiles[0]), r.Config.Protected()
	err = data.Walk(func(pair schemas.Pair, earlier bool) {
		count, list, file := &l.fresh, &run.New, newFile
		if earlier {
			count, list, file = &l.earlier, &run.Earlier, earlierFile
		}
		whole := examples(planned, r.masked([]schemas.Pair{pair}))[0]
		e := shielded(protected, []pytorch.Pair{whole})[0]
		l.texts.Add(e.Neutral + " " + e.Stylized)
		if *count++; parers.takes(pair) {
			pared, teaches := parers.pare(pair, whole)
			if !teaches {
				return
			}
			e = shielded(protected, []pytorch.Pair{pared})[0]
		}
		if e.Edited || r.Config.TrainContrastive > 0 {
			*list = append(*list, e)
		} else {
			file.Add(e)
		}
	})
	return l, errors.Join(err, newFile.Close(), earlierFile.Close())
}
