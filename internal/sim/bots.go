package sim

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

func (w *world) botFill(queue string) config.BotFill {
	queues := w.lobby.config.Queues
	return queues[slices.IndexFunc(queues, func(q config.Queue) bool { return q.Name == queue })].BotFill
}

// reviewBots checks a new room. Its players are still known as they were before it.
func (j *judge) reviewBots(r *store.Room) {
	if !r.Need().Bots {
		return
	}
	w, fill := j.world, j.world.botFill(r.Setup.Queue)
	w.reach("room with bots")
	switch {
	case fill.After == 0 || !w.playsBots():
		w.fail("room %s has bots, which its queue does not allow or no node can play", short(r.ID))
	case r.Setup.Unrated == fill.Rated:
		w.fail("promise 4: room %s has bots, and is not rated as its queue says", short(r.ID))
	case slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return j.players[s.Player].Ticket.NoBots }):
		w.fail("room %s gives bots to a player who asked for none", short(r.ID))
	}
}

func (w *world) playsBots() bool {
	return slices.ContainsFunc(w.nodes, func(n *node) bool { return n.bots })
}
