// Package roster holds what every kind of match does with its seats: who is here, who has
// forfeited, and what that does to the result. It is pure, and counts time in ticks.
package roster

import (
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Roster is the seats of one match.
type Roster struct {
	Seats []*Seat
	// Players counts the seats that are not Filled.
	Players int
	// Forfeits lists the seats that were given up, in order, those that have a new player included.
	Forfeits []int

	teams int
}

// Seat is one seat's standing.
type Seat struct {
	Team int
	// Filled is by the bot, from the start: no player ever has it.
	Filled  bool
	Present bool
	// Finished says that the player has played to the end, and so is never away.
	Finished bool
	// ForfeitedAt is a tick, or zero.
	ForfeitedAt int

	away int // ticks since it was last present
}

// Contends reports whether the seat has a player who has not forfeited.
func (s *Seat) Contends() bool { return !s.Filled && s.ForfeitedAt == 0 }

// Arrive marks the player as present.
func (s *Seat) Arrive() { s.Present, s.away = true, 0 }

// New makes the roster of a room, with nobody present.
func New(create protocol.Create) *Roster {
	r := &Roster{}
	for _, s := range create.Seats {
		r.Seats, r.teams = append(r.Seats, &Seat{Team: s.Team, Filled: s.Bot}), max(r.teams, s.Team+1)
		if !s.Bot {
			r.Players++
		}
	}
	return r
}

// Start returns the first message of a room's match.
func Start(spec gamedef.Spec, create protocol.Create, mode wire.Mode) wire.Start {
	start := wire.Start{
		Mode: mode, FrameRate: spec.FrameRate, LogicVersion: create.LogicVersion,
		Seed: create.Seed, Game: spec.Name, Settings: create.Settings,
	}
	for _, s := range create.Seats {
		start.Seats = append(start.Seats, Shown(s))
	}
	return start
}

// Shown returns a seat without its key.
func Shown(s protocol.Seat) wire.Seat {
	return wire.Seat{
		PlayerID: s.PlayerID, Team: s.Team, HeroID: s.HeroID, Rating: s.Rating,
		Bot: s.Bot, Name: s.Name, Profile: s.Profile, Data: s.Data, Role: s.Role,
	}
}

// SpectatorDelay is in ticks, rounded up.
func SpectatorDelay(spec gamedef.Spec, create protocol.Create) int {
	return int((create.Spectators.DelayMS*int64(spec.FrameRate) + 999) / 1000)
}

// Forfeit gives a seat up.
func (r *Roster) Forfeit(seat, tick int) {
	r.Seats[seat].ForfeitedAt, r.Forfeits = tick, append(r.Forfeits, seat)
}

// empty is Forfeits without the seats that have a new player.
func (r *Roster) empty() (seats []int) {
	for _, seat := range r.Forfeits {
		if r.Seats[seat].ForfeitedAt != 0 && !slices.Contains(seats, seat) {
			seats = append(seats, seat)
		}
	}
	return seats
}

// Attended reports whether any player is here. If none is, the fault may be the node's.
func (r *Roster) Attended() bool {
	return slices.ContainsFunc(r.Seats, func(s *Seat) bool { return s.Present && s.Contends() })
}

// CountAway takes one tick, and calls forfeit for each who has been away for over limit. If
// everyone is away nobody forfeits, and it returns a void once all have overstayed,
// unless they play against bots alone: they could then void any match that they are losing.
func (r *Roster) CountAway(limit int, forfeit func(seat int)) *wire.End {
	witnessed, hope := r.againstBots(), false
	for _, s := range r.Seats {
		switch {
		case !s.Contends():
		case s.Present || s.Finished:
			witnessed = true
		default:
			s.away++
			hope = hope || s.away <= limit
		}
	}
	if !witnessed && !hope {
		return &wire.End{Outcome: wire.Void, Reason: "every player stayed away"}
	}
	for i, s := range r.Seats {
		if witnessed && s.Contends() && s.away > limit {
			forfeit(i)
		}
	}
	return nil
}

// againstBots reports whether the room has bots, and all the players left in it are of one team.
func (r *Roster) againstBots() bool {
	first := slices.IndexFunc(r.Seats, (*Seat).Contends)
	return first >= 0 && r.Players < len(r.Seats) &&
		!slices.ContainsFunc(r.Seats, func(s *Seat) bool { return s.Contends() && s.Team != r.Seats[first].Team })
}

// Walkover returns the result if forfeits alone have decided the match, or nil.
func (r *Roster) Walkover() *wire.End {
	if len(r.Forfeits) == 0 {
		return nil
	}
	switch _, standing := r.eliminated(); {
	case len(r.empty()) == r.Players && r.Players < len(r.Seats): // leaving must not be a way to void a lost match
		return r.Finish(r.Rank(make([]int, r.teams)), "every player left")
	case standing == 0:
		return &wire.End{Outcome: wire.Void, Reason: "every player left"}
	case standing == 1 && r.teams > 1:
		return r.Finish(r.Rank(make([]int, r.teams)), "the other teams forfeited")
	}
	return nil
}

// eliminated returns for each team the tick at which its last player forfeited,
// or zero if one is left, and the number of such teams. A bot keeps a team of
// leavers standing only while somebody in the room plays on.
func (r *Roster) eliminated() (out []int, standing int) {
	out = make([]int, r.teams)
	alive := make([]bool, r.teams)
	deserted := len(r.empty()) == r.Players
	for _, s := range r.Seats {
		out[s.Team] = max(out[s.Team], s.ForfeitedAt)
		alive[s.Team] = alive[s.Team] || s.ForfeitedAt == 0 && !deserted
	}
	for team := range out {
		if alive[team] {
			out[team] = 0
			standing++
		}
	}
	return out, standing
}

// Rank gives each team one more than the number of teams ahead of it. Standing
// teams go by the game's ranks; the eliminated follow, those who lasted longer first.
func (r *Roster) Rank(ranks []int) []int {
	out, _ := r.eliminated()
	places := slices.Clone(ranks)
	for team := range places {
		if out[team] != 0 {
			places[team] = math.MaxInt - out[team]
		}
	}
	sorted := slices.Sorted(slices.Values(places))
	for team, place := range places {
		ahead, _ := slices.BinarySearch(sorted, place)
		places[team] = ahead + 1
	}
	return places
}

// Finish returns a result with ranks that Rank gave.
func (r *Roster) Finish(ranks []int, reason string) *wire.End {
	return &wire.End{Outcome: wire.Finished, Ranks: ranks, Seats: r.empty(), Reason: reason}
}

// Report adds what the game says of each seat to a finished match's result.
func (r *Roster) Report(end *wire.End, report func(seat int) any) {
	if end.Outcome != wire.Finished {
		return
	}
	var err error
	if end.Data, err = gamedef.Reports(len(r.Seats), report); err != nil {
		end.Reason += "; " + err.Error()
	}
}
