package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// performing watches one task of a lobby among several. It may change only what the stored leases give to that lobby.
func (j *judge) performing(l *lobbyProcess, task lobby.Task, perform func()) {
	if !j.world.shared {
		perform()
		return
	}
	switch t := task.(type) {
	case *queue.Pass, *queue.Evict:
		j.matching(l, perform)
	case *alloc.Advance:
		j.driving(l, t.Room, perform)
	default:
		before := l.Leases()
		if perform(); len(l.Leases().Lobbies) < len(before.Lobbies) {
			j.world.reach("lobby lost")
			l.note("finds a lobby gone")
		}
	}
}

func (j *judge) matching(l *lobbyProcess, perform func()) {
	own, _ := j.leased(l)
	w, before := j.world, maps.Clone(j.players)
	if own.ID == 0 {
		w.reach("pass of a lobby without the lease")
	}
	perform()
	j.check()
	for _, id := range slices.Sorted(maps.Keys(before)) {
		was, p := before[id], j.players[id]
		switch name := was.Ticket.Queue; {
		case was.State != protocol.Queued || p.State == protocol.Queued:
		case own.ID == 0, !slices.Contains(own.Queues, name) && j.configured(name):
			w.fail("%s has moved %s without the lease of queue %s", l.name, j.names[id], name)
		case p.Cause == store.QueueRemoved && j.configured(name):
			w.fail("promise 2: %s ends %s's ticket for queue %s, which another lobby has", l.name, j.names[id], name)
		}
	}
}

// configured reports whether a lobby with a lease has the queue.
func (j *judge) configured(name string) bool {
	return j.exists(`SELECT 1 FROM lobbies, json_each(queues) WHERE key = $1`, name)
}

func (j *judge) exists(query string, args ...any) (found bool) {
	if err := j.db.Query(query, args, func(store.Scanner) error { found = true; return nil }); err != nil {
		j.world.fail("reading the lobbies: %v", err)
	}
	return found
}

// leased returns the stored lease of one lobby, which is zero if it has none, and those of all.
func (j *judge) leased(l *lobbyProcess) (own store.LobbyStatus, lobbies []store.LobbyStatus) {
	lobbies, err := j.store.Lobbies(ctx)
	if err != nil {
		j.world.fail("reading the lobbies: %v", err)
	}
	for _, s := range lobbies { // the last, since a lobby joins again if it took its commit for failed
		if s.Name == l.leaseName() {
			own = s
		}
	}
	return own, lobbies
}

func (j *judge) driving(l *lobbyProcess, room string, perform func()) {
	own, lobbies := j.leased(l)
	before := j.rooms[room]
	driver := before.Setup.Lobby
	lobbies = slices.DeleteFunc(lobbies, func(s store.LobbyStatus) bool { return s.Stranded })
	if len(lobbies) > 0 && !slices.ContainsFunc(lobbies, func(s store.LobbyStatus) bool { return s.ID == driver }) {
		driver = lobbies[0].ID
	}
	perform()
	j.check()
	switch moved := j.rooms[room].Version != before.Version; {
	case (own.ID == 0 || own.ID != driver) && moved:
		j.world.fail("%s has moved room %s, which it does not drive", l.name, short(room))
	case own.ID != driver:
		j.world.reach("step of a lobby that does not drive")
	case moved && driver != before.Setup.Lobby:
		j.world.reach("room driven by another lobby")
	}
}

// silence is how long a player has gone without polling a lobby that has a lease.
type silence struct {
	since   service
	longest time.Duration
}

// until ends a stretch of it. The database's clock may jump by a sweep or two.
func (s silence) until(now service) silence {
	return silence{now, max(s.longest, now.time-s.since.time+time.Duration(now.hiccups-s.since.hiccups)*time.Second)}
}

func (j *judge) polled(id store.PlayerID, l *lobbyProcess) {
	if !j.world.shared {
		j.heard[id] = contact{l.life, l.uptime()}
	} else if j.exists(`SELECT 1 FROM lobbies WHERE name = $1`, l.leaseName()) {
		j.silences[id] = j.silences[id].until(j.world.service)
	}
}

// reviewExpiry wants a whole ttl in which the player polled none of the lobbies.
func (j *judge) reviewExpiry(before, p *store.Player) {
	w := j.world
	if !w.shared || p.Revision == before.Revision {
		return
	}
	if before.State == protocol.Queued && p.Cause == store.Expired {
		w.reach("ticket expired among several lobbies")
		if longest := j.silences[p.ID].until(w.service).longest; longest < w.queue(before.Ticket.Queue).TicketTTL {
			w.fail("promise 2: %s's ticket expires after only %v of silence", j.names[p.ID], longest)
		}
	}
	j.silences[p.ID] = silence{since: w.service}
}
