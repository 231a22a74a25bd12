// Package graph compiles an ONNX graph into a list of steps over one flat buffer.
// It owns what the operators mean. All shapes are fixed, and checked, when it compiles.
package graph

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/policy/internal/onnx"
)

const (
	// MinOpset is the oldest version of the operators that is implemented.
	MinOpset = 9
	// MaxOpset is the newest.
	MaxOpset = 17
	// MaxValues bounds the numbers that inputs and operators hold, and so memory.
	// It leaves room to rearrange all the weights of the largest file once.
	MaxValues = 1 << 24
	// MaxWork bounds the multiplications of one run, to some tens of milliseconds.
	MaxWork = 1 << 26
	// MaxRank bounds a tensor's dimensions. A batch of images has four.
	MaxRank = 8
)

// compiler keeps the first error in emitting steps, and emits none after it.
type compiler struct {
	Program
	opset        int64
	weights      map[string]onnx.Tensor
	tensors      map[string]Tensor
	values, work int
	err          error
}

// Compile compiles a model for a batch of one.
func Compile(m *onnx.Model) (*Program, error) {
	if err := supported(m); err != nil {
		return nil, err
	}
	c := &compiler{opset: m.Opset, weights: map[string]onnx.Tensor{}, tensors: map[string]Tensor{}}
	for _, w := range m.Weights {
		c.weights[w.Name] = w
	}
	for _, v := range m.Inputs {
		if _, ok := c.weights[v.Name]; ok {
			continue // older exporters list weights as inputs too
		}
		if err := c.input(v); err != nil {
			return nil, fmt.Errorf("input %q: %w", v.Name, err)
		}
	}
	for i, n := range m.Nodes {
		if err := c.node(n); err != nil {
			return nil, fmt.Errorf("node %d (%s %q): %w", i, n.Op, n.Name, err)
		}
	}
	for _, v := range m.Outputs {
		t, err := c.lookup(v.Name)
		if err == nil && t.constant != nil {
			t = c.detach(t)
		}
		if err = errors.Join(err, c.err); err != nil {
			return nil, fmt.Errorf("output %q: %w", v.Name, err)
		}
		t.Name = v.Name
		c.Outputs = append(c.Outputs, t)
	}
	if len(c.Inputs) == 0 || len(c.Outputs) == 0 {
		return nil, fmt.Errorf("the graph has %d inputs and %d outputs; it needs one of each", len(c.Inputs), len(c.Outputs))
	}
	program := c.Program
	return &program, nil
}

func supported(m *onnx.Model) error {
	refused := map[string]bool{}
	for _, n := range m.Nodes {
		if !onnx.Standard(n.Domain) {
			refused[n.Domain+"."+n.Op] = true
		} else if operators[n.Op].compile == nil {
			refused[n.Op] = true
		}
	}
	switch {
	case len(refused) > 0:
		return fmt.Errorf("unsupported operators %.60q; the supported ones are %s",
			slices.Sorted(maps.Keys(refused)), strings.Join(slices.Sorted(maps.Keys(operators)), ", "))
	case m.Opset == 0:
		return errors.New("the file is damaged or cut short: it names no opset")
	case m.Opset < MinOpset || m.Opset > MaxOpset:
		return fmt.Errorf("opset %d is outside %d to %d; export with opset_version=%[3]d", m.Opset, MinOpset, MaxOpset)
	}
	return nil
}

// sized checks a shape from the file.
func sized(name string, elementType int64, shape []int64) (Tensor, error) {
	t := Tensor{Name: name, size: 1}
	if elementType != onnx.Float {
		return t, fmt.Errorf("its element type is %d; only float32 (%d) is supported", elementType, onnx.Float)
	}
	if len(shape) > MaxRank {
		return t, fmt.Errorf("it has %d dimensions; the limit is %d", len(shape), MaxRank)
	}
	for _, length := range shape {
		if length < 1 || length > int64(MaxValues/t.size) {
			return t, fmt.Errorf("its shape %v must be fixed, apart from an input's batch, and hold 1 to %d numbers", shape, MaxValues)
		}
		t.Shape, t.size = append(t.Shape, int(length)), t.size*int(length)
	}
	return t, nil
}

