package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/skirmish/skirmish/kit/policy/internal/onnx"
)

type compileFunc func(c *compiler, n onnx.Node, in []Tensor) (Tensor, error)

var operators = map[string]struct {
	fewest, most int // inputs
	compile      compileFunc
}{
	"Add":      {2, 2, func(c *compiler, _ onnx.Node, in []Tensor) (Tensor, error) { return c.add(in[0], in[1]) }},
	"Concat":   {1, math.MaxInt, compileConcat},
	"Flatten":  {1, 1, compileFlatten},
	"Gemm":     {2, 3, compileGemm},
	"Identity": {1, 1, func(_ *compiler, _ onnx.Node, in []Tensor) (Tensor, error) { return in[0], nil }},
	"MatMul":   {2, 2, compileMatMul},
	"Relu":     {1, 1, elementwise(relu)},
	"Sigmoid":  {1, 1, elementwise(sigmoid)},
	"Softmax":  {1, 1, compileSoftmax},
	"Tanh":     {1, 1, elementwise(tanh)},
}

func elementwise(k kernel) compileFunc {
	return func(c *compiler, _ onnx.Node, in []Tensor) (Tensor, error) {
		return c.emit(in[0].Shape, 1, k, in[0], in[0]), nil
	}
}

func attribute[T any](attributes map[string]T, name string, fallback T) T {
	if v, ok := attributes[name]; ok {
		return v
	}
	return fallback
}

// axis reads the attribute of that name, which may count from the end, and is at most highest.
func axis(n onnx.Node, fallback int64, t Tensor, highest int) (int, error) {
	written, rank := attribute(n.Ints, "axis", fallback), int64(len(t.Shape))
	if written < -rank || written > int64(highest) {
		return 0, fmt.Errorf("the shape %v has no axis %d", t.Shape, written)
	}
	if written < 0 {
		written += rank
	}
	return int(written), nil
}

func product(shape []int) int {
	size := 1
	for _, length := range shape {
		size *= length
	}
	return size
}

func (t Tensor) reshaped(shape ...int) Tensor {
	t.Shape = shape
	return t
}

func compileFlatten(_ *compiler, n onnx.Node, in []Tensor) (Tensor, error) {
	t := in[0]
	at, err := axis(n, 1, t, len(t.Shape))
	return t.reshaped(product(t.Shape[:at]), product(t.Shape[at:])), err
}

func compileConcat(c *compiler, n onnx.Node, in []Tensor) (Tensor, error) {
	all := in[0]
	at, err := axis(n, 1, all, len(all.Shape)-1)
	if err != nil {
		return all, err
	}
	for _, next := range in[1:] {
		if len(next.Shape) != len(all.Shape) || !slices.Equal(all.Shape[:at], next.Shape[:at]) || !slices.Equal(all.Shape[at+1:], next.Shape[at+1:]) {
			return all, fmt.Errorf("cannot join %v and %v on axis %d", all.Shape, next.Shape, at)
		}
		shape := slices.Clone(all.Shape)
		shape[at] += next.Shape[at]
		joined := c.emit(shape, 1, interleave(product(all.Shape[at:]), product(next.Shape[at:])), all, next)
		joined.Probabilities = all.Probabilities && next.Probabilities
		all = joined
	}
	return all, nil
}

func compileSoftmax(c *compiler, n onnx.Node, in []Tensor) (Tensor, error) {
	// Before opset 13, Softmax spanned its axis and all after it.
	t, spans, fallback := in[0], c.opset < 13, int64(-1)
	if spans {
		fallback = 1
	}
	at, err := axis(n, fallback, t, len(t.Shape)-1)
	if err != nil {
		return t, err
	}
	length, stride := t.Shape[at], product(t.Shape[at+1:])
	if spans {
		length, stride = length*stride, 1
	}
	out := c.emit(t.Shape, 1, softmax(length, stride), t, t)
	out.Probabilities = true
	return out, nil
}

