// Package gamedef holds what is inside a game.Definition, so that the node and
// the command line can read it while the public type shows nothing.
package gamedef

import (
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Kind is how a game's players are kept in step.
type Kind int

// Relay is lockstep in which the node only orders inputs.
const Relay Kind = iota + 1

// Limits of a definition.
const (
	// MaxFrameRate is above the rate of any display that lockstep is played at.
	MaxFrameRate = 120
	// MaxMatchLength bounds a room's frame log, which is kept in memory.
	MaxMatchLength = 12 * time.Hour
)

// Spec is one game.
type Spec struct {
	Name string
	Kind Kind
	// LogicVersions is empty for a game that hosts any.
	LogicVersions []int
	FrameRate     int
	Teams         int
	TeamSize      int
	MatchLimit    time.Duration
	AwayLimit     time.Duration
	VoteLimit     time.Duration
}

// Of returns the Spec in a game.Definition. Package game sets it, since it
// imports this package and alone can see inside.
var Of func(definition any) Spec

// A name appears in URLs, metrics and file names.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Validate names the first setting that cannot work.
func (s Spec) Validate() error {
	bad := func(format string, args ...any) error {
		return fmt.Errorf("game %q: %s", s.Name, fmt.Sprintf(format, args...))
	}
	switch {
	case s.Kind == 0:
		return bad("the definition is empty; make one with game.Relay")
	case !validName.MatchString(s.Name):
		return bad("a name is 1 to 64 letters, digits, '_', '.' or '-', and starts with a letter or digit")
	case s.FrameRate < 1 || s.FrameRate > MaxFrameRate:
		return bad("the frame rate is %d; it must be from 1 to %d", s.FrameRate, MaxFrameRate)
	case s.Teams < 2 || s.TeamSize < 1 || s.TeamSize > protocol.MaxSeats/s.Teams:
		return bad("%d teams of %d: a room takes 2 or more teams of 1 or more, and at most %d players", s.Teams, s.TeamSize, protocol.MaxSeats)
	}
	for _, limit := range []struct {
		name  string
		value time.Duration
	}{{"match", s.MatchLimit}, {"away", s.AwayLimit}, {"vote", s.VoteLimit}} {
		if limit.value <= 0 || limit.value > MaxMatchLength {
			return bad("the %s limit is %v; it must be above zero and at most %v", limit.name, limit.value, MaxMatchLength)
		}
	}
	for _, version := range s.LogicVersions {
		if version < 1 || version > math.MaxInt32 {
			return bad("the logic version is %d; it must be from 1 to %d", version, math.MaxInt32)
		}
	}
	return nil
}

// Queue is the queue that `serve` offers for the game.
func (s Spec) Queue() config.Queue {
	q := config.DefaultQueue(s.Name, s.Name)
	q.Teams, q.TeamSize = s.Teams, s.TeamSize
	return q
}

// Specs opens and validates a list of game.Definition, whose names must differ.
func Specs[Definition any](definitions []Definition) ([]Spec, error) {
	specs := make([]Spec, len(definitions))
	seen := map[string]bool{}
	for i, definition := range definitions {
		spec := Of(definition)
		if err := spec.Validate(); err != nil {
			return nil, err
		}
		if seen[spec.Name] {
			return nil, fmt.Errorf("game %q is registered twice", spec.Name)
		}
		specs[i], seen[spec.Name] = spec, true
	}
	return specs, nil
}
