package policy

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/skirmish/skirmish/kit/policy/internal/graph"
)

// Runner runs a [Model] without allocating. It is for one goroutine at a time, and
// one serves any number of bots. The slices that it returns last until its next run.
type Runner struct {
	program *graph.Program
	buffer  []float32
	// The first input and output, and room to work on a copy of the latter.
	observation, actions, scratch []float32
	allowed                       []bool
}

// NewRunner returns a runner whose inputs are all zero.
func (m *Model) NewRunner() *Runner {
	r := &Runner{program: m.program, buffer: make([]float32, m.program.Buffer)}
	r.observation, r.actions = m.program.Inputs[0].In(r.buffer), m.program.Outputs[0].In(r.buffer)
	r.scratch, r.allowed = make([]float32, len(r.actions)), make([]bool, len(r.actions))
	return r
}

// Input returns the named input for the caller to fill, or nil. It keeps its values between runs.
func (r *Runner) Input(name string) []float32 { return r.find(r.program.Inputs, name) }

// Output returns the named output of the latest run, or nil.
func (r *Runner) Output(name string) []float32 { return r.find(r.program.Outputs, name) }

func (r *Runner) find(tensors []graph.Tensor, name string) []float32 {
	for i := range tensors {
		if tensors[i].Name == name {
			return tensors[i].In(r.buffer)
		}
	}
	return nil
}

// Run computes the outputs from the inputs. A NaN or infinity in either is an error.
func (r *Runner) Run() error {
	if err := r.finite("input", r.program.Inputs); err != nil {
		return err
	}
	r.program.Run(r.buffer)
	return r.finite("output", r.program.Outputs)
}

func (r *Runner) finite(role string, tensors []graph.Tensor) error {
	for i := range tensors {
		values := tensors[i].In(r.buffer)
		if at := graph.NotFinite(values); at >= 0 {
			return fmt.Errorf("policy: %s %s[%d] is %v", role, tensors[i].Name, at, values[at])
		}
	}
	return nil
}

// Infer runs the model with the observation as its first input, and returns its first output.
func (r *Runner) Infer(observation []float32) ([]float32, error) {
	if len(observation) != len(r.observation) {
		return nil, fmt.Errorf("policy: the observation has %d numbers, but the model takes %d", len(observation), len(r.observation))
	}
	copy(r.observation, observation)
	if err := r.Run(); err != nil {
		return nil, err
	}
	return r.actions, nil
}

// Decide runs a model of discrete actions and picks one, as [Choose] does.
// If the model ends in a Softmax, it turns the probabilities back into logits first.
func (r *Runner) Decide(observation []float32, allowed []bool, temperature float64, rng *rand.Rand) (int, error) {
	logits, err := r.Infer(observation)
	if err != nil {
		return 0, err
	}
	if r.program.Outputs[0].Probabilities {
		for i, p := range logits {
			r.scratch[i] = float32(math.Log(float64(max(p, math.SmallestNonzeroFloat32))))
		}
		logits = r.scratch
	}
	return Choose(logits, allowed, temperature, rng)
}

// Steer runs a model of continuous actions. It adds normal noise whose standard
// deviation is the temperature, then clamps each action to the range -1 to 1.
func (r *Runner) Steer(observation []float32, temperature float64, rng *rand.Rand) ([]float32, error) {
	if err := checkTemperature(temperature, rng); err != nil {
		return nil, err
	}
	actions, err := r.Infer(observation)
	if err != nil {
		return nil, err
	}
	for i, action := range actions {
		if temperature > 0 {
			action += float32(temperature * rng.NormFloat64())
		}
		r.scratch[i] = min(max(action, -1), 1)
	}
	return r.scratch, nil
}
