// Package arena is a 5v5 in state sync, written on the public API alone. Two teams race for
// points by holding three shrines, felling each other and taking gems from monsters.
//
// Its code, in internal/rules, is there to read and to copy, and changes as the game does.
package arena

import (
	"embed"

	"github.com/skirmish/skirmish/examples/arena/internal/rules"
	"github.com/skirmish/skirmish/game"
)

// Game is the definition to pass to skirmish.Main.
var Game game.Definition = rules.Define(pages)

// pages is the browser's client. `npm run build` makes its script from the src folder.
//
//go:embed pages
var pages embed.FS
