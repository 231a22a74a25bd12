// Command skirmish is the stock server. Its relay game needs no code on the
// server, so any engine can use it as it is.
package main

import (
	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/game"
)

func main() {
	skirmish.Main(game.Relay("relay"))
}
