package policy

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/policy/internal/graph"
	"github.com/skirmish/skirmish/kit/policy/internal/onnx"
)

// Layer is a fully connected layer, for [Encode].
type Layer struct {
	// Weights has a row for each output, one after another, with a number for each input.
	Weights []float32
	// Bias has a number for each output.
	Bias []float32
	// Activation is "Relu", "Tanh", "Sigmoid", "Softmax", or empty for none.
	Activation string
}

// Encode returns an ONNX file for a network that was trained in Go. Its input is
// named "obs" and its output "output". It refuses what [Parse] would.
func Encode(layers ...Layer) ([]byte, error) {
	m := &onnx.Model{Opset: graph.MaxOpset}
	flowing := "obs"
	apply := func(op, name string, ints map[string]int64, more ...string) {
		m.Nodes = append(m.Nodes, onnx.Node{Name: name, Op: op, Ints: ints, Inputs: append([]string{flowing}, more...), Outputs: []string{name}})
		flowing = name
	}
	row := func(name string, length int64) []onnx.Value {
		return []onnx.Value{{Name: name, Type: onnx.Float, Shape: []int64{1, length}, HasShape: true}}
	}
	for i, layer := range layers {
		outputs, name := int64(len(layer.Bias)), fmt.Sprint("layer", i)
		if outputs == 0 || int64(len(layer.Weights))%outputs != 0 {
			return nil, fmt.Errorf("policy: layer %d has %d weights, which do not make %d equal rows", i, len(layer.Weights), outputs)
		}
		inputs := int64(len(layer.Weights)) / outputs
		if i == 0 {
			m.Inputs = row(flowing, inputs)
		}
		m.Weights = append(m.Weights,
			onnx.Tensor{Name: name + ".weight", Type: onnx.Float, Shape: []int64{outputs, inputs}, Data: layer.Weights},
			onnx.Tensor{Name: name + ".bias", Type: onnx.Float, Shape: []int64{outputs}, Data: layer.Bias})
		apply("Gemm", name, map[string]int64{"transB": 1}, name+".weight", name+".bias")
		if layer.Activation != "" {
			apply(layer.Activation, name+".activation", nil)
		}
		if i == len(layers)-1 {
			m.Outputs, m.Nodes[len(m.Nodes)-1].Outputs[0] = row("output", outputs), "output"
		}
	}
	data := m.Encode()
	if _, err := Parse(data); err != nil {
		return nil, err
	}
	return data, nil
}
