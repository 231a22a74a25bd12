package main

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/skirmish/skirmish/examples/arena/internal/wisp"
	"github.com/skirmish/skirmish/kit/policy"
)

const (
	hidden     = 12
	parameters = (wisp.Observations+1)*hidden + (hidden+1)*wisp.Actions

	pairs        = 32 // of opposite nudges in a generation
	duelsEach    = 8
	nudge        = 0.3
	learningRate = 0.4
	// Training draws its seeds below this, and the report starts here.
	freshSeeds = 1 << 40
)

// network is all the weights and biases, layer after layer.
type network []float32

func randomNetwork(rng *rand.Rand, spread float64) network {
	n := make(network, parameters)
	for i := range n {
		n[i] = float32(spread * rng.NormFloat64())
	}
	return n
}

func (n network) plus(other network, scale float64) network {
	sum := slices.Clone(n)
	for i := range sum {
		sum[i] += float32(scale) * other[i]
	}
	return sum
}

func (n network) onnx() []byte {
	layer := func(inputs, outputs int) policy.Layer {
		l := policy.Layer{Weights: n[:inputs*outputs], Bias: n[inputs*outputs:][:outputs], Activation: "Tanh"}
		n = n[(inputs+1)*outputs:]
		return l
	}
	return must(policy.Encode(layer(wisp.Observations, hidden), layer(hidden, wisp.Actions)))
}

// pilot goes through the file format, so that training runs the very code that the game will.
func (n network) pilot() pilot { return modelPilot(must(policy.Parse(n.onnx()))) }

func modelPilot(model *policy.Model) pilot {
	runner := model.NewRunner()
	return func(observation []float32) []float32 { return must(runner.Steer(observation, 0, nil)) }
}

// improve is one generation of an evolution strategy. It tries random nudges and their
// opposites on the same duels, and moves towards whichever of each pair did better.
func (n network) improve(rng *rand.Rand) network {
	step := make(network, parameters)
	for range pairs {
		direction, seed := randomNetwork(rng, 1), rng.Uint64N(freshSeeds-duelsEach)
		with := play(n.plus(direction, nudge).pilot(), seed, duelsEach).fitness()
		against := play(n.plus(direction, -nudge).pilot(), seed, duelsEach).fitness()
		step = step.plus(direction, float64(cmp.Compare(with, against)))
	}
	return n.plus(step, learningRate/pairs)
}

// must is for errors that the fixed shape of the network rules out.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
