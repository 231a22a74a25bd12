package rules

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/skirmish/skirmish/game"
)

// maxSeconds stays well inside the hour at which a match is void.
const maxSeconds = 1800

// settings is what an operator may put under a queue's `settings`.
type settings struct {
	Seconds float64 `json:"seconds"`
	Goal    int     `json:"goal"`
}

func checkQueue(q game.Queue) error {
	_, err := readSettings(game.Match{Teams: q.Teams, Settings: q.Settings})
	return err
}

func readSettings(m game.Match) (settings, error) {
	s := settings{Seconds: 180, Goal: 300}
	switch err := decode(m.Settings, &s); {
	case err != nil:
		return s, fmt.Errorf("the arena's settings are seconds and goal: %w", err)
	case s.Seconds < 1 || s.Seconds > maxSeconds:
		return s, fmt.Errorf("the arena's seconds is %v, and must be from 1 to %d", s.Seconds, maxSeconds)
	case s.Goal < 1:
		return s, fmt.Errorf("the arena's goal is %d, and must be 1 or more", s.Goal)
	case m.Teams != 2:
		return s, fmt.Errorf("the arena is for 2 teams, not %d", m.Teams)
	}
	return s, nil
}

// decode reads JSON that may be missing, and refuses a misspelt field.
func decode(data json.RawMessage, into any) error {
	if len(data) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
