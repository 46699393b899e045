package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/idiolect/idiolect/internal/text/voices"
)

// Files replaces each folder with the files in it whose endings are known, in order of name, and counts the others.
// Hidden ones are in neither, nor are those of a program's export that hold no words.
func Files(paths []string) (files []string, others int, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err == nil && !info.IsDir() {
			files = append(files, path)
			continue
		} else if err != nil {
			return nil, 0, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch hidden := name != "." && (strings.HasPrefix(filepath.Base(name), ".") || strings.HasPrefix(filepath.Base(name), "~$")); { // which is Word's lock
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err != nil:
				return err
			case hidden:
			case entry.IsDir():
				if format, parts := voices.Export(os.DirFS(path), name); format != nil && !format.Raw {
					for _, part := range parts {
						files = append(files, filepath.Join(path, part))
					}
					return fs.SkipDir
				}
			case readable(filepath.Join(path, name)):
				files = append(files, filepath.Join(path, name))
			default:
				others++
			}
			return nil
		})
		if err != nil {
			return nil, 0, fmt.Errorf("cannot read the folder %s: %w", path, err)
		}
	}
	return files, others, nil
}

func readable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (byEnding(path).Read != "" || filepath.Base(path) == "mbox") // as Apple Mail names it
}

// Give tells the cast what the run was given, so that it knows which files were only found in a folder.
func (c *Cast) Give(paths []string) {
	c.given = map[string]bool{"stdin": true}
	for _, path := range paths {
		c.given[path] = true
		_, parts := voices.Export(os.DirFS(path), ".")
		for _, part := range parts {
			c.given[filepath.Join(path, part)] = true
		}
	}
}
