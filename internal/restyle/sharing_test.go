package restyle

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

// testSharing has more adapters at once than a step takes, with searches of different widths and lengths, so that they join and leave at any step.
func testSharing(t *testing.T, weights, dir string) {
	other := trainertest.Train(t, pytorch.Job{Kind: pytorch.Generator, Base: weights, New: trainertest.Pairs(24), Epochs: 2, LearningRate: 0.005})
	m, err := inference.ReadManifest(dir, "generator")
	check(t, err)
	graph := t.TempDir()
	check(t, inference.ConvertBase(t.Context(), weights, m.BaseSHA256, graph))
	base, err := inference.LoadBase(graph)
	check(t, err)
	defer func() { check(t, base.Close()) }()
	shared := Bases(func(string) (*inference.Base, func() error, error) { return base, func() error { return nil }, nil }).Engine

	var searches []func() [][]inference.Hypothesis
	var alone [][][]inference.Hypothesis
	for i := range 7 {
		a := load(t, []string{dir, other}[i%2], shared).student.(adapter)
		searches = append(searches, func() [][]inference.Hypothesis {
			found, err := a.model.Generate(t.Context(), adapterSources(a)[:1+i/2], inference.Decoding{Beams: i / 2})
			if err != nil {
				t.Error(err)
			}
			return found
		})
		alone = append(alone, searches[i]())
	}
	if reflect.DeepEqual(alone[0], alone[1]) {
		t.Fatal("the two adapters are alike")
	}
	var asking sync.WaitGroup
	for i, search := range searches {
		asking.Go(func() {
			for range 10 {
				if got := search(); !reflect.DeepEqual(got, alone[i]) {
					t.Errorf("search %d finds %v among others, and %v alone", i, got, alone[i])
					return
				}
			}
		})
	}
	asking.Wait()

	path := filepath.Join(other, inference.AdapterFile)
	file, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, slices.Concat(file[:len(file)-2], []byte{0xc0, 0x7f}), 0o600)) // NaN in bf16
	_, err = Load(other, shared)
	wantError(t, err, "weights that no training gives")
}
