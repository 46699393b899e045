package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/train/coach"
	"github.com/idiolect/idiolect/schemas"
)

const (
	fewestToPractise = 1000 // pairs of the author's; a model from fewer has too few good tries
	practiceBeams    = 12
	ownSubjects      = 100 // the neutral sides that are practised on, beside the everyday sentences
	practiceEpochs   = 2
	practiceStress   = 4  // the weight of a try's new tokens
	practiceReplay   = 64 // real pairs; more bring back their slips
)

// pupil is a style that practises.
type pupil struct {
	coach.Coach
	style     string
	grouped   bool
	sentences []string
}

// Rounds is how many rounds of practice a style gets with so many pairs of the author's.
func (r Runner) Rounds(style schemas.Style, pairs int) int {
	if pairs < fewestToPractise || language.Primary(style.Language) != language.English || r.Library.InferenceName(style) == "" {
		return 0
	}
	return r.Config.TrainPractice
}

// practise has a generator that a run has trained learn from its own best tries, round after round. It returns the folder
// of the last round's result and the number of rounds, which is 0 if there are no pupils or they have no good try.
func (r Runner) practise(ctx context.Context, python pytorch.Trainer, run pytorch.Job, pupils []pupil, report func(pytorch.Progress)) (dir string, rounds int, err error) {
	folder := func(round int) string {
		if round == 0 {
			return run.OutDir
		}
		return fmt.Sprint(run.OutDir, "-round-", round)
	}
	if len(pupils) == 0 {
		return folder(0), 0, nil
	}
	rounds = r.Config.TrainPractice
	for rounds > 0 && !finished(folder(rounds)) { // an interrupted job goes on from its last
		rounds--
	}
	lesson := run
	lesson.Earlier, lesson.Validation, lesson.Contrastive = slices.Concat(run.Earlier, run.New), nil, 0
	lesson.NewFiles, lesson.EarlierFiles = nil, slices.Concat(run.EarlierFiles, run.NewFiles)
	lesson.Epochs, lesson.Replay, lesson.Stress = practiceEpochs, practiceReplay, practiceStress
	for ; rounds < r.Config.TrainPractice; rounds++ {
		report(pytorch.Progress{Message: fmt.Sprintf("practising, round %d of %d", rounds+1, r.Config.TrainPractice)})
		if lesson.New, err = bestTries(ctx, folder(rounds), pupils); err != nil || len(lesson.New) == 0 {
			break
		}
		lesson.New = append(shielded(r.Config.Protected(), lesson.New), slices.DeleteFunc(slices.Clone(lesson.Earlier), func(p pytorch.Pair) bool { return !p.Edited })...)
		lesson.Base, lesson.OutDir, lesson.Seed = filepath.Join(folder(rounds), checkpoints.Weights), folder(rounds+1), lesson.Seed+1
		lesson.WorkDir = fmt.Sprint(run.WorkDir, "-round-", rounds+1)
		if _, err = fit(ctx, python, lesson, report); err != nil {
			break
		}
		if err = os.RemoveAll(lesson.WorkDir); err == nil && rounds > 0 {
			err = os.RemoveAll(folder(rounds))
		}
		if err != nil {
			break
		}
	}
	return folder(rounds), rounds, err
}

// finished reports whether the trainer has written a whole checkpoint to a folder.
func finished(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "model.json"))
	return err == nil
}

func (r Runner) pupils(ctx context.Context, planned schemas.Checkpoint) (pupils []pupil, _ error) {
	for _, style := range groups.Of(planned) {
		if p, err := r.pupil(ctx, style); err != nil {
			return nil, err
		} else if p != nil {
			p.grouped = len(planned.Styles) > 0
			pupils = append(pupils, *p)
		}
	}
	return pupils, nil
}

// classifier is the job's own for a style, or else the served one.
func (r Runner) classifier(style string) schemas.Checkpoint {
	if own, trained := r.sitting.classifiers[style]; trained {
		return own
	}
	return r.State.Jobs.Serving(style, schemas.KindClassifier)
}

// practisable returns a style, and the author's pairs if it can practise.
func (r Runner) practisable(ctx context.Context, name string) (schemas.Style, []schemas.Pair, error) {
	style, err := r.State.Styles.Style(ctx, name)
	if err != nil || r.Rounds(style, r.sitting.job.Pairs) == 0 || r.classifier(name).ID == "" { // which spares reading them
		return style, nil, err
	}
	pairs, err := r.authored(name)
	if err != nil || r.Rounds(style, len(pairs)) == 0 {
		return style, nil, err
	}
	return style, pairs, nil
}

// pupil is nil for a style that cannot practise.
func (r Runner) pupil(ctx context.Context, name string) (*pupil, error) {
	style, pairs, err := r.practisable(ctx, name)
	if pairs == nil {
		return nil, err
	}
	jury, err := r.jury(ctx, name)
	if err != nil {
		return nil, err
	}
	p := &pupil{style: name, Coach: coach.Coach{Author: jury.Author, Fluency: jury.Fluency, Precedents: coach.NewPrecedents(pairs), Chances: coach.NewChances(pairs)}}
	if p.Meaning, err = r.Library.Inference(ctx, style); err != nil {
		return nil, err
	}
	judge, err := model.Load(ctx, r.Library, r.classifier(name), onnx.LoadClassifier)
	if err != nil {
		return nil, err
	}
	p.Classify, r.sitting.closers = judge.Score, append(r.sitting.closers, judge.Close)
	p.sentences, _ = everyday.Sentences()
	for _, pair := range sample(slices.DeleteFunc(pairs, func(p schemas.Pair) bool { return prose.HeldOut(p.Stylized) }), ownSubjects) {
		p.sentences = append(p.sentences, prose.Tidy(pair.Neutral))
	}
	return p, nil
}

func bestTries(ctx context.Context, dir string, pupils []pupil) (pairs []pytorch.Pair, err error) {
	generator, err := onnx.LoadGenerator(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, generator.Close()) }()
	for _, p := range pupils {
		var choices []onnx.Choice
		_, _, err := generator.Restyle(ctx, p.sentences, onnx.Search{
			Style: p.style, Candidates: practiceBeams, Guard: true,
			Choose: func(_ context.Context, some []onnx.Choice) ([]int, error) {
				choices = append(choices, some...)
				return make([]int, len(some)), nil
			},
		})
		if err != nil {
			return nil, err
		}
		tries, alone, err := p.Pick(ctx, choices)
		if err != nil {
			return nil, err
		}
		if len(tries) == 0 { // it would only learn to copy
			continue
		}
		for _, try := range slices.Concat(tries, alone) {
			if pairs = append(pairs, pytorch.Pair{Neutral: try.Source, Stylized: try.Text, Fit: pytorch.Close}); p.grouped {
				pairs[len(pairs)-1].Style = p.style
			}
		}
	}
	return pairs, nil
}
