package sim

import (
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	regrouping fault = "player joins, leaves or kicks"
	declining  fault = "player declines"
	dawdling   fault = "player ignores a ready check"
)

var regions = []string{"east", "west"}

// addRules gives the first queue some of parties, roles, unique heroes, regions and a ready check.
func (l *layout) addRules(random *rand.Rand) {
	q := &l.config.Queues[0]
	if random.IntN(4) > 0 {
		q.Teams, q.TeamSize, q.MaxParty, l.players = 2, 2, 2, 7+random.IntN(3)
	}
	if q.TeamSize == 2 && random.IntN(2) == 0 {
		q.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
	}
	q.UniqueHeroes = random.IntN(3) == 0
	if random.IntN(2) == 0 {
		q.Regions, q.Ping = regions, config.Window{Initial: 60, Step: 20, Every: time.Second, Max: 100}
	}
	if random.IntN(3) > 0 {
		q.ReadyCheck = config.ReadyCheck{Timeout: 3 * time.Second, Cooldown: time.Second, MaxCooldown: 3 * time.Second, Forgive: 10 * time.Second}
	}
}

// withWishes adds roles and pings to a ticket, if the first queue has a use for them.
func (w *world) withWishes(ticket protocol.Ticket) protocol.Ticket {
	q := &w.lobby.config.Queues[0]
	if len(q.Roles) > 0 {
		ticket.Roles = pick(w, [][]string{nil, nil, {"tank"}, {"damage"}, {"damage", "tank"}})
	}
	if len(q.Regions) > 0 {
		ticket.Pings = pick(w, []protocol.Pings{{"east": 20, "west": 50}, {"east": 50, "west": 20}, {"east": 90, "west": 30}, {"east": 30, "west": 300}, {"east": 40}})
	}
	return ticket
}

func (p *player) follows() bool {
	return p.status.Party != nil && p.status.Party.Members[0].PlayerID != p.id.String()
}

// regroup does any of what players do with parties, in whatever state they are.
func (p *player) regroup() {
	w := p.world
	other := pick(w, w.players)
	switch theirs, action := other.status.Party, w.random.IntN(8); {
	case p.status.Party == nil && theirs != nil && (len(theirs.Members) == 1 || action == 0):
		p.ask("party", func(l *lobby.Lobby) (protocol.Status, error) {
			return l.JoinParty(ctx, p.id, protocol.JoinParty{Code: theirs.Code})
		})
	case p.status.Party == nil:
		p.ask("party", func(l *lobby.Lobby) (protocol.Status, error) { return l.CreateParty(ctx, p.id) })
	case action < 2:
		p.ask("party", func(l *lobby.Lobby) (protocol.Status, error) { return l.LeaveParty(ctx, p.id) })
	case action < 4:
		member, _ := store.ParsePlayerID(pick(w, p.status.Party.Members).PlayerID)
		p.ask("party", func(l *lobby.Lobby) (protocol.Status, error) { return l.Kick(ctx, p.id, member) })
	default:
		choice := w.anyTicket().Choice()
		p.ask("choose", func(l *lobby.Lobby) (protocol.Status, error) { return l.Choose(ctx, p.id, choice) })
	}
}

// desert makes players leave their parties, or get banned, while their room is about to fall through.
func (w *world) desert(room string) {
	for _, p := range w.players {
		switch stored := w.judge.players[p.id]; {
		case !p.alive || stored.RoomID != room:
		case stored.Ticket.Party != nil && w.strikes(regrouping, 1.5):
			p.ask("party", func(l *lobby.Lobby) (protocol.Status, error) { return l.LeaveParty(ctx, p.id) })
		case w.strikes(banning, 2):
			w.operator.suspend(p.id)
		}
	}
}

// pairUp puts some players into parties before the run begins.
func (w *world) pairUp() {
	for i := 0; w.lobby.config.Queues[0].MaxParty > 1 && i+1 < len(w.players); i += 2 + w.random.IntN(3) {
		leader, err := w.lobby.CreateParty(ctx, w.players[i].id)
		if err == nil {
			_, err = w.lobby.JoinParty(ctx, w.players[i+1].id, protocol.JoinParty{Code: leader.Party.Code})
		}
		if err != nil {
			w.fail("forming a party: %v", err)
		}
	}
}

// answerReadyCheck accepts, unless the player declines or sits this one out.
func (p *player) answerReadyCheck() {
	check := p.status.ReadyCheck
	if check == nil || check.Accepted || check.RoomID == p.ignored {
		return
	}
	weight := 1.0
	if p.world.judge.players[p.id].Cooldown != nil { // who has done it once does it again
		weight = 6
	}
	if p.world.strikes(dawdling, weight) {
		p.ignored = check.RoomID
		p.world.desert(check.RoomID)
		return
	}
	answer, kind := protocol.Ready{RoomID: check.RoomID, Accept: true}, "accept"
	if p.world.strikes(declining, weight) {
		answer.Accept, kind = false, "decline"
	}
	p.ask(kind, func(l *lobby.Lobby) (protocol.Status, error) { return l.Answer(ctx, p.id, answer) })
}
