// Package gamedef holds what is inside a game.Definition, so that the node and
// the command line can read it while the public type shows nothing.
package gamedef

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Kind is how a game's players are kept in step.
type Kind int

// The kinds.
const (
	Relay     Kind = iota + 1 // lockstep in which the node only orders inputs
	Verified                  // lockstep in which the node runs the simulation too
	StateSync                 // the node alone computes the game
)

// Limits of a definition.
const (
	// MaxFrameRate is above the rate of any display that lockstep is played at.
	MaxFrameRate = 120
	// MaxMatchLength bounds a room's frame log, which is kept in memory.
	MaxMatchLength = 12 * time.Hour
	// MaxChecksumGap is the most frames between checksums: what a Start can say.
	MaxChecksumGap = math.MaxUint16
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
	// ChecksumEvery is in frames. Zero means a second's worth.
	ChecksumEvery int
	// StandIn lets the bot play for those who are away, or idle for IdleLimit unless that is zero.
	StandIn   bool
	IdleLimit time.Duration
	// CheckQueue is nil, or says why the game cannot be played in a queue.
	CheckQueue func(teams, teamSize int, settings []byte) error
	// Pages is the game's web client, or nil.
	Pages fs.FS
	// BotFill is how long the default queue waits before bots take its empty seats. Zero is for ever.
	BotFill time.Duration
	// Rules is zero for a game whose simulation is not in this program.
	Rules Rules
	// State is set for a game of state sync.
	State State
	// Fault is what was found wrong with the game's types.
	Fault error
}

// Sealed is embedded in game.Definition. It has no field or method that a user can reach.
type Sealed struct{ spec Spec }

// Seal makes the inside of a game.Definition.
func Seal(spec Spec) Sealed { return Sealed{spec} }

func (s Sealed) open() Spec { return s.spec }

// Definition is a game.Definition.
type Definition interface{ open() Spec }

// Of returns the Spec in a game.Definition.
func Of(definition Definition) Spec { return definition.open() }

// Hosts reports whether the game's rules cover a logic version.
func (s Spec) Hosts(logicVersion int) bool {
	return len(s.LogicVersions) == 0 || slices.Contains(s.LogicVersions, logicVersion)
}

// LatestVersion is the logic version that a new client of the game would have.
func (s Spec) LatestVersion() int { return slices.Max(append([]int{1}, s.LogicVersions...)) }

// Frames converts one of the game's limits.
func (s Spec) Frames(d time.Duration) int {
	return max(1, int(d*time.Duration(s.FrameRate)/time.Second))
}

// A name appears in URLs, metrics and file names.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// CheckName says what a game's name must be, if this one is not.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is 1 to 64 letters, digits, '_', '.' or '-', and starts with a letter or digit")
	}
	return nil
}

// Validate names the first setting that cannot work.
func (s Spec) Validate() error {
	bad := func(format string, args ...any) error {
		return fmt.Errorf("game %q: %s", s.Name, fmt.Sprintf(format, args...))
	}
	switch {
	case s.Kind == 0:
		return bad("the definition is empty; make one with game.Lockstep, game.StateSync or game.Relay")
	case s.Fault != nil:
		return bad("%v", s.Fault)
	case CheckName(s.Name) != nil:
		return bad("%v", CheckName(s.Name))
	case s.FrameRate < 1 || s.FrameRate > MaxFrameRate:
		return bad("the frame rate is %d; it must be from 1 to %d", s.FrameRate, MaxFrameRate)
	case s.Teams < 2 || s.TeamSize < 1 || s.TeamSize > protocol.MaxSeats/s.Teams:
		return bad("%d teams of %d: a room takes 2 or more teams of 1 or more, and at most %d players", s.Teams, s.TeamSize, protocol.MaxSeats)
	case s.ChecksumEvery < 0 || s.ChecksumEvery > MaxChecksumGap:
		return bad("checksums are %d frames apart; that must be from 1 to %d", s.ChecksumEvery, MaxChecksumGap)
	case s.StandIn && s.Kind == Relay:
		return bad("a bot can stand in only where the node runs the simulation, and this is a relay game")
	case s.StandIn && !s.PlaysBots():
		return bad("StandIn cannot work: it %s", s.WhyNoBots())
	case s.BotFill < 0:
		return bad("the wait before bots fill a room is %v; it must be above zero", s.BotFill)
	case s.BotFill > 0 && !s.PlaysBots():
		return bad("BotFill cannot work: it %s", s.WhyNoBots())
	case s.IdleLimit < 0 || s.IdleLimit > MaxMatchLength:
		return bad("the idle limit is %v; it must be from zero to %v", s.IdleLimit, MaxMatchLength)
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

// Specs opens and validates a list of game.Definition, whose names must differ.
func Specs[D Definition](definitions []D) ([]Spec, error) {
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
