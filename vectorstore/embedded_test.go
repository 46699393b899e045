package vectorstore

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func readJournal(t *testing.T, dir string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, journalName))
	check(t, err)
	return data
}

func replaceJournal(t *testing.T, dir string, data []byte) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, journalName), data, 0o600))
}

// twoWrites returns a store's file after upserting point 0, and after point 1 too.
func twoWrites(t *testing.T, dir string) (first, both []byte) {
	t.Helper()
	s := mustOpen(t, embeddedIn(dir))
	check(t, s.Upsert(t.Context(), points(0, 1)))
	first = readJournal(t, dir)
	check(t, s.Upsert(t.Context(), points(1, 2)))
	check(t, s.Close())
	return first, readJournal(t, dir)
}

func TestTornTailIsDropped(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	dir := t.TempDir()
	first, both := twoWrites(t, dir)
	for cut := len(first); cut < len(both); cut += 5 {
		// A kill leaves a short file; a power cut can leave zeros of the full length.
		for _, torn := range [][]byte{both[:cut], slices.Concat(both[:cut], make([]byte, len(both)-cut))} {
			replaceJournal(t, dir, torn)
			s := mustOpen(t, embeddedIn(dir))
			wantPoints(t, s, Filter{}, points(0, 1))
			if !bytes.Equal(readJournal(t, dir), first) {
				t.Fatalf("cut at %d: the tail is still there", cut)
			}
			check(t, s.Upsert(t.Context(), points(1, 2)))
			check(t, s.Close())
			if !bytes.Equal(readJournal(t, dir), both) {
				t.Fatalf("cut at %d: writing again gave another file", cut)
			}
		}
	}
}

func TestDamageIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	first, both := twoWrites(t, dir)
	for at := range first {
		damaged := slices.Clone(both)
		damaged[at] ^= 0x10
		replaceJournal(t, dir, damaged)
		_, err := OpenEmbedded(dir, testSpace)
		switch {
		case at < len(journalMagic):
			wantError(t, err, dir, "not an idiolect vector file")
		case at < len(journalMagic)+4:
			wantError(t, err, dir, "newer idiolect", "upgrade")
		default:
			wantError(t, err, dir, "damaged", "backup")
		}
		if !bytes.Equal(readJournal(t, dir), damaged) {
			t.Fatalf("byte %d: the file was changed", at)
		}
	}
	replaceJournal(t, dir, nil)
	_, err := OpenEmbedded(dir, testSpace)
	wantError(t, err, "not an idiolect vector file")
}

func TestUnchangedPointsAreNotWrittenAgain(t *testing.T) {
	dir := t.TempDir()
	_, before := twoWrites(t, dir)
	s := mustOpen(t, embeddedIn(dir))
	check(t, s.Upsert(t.Context(), points(0, 2)))
	check(t, s.Scan(t.Context(), Filter{}, func(p Point) error { return s.Upsert(t.Context(), []Point{p}) }))
	if after := readJournal(t, dir); len(after) != len(before) {
		t.Errorf("the file grew from %d to %d bytes", len(before), len(after))
	}
}

func TestOpeningDropsSupersededPoints(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, embeddedIn(dir))
	p := point(0)
	for i := range 10 {
		p.Text = fmt.Sprint("revision ", i)
		check(t, s.Upsert(t.Context(), []Point{p}))
	}
	check(t, s.Close())
	s = mustOpen(t, embeddedIn(dir))
	if n := bytes.Count(readJournal(t, dir), []byte("revision")); n != 1 {
		t.Errorf("the file holds %d revisions", n)
	}
	check(t, s.Upsert(t.Context(), points(1, 2)))
	check(t, s.Close())
	wantPoints(t, mustOpen(t, embeddedIn(dir)), Filter{}, []Point{p, point(1)})
}

// A faultyFile fails the chosen operations. A failing write gets halfway.
type faultyFile struct {
	journalFile
	write, sync, truncate bool
}

func (f *faultyFile) WriteAt(data []byte, offset int64) (int, error) {
	if !f.write {
		return f.journalFile.WriteAt(data, offset)
	}
	n, err := f.journalFile.WriteAt(data[:len(data)/2], offset)
	return n, errors.Join(err, syscall.ENOSPC)
}

