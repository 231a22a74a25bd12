package game

import (
	"encoding/json"

	"github.com/skirmish/skirmish/internal/gamedef"
)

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
		s.CheckQueue = func(teams, teamSize int, settings []byte) error { return check(Queue{teams, teamSize, settings}) }
	}}
}
