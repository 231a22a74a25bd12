package graph

import (
	"math"
	"slices"
)

// Tensor is a value in the graph: a constant, or a stretch of the buffer.
type Tensor struct {
	Name          string
	Shape         []int
	Probabilities bool // it comes from a Softmax

	size, offset int
	constant     []float32
}

// In returns the tensor's numbers, given the buffer.
func (t *Tensor) In(buffer []float32) []float32 {
	if t.constant != nil {
		return t.constant
	}
	return buffer[t.offset : t.offset+t.size : t.offset+t.size]
}

// kernel computes out from a and b, and changes neither.
type kernel func(out, a, b []float32)

type step struct {
	kernel    kernel
	out, a, b Tensor
}

// Program is a compiled graph. It is safe for concurrent use, with a buffer for each user.
type Program struct {
	Inputs, Outputs []Tensor
	Buffer          int // its length
	steps           []step
}

// Run computes the outputs from the inputs, which it leaves as they are.
func (p *Program) Run(buffer []float32) {
	for i := range p.steps {
		s := &p.steps[i]
		s.kernel(s.out.In(buffer), s.a.In(buffer), s.b.In(buffer))
	}
}

// NotFinite returns the index of the first NaN or infinity, or -1.
func NotFinite(values []float32) int {
	return slices.IndexFunc(values, func(v float32) bool { return !(-math.MaxFloat32 <= v && v <= math.MaxFloat32) })
}
