package train

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
)

// laidOut is what stays in memory of a generator's pairs.
type laidOut struct {
	fresh, earlier int
	texts          dataset.Sample[string] // both sides of each
}

// layOut gives a generator's run its pairs, in files. Those of a contrastive run are listed in the run itself, since they get samples.
func (r Runner) layOut(run *pytorch.Job, planned schemas.Checkpoint, data finetune.Data) (l laidOut, _ error) {
	if err := os.MkdirAll(run.WorkDir, 0o750); err != nil {
		return l, err
	}
	run.Validation = shielded(r.Config.Protected(), examples(planned, r.masked(sample(data.Validation, mostValidation))))
	run.NewFiles, run.EarlierFiles = []string{filepath.Join(run.WorkDir, "new.jsonl")}, []string{filepath.Join(run.WorkDir, "earlier.jsonl")}
	newFile, earlierFile, protected := pytorch.CreatePairFile(run.NewFiles[0]), pytorch.CreatePairFile(run.EarlierFiles[0]), r.Config.Protected()
	err := data.Walk(func(pair schemas.Pair, earlier bool) {
		count, list, file := &l.fresh, &run.New, newFile
		if earlier {
			count, list, file = &l.earlier, &run.Earlier, earlierFile
		}
		e := shielded(protected, examples(planned, r.masked([]schemas.Pair{pair})))[0]
		l.texts.Add(e.Neutral + " " + e.Stylized)
		if *count++; r.Config.TrainContrastive > 0 {
			*list = append(*list, e)
		} else {
			file.Add(e)
		}
	})
	return l, errors.Join(err, newFile.Close(), earlierFile.Close())
}
