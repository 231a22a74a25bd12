package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (w *world) wall() time.Time { return epoch.Add(w.now + w.lobby.skew) }

func (w *world) queue(name string) *config.Queue {
	for i, q := range w.lobby.config.Queues {
		if q.Name == name {
			return &w.lobby.config.Queues[i]
		}
	}
	return new(config.DefaultQueue(name, gameName)) // a script has removed it
}

// reviewLineup holds a new room to its queue's rules, by the tickets as they were just before.
func (j *judge) reviewLineup(r *store.Room) {
	w, q := j.world, j.world.queue(r.Setup.Queue)
	j.reservedAt[r.ID] = w.service
	for i, seat := range r.Seats {
		k, playsAt := j.players[seat.Player].Ticket, seat.Rating
		for _, mate := range k.Party {
			w.reach("room with a party")
			playsAt = max(playsAt, j.players[mate].Ticket.Rating)
			if !slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return s.Player == mate && s.Team == seat.Team }) {
				w.fail("room %s parts the party of %s", short(r.ID), j.names[mate])
			}
		}
		ping, measured := k.Pings[r.Setup.Region]
		if !measured {
			ping = q.Ping.Max
		}
		switch {
		case math.Abs(seat.Rating+seat.Lift-playsAt) > 1e-6:
			w.fail("room %s has seat %d at %v, and its party's best is %v", short(r.ID), i, seat.Rating+seat.Lift, playsAt)
		case len(q.Roles) > 0 && (q.RoleIndex(seat.Role) < 0 || k.Roles != nil && !slices.Contains(k.Roles, seat.Role)):
			w.fail("room %s gives seat %d the role %q, which was not on offer", short(r.ID), i, seat.Role)
		case slices.ContainsFunc(r.Seats[:i], func(s store.Seat) bool {
			return s.Team == seat.Team && (len(q.Roles) > 0 && s.Role == seat.Role || q.UniqueHeroes && s.HeroID == seat.HeroID)
		}):
			w.fail("room %s has a role or a hero twice in a team", short(r.ID))
		case len(q.Regions) > 0 && !seat.IsBot() && (r.Setup.Region == "" || ping > q.Ping.At(w.wall().Sub(k.QueuedAt))):
			w.fail("room %s is in region %q, too far for %s", short(r.ID), r.Setup.Region, j.names[seat.Player])
		}
	}
	if len(q.Roles) > 0 {
		w.reach("room with roles")
	}
	if r.Setup.Region != "" {
		w.reach("room in region " + r.Setup.Region)
	}
}

// reviewAnswers wants each acceptance to be that player's own, and no node to be asked before them all.
func (j *judge) reviewAnswers(before, r *store.Room) {
	w := j.world
	for i, seat := range r.Starters() {
		wasReady := before.State != "" && before.Seats[i].Ready
		if seat.Ready != wasReady && (wasReady || j.asked.player != seat.Player || j.asked.kind != "accept") {
			w.fail("promise 2: %s's answer to room %s changed without them", j.names[seat.Player], short(r.ID))
		}
		if len(r.Attempts) > 0 && !r.Setup.Private && w.queue(r.Setup.Queue).ReadyCheck.Timeout > 0 && !seat.Ready && !seat.IsBot() {
			w.fail("room %s went to a node before %s accepted", short(r.ID), j.names[seat.Player])
		}
	}
	if node := r.Attempt().Node; node != "" && r.Setup.Region != "" && w.nodeAt("http://"+node).region != r.Setup.Region {
		w.fail("room %s is for region %s, and went to %s", short(r.ID), r.Setup.Region, node)
	}
}

