package ai

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	onnx "github.com/owulveryck/onnx-go"
	"github.com/owulveryck/onnx-go/backend/x/gorgonnx"
	"gorgonia.org/tensor"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/policy"
)

const (
	inputs, hidden, outputs = 26, 64, 2
	observations            = 500
	tolerance               = 1e-4
)

type inferFunc func(observation []float32) ([]float32, error)

func measurePolicy(r *report.Report) error {
	rng := rand.New(rand.NewPCG(1, 2))
	normal := func(count int, deviation float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(rng.NormFloat64() * deviation)
		}
		return values
	}
	layer := func(in, out int, activation string) policy.Layer {
		return policy.Layer{Weights: normal(in*out, math.Sqrt(2/float64(in))), Bias: normal(out, 0.1), Activation: activation}
	}
	file, err := policy.Encode(layer(inputs, hidden, "Tanh"), layer(hidden, hidden, "Tanh"), layer(hidden, outputs, ""))
	if err != nil {
		return err
	}
	model, err := policy.Parse(file)
	if err != nil {
		return err
	}
	peer, err := loadPeer(file)
	if err != nil {
		return fmt.Errorf("onnx-go: %w", err)
	}

	seen := normal(observations*inputs, 1)
	play := func(infer inferFunc, results []float32) func() error {
		return func() error {
			for i := range observations {
				actions, err := infer(seen[i*inputs:][:inputs])
				if err != nil {
					return err
				}
				copy(results[i*outputs:], actions)
			}
			return nil
		}
	}
	ours, theirs := make([]float32, observations*outputs), make([]float32, observations*outputs)
	costs, err := race(observations, play(model.NewRunner().Infer, ours), play(peer, theirs))
	if err != nil {
		return err
	}
	for i := range ours {
		if !(math.Abs(float64(ours[i]-theirs[i])) <= tolerance) {
			return fmt.Errorf("result %d is %v, but %v from onnx-go", i, ours[i], theirs[i])
		}
	}
	r.Table(fmt.Sprintf("Policy: a %d-%d-%[2]d-%d network with tanh, one observation at a time", inputs, hidden, outputs),
		[]string{"", "ns an inference", "allocations"}, costs[0].row("kit/policy"), costs[1].row("onnx-go"))
	r.Ratio("policy_inference", costs[0].nanos, costs[1].nanos, 0.15)
	r.Figure("policy_allocs_per_inference", costs[0].allocations)
	return nil
}

// loadPeer builds onnx-go's graph once, and gives it one input tensor to reuse.
func loadPeer(file []byte) (inferFunc, error) {
	backend := gorgonnx.NewGraph()
	model := onnx.NewModel(backend)
	if err := model.UnmarshalBinary(file); err != nil {
		return nil, err
	}
	// With a batch of one, its Gemm adds the product into the bias itself, so only a first run
	// would be right. Its 130 numbers are put back before each.
	var biases, originals [][]float32
	for nodes := backend.Nodes(); nodes.Next(); {
		if n := nodes.Node().(*gorgonnx.Node); strings.HasSuffix(n.GetName(), ".bias") {
			bias := n.GetTensor().Data().([]float32)
			biases, originals = append(biases, bias), append(originals, slices.Clone(bias))
		}
	}
	backing := make([]float32, inputs)
	input := tensor.New(tensor.WithShape(1, inputs), tensor.WithBacking(backing))
	return func(observation []float32) ([]float32, error) {
		for i, bias := range biases {
			copy(bias, originals[i])
		}
		copy(backing, observation)
		if err := model.SetInput(0, input); err != nil {
			return nil, err
		}
		if err := backend.Run(); err != nil {
			return nil, err
		}
		results, err := model.GetOutputTensors()
		if err != nil {
			return nil, err
		}
		return results[0].Data().([]float32), nil
	}, nil
}
