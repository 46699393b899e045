package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Files replaces each folder with the files in it whose endings are known, in order of name, and counts the others.
// Hidden ones are in neither.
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
			switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err != nil:
				return err
			case hidden || entry.IsDir():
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
	end := ending(path)
	return err == nil && info.Mode().IsRegular() && (end == ".txt" || end == ".text" || formatOfEnding[end] != "")
}
