package match

import (
	"math"

	"github.com/skirmish/skirmish/internal/config"
)

// Reason is why a ticket is still waiting.
type Reason string

// The reasons. Explain gives the first that holds, except that no space at all comes before any.
const (
	// TooFewPlayers is a pool that could not fill a room under any rule.
	TooFewPlayers Reason = "too_few_players"
	// PartySizes is enough players, in parties that do not add up to teams.
	PartySizes Reason = "party_sizes"
	// OutsideWindow is too few of them near enough in rating.
	OutsideWindow Reason = "window"
	// NoSharedRegion is too few of those within the allowed ping of one region.
	NoSharedRegion Reason = "region"
	// RoleMissing is that those cannot fill the roles.
	RoleMissing Reason = "role"
	// HeroRepeated is that they cannot without a hero twice in a team.
	HeroRepeated Reason = "hero"
	// NoCapacity is that no node has space, or none in a region that would do.
	NoCapacity Reason = "no_capacity"
	// Matchable is a ticket that has a room, which the next pass forms unless older tickets take its players.
	Matchable Reason = "matchable"
)

// Explain says why each of the given tickets waits, by its Ticket.Player. It brings the rules
// into force one by one, and blames the first under which the ticket has no room.
func (m *Matcher) Explain(from Snapshot, q *config.Queue, now int64, space Space, tickets []int64) map[int64]Reason {
	reasons := make(map[int64]Reason, len(tickets))
	first := Matchable
	if space.Rooms <= 0 {
		first = NoCapacity
	} else if from.players() < q.Seats() {
		first = TooFewPlayers
	}
	for _, player := range tickets {
		reasons[player] = first
	}
	if first != Matchable {
		return reasons
	}

	rules, room := *q, Unlimited()
	rules.Window.Initial, rules.Window.Max = math.MaxFloat64, math.MaxFloat64
	rules.Regions, rules.Roles, rules.UniqueHeroes = nil, nil, false
	for _, stage := range []struct {
		blame   Reason
		applies bool
		enforce func()
	}{
		{PartySizes, from.players() > len(from.Tickets), func() {}},
		{OutsideWindow, true, func() { rules.Window = q.Window }},
		{NoSharedRegion, len(q.Regions) > 0, func() { rules.Regions = q.Regions }},
		{RoleMissing, len(q.Roles) > 0, func() { rules.Roles = q.Roles }},
		{HeroRepeated, q.UniqueHeroes, func() { rules.UniqueHeroes = true }},
		{NoCapacity, len(q.Regions) > 0, func() { room = space }},
	} {
		if !stage.applies {
			continue
		}
		stage.enforce()
		f := &m.finder
		f.build(&m.sorter, from, &rules, now, room)
		for place, p := range f.crowd.parties {
			if reasons[p.Player] == Matchable && !f.find(int32(place), true) {
				reasons[p.Player] = stage.blame
			}
		}
	}
	return reasons
}