func (f *faultyFile) Sync() error {
	if f.sync {
		return syscall.ENOSPC
	}
	return f.journalFile.Sync()
}

func (f *faultyFile) Truncate(size int64) error {
	if f.truncate {
		return syscall.EIO
	}
	return f.journalFile.Truncate(size)
}

func TestFailedWriteLeavesNoTrace(t *testing.T) {
	_, want := twoWrites(t, t.TempDir())
	for name, faulty := range map[string]*faultyFile{
		"write":              {write: true},
		"sync":               {sync: true},
		"write and truncate": {write: true, truncate: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := mustOpen(t, embeddedIn(dir))
			check(t, s.Upsert(t.Context(), points(0, 1)))
			j := s.(*embedded).journal
			faulty.journalFile, j.file = j.file, faulty
			wantError(t, s.Upsert(t.Context(), points(1, 20)), syscall.ENOSPC.Error())
			wantPoints(t, s, Filter{}, points(0, 1))

			j.file = faulty.journalFile
			check(t, s.Upsert(t.Context(), points(1, 2)))
			if !bytes.Equal(readJournal(t, dir), want) {
				t.Error("the file differs from one that saw no failure")
			}
		})
	}
}

const writerDir = "IDIOLECT_TEST_VECTOR_WRITER"

// TestKilledWriter runs itself as a second process that upserts until killed,
// printing a line for each acknowledged point.
func TestKilledWriter(t *testing.T) {
	if dir := os.Getenv(writerDir); dir != "" {
		s := mustOpen(t, embeddedIn(dir))
		for n := 0; ; n++ {
			check(t, s.Upsert(t.Context(), points(n, n+1)))
			fmt.Println(n)
		}
	}
	dir := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledWriter$")
	writer.Env = append(os.Environ(), writerDir+"="+dir)
	output, err := writer.StdoutPipe()
	check(t, err)
	check(t, writer.Start())
	acknowledged := 0
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if acknowledged++; acknowledged == 30 {
			_, err := OpenEmbedded(dir, testSpace)
			wantError(t, err, dir, "another process")
			check(t, writer.Process.Kill())
		}
	}
	wantError(t, writer.Wait(), "killed")

	s := mustOpen(t, embeddedIn(dir))
	count, err := s.Count(t.Context(), Filter{})
	check(t, err)
	if count < acknowledged {
		t.Fatalf("%d points were acknowledged and %d are left", acknowledged, count)
	}
	wantPoints(t, s, Filter{}, points(0, count))
}

func BenchmarkEmbeddedSearch(b *testing.B) {
	space := Space{Embedder: "test/embedder", Dimensions: 384}
	s, err := OpenEmbedded(b.TempDir(), space)
	check(b, err)
	defer func() { check(b, s.Close()) }()
	all := points(0, 20000)
	var queries [][]float32
	for i := range all {
		all[i].Vector = slices.Repeat(all[i].Vector, 21)[:space.Dimensions]
		queries = append(queries, all[i].Vector)
	}
	check(b, s.Upsert(b.Context(), all))
	for b.Loop() {
		_, err := s.Search(b.Context(), Filter{}, queries[:32], 8)
		check(b, err)
	}
}

func TestADeletionSurvivesACrashAndThenLeavesTheFile(t *testing.T) {
	dir, crashed := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	s := mustOpen(t, embeddedIn(dir))
	check(t, s.Upsert(t.Context(), points(0, 4)))
	check(t, s.Delete(t.Context(), "sentence", []string{point(0).ID, point(2).ID}))
	check(t, s.Upsert(t.Context(), points(2, 3)))
	check(t, os.CopyFS(crashed, os.DirFS(dir)))
	check(t, s.Close())
	wantPoints(t, mustOpen(t, embeddedIn(crashed)), Filter{}, points(1, 4))
	for _, folder := range []string{dir, crashed} {
		if data, err := os.ReadFile(filepath.Join(folder, journalName)); err != nil || strings.Contains(string(data), point(0).Text) {
			t.Errorf("the text is still in %s: %v", folder, err)
		}
	}
}