// reviewBlame wants a cooldown for those who declined, were given their time or dodged, and for nobody else.
func (j *judge) reviewBlame(before, p *store.Player) {
	w, name := j.world, j.names[p.ID]
	blamed := p.State != before.State && (p.Cause == store.Declined || p.Cause == store.NotReady || p.Cause == store.NoShow && j.dodged(before.RoomID))
	if before.State == protocol.Idle && p.State == protocol.Queued && before.CooldownLeft(w.wall()) > 0 {
		w.fail("%s was queued during their cooldown", name)
	}
	if blamed == reflect.DeepEqual(p.Cooldown, before.Cooldown) {
		w.fail("%s is %s (%s), and their cooldown went from %v to %v", name, p.State, p.Cause, before.Cooldown, p.Cooldown)
	}
	if !blamed || w.failure != nil {
		return
	}
	w.reach(fmt.Sprint("cooldown of ", p.CooldownLeft(w.wall()).Round(time.Second)))
	r, then, now := j.rooms[before.RoomID], j.reservedAt[before.RoomID], w.service
	// As with leases, a hiccup may pass for a quarter of one.
	listened := now.time - then.time + time.Duration(now.hiccups-then.hiccups+1)*w.lobby.config.NodeLease/4
	switch {
	case p.Cause == store.NoShow:
		w.reach("cooldown for a no-show")
	case p.Cause == store.Declined && (j.asked.player != p.ID || j.asked.kind != "decline"):
		w.fail("promise 2: %s is said to have declined, and did not", name)
	case p.Cause == store.NotReady && (r.ReadyCheck(p.ID).Accepted || listened < r.Setup.ReadyCheck.Timeout):
		w.fail("promise 2: %s is blamed for room %s, though they accepted or had only %v", name, short(r.ID), listened)
	}
}

// dodged reports whether a room that all had accepted is void because some, but not all, stayed away.
func (j *judge) dodged(room string) bool {
	r := j.rooms[room]
	accepted := len(slices.DeleteFunc(slices.Clone(r.Seats), func(s store.Seat) bool { return !s.Ready }))
	return r.Result != nil && r.Result.Outcome == protocol.NoShow && len(r.Result.Absent) < accepted
}

func (j *judge) noteRefusal(err error) {
	for _, refusal := range []error{store.ErrCooldown, store.ErrNotLeader, store.ErrPartyTooLarge, store.ErrRulesNotMet, store.ErrNoReadyCheck,
		store.ErrUnknownPrivateRoom, store.ErrPrivateRoomFull, store.ErrNotHost, store.ErrNoCapacity, store.ErrTooManyPrivateRooms} {
		if errors.Is(err, refusal) {
			j.world.reach("refused: " + refusal.Error())
		}
	}
}

// roomAwaited names a queue whose stored tickets hold a room, with or without bots, or returns "".
// It asks a matcher of its own, past the lobby's caches.
func (j *judge) roomAwaited() string {
	type poolKey struct {
		queue   string
		version int
		bots    bool
	}
	w, pools := j.world, map[poolKey]*match.Pool{}
	for _, id := range slices.Sorted(maps.Keys(j.players)) {
		p, players := j.players[id], []store.Player{j.players[id]}
		if p.State != protocol.Queued || p.Ticket.Party != nil && p.Ticket.Party[0] != id {
			continue
		}
		for _, mate := range p.Ticket.Party[min(1, len(p.Ticket.Party)):] {
			players = append(players, j.players[mate])
		}
		k := p.Ticket
		details, err := store.Details(w.queue(k.Queue), players)
		if err != nil {
			return k.Queue
		}
		for _, bots := range []bool{false, !k.NoBots} {
			key := poolKey{k.Queue, k.LogicVersion, bots}
			pools[key] = cmp.Or(pools[key], &match.Pool{})
			pools[key].Put(match.Ticket{Player: int64(id), Rating: store.PlaysAt(players), Since: k.QueuedAt.UnixMicro()}, details)
		}
	}
	var awaited []string
	for key, pool := range pools {
		// Far enough ahead for every limit to have widened, but not for a clock that was set back.
		q, tickets, soon := w.queue(key.queue), pool.Snapshot(match.Snapshot{}), w.wall().Add(3*time.Second).UnixMicro()
		if space := w.space(q, key.bots); key.bots && j.matcher.Fill(tickets, nil, q, soon, space) != nil || !key.bots && j.matcher.Pass(tickets, q, soon, space) != nil {
			awaited = append(awaited, q.Name)
		}
	}
	slices.Sort(awaited)
	return strings.Join(awaited, " and ")
}

// space is that of nodes which have no rooms.
func (w *world) space(q *config.Queue, bots bool) match.Space {
	space := match.Space{Regions: make([]int, len(q.Regions))}
	for _, n := range w.nodes {
		if n.bots || !bots {
			space.Rooms++
			if i := slices.Index(q.Regions, n.region); i >= 0 {
				space.Regions[i]++
			}
		}
	}
	return space
}
