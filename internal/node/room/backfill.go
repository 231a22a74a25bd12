package room

import (
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Refillable is a Match that can give a leaver's seat to another player.
type Refillable interface {
	// WantsJoiners reports whether the game would have one now.
	WantsJoiners() bool
	// Replace puts a player, who has yet to Connect, into a seat that was forfeited.
	Replace(seat int, player protocol.Seat)
}

// Recruiter is the node, as a room that takes joiners sees it. It is called on the room's goroutine.
type Recruiter interface {
	// Wants is told each change of the game's wish.
	Wants(joiners bool)
	// Claim returns the player for whom a seat is kept, if the Join has their key. The seat is then theirs.
	Claim(join wire.Join) (player protocol.Seat, claimed bool)
}

// recruit passes on whether the game wants its leavers replaced.
func (r *Room) recruit() {
	if r.config.Recruiter == nil {
		return
	}
	if match, ok := r.match.(Refillable); ok && match.WantsJoiners() != r.recruiting {
		r.recruiting = !r.recruiting
		r.config.Recruiter.Wants(r.recruiting)
	}
}

// opens reports whether a Join is from the seat's player, or from one who now takes over from a leaver.
// Its key was checked when it was posted, and the seat may have changed hands since.
func (r *Room) opens(join wire.Join) bool {
	if !r.seats[join.Seat].left {
		key, replaced := r.joinerKeys[join.Seat]
		return !replaced || key == join.Key
	}
	if !r.recruiting {
		return false
	}
	player, claimed := r.config.Recruiter.Claim(join)
	if claimed {
		r.seats[join.Seat], r.speakers[join.Seat], r.joinerKeys[join.Seat] = seat{}, speaker{}, join.Key
		r.match.(Refillable).Replace(join.Seat, player)
		r.config.Logger.Info("player took over a seat", "player", player.PlayerID, "seat", join.Seat)
	}
	return claimed
}
