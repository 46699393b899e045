package inference

import (
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// operand is an input or output of a graph.
type operand interface {
	// lend wraps the operand's memory in a value that the caller must destroy.
	lend() (ort.Value, error)
}

type element interface{ int8 | int32 | int64 | float32 }

// tensor lives in Go memory and is lent to the runtime for one run at a time, so it needs no freeing.
type tensor[T element] struct {
	shape ort.Shape
	data  []T
}

func newTensor[T element](shape ...int) *tensor[T] {
	t := &tensor[T]{}
	t.resize(shape...)
	return t
}

// tensorOf wraps data.
func tensorOf[T element](data []T, shape ...int) *tensor[T] {
	t := &tensor[T]{data: data}
	t.resize(shape...)
	return t
}

func (t *tensor[T]) lend() (ort.Value, error) { return ort.NewTensor(t.shape, t.data) }

// resize changes the shape, reusing the memory when it can. The contents are then undefined.
func (t *tensor[T]) resize(shape ...int) {
	t.shape = t.shape[:0]
	size := 1
	for _, n := range shape {
		t.shape = append(t.shape, int64(n))
		size *= n
	}
	if size > cap(t.data) {
		t.data = make([]T, max(size, 2*cap(t.data))) // a cache grows at every step
	}
	t.data = t.data[:size]
}

// row returns the data at one index of the first axis.
func (t *tensor[T]) row(i int) []T {
	size := len(t.data) / int(t.shape[0])
	return t.data[i*size : (i+1)*size]
}

// gather replaces the tensor with the given rows of from. The two may be the same tensor if rows
// is strictly increasing.
func (t *tensor[T]) gather(from *tensor[T], rows []int) {
	size := len(from.data) / int(from.shape[0])
	data := slices.Grow(t.data[:0], size*len(rows))
	for _, i := range rows {
		data = append(data, from.row(i)...)
	}
	t.data, t.shape = data, append(ort.Shape{int64(len(rows))}, from.shape[1:]...)
}
