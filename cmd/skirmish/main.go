// Command skirmish is the stock server. Its relay game needs no code on the
// server, so any engine can use it as it is. Tanks and arena are sample games.
package main

import (
	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/examples/arena"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
)

func main() {
	skirmish.Main(game.Relay("relay"), tanks.Game, arena.Game)
}
