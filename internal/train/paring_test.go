package train_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

// written has a word that no other pair has. Every other one also has the given word for "your".
func written(style, origin, word string, n int) (pairs []schemas.Pair) {
	for i := range n {
		pairs = append(pairs, schemas.Pair{
			SentenceID: fmt.Sprint(style, origin, i), Style: style, Origin: origin,
			Neutral: fmt.Sprintf("Bring your friend a plain%d.", i), Stylized: fmt.Sprintf("Bring %s friend a rare%d.", []string{word, "your"}[i%2], i),
		})
	}
	return pairs
}

func TestOnlyTheTeachersPairsOfAModelThatPractisesArePared(t *testing.T) {
	taught, imported := written("s", schemas.OriginTeacher, "thy", 1000), written("s", schemas.OriginImported, "thy", 1000)
	for name, c := range map[string]struct {
		pairs        []schemas.Pair
		group        []string
		rounds       int
		pared, whole int
	}{
		"the teacher's":        {pairs: taught, rounds: 2, pared: 500},
		"beside imported ones": {pairs: slices.Concat(taught, imported[:10]), rounds: 2, pared: 500, whole: 10},
		"with no practice":     {pairs: taught, whole: 1000},
		"too few":              {pairs: taught[:999], rounds: 2, whole: 999},
		"mostly imported":      {pairs: slices.Concat(taught[:600], imported), rounds: 2, whole: 1600},
		"with no habit":        {pairs: written("s", schemas.OriginTeacher, "your", 1000), rounds: 2, whole: 1000},
		"in a group with a small style": {
			pairs: slices.Concat(taught, written("t", schemas.OriginTeacher, "thy", 10)), group: []string{"s", "t"}, rounds: 2, whole: 1010,
		},
	} {
		a := apptest.Open(t, "gate.nli_model=", "style.language=en", fmt.Sprint("train.practice=", c.rounds))
		for _, style := range []string{"s", "t"} {
			check(t, a.Styles.Declare(t.Context(), style, nil))
		}
		run := apptest.Must(a.Train.LaidOut(t.Context(), t.TempDir(), schemas.Checkpoint{Model: "s", Styles: c.group}, c.pairs))(t)
		file := string(apptest.Must(os.ReadFile(run.NewFiles[0]))(t))
		whole := strings.Count(file, "a plain")
		if pared := strings.Count(file, "\n") - whole; pared != c.pared || whole != c.whole || (run.Stress > 0) != (c.pared > 0) {
			t.Errorf("%s: %d are pared and %d whole, with a stress of %v", name, pared, whole, run.Stress)
		}
	}
}

func TestACorrectionIsNotPared(t *testing.T) {
	a := apptest.Open(t, "gate.nli_model=", "style.language=en")
	check(t, a.Styles.Declare(t.Context(), "s", nil))
	pairs := append(written("s", schemas.OriginTeacher, "thy", 1000), schemas.Pair{Style: "s", Origin: schemas.OriginEdited, Neutral: "Hello.", Stylized: "Well met."})
	run := apptest.Must(a.Train.LaidOut(t.Context(), t.TempDir(), schemas.Checkpoint{Model: "s"}, pairs))(t)
	if run.Stress == 0 || len(run.New) != 1 || run.New[0].Neutral != "Hello." {
		t.Errorf("with a stress of %v, the run lists %+v", run.Stress, run.New)
	}
}
