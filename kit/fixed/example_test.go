package fixed_test

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/fixed"
)

func Example() {
	const speed = 5 * fixed.One / 2
	tank, flag := fixed.V(0, 0), fixed.V(30, 40)

	frames := 0
	for ; tank.Dist(flag) > fixed.Half; frames++ {
		tank = tank.Add(flag.Sub(tank).Limit(speed))
	}
	fmt.Println(frames, "frames to", tank.X.Round(), tank.Y.Round())
	// Output: 20 frames to 30 40
}

func ExampleAngle() {
	heading := fixed.Degrees(270) + fixed.HalfTurn
	fmt.Println(heading.Vec(), fixed.V(2, 1).Rotate(heading))
	// Output: (0, 1) (-1, 2)
}

func ExampleParse() {
	tenth, err := fixed.Parse("0.1")
	fmt.Println(tenth, tenth.Exact(), err)
	// Output: 0.1 0.100006103515625 <nil>
}

func ExampleRand() {
	rng := fixed.NewRand(42)
	snapshot := rng
	fmt.Println(rng.IntN(1000) == snapshot.IntN(1000))
	// Output: true
}

func ExampleHash() {
	checksum := func(position fixed.Vec, health int) uint32 {
		var h fixed.Hash
		h.Vec(position)
		h.Int(health)
		return h.Sum()
	}
	fmt.Println(checksum(fixed.V(3, 4), 100) == checksum(fixed.V(3, 4), 99))
	// Output: false
}
