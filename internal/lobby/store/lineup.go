package store

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

// lineUp returns a seat for each of a group's players. It fails if a ticket
// has changed since the pass, so that the group would break one of the rules.
func (t *tx) lineUp(g Group, players []Player) (seats []Seat, ok bool) {
	q, parties := g.Queue, []PlayerID{}
	for i, p := range players {
		pick, k := g.Picks[i], &p.Ticket
		ticket := players[i : i+1]
		if k.Party != nil {
			ticket = nil
			for j, other := range players {
				if slices.Contains(k.Party, other.ID) && g.Picks[j].Team == pick.Team {
					ticket = append(ticket, other)
				}
			}
		}
		switch {
		case len(ticket) < len(k.Party) || PlaysAt(ticket) != pick.Rating,
			len(q.Roles) > 0 && k.Roles != nil && !slices.Contains(k.Roles, pick.Role),
			g.Region != "" && float64(k.ping(q, g.Region)) > q.Ping.At(t.now.Sub(k.QueuedAt)),
			q.UniqueHeroes && hasHero(seats, pick.Team, k.HeroID):
			return nil, false
		}
		seat := t.seat(p, pick.Team)
		seat.Role, seat.Lift = pick.Role, pick.Rating-k.Rating
		if k.Party != nil {
			if !slices.Contains(parties, k.Party[0]) {
				parties = append(parties, k.Party[0])
			}
			seat.Party = 1 + slices.Index(parties, k.Party[0])
		}
		seats = append(seats, seat)
	}
	return seats, true
}

func hasHero(seats []Seat, team, hero int) bool {
	return slices.ContainsFunc(seats, func(s Seat) bool { return s.Team == team && s.HeroID == hero })
}

// openRole returns a role that a team has yet to fill, if the queue has roles.
func openRole(q *config.Queue, seats []Seat, team int) string {
	for _, role := range q.Roles {
		for _, seat := range seats {
			if seat.Team == team && seat.Role == role.Name {
				role.Count--
			}
		}
		if role.Count > 0 {
			return role.Name
		}
	}
	return ""
}
