package game

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// Teams shapes the queue that `serve` offers for the game when no configuration
// file is given: count teams of size players. Teams(8, 1) is a free-for-all.
func Teams(count, size int) Option {
	return Option{func(s *gamedef.Spec) { s.Teams, s.TeamSize = count, size }}
}

// BotFill shapes the queue that `serve` offers for the game when no configuration
// file is given: once a player has waited that long, the game's [Bot] takes the
// seats that no other player fits. Such matches are unrated.
func BotFill(wait time.Duration) Option {
	return Option{func(s *gamedef.Spec) { s.BotFill = wait }}
}

// Queue is what an operator has configured for a game.
type Queue struct {
	Teams, TeamSize int
	// Settings becomes each [Match]'s. It may be nil.
	Settings json.RawMessage
}

// CheckQueue lets a game refuse a queue that it could not be played in. The error
// stops `serve`, `lobby` and `config check`, before any player meets it.
func CheckQueue(check func(Queue) error) Option {
	return Option{func(s *gamedef.Spec) {
		if check == nil {
			s.Fault = errors.New("CheckQueue: the function is nil")
		}
		s.CheckQueue = func(teams, teamSize int, settings []byte) error { return check(Queue{teams, teamSize, settings}) }
	}}
}
