// Command site is a user's server, whose one game has the pages in the folder that PAGES names.
package main

import (
	"os"

	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/game"
)

func main() {
	skirmish.Main(game.Relay("relay", game.Pages(os.DirFS(os.Getenv("PAGES")))))
}
