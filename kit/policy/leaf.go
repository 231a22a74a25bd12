package policy

import (
	"errors"

	"github.com/skirmish/skirmish/kit/bt"
)

// DecideLeaf returns a behaviour-tree action that plays a model of discrete actions.
//
// In each tick, observe fills the observation, which starts as zeros, and mask clears
// the actions that are not allowed; mask may be nil. Then act carries out the choice and
// gives the status. If nothing is allowed, the leaf fails. The slices last only for the call.
//
// The leaf has a port "temperature", 0 by default, besides those given.
func DecideLeaf[A any](id string, m *Model,
	observe func(c *bt.Context[A], observation []float32),
	mask func(c *bt.Context[A], allowed []bool),
	act func(c *bt.Context[A], action int) bt.Status,
	ports ...bt.Port,
) bt.Definition[A] {
	return leaf(id, m, observe, ports, func(c *bt.Context[A], r *Runner, temperature float64) bt.Status {
		for i := range r.allowed {
			r.allowed[i] = true
		}
		if mask != nil {
			mask(c, r.allowed)
		}
		action, err := r.Decide(r.observation, r.allowed, temperature, c.Rand())
		if errors.Is(err, ErrNoAction) {
			return bt.Failure
		}
		if err != nil {
			return c.Fail(err)
		}
		return act(c, action)
	})
}

// SteerLeaf is [DecideLeaf] for a model of continuous actions, which act gets as [Runner.Steer] gives them.
func SteerLeaf[A any](id string, m *Model,
	observe func(c *bt.Context[A], observation []float32),
	act func(c *bt.Context[A], actions []float32) bt.Status,
	ports ...bt.Port,
) bt.Definition[A] {
	return leaf(id, m, observe, ports, func(c *bt.Context[A], r *Runner, temperature float64) bt.Status {
		actions, err := r.Steer(r.observation, temperature, c.Rand())
		if err != nil {
			return c.Fail(err)
		}
		return act(c, actions)
	})
}

var (
	temperaturePort  = bt.Input[float64]("temperature", "0 plays the network's best; more plays worse").Default("0")
	errNoTemperature = errors.New("temperature: its entry is not set")
)

func leaf[A any](id string, m *Model, observe func(*bt.Context[A], []float32), ports []bt.Port,
	play func(c *bt.Context[A], r *Runner, temperature float64) bt.Status,
) bt.Definition[A] {
	return bt.Action(id, func(c *bt.Context[A]) bt.Status {
		temperature, ok := bt.In[float64](c, "temperature")
		if !ok {
			return c.Fail(errNoTemperature)
		}
		r := m.runners.Get().(*Runner)
		defer m.runners.Put(r)
		clear(r.observation)
		observe(c, r.observation)
		return play(c, r, temperature)
	}, append([]bt.Port{temperaturePort}, ports...)...)
}
