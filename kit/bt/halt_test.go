package bt_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/kit/bt"
)

// randomTree draws from every kind of node, with conditions that read the entry "coin".
func randomTree(rng *rand.Rand, depth int, leaf func() bt.Node) bt.Node {
	if depth == 0 || rng.IntN(6) == 0 {
		return leaf()
	}
	next := func() bt.Node { return randomTree(rng, depth-1, leaf) }
	controls := []string{
		"Sequence", "AsyncSequence", "SequenceWithMemory", "ReactiveSequence", "Fallback", "AsyncFallback",
		"ReactiveFallback", "Parallel", "ParallelAll", "IfThenElse", "WhileDoElse", "RandomSelector",
	}
	decorators := []string{"Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure", "RunOnce"}
	control := func() bt.Node { return bt.Standard(controls[rng.IntN(len(controls))], next(), next(), next()) }
	makers := []func() bt.Node{
		control, control, control, control, control, control,
		func() bt.Node { return bt.Standard(decorators[rng.IntN(len(decorators))], next()) },
		func() bt.Node { return bt.Parallel(1, 2, next(), next(), next()).With("success_count", "{coin}") },
		func() bt.Node {
			return bt.Standard("Switch2", next(), next(), next()).With("variable", "{coin}").With("case_1", 1).With("case_2", 2)
		},
		func() bt.Node { return bt.Repeat(rng.IntN(4)-1, next()) },
		func() bt.Node { return bt.Retry(0, next()).With("num_attempts", "{coin}") },
		func() bt.Node { return bt.Timeout(2*step, next()) },
		func() bt.Node { return bt.Delay(step, next()) },
		func() bt.Node { return bt.Cooldown(0, next()).With("msec", "{coin}") },
		func() bt.Node { return bt.Standard("Precondition", next()).With("if", "coin").With("else", bt.Running) },
		func() bt.Node { return bt.SubTree("Inner", next()).With("_autoremap", true) },
		func() bt.Node { return whim.Node(next(), next()) },
	}
	n := makers[rng.IntN(len(makers))]()
	if rng.IntN(4) == 0 {
		n = n.With([]string{"_while", "_skipIf", "_successIf", "_failureIf"}[rng.IntN(4)], "coin > 0")
	}
	return n
}

func anyStatus(rng *rand.Rand) bt.Status {
	return []bt.Status{bt.Success, bt.Failure, bt.Skipped, bt.Running, bt.Running, bt.Running}[rng.IntN(6)]
}

// whim is a careless control: it leaves children running whatever it returns.
var whim = bt.Control("Whim", func(c *context) bt.Status {
	c.TickChild(c.Rand().IntN(c.Children()))
	return anyStatus(c.Rand())
})

func TestEveryPreemptedActionIsHaltedExactlyOnce(t *testing.T) {
	halts := 0
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var running []bool
		leaf := func() bt.Node {
			i := len(running)
			running = append(running, false)
			return bt.Action("Leaf", func(c *context) bt.Status {
				if c.Starting() == running[i] {
					t.Fatalf("seed %d: Starting is %v for a leaf whose running is too", seed, running[i])
				}
				status := anyStatus(rng)
				running[i] = status == bt.Running
				return status
			}).OnHalt(func(*context) {
				if !running[i] {
					t.Fatalf("seed %d: halted a leaf that is not running", seed)
				}
				running[i], halts = false, halts+1
			}).Node()
		}
		agent := must(bt.Build[*stage](randomTree(rng, 4, leaf))).NewAgent(nil, rng)
		for range 60 {
			if bt.Set(agent, "coin", rng.IntN(4)); rng.IntN(10) == 0 {
				bt.Set[any](agent, "coin", nil) // errors must halt too
			}
			status, _ := agent.Tick(step)
			if rng.IntN(8) == 0 {
				status, _ = bt.Failure, agent.Halt()
			}
			if status != bt.Running && slices.Contains(running, true) {
				t.Fatalf("seed %d: a leaf still runs after %v", seed, status)
			}
		}
	}
	if halts < 1000 {
		t.Fatalf("only %d halts were exercised", halts)
	}
}

func TestHaltAndTickFromInsideATick(t *testing.T) {
	var p player
	die := bt.Action("Die", func(*context) bt.Status {
		_, err := p.Tick(step)
		wantError(t, err, "inside")
		_, err = p.Trace(step)
		wantError(t, err, "inside")
		if err := p.Halt(); err != nil {
			t.Error(err)
		}
		return bt.Running
	})
	p = spawn(must(compile(file(`<Parallel><A do="R"/><Die/></Parallel>`), die)))
	p.expect(t, "A -A F")
}
