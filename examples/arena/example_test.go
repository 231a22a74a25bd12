package arena_test

import (
	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/examples/arena"
)

// A server that hosts the arena alone. Its `serve` offers the page at /play/arena/.
func Example() {
	skirmish.Main(arena.Game)
}
