package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func checkFolders(u *user, plain, styled string) {
	t, top := u.t, u.t.TempDir()
	in, out, outside := filepath.Join(top, "in"), filepath.Join(top, "out"), u.write(filepath.Join(top, "outside.txt"), plain)
	files := map[string]struct {
		text, want string
		mode       fs.FileMode
	}{
		"private.txt": {plain, styled, 0o600}, "run.sh": {plain, plain, 0o755}, "CMakeLists.txt": {plain, plain, 0o644},
		"package.json": {`{"description": "` + plain + `"}`, `{"description": "` + plain + `"}`, 0o644},
		"a.mdx":        {"# " + plain + "\n\n" + plain, "# " + plain + "\n\n" + styled, 0o644},
		"in/b.md":      {"[1](../a.mdx#" + strings.ReplaceAll(plain, " ", "-") + ")", "[1](../a.mdx#" + strings.ReplaceAll(plain, " ", "-") + ")", 0o640},
	}
	for name, f := range files {
		check(t, os.Chmod(u.write(filepath.Join(in, name), f.text), f.mode))
	}
	check(t, os.Symlink(outside, filepath.Join(in, "link.txt")))
	u.fails(1, "over the input itself", "transfer", "--style", "pirate", "--input", in, "--output", top)
	check(t, os.Mkdir(out, 0o700))
	check(t, os.Symlink(outside, filepath.Join(out, "private.txt")))
	for _, to := range []string{out, in} {
		u.run("transfer", "--style", "pirate", "--input", in, "--output", to)
		for name, f := range files {
			if info, err := os.Lstat(filepath.Join(to, name)); err != nil || info.Mode() != f.mode || u.read(filepath.Join(to, name)) != f.want {
				t.Errorf("%s is %v with %q: %v", name, info, u.read(filepath.Join(to, name)), err)
			}
		}
		if target, _ := os.Readlink(filepath.Join(to, "link.txt")); target != outside || u.read(outside) != plain {
			t.Errorf("the link leads to %q, and the file outside has %q", target, u.read(outside))
		}
	}
}

func checkReview(u *user, plain, styled string) {
	const foreign, edit = "Где твои деньги?", "My own words, these be."
	t, second := u.t, u.rows[2].Neutral
	in := u.write(filepath.Join(t.TempDir(), "guide.md"), "- "+plain+" "+second+"\n\n"+foreign+"\n")
	out := filepath.Join(filepath.Dir(in), "out.md")
	diff := u.run("transfer", "--style", "pirate", "--input", in, "--output", out, "--diff")
	if strings.Count(diff, "  changed  ") != 2 || !strings.Contains(diff, "+}") || !strings.HasSuffix(diff, "  stays      "+foreign+"\n") || !strings.Contains(u.read(out), styled) {
		t.Errorf("the diff is\n%s", diff)
	}
	edited := "- " + edit + " " + second + "\n\n" + foreign + "\n"
	u.fails(1, "no such passage", "correct", "--style", "pirate", "--input", in, "--output", u.write(out, edited+"\nA paragraph of my own.\n"))
	if got := u.run("transfer", "--style", "pirate", "--input", in); got != edited {
		t.Errorf("a second run gives %q", got)
	}
	if got := u.run("transfer", "--style", "pirate", "<b>"+plain+"</b> "+second); got != "<b>"+edit+"</b> "+second+"\n" {
		t.Errorf("elsewhere the sentences become %q", got)
	}
	if pairs := u.run("export", "pairs", "--style", "pirate"); !strings.Contains(pairs, edit) {
		t.Error("the edit is no pair")
	}
	u.fails(1, "{count}", "correct", "--style", "pirate", "You have {count} keys.", "Ye have keys.")
	u.run("correct", "--style", "pirate", "--withdraw", plain)
	u.run("correct", "--style", "pirate", "--withdraw", second)
}
