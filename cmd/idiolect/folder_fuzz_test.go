package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/internal/model/sums"
	"github.com/idiolect/idiolect/schemas"
)

// releasedExport unpacks the model that release 109caa6 exported.
func releasedExport(t testing.TB) string {
	dir := t.TempDir()
	check(t, exec.Command("tar", "--extract", "--gzip", "--file", "testdata/release/109caa6.tar.gz", "--directory", dir, "exported").Run())
	return filepath.Join(dir, "exported")
}

// tamper replaces one of the generator's files, and mends the sums.
func tamper(t testing.TB, folder, name string, content []byte) {
	p, err := portable.ReadPacking(folder)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "generator", name), content, 0o600))
	p.Generator.Files, err = sums.Folder(filepath.Join(folder, "generator"))
	check(t, err)
	check(t, p.Write(folder))
}

func FuzzModelFolder(f *testing.F) {
	original, names := releasedExport(f), []string{"model.json", "tokenizer.json"}
	for i, name := range names {
		content, err := os.ReadFile(filepath.Join(original, "generator", name))
		check(f, err)
		f.Add(uint8(i), content)
		for _, field := range []string{"heads", "layers", "head_size", "pad_id", "eos_id", "max_output_tokens", "id"} {
			for _, lead := range []string{"-", "1", "214748364"} {
				if changed := strings.Replace(string(content), `"`+field+`": `, `"`+field+`": `+lead, 1); changed != string(content) {
					f.Add(uint8(i), []byte(changed))
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		folder := t.TempDir()
		check(t, os.CopyFS(folder, os.DirFS(original)))
		tamper(t, folder, names[int(which)%len(names)], content)
		model, err := portable.Open(t.Context(), folder, config.Models{}, config.Protect{}, io.Discard)
		if err != nil {
			return
		}
		defer func() { check(t, model.Close()) }()
		// A tokenizer may still name a token that the graphs lack, which fails only the request that has it.
		results, err := model.Transfer(t.Context(), []schemas.TransferRequest{{Text: "You have the red horse."}, {Text: "No.", Beams: 2}})
		if which%2 == 0 && (err != nil || results[0].Error+results[1].Error != "") {
			t.Errorf("it was accepted, and gives %+v, %v", results, err)
		}
	})
}

func TestAFolderIsCheckedAndRunBeforeItIsAccepted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	heads := func(lead string) func(string) {
		return func(folder string) {
			manifest := u.read(filepath.Join(folder, "generator", "model.json"))
			tamper(t, folder, "model.json", []byte(strings.Replace(manifest, `"heads": `, `"heads": `+lead, 1)))
		}
	}
	for hint, spoil := range map[string]func(folder string){
		"sizes that no model has": heads("214748364"),
		"does not run":            heads("1"),
		"is no part of":           func(folder string) { u.write(filepath.Join(folder, "generator", "words.txt"), "a\n") },
		"is a link": func(folder string) {
			inside, outside := filepath.Join(folder, "generator"), filepath.Join(t.TempDir(), "generator")
			check(t, os.Rename(inside, outside))
			check(t, os.Symlink(outside, inside))
		},
	} {
		folder := releasedExport(t)
		spoil(folder)
		u.fails(1, hint, "import", "model", folder, "--style", "salt")
		u.fails(1, hint, "transfer", "--model", folder, "Hello.")
	}
}

func TestAnExportServesOnAMachineWithoutPython(t *testing.T) {
	t.Parallel()
	u, folder := newUser(t), filepath.Join(t.TempDir(), "model")
	u.run("import", "model", releasedExport(t), "--style", "salt")
	u.run("export", "model", "--style", "salt", "--format", "onnx", "--output", folder)
	want := u.run("transfer", "--style", "salt", "You have the red horse.")

	u.env = append(u.env, "PATH="+t.TempDir(), "IDIOLECT_CACHE="+t.TempDir())
	library := filepath.Join(folder, assets.RuntimeFile)
	genuine := u.read(library)
	u.write(library, genuine+" ")
	u.fails(1, "onnx.library", "transfer", "--model", folder, "Hello.")
	u.write(library, genuine)
	if got := u.run("transfer", "--model", folder, "You have the red horse."); got != want {
		t.Errorf("it writes %q, for %q", got, want)
	}
}
