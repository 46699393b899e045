// Package sums describes files by their sizes and SHA-256 sums.
package sums

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/schemas"
)

// Folder describes all the files of a folder.
func Folder(folder string) (files []schemas.File, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := File(folder, ".", path)
		files = append(files, file)
		return err
	})
	return files, err
}

// File describes one file of a folder that lies in root. It follows no link out of root.
func File(root, folder, path string) (schemas.File, error) {
	file, err := os.OpenInRoot(root, filepath.Join(folder, path))
	if err != nil {
		return schemas.File{}, err
	}
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	return schemas.File{Path: path, Size: size, SHA256: hex.EncodeToString(sum.Sum(nil))}, errors.Join(err, file.Close())
}