func (c *compiler) input(v onnx.Value) error {
	if !v.HasShape {
		return errors.New("it has no shape")
	}
	shape := slices.Clone(v.Shape)
	if len(shape) > 0 && shape[0] == onnx.Dynamic {
		shape[0] = 1
	}
	t, err := sized(v.Name, v.Type, shape)
	if err != nil {
		return err
	}
	t.size = c.reserve(t.Shape)
	t = c.place(t)
	c.Inputs = append(c.Inputs, t)
	return errors.Join(c.err, c.define(v.Name, t))
}

func (c *compiler) define(name string, t Tensor) error {
	if _, taken := c.tensors[name]; taken {
		return fmt.Errorf("%q is defined twice", name)
	}
	c.tensors[name] = t
	return nil
}

func (c *compiler) lookup(name string) (Tensor, error) {
	if t, ok := c.tensors[name]; ok {
		return t, nil
	}
	w, ok := c.weights[name]
	if !ok {
		return Tensor{}, fmt.Errorf("nothing before it defines %q", name)
	}
	t, err := sized(name, w.Type, w.Shape)
	switch {
	case err != nil:
	case w.External:
		err = errors.New("they are in another file; export with external_data=False")
	case len(w.Data) != t.size:
		err = fmt.Errorf("there are %d numbers for the shape %v", len(w.Data), t.Shape)
	case NotFinite(w.Data) >= 0:
		err = fmt.Errorf("one is %v", w.Data[NotFinite(w.Data)])
	}
	if err != nil {
		return t, fmt.Errorf("weights %q: %w", name, err)
	}
	t.constant = w.Data
	return t, c.define(name, t)
}

func (c *compiler) node(n onnx.Node) error {
	op, names := operators[n.Op], n.Inputs
	if len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1] // an optional input that is left out
	}
	if len(names) < op.fewest || len(names) > op.most || len(n.Outputs) != 1 {
		return fmt.Errorf("it cannot have %d inputs and %d outputs", len(names), len(n.Outputs))
	}
	inputs := make([]Tensor, len(names))
	for i, name := range names {
		var err error
		if inputs[i], err = c.lookup(name); err != nil {
			return err
		}
	}
	out, err := op.compile(c, n, inputs)
	return errors.Join(c.err, err, c.define(n.Outputs[0], out))
}

// reserve counts a new tensor against MaxValues, and returns its size.
func (c *compiler) reserve(shape []int) int {
	size := 1
	for _, length := range shape {
		if length > (MaxValues-c.values)/size {
			c.err = fmt.Errorf("the model is too large: it holds more than %d numbers", MaxValues)
			return 0
		}
		size *= length
	}
	c.values += size
	return size
}

// place gives a tensor a stretch of the buffer.
func (c *compiler) place(t Tensor) Tensor {
	t.offset, t.constant = c.Buffer, nil
	c.Buffer += t.size
	return t
}

// emit adds a step that takes cost multiplications for each number of its result.
// If a and b are constants, it is taken now. A kernel of one argument gets it twice.
func (c *compiler) emit(shape []int, cost int, k kernel, a, b Tensor) Tensor {
	out := Tensor{Shape: shape, size: c.reserve(shape)}
	if c.err == nil && out.size > (MaxWork-c.work)/cost {
		c.err = fmt.Errorf("the model is too large: a run takes more than %d multiplications", MaxWork)
	}
	if c.err != nil {
		return out
	}
	c.work += out.size * cost
	if a.constant != nil && b.constant != nil {
		out.constant = make([]float32, out.size)
		k(out.constant, a.constant, b.constant)
		return out
	}
	out = c.place(out)
	c.steps = append(c.steps, step{k, out, a, b})
	return out
}

// detach copies a constant into the buffer, where a caller may change it without harm.
func (c *compiler) detach(t Tensor) Tensor {
	return c.emit(t.Shape, 1, func(out, a, _ []float32) { copy(out, a) }, t, Tensor{})
}