func compileMatMul(c *compiler, _ onnx.Node, in []Tensor) (Tensor, error) {
	a, b := in[0], in[1]
	if len(a.Shape) == 0 || len(b.Shape) == 0 || len(b.Shape) > 2 {
		return a, fmt.Errorf("cannot multiply %v by %v: the second must be a vector or one matrix", a.Shape, b.Shape)
	}
	if len(b.Shape) == 2 {
		return c.multiply(a, b)
	}
	out, err := c.multiply(a, b.reshaped(b.size, 1))
	return out.reshaped(a.Shape[:len(a.Shape)-1]...), err
}

func compileGemm(c *compiler, n onnx.Node, in []Tensor) (Tensor, error) {
	a, b := in[0], in[1]
	if len(a.Shape) != 2 || len(b.Shape) != 2 {
		return a, fmt.Errorf("it needs two matrices, not %v and %v", a.Shape, b.Shape)
	}
	if n.Ints["transA"] != 0 {
		a = c.transpose(a)
	}
	if n.Ints["transB"] != 0 {
		b = c.transpose(b)
	}
	out, err := c.multiply(a, b)
	if err != nil {
		return out, err
	}
	if out = c.scale(out, attribute(n.Floats, "alpha", 1)); len(in) == 2 {
		return out, nil
	}
	sum, err := c.add(out, c.scale(in[2], attribute(n.Floats, "beta", 1)))
	if err == nil && !slices.Equal(sum.Shape, out.Shape) {
		err = fmt.Errorf("the bias %v does not fit the product %v", in[2].Shape, out.Shape)
	}
	return sum, err
}

// multiply multiplies each row of a by the matrix.
func (c *compiler) multiply(a, matrix Tensor) (Tensor, error) {
	last := len(a.Shape) - 1
	if a.Shape[last] != matrix.Shape[0] {
		return a, fmt.Errorf("%d numbers reach a layer that takes %d", a.Shape[last], matrix.Shape[0])
	}
	return c.emit(slices.Concat(a.Shape[:last], matrix.Shape[1:]), a.Shape[last], multiply(matrix.Shape[1]), a, matrix), nil
}

func (c *compiler) transpose(t Tensor) Tensor {
	shape := []int{t.Shape[1], t.Shape[0]}
	return c.emit(shape, 1, gather(shape, []int{1, t.Shape[1]}), t, t)
}

func (c *compiler) scale(t Tensor, factor float32) Tensor {
	if factor == 1 {
		return t
	}
	return c.emit(t.Shape, 1, scale(factor), t, t)
}

// add broadcasts as NumPy does.
func (c *compiler) add(a, b Tensor) (Tensor, error) {
	shape := make([]int, max(len(a.Shape), len(b.Shape)))
	x, y := a.padded(len(shape)), b.padded(len(shape))
	for i := range shape {
		if shape[i] = max(x.Shape[i], y.Shape[i]); x.Shape[i] != y.Shape[i] && min(x.Shape[i], y.Shape[i]) != 1 {
			return a, fmt.Errorf("cannot add %v and %v", a.Shape, b.Shape)
		}
	}
	return c.emit(shape, 1, add, c.stretch(x, shape), c.stretch(y, shape)), nil
}

// padded puts dimensions of length one in front, up to the rank.
func (t Tensor) padded(rank int) Tensor {
	return t.reshaped(append(slices.Repeat([]int{1}, rank-len(t.Shape)), t.Shape...)...)
}

// stretch repeats t along its dimensions of length one.
func (c *compiler) stretch(t Tensor, shape []int) Tensor {
	if slices.Equal(t.Shape, shape) {
		return t
	}
	strides := make([]int, len(shape))
	for i, length := range t.Shape {
		if length > 1 {
			strides[i] = product(t.Shape[i+1:])
		}
	}
	return c.emit(shape, 1, gather(shape, strides), t, t)
}
