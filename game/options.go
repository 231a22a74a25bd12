package game

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// Option changes one setting of a game. The zero value changes nothing.
type Option struct{ set func(*gamedef.Spec) }

// lockstepOption makes an option that [StateSync] refuses.
func lockstepOption(name string, set func(*gamedef.Spec)) Option {
	return Option{func(s *gamedef.Spec) {
		if s.Kind == gamedef.StateSync {
			s.Fault = fmt.Errorf("the option %s is for lockstep games", name)
		} else {
			set(s)
		}
	}}
}

// FrameRate sets the frames or ticks a second, from 1 to 120.
func FrameRate(perSecond int) Option {
	return Option{func(s *gamedef.Spec) { s.FrameRate = perSecond }}
}

// LogicVersions makes nodes host only these versions of the game's rules.
// Players of different versions never share a room in any case.
func LogicVersions(versions ...int) Option {
	return Option{func(s *gamedef.Spec) { s.LogicVersions = slices.Clone(versions) }}
}

// MatchLimit sets the length at which a match is void: an hour by default, 12 at most.
func MatchLimit(limit time.Duration) Option {
	return Option{func(s *gamedef.Spec) { s.MatchLimit = limit }}
}

// AwayLimit sets how long a player may stay disconnected before they forfeit:
// 30 seconds by default.
func AwayLimit(limit time.Duration) Option {
	return Option{func(s *gamedef.Spec) { s.AwayLimit = limit }}
}

// VoteLimit sets how long a relay match waits for the other votes once half of
// its players have voted: a minute by default.
func VoteLimit(limit time.Duration) Option {
	return lockstepOption("VoteLimit", func(s *gamedef.Spec) { s.VoteLimit = limit })
}

// ChecksumEvery sets the frames from one of a client's checksums to the next: a
// second's worth by default. With 1, a flag names the very frame that went wrong.
func ChecksumEvery(frames int) Option {
	return lockstepOption("ChecksumEvery", func(s *gamedef.Spec) { s.ChecksumEvery = frames })
}

// StandIn lets the game's bot play for whoever is away or has forfeited. Unless
// idle is zero, it also plays for whoever has done nothing for that long, until they do.
func StandIn(idle time.Duration) Option {
	return Option{func(s *gamedef.Spec) { s.StandIn, s.IdleLimit = true, idle }}
}

// Relayed makes a [Lockstep] game a relay game, which spares the node its simulation.
// The players' checksums and votes decide; clients, load bots and replays still run it.
func Relayed() Option {
	return lockstepOption("Relayed", func(s *gamedef.Spec) { s.Kind = gamedef.Relay })
}

// Pages gives the game's web client for the lobby to serve. Its index.html is at the root of
// files, or in the one folder that they hold, as in an [embed.FS].
func Pages(files fs.FS) Option {
	return Option{func(s *gamedef.Spec) { s.Pages = innermost(files) }}
}

// innermost descends through folders that hold nothing but one other.
func innermost(files fs.FS) fs.FS {
	for files != nil {
		entries, _ := fs.ReadDir(files, ".") // the lobby reports pages that it cannot read
		if len(entries) != 1 || !entries[0].IsDir() {
			break
		}
		files, _ = fs.Sub(files, entries[0].Name()) // it fails only for a malformed name
	}
	return files
}
