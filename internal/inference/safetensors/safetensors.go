// Package safetensors reads the floating-point tensors of a model's folder, one at a time.
package safetensors

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// mostHeaderBytes is the format's own limit.
const mostHeaderBytes = 100 << 20

// Folder is the tensors of all its .safetensors files. It is safe for concurrent use.
type Folder struct {
	files   []*os.File
	tensors map[string]entry
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
	data    *io.SectionReader
}

// Open reads only the headers.
func Open(dir string) (*Folder, error) {
	names, _ := fs.Glob(os.DirFS(dir), "[^.]*.safetensors") // macOS puts hidden namesakes beside copied files
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no safetensors weights", dir)
	}
	f := &Folder{tensors: map[string]entry{}}
	for _, name := range names {
		if err := f.add(filepath.Join(dir, name)); err != nil {
			return nil, errors.Join(fmt.Errorf("read %s: %w", filepath.Join(dir, name), err), f.Close())
		}
	}
	return f, nil
}

func (f *Folder) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	f.files = append(f.files, file)
	var size int64
	var header map[string]entry
	if err := binary.Read(file, binary.LittleEndian, &size); err != nil {
		return err
	} else if err := json.NewDecoder(io.LimitReader(file, min(size, mostHeaderBytes))).Decode(&header); err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	for name, e := range header {
		if e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] || e.Offsets[1] > info.Size()-8-size {
			return fmt.Errorf("%s lies outside the file, which may have been cut short", name)
		}
		e.data = io.NewSectionReader(file, 8+size+e.Offsets[0], e.Offsets[1]-e.Offsets[0])
		f.tensors[name] = e
	}
	return nil
}

// Has reports whether there is a tensor of that name.
func (f *Folder) Has(name string) bool { return f.tensors[name].Type != "" }

// Read returns the values of a tensor that must have the shape.
func (f *Folder) Read(name string, shape ...int) ([]float32, error) {
	e, count := f.tensors[name], 1
	if !slices.Equal(e.Shape, shape) {
		return nil, fmt.Errorf("the weights have no %s of the shape %v", name, shape)
	}
	for _, n := range shape {
		count *= n
	}
	width := map[string]int{"BF16": 2, "F16": 2, "F32": 4}[e.Type]
	if width == 0 || int64(count*width) != e.data.Size() {
		return nil, fmt.Errorf("%s is %d bytes of %s, and must be %d values of BF16, F16 or F32", name, e.data.Size(), e.Type, count)
	}
	raw, values := make([]byte, count*width), make([]float32, count)
	if _, err := e.data.ReadAt(raw, 0); err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	switch e.Type {
	case "BF16":
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	case "F16":
		for i := range values { // the product moves the exponent to its wider range
			half := uint32(binary.LittleEndian.Uint16(raw[2*i:]))
			values[i] = math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
		}
	default:
		_, _ = binary.Decode(raw, binary.LittleEndian, values) // the lengths agree
	}
	return values, nil
}

// Sum is the SHA-256 of the files, one after another in the order of their names.
func (f *Folder) Sum() (string, error) {
	sum := sha256.New()
	for _, file := range f.files {
		if _, err := io.Copy(sum, io.NewSectionReader(file, 0, math.MaxInt64)); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// Close closes the files.
func (f *Folder) Close() (err error) {
	for _, file := range f.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
