package policy_test

import (
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/kit/bt"
	"github.com/skirmish/skirmish/kit/policy"
)

var moves = []string{"retreat", "wait", "advance"}

// duellist stands in for policy.Load("duellist.onnx"). It likes to advance when the enemy is far.
func duellist() *policy.Model {
	file, err := policy.Encode(policy.Layer{Weights: []float32{-1, 0, 1}, Bias: []float32{1, 0.5, -1}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := policy.Parse(file)
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func Example() {
	runner := duellist().NewRunner()
	distance := []float32{4}
	fmt.Println(runner.Infer(distance))

	move, _ := runner.Decide(distance, nil, 0, nil)
	fmt.Println(moves[move])
	move, _ = runner.Decide(distance, []bool{true, true, false}, 0, nil) // a wall is ahead
	fmt.Println(moves[move])
	// Output:
	// [-3 0.5 3] <nil>
	// advance
	// wait
}

// The tree decides when the network plays.
func ExampleDecideLeaf() {
	type Knight struct{ Distance float32 }
	duel := policy.DecideLeaf("Duel", duellist(),
		func(c *bt.Context[*Knight], observation []float32) { observation[0] = c.Self.Distance },
		nil,
		func(_ *bt.Context[*Knight], move int) bt.Status { fmt.Println(moves[move]); return bt.Running })
	tree, err := bt.Build[*Knight](duel.Node().With("_while", "hp > 20"))
	if err != nil {
		log.Fatal(err)
	}
	knight := tree.NewAgent(&Knight{Distance: 4}, nil)
	for _, hp := range []int{80, 10} {
		bt.Set(knight, "hp", hp)
		fmt.Println(knight.Tick(time.Second))
	}
	// Output:
	// advance
	// RUNNING <nil>
	// SKIPPED <nil>
}
