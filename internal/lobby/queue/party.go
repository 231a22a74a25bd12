package queue

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

// needsDetails reports whether there is more to matching a ticket than its rating and waiting time.
func needsDetails(q *config.Queue, k *store.Ticket) bool {
	return q != nil && (k.Party != nil || len(q.Roles) > 0 || len(q.Regions) > 0 || q.UniqueHeroes || !q.AllowsHero(k.HeroID))
}

// leaderOf returns the player under whom a pool files a ticket.
func leaderOf(p *store.Player) store.PlayerID {
	if p.Ticket.Party != nil {
		return p.Ticket.Party[0]
	}
	return p.ID
}

// assemble puts a ticket with details into its pool. The feed tells of a party's
// members one by one, so until it has told of them all, the party is in no pool.
func (m *Machine) assemble(t *ticket) {
	players := []store.Player{*t.row}
	if party := t.row.Ticket.Party; party != nil {
		players = make([]store.Player, len(party))
		for i, id := range party {
			mate := m.tickets[id]
			if mate == nil || mate.pool != t.pool || mate.row == nil || !slices.Equal(mate.row.Ticket.Party, party) {
				return
			}
			players[i] = *mate.row
		}
	}
	details, err := store.Details(t.pool.settings, players)
	if m.tickets[t.leader].hopeless = err != nil; err == nil {
		t.pool.put(match.Ticket{Player: int64(t.leader), Rating: store.PlaysAt(players), Since: t.queuedAt}, details, t.row.Ticket.NoBots)
	}
}

func (p *pool) put(t match.Ticket, d *match.Details, noBots bool) {
	p.tickets.Put(t, d)
	if p.settings != nil && p.settings.BotFill.After > 0 && !noBots {
		p.fillable.Put(t, d)
	}
}
