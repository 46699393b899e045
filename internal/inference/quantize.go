package inference

import (
	"math"
	"slices"
)

const (
	// rotated is how many neighbouring channels are mixed. A few of a language model's channels are thirty times the rest, which
	// would be rounded to almost nothing beside them. A Hadamard rotation of both weights and activations spreads them out
	// and keeps the product, as in QuaRot (Ashkboos and others, 2024).
	rotated = 32
	// x86 processors without VNNI add two products in 16 bits, which overflows with weights beyond this.
	weightRange = 63
)

// rotate multiplies each block of channels by the Hadamard matrix, in place.
func rotate(values []float32) {
	unit := float32(1 / math.Sqrt(rotated))
	for at := 0; at < len(values); at += rotated {
		block := (*[rotated]float32)(values[at:])
		for half := 1; half < rotated; half *= 2 {
			for start := 0; start < rotated; start += 2 * half {
				for i := start; i < start+half; i++ {
					block[i%rotated], block[(i+half)%rotated] = block[i%rotated]+block[(i+half)%rotated], block[i%rotated]-block[(i+half)%rotated]
				}
			}
		}
		for i := range block {
			block[i] *= unit
		}
	}
}

// hadamard is the matrix of rotate.
func hadamard() []float32 {
	matrix := make([]float32, rotated*rotated)
	for i := range rotated {
		matrix[i*rotated+i] = 1
	}
	rotate(matrix)
	return matrix
}

// quantize rotates, in place, a matrix that has a row for each output. It returns that in int8 with a column for each, and their scales.
func quantize(weights []float32, in int) (columns []int8, scales []float32) {
	rotate(weights)
	rounded := make([]int8, 0, len(weights))
	for row := range slices.Chunk(weights, in) {
		var peak uint32 // magnitudes are ordered as their bits are
		for _, w := range row {
			peak = max(peak, math.Float32bits(w)&math.MaxInt32)
		}
		scale := max(math.Float32frombits(peak)/weightRange, 1e-12)
		for _, w := range row {
			rounded = append(rounded, int8(math.RoundToEven(float64(w/scale))))
		}
		scales = append(scales, scale)
	}
	return transposed(rounded, in), scales
}

// inBF16 keeps the upper half of each value, rounded.
func inBF16(values []float32) []uint16 {
	halves := make([]uint16, len(values))
	for i, value := range values {
		halves[i] = uint16((math.Float32bits(value) + 0x8000) >> 16)
	}
	return halves
}

// transposed takes a matrix whose rows have a width. It goes through a band of them at a time, which stays in the processor's cache.
func transposed[T any](matrix []T, width int) []T {
	const band = 8
	turned, height := make([]T, len(matrix)), len(matrix)/width
	for top := 0; top < height; top += band {
		for column := range width {
			for row := top; row < min(height, top+band); row++ {
				turned[column*height+row] = matrix[row*width+column]
			}
		}
	}
	return turned
}
