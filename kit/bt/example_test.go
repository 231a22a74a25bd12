package bt_test

import (
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/kit/bt"
)

type Wolf struct{ Distance float64 }

var (
	near = bt.Condition("Near", func(c *bt.Context[*Wolf]) bool { return c.Self.Distance <= 1 })

	chase = bt.Action("Chase", func(c *bt.Context[*Wolf]) bt.Status {
		speed, _ := bt.In[float64](c, "speed")
		c.Self.Distance -= speed * c.Delta().Seconds()
		return bt.Running
	}, bt.Input[float64]("speed", "metres a second").Default("2")).
		OnHalt(func(*bt.Context[*Wolf]) { fmt.Println("the chase is over") })
)

// A designer's tree: the wolf chases until it is near, then bites.
func Example() {
	doc, err := bt.Parse(`
<root BTCPP_format="4">
  <BehaviorTree ID="Wolf">
    <ReactiveFallback>
      <Near name="bite" _onSuccess="bites += 1"/>
      <Chase speed="4" _while="hp > 30"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>`)
	if err != nil {
		log.Fatal(err)
	}
	tree, err := bt.NewRegistry(near, chase).Compile(doc, "")
	if err != nil {
		log.Fatal(err)
	}

	wolf := tree.NewAgent(&Wolf{Distance: 5}, nil)
	bt.Set(wolf, "hp", 100)
	bt.Set(wolf, "bites", 0)
	fmt.Println(wolf.Tick(time.Second))
	trace, _ := wolf.Trace(time.Second)
	fmt.Print(trace)
	fmt.Println(bt.Get[int](wolf, "bites"))
	// Output:
	// RUNNING <nil>
	// the chase is over
	// ReactiveFallback SUCCESS
	//   Near "bite" SUCCESS
	//   Chase halted
	// 1 true
}

func ExampleBuild() {
	tree, err := bt.Build[*Wolf](bt.ReactiveFallback(
		near.Node(),
		bt.Timeout(2*time.Second, chase.Node().With("speed", 3)).Named("tire"),
	))
	if err != nil {
		log.Fatal(err)
	}
	wolf := tree.NewAgent(&Wolf{Distance: 100}, nil)
	for range 3 {
		fmt.Println(wolf.Tick(time.Second))
	}
	fmt.Print(tree.Mermaid())
	// Output:
	// RUNNING <nil>
	// RUNNING <nil>
	// the chase is over
	// FAILURE <nil>
	// flowchart TD
	//     subgraph t0["Main"]
	//         r0["ReactiveFallback"]
	//         n1(["Near"])
	//         r0 --> n1
	//         n2["Timeout<br>tire<br>msec = 2000"]
	//         n3(["Chase<br>speed = 3"])
	//         n2 --> n3
	//         r0 --> n2
	//     end
}
