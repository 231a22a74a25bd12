// Command server is the binary that the benchmark measures.
package main

import (
	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/bench/rooms/plaza"
)

func main() { skirmish.Main(plaza.Game, plaza.Big) }
