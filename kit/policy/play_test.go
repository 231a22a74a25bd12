package policy_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/skirmish/skirmish/kit/bt"
	"github.com/skirmish/skirmish/kit/policy"
)

// echo is a network of three actions that passes its observation through the activation.
func echo(activation string) *policy.Model {
	layer := policy.Layer{Weights: floats{1, 0, 0, 0, 1, 0, 0, 0, 1}, Bias: floats{0, 0, 0}, Activation: activation}
	return must(policy.Parse(must(policy.Encode(layer))))
}

func TestTemperatureAndMaskShapeTheDraws(t *testing.T) {
	const draws = 10000
	logits := floats{0, 2 * ln3, 50}
	for _, activation := range []string{"", "Softmax"} {
		r, rng := echo(activation).NewRunner(), rand.New(rand.NewPCG(1, 2))
		for temperature, want := range map[float64]float64{0: 1, 1e-300: 1, 1: 0.9, 2: 0.75, 1e9: 0.5} {
			var counts [3]float64
			for range draws {
				counts[must(r.Decide(logits, []bool{true, true, false}, temperature, rng))]++
			}
			if counts[2] != 0 || math.Abs(counts[1]/draws-want) > 0.03 {
				t.Errorf("%q at %v drew %v, want %v of the second", activation, temperature, counts, want)
			}
		}
	}
}

func TestSteerAddsNoiseAndClamps(t *testing.T) {
	r, rng := echo("").NewRunner(), rand.New(rand.NewPCG(1, 2))
	wantClose(t, must(r.Steer(floats{-7, 0.5, 7}, 0, nil)), floats{-1, 0.5, 1})
	const draws = 5000
	squares := 0.0
	for range draws {
		action := float64(must(r.Steer(floats{0, 0, 0}, 0.2, rng))[0])
		squares += action * action
	}
	if deviation := math.Sqrt(squares / draws); math.Abs(deviation-0.2) > 0.01 {
		t.Errorf("the noise has a deviation of %v", deviation)
	}
}

func TestBadArguments(t *testing.T) {
	r, zeros, nan := echo("Relu").NewRunner(), floats{0, 0, 0}, float32(math.NaN())
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"has 1 numbers, but the model takes 3": failure(r.Infer(floats{0})),
		"input obs[1] is NaN":                  failure(r.Steer(floats{0, nan, 0}, 0, nil)),
		"mask has 1 entries":                   failure(r.Decide(zeros, []bool{true}, 0, nil)),
		"temperature is -1":                    failure(r.Decide(zeros, nil, -1, nil)),
		"needs a generator":                    failure(r.Steer(zeros, 1, nil)),
		"logit 0 is NaN":                       failure(policy.Choose(floats{nan}, nil, 0, nil)),
	} {
		wantError(t, err, want)
	}
	if _, err := r.Decide(zeros, make([]bool, 3), 0, nil); !errors.Is(err, policy.ErrNoAction) {
		t.Errorf("with nothing allowed: %v", err)
	}
}

func TestInferenceDoesNotAllocate(t *testing.T) {
	r, rng, observation := echo("Softmax").NewRunner(), rand.New(rand.NewPCG(1, 2)), floats{1, 2, 3}
	if n := testing.AllocsPerRun(100, func() {
		must(r.Decide(observation, nil, 1, rng))
		must(r.Steer(observation, 1, rng))
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

type bot struct {
	likes, chose int
	stunned      bool
	steered      float32
}

func TestLeavesOnManyGoroutines(t *testing.T) {
	m := echo("")
	observe := func(c *bt.Context[*bot], observation floats) { observation[c.Self.likes] = 0.5 }
	decide := policy.DecideLeaf("Decide", m, observe,
		func(c *bt.Context[*bot], allowed []bool) {
			if c.Self.stunned {
				clear(allowed)
			}
		},
		func(c *bt.Context[*bot], action int) bt.Status { c.Self.chose = action; return bt.Success })
	steer := policy.SteerLeaf("Steer", m, observe,
		func(c *bt.Context[*bot], actions floats) bt.Status { c.Self.steered = actions[0]; return bt.Running })
	tree := must(bt.Build[*bot](bt.ReactiveSequence(decide.Node(), steer.Node())))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			b := &bot{}
			agent := tree.NewAgent(b, nil)
			for i := range 200 {
				b.likes, b.stunned = i%3, i%5 == 0
				status := must(agent.Tick(0))
				if b.stunned != (status == bt.Failure) || !b.stunned && (b.chose != b.likes || (b.steered == 0.5) != (b.likes == 0)) {
					t.Errorf("%v for %+v", status, b)
				}
			}
		})
	}
	wg.Wait()

	agent := must(bt.Build[*bot](decide.Node().With("temperature", "{difficulty}"))).NewAgent(&bot{}, nil)
	_, err := agent.Tick(0)
	wantError(t, err, "not set")
	bt.Set(agent, "difficulty", 2)
	_, err = agent.Tick(0)
	wantError(t, err, "temperature of 2 needs a generator")
}
