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
	teams, member := make([]rating.Team, r.Setup.Teams), make([]int, len(r.Seats))
	for i, seat := range r.Starters() {
		team, skill := &teams[seat.Team], before[i]
		skill.Deviation, skill.Volatility = cmp.Or(skill.Deviation, settings.Deviation), cmp.Or(skill.Volatility, settings.Volatility)
		if settings.System == config.Elo { // what Glicko-2 knew goes stale
			skill = rating.Skill{Rating: skill.Rating}
		}
		member[i] = len(team.Players)
		team.Players = append(team.Players, skill)
	}
	// Ranks are only compared, so they can be renumbered to leave a place after the last.
	order := slices.Sorted(slices.Values(r.Result.Ranks))
	for i, rank := range r.Result.Ranks {
		teams[i].Rank = 1 + slices.Index(order, rank)
	}

	played, after := rateTeams(settings, teams), make([]rating.Skill, len(r.Starters()))
	for i, seat := range r.Starters() {
		outcome := played
		if stronger := r.reinforced(teams, member, seat.Team); stronger != nil {
			outcome = rateTeams(settings, stronger)
		}
		if r.forfeited(seat) {
			lost := slices.Clone(teams)
			lost[seat.Team].Rank = len(teams) + 1
			outcome = rateTeams(settings, lost)
		}
		after[i] = outcome[seat.Team][member[i]]
	}
	return after
}

// reinforced returns the teams with each seat of one team at the best rating that had it, or nil if no joiner
// raised one. Only that team is rated so. Then neither a strong joiner nor one who loses on purpose earns anybody more.
func (r *Room) reinforced(teams []rating.Team, member []int, team int) (stronger []rating.Team) {
	for _, s := range r.Seats[len(r.Starters()):] {
		if s.Team != team || s.Rating <= teams[team].Players[member[s.Late.Seat]].Rating {
			continue
		}
		if stronger == nil {
			stronger = slices.Clone(teams)
			stronger[team].Players = slices.Clone(teams[team].Players)
		}
		skill := &stronger[team].Players[member[s.Late.Seat]]
		skill.Rating = max(skill.Rating, s.Rating)
	}
	return stronger
}

func (r *Room) forfeited(s Seat) bool {
	return s.Left || r.Result != nil && slices.Contains(r.Result.Forfeited, s.ID())
}

func rateTeams(c config.Rating, teams []rating.Team) [][]rating.Skill {
	switch c.System {
	case config.Glicko2:
		return rating.Glicko2{Tau: c.Tau, MaxDeviation: c.Deviation}.Rate(teams)
	case config.OpenSkill:
		return rating.OpenSkill{Beta: c.Beta, Tau: c.Tau}.Rate(teams)
	}
	return rating.Elo{K: c.K, MasterK: c.MasterK, MasterFrom: c.MasterFrom}.Rate(teams)
}
