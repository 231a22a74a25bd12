package store

import (
	"cmp"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/kit/rating"
)

// skillsAfter returns each seat's skill after the room's result. Whoever gave up
// is rated as if their team had come last, and their teammates are not.
// Those who joined late have no part in it, except as reinforced says.
func (r *Room) skillsAfter(before []rating.Skill) []rating.Skill {
	settings := r.Setup.Rating
	sides, member := make([]rating.Side, r.Setup.Teams), make([]int, len(r.Seats))
	for i, seat := range r.Starters() {
		side, skill := &sides[seat.Team], before[i]
		skill.Deviation, skill.Volatility = cmp.Or(skill.Deviation, settings.Deviation), cmp.Or(skill.Volatility, settings.Volatility)
		member[i] = len(side.Players)
		side.Players = append(side.Players, skill)
	}
	// Ranks are only compared, so they can be renumbered to leave a place after the last.
	order := slices.Sorted(slices.Values(r.Result.Ranks))
	for i, rank := range r.Result.Ranks {
		sides[i].Rank = 1 + slices.Index(order, rank)
	}

	played, after := rateSides(settings, sides), make([]rating.Skill, len(r.Starters()))
	for i, seat := range r.Starters() {
		outcome := played
		if stronger := r.reinforced(sides, member, seat.Team); stronger != nil {
			outcome = rateSides(settings, stronger)
		}
		if r.forfeited(seat) {
			lost := slices.Clone(sides)
			lost[seat.Team].Rank = len(sides) + 1
			outcome = rateSides(settings, lost)
		}
		after[i] = outcome[seat.Team][member[i]]
	}
	return after
}

// reinforced returns the sides with each seat of one team at the best rating that had it, or nil if no joiner
// raised one. Only that team is rated so. Then neither a strong joiner nor one who loses on purpose earns anybody more.
func (r *Room) reinforced(sides []rating.Side, member []int, team int) (stronger []rating.Side) {
	for _, s := range r.Seats[len(r.Starters()):] {
		if s.Team != team || s.Rating <= sides[team].Players[member[s.Late.Seat]].Rating {
			continue
		}
		if stronger == nil {
			stronger = slices.Clone(sides)
			stronger[team].Players = slices.Clone(sides[team].Players)
		}
		skill := &stronger[team].Players[member[s.Late.Seat]]
		skill.Rating = max(skill.Rating, s.Rating)
	}
	return stronger
}

func (r *Room) forfeited(s Seat) bool {
	return s.Left || r.Result != nil && slices.Contains(r.Result.Forfeited, s.ID())
}

func rateSides(c config.Rating, sides []rating.Side) [][]rating.Skill {
	switch c.System {
	case config.Glicko2:
		return rating.Glicko2{Tau: c.Tau, MaxDeviation: c.Deviation}.Rate(sides)
	case config.OpenSkill:
		return rating.OpenSkill{Beta: c.Beta, Tau: c.Tau}.Rate(sides)
	}
	teams, after := make([]rating.Team, len(sides)), make([][]rating.Skill, len(sides))
	for i, side := range sides {
		teams[i].Rank = side.Rank
		for _, player := range side.Players {
			teams[i].Ratings = append(teams[i].Ratings, player.Rating)
		}
	}
	for i, changes := range (rating.Elo{K: c.K, MasterK: c.MasterK, MasterFrom: c.MasterFrom}).Changes(teams) {
		for p, change := range changes {
			after[i] = append(after[i], rating.Skill{Rating: teams[i].Ratings[p] + change})
		}
	}
	return after
}
