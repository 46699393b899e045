package pytorch

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
)

// PairFile is one of a job's NewFiles or EarlierFiles, while it is written. Close reports its first error.
type PairFile struct {
	file   *os.File
	buffer *bufio.Writer
	err    error
}

// CreatePairFile starts one, in place of any that is there.
func CreatePairFile(path string) *PairFile {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return &PairFile{file, bufio.NewWriter(file), err}
}

// Add writes a pair as one line.
func (f *PairFile) Add(pair Pair) {
	if f.err == nil {
		f.err = json.NewEncoder(f.buffer).Encode(pair)
	}
}

// Close finishes the file.
func (f *PairFile) Close() error {
	if f.file == nil {
		return f.err
	}
	return errors.Join(f.err, f.buffer.Flush(), f.file.Close())
}
