package store

import (
	"slices"
	"strconv"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Need is what a room asks of its node.
type Need struct {
	Game         string
	LogicVersion int
	Bots         bool
	Resumes      bool
	Region       string // empty is any
}

// MetBy reports whether a node can host the room.
func (n Need) MetBy(node *protocol.Capacity) bool {
	if n.Region != "" && n.Region != node.Region || n.Resumes && !node.Games.Resumes(n.Game, n.LogicVersion) {
		return false
	}
	if n.Bots {
		return node.Games.PlaysBots(n.Game, n.LogicVersion)
	}
	return node.Games.Hosts(n.Game, n.LogicVersion)
}

// Need returns what the room asks of its node.
func (r *Room) Need() Need {
	return Need{Game: r.Setup.Game, LogicVersion: r.Setup.LogicVersion, Bots: slices.ContainsFunc(r.Seats, Seat.IsBot), Resumes: r.Resuming(), Region: r.Setup.Region}
}

// IsBot reports whether the node plays the seat.
func (s Seat) IsBot() bool { return s.Bot > 0 }

// ID is what the node protocol calls whoever has the seat.
func (s Seat) ID() string {
	if s.IsBot() {
		return "bot:" + strconv.Itoa(s.Bot)
	}
	return s.Player.String()
}

// rates reports whether the room's result changes the rating of whoever has the seat.
func (r *Room) rates(s Seat) bool { return !r.Setup.Unrated && !s.IsBot() && s.Late == nil }

// seatBots fills each team of a new room. The bots play at the mean rating that its
// players play at, and take the open roles and the queue's heroes in turn.
func (r *Room) seatBots(q *config.Queue) {
	players := len(r.Seats)
	if players == q.Seats() {
		return
	}
	sizes, mean := make([]int, q.Teams), 0.0
	for _, seat := range r.Seats {
		sizes[seat.Team]++
		mean += (seat.Rating + seat.Lift) / float64(players)
	}
	for team, size := range sizes {
		for place := size; place < q.TeamSize; place++ {
			bot := Seat{Bot: len(r.Seats) - players + 1, Team: team, Rating: mean, Role: openRole(q, r.Seats, team)}
			bot.HeroID = spareHero(q, place, func(hero int) bool { return hasHero(r.Seats, team, hero) })
			r.Seats = append(r.Seats, bot)
		}
	}
	r.Setup.Unrated = r.Setup.Unrated || !q.BotFill.Rated
}
