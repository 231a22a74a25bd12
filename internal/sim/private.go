package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// The kinds of request about private rooms.
const (
	enterPrivate  = "enter private room"
	changePrivate = "change private room"
	leavePrivate  = "leave private room"
	kickPrivate   = "kick from private room"
	startPrivate  = "start private room"
)

func (l *layout) addPrivateRooms(random *rand.Rand) {
	l.config.Queues[0].PrivateRooms = config.PrivateRooms{Enabled: true, Limit: 1 + random.IntN(3), TTL: 6 * time.Second, MinPlayers: 2 * random.IntN(2)}
	l.botNodes = max(l.botNodes, random.IntN(l.nodes+1))
}

// gather may do any of what players do with private rooms, in whatever state they are, and reports whether it did.
func (p *player) gather() bool {
	w, q, own := p.world, &p.world.lobby.config.Queues[0], p.status.PrivateRoom
	if !q.PrivateRooms.Enabled {
		return false
	}
	action, theirs := w.random.IntN(24), pick(w, w.players).status.PrivateRoom
	choice := protocol.PrivateChoice{Choice: w.anyTicket().Choice()}
	ask := func(kind string, route func(*lobby.Lobby) (protocol.Status, error)) bool {
		p.ask(kind, route)
		return true
	}
	switch {
	case theirs != nil && (own == nil && action < 16 || action == 0):
		return ask(enterPrivate, func(l *lobby.Lobby) (protocol.Status, error) {
			return l.JoinPrivate(ctx, p.id, protocol.JoinPrivate{Code: theirs.Code, PrivateChoice: choice})
		})
	case own == nil:
		return action < 4 && ask(enterPrivate, func(l *lobby.Lobby) (protocol.Status, error) {
			return l.HostPrivate(ctx, p.id, protocol.HostPrivate{Queue: q.Name, PrivateChoice: choice})
		})
	}
	member, _ := store.ParsePlayerID(pick(w, own.Members).PlayerID)
	team, start := w.random.IntN(q.Teams), protocol.StartPrivate{Bots: w.random.IntN(3) == 0}
	switch action {
	case 1:
		return ask(leavePrivate, func(l *lobby.Lobby) (protocol.Status, error) { return l.LeavePrivate(ctx, p.id) })
	case 2:
		return ask(kickPrivate, func(l *lobby.Lobby) (protocol.Status, error) { return l.KickPrivate(ctx, p.id, member) })
	case 3:
		return ask(changePrivate, func(l *lobby.Lobby) (protocol.Status, error) { return l.SetTeam(ctx, p.id, member, team) })
	case 4:
		return ask(changePrivate, func(l *lobby.Lobby) (protocol.Status, error) { return l.ChoosePrivate(ctx, p.id, choice) })
	}
	return action > 11 && own.Members[0].PlayerID == p.id.String() && p.status.State == protocol.Idle &&
		ask(startPrivate, func(l *lobby.Lobby) (protocol.Status, error) { return l.StartPrivate(ctx, p.id, start) })
}

// reviewStart wants a private match to be its host's doing, unrated, and to seat exactly the members as they were just before.
func (j *judge) reviewStart(r *store.Room) {
	w, q, host := j.world, j.world.queue(r.Setup.Queue), j.players[j.asked.player]
	if j.asked.kind != startPrivate || host.Private == "" || r.Seats[0].Player != host.ID || !r.Setup.Unrated {
		w.fail("private room %s is rated, or was not started by its host", short(r.ID))
	}
	for id, p := range j.players {
		if seated := slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return s.Player == id }); seated != (p.Private == host.Private) {
			w.fail("private room %s does not seat exactly its members", short(r.ID))
		}
	}
	sizes := make([]int, r.Setup.Teams)
	for _, seat := range r.Seats {
		sizes[seat.Team]++
	}
	switch {
	case len(sizes) < 2 || slices.Min(sizes) == 0 || slices.Max(sizes) > q.TeamSize || len(r.Seats) < q.Seats() && q.PrivateRooms.MinPlayers == 0:
		w.fail("private room %s has teams of %v", short(r.ID), sizes)
	case r.Need().Bots:
		w.reach("private match with bots")
	case len(r.Seats) < q.Seats():
		w.reach("private match with empty seats")
	default:
		w.reach("private match")
	}
}

// reviewMembership wants a reason for each coming and going, and a room that fell through to send its players back where they came from.
func (j *judge) reviewMembership(before, p *store.Player) {
	w, name, now, then := j.world, j.names[p.ID], j.world.service, j.gathered[p.ID]
	own := j.asked.player == p.ID
	if p.Private != "" && p.Revision != before.Revision && (p.Private != before.Private || p.RoomID != before.RoomID && p.Cause != store.Left) {
		j.gathered[p.ID] = now
	}
	if before.RoomID != "" && p.RoomID == "" {
		private, fellThrough := j.rooms[before.RoomID].Setup.Private, p.Cause == store.RoomUndone || p.Cause == store.OthersAbsent
		if private && p.State == protocol.Queued || !private && fellThrough && p.State != protocol.Queued {
			w.fail("promise 2: %s is %s after room %s", name, p.State, short(before.RoomID))
		}
	}
	// As with leases, a hiccup may pass for a quarter of one, and so may the sweeps on either side of the change.
	listened := now.time - then.time + time.Duration(now.hiccups-then.hiccups+2)*w.lobby.config.NodeLease/4
	switch {
	case p.Private == before.Private:
	case p.Private != "":
		if !own || j.asked.kind != enterPrivate {
			w.fail("promise 2: %s is in a private room that they did not ask for", name)
		} else if before.State == protocol.Queued {
			w.reach("private room joined from the queue")
		}
	case p.State == protocol.Queued:
		w.reach("private room left for the queue")
	case p.Cause == store.PrivateExpired && listened >= w.lobby.config.Queues[0].PrivateRooms.TTL,
		p.Cause == store.NoShow, p.Banned, own && j.asked.kind == leavePrivate, j.asked.player != 0 && j.asked.kind == kickPrivate:
		w.reach("private room left: " + string(p.Cause))
	default:
		w.fail("promise 2: %s is out of their private room (%s) after %v", name, p.Cause, listened)
	}
}
