package corpus

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// Source is a row's place as lineage records it, such as 2023@5f2c01/diary.txt:12.
func (r Row) Source() string {
	return strings.ToValidUTF8(Place{r.Folder + filepath.Base(r.File), r.Line}.String(), "?")
}

// FileSource is what the sources of a file's rows have before their lines.
func FileSource(path string) string {
	return strings.ToValidUTF8(folderOf(path)+filepath.Base(path), "?")
}

// folderOf tells a file's folder from any other by its name and a hash of its path, which keeps the machine's other folders to itself.
func folderOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	folder := filepath.Dir(path)
	return fmt.Sprintf("%s@%.3x/", strings.Trim(filepath.Base(folder), "/"), sha256.Sum256([]byte(folder)))
}
