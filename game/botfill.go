package game

import (
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// BotFill shapes the queue that `serve` offers for the game when no configuration
// file is given: once a player has waited that long, the game's [Bot] takes the
// seats that no other player fits. Such matches are unrated.
func BotFill(wait time.Duration) Option {
	return Option{func(s *gamedef.Spec) { s.BotFill = wait }}
}
