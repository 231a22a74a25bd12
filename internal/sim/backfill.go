package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	closing   fault = "game declines joiners"
	suddenEnd fault = "match ends during a backfill"
)

// backfillMoves is every legal transition of a player that only backfill has.
var backfillMoves = []string{
	"player queued to allocating: backfill",
	"player allocating to queued: seat_withdrawn",
	"player matched to queued: seat_withdrawn",
}

// addBackfill lets the first queue replace its leavers, with a player to spare.
func (l *layout) addBackfill(random *rand.Rand) {
	l.config.Queues[0].Backfill = true
	l.players += random.IntN(2)
}

// recruit has some players leave a match that takes joiners, and returns how much longer that match lasts.
func (n *node) recruit(id string) time.Duration {
	w, r := n.world, n.rooms[id]
	if !r.Backfill {
		return 0
	}
	n.admission.Want(n.uptime(), id, true)
	longer := w.between(2*time.Second, 12*time.Second)
	for range 1 + w.random.IntN(3) {
		n.after(w.between(0, longer/2), func() { n.leave(id, w.random.IntN(len(r.Seats))) })
	}
	return longer
}

// provokeSeat ends a match, or its game's wish for joiners, just as the lobby works on one of its seats.
func (w *world) provokeSeat(task lobby.Task) {
	var room string
	switch t := task.(type) {
	case *alloc.Advance:
		room = t.Room
	case *alloc.Create:
		room = t.Room
	case *alloc.Confirm:
		room = t.Room
	}
	r := w.judge.rooms[room]
	if r.Backfill.Pending == nil {
		return
	}
	n, id, soon := w.nodeAt("http://"+r.Attempt().Node), r.Attempt().ID, w.between(0, 40*time.Millisecond)
	if w.strikes(suddenEnd, 1) {
		n.after(soon, func() {
			n.finish(id, protocol.Result{Outcome: protocol.Finished, Ranks: slices.Repeat([]int{1}, r.Setup.Teams)})
		})
	}
	if w.strikes(closing, 1) {
		n.after(soon, func() { n.admission.Want(n.uptime(), id, false) })
		n.after(soon+w.between(0, 2*time.Second), func() { n.admission.Want(n.uptime(), id, true) })
	}
}

func (n *node) backfill(id string, backfill protocol.Backfill) admitted {
	a := n.admission.Backfill(n.uptime(), id, backfill)
	n.note("answers the backfill %s of %s: %s", short(id), short(backfill.AllocationID), cmp.Or(a.Refusal, "created"))
	switch {
	case a.Refusal != "":
		n.world.reach("backfill refused: " + string(a.Refusal))
		if !n.world.judge.claimed[id] {
			n.world.judge.disowned(id, "it refused")
		}
	case a.Open:
		n.world.reach("backfill created")
		if why := n.world.judge.forbidden[id]; why != "" {
			n.world.fail("twin: %s keeps a seat for backfill %s, which %s", n.name, short(id), why)
		}
	default:
		n.world.reach("backfill repeated")
	}
	return a
}

// claim seats a joiner, as a room does when their key comes. The lobby must have them in that very seat.
func (n *node) claim(id string, seat protocol.Room) {
	w, r := n.world, n.rooms[id]
	player, claimed := n.admission.Claim(n.uptime(), id, seat.Seat, seat.Key)
	if !claimed {
		return
	}
	n.note("gives seat %d of %s to a joiner", seat.Seat, short(id))
	w.reach("joiner seated")
	leaver, stored, backfill := r.Seats[seat.Seat], w.judge.rooms[r.RoomID], w.judge.backfillOf[seat.Key]
	holds := slices.ContainsFunc(stored.Seats, func(s store.Seat) bool { return s.Late != nil && s.Late.Backfill == backfill && !s.Left })
	counts := stored.Attempt().ID == id
	if !slices.Contains(r.left, leaver.PlayerID) || counts && !holds {
		w.fail("twin: %s seats %s in %s, where the seat is taken or the lobby does not have them", n.name, short(player.PlayerID), short(id))
	}
	r.Seats = slices.Clone(r.Seats)
	r.Seats[seat.Seat], w.judge.claimed[backfill] = player, w.judge.claimed[backfill] || counts
}

func (j *judge) sentBackfill(id string, backfill protocol.Backfill) {
	if j.stamps[id] != backfill.Stamp || j.hosts[id] != backfill.AllocationID {
		j.world.fail("promise 3: the backfill %s was sent before its attempt was stored, or for another allocation", short(id))
	}
	j.backfillOf[backfill.Player.Key], j.backfills[id] = id, backfill
}

// hasLateKey reports whether a key is from a backfill of that player and seat which the room has activated.
func (j *judge) hasLateKey(id store.PlayerID, seat *protocol.Room) bool {
	backfill := j.backfillOf[seat.Key]
	sent := j.backfills[backfill]
	return sent.Seat == seat.Seat && sent.Player.PlayerID == id.String() &&
		slices.ContainsFunc(j.rooms[seat.ID].Seats, func(s store.Seat) bool { return s.Late != nil && s.Late.Backfill == backfill })
}

// reviewBackfill checks what became of a room's pending seat and of its joiners.
func (j *judge) reviewBackfill(before, r *store.Room) {
	w, was, is := j.world, before.PendingSeat(), r.PendingSeat()
	seated := func(id string) bool {
		return slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return s.Late != nil && s.Late.Backfill == id })
	}
	if id := was.Attempt().ID; was.State != "" && is.State == "" && !seated(id) {
		w.reach("seat undone while " + string(was.State) + ", in a room that is " + string(r.State))
		if r.State == store.Active && id != "" && j.forbidden[id] == "" {
			j.forbidden[id] = "the lobby gave up while the room went on"
			if n := w.nodeAt("http://" + r.Attempt().Node); n.alive {
				if player, awaited := n.admission.Awaited(r.Attempt().ID, was.Place(0)); awaited && j.backfillOf[player.Key] == id {
					w.fail("twin: %s keeps a seat for backfill %s, which %s", n.name, short(id), j.forbidden[id])
				}
			}
		}
	}
	if attempt := is.Attempt(); attempt.ID != "" {
		j.stamps[attempt.ID], j.hosts[attempt.ID] = attempt.Stamp, j.activated[r.ID]
	}
	if was.State == "" && is.State != "" {
		j.reviewJoiner(r, is.Seats[0])
	}
	for _, s := range before.Seats[len(before.Starters()):] {
		switch id := s.Late.Backfill; {
		case !seated(id) && j.claimed[id]:
			w.fail("promise 2: %s played in room %s, and is struck from it", j.names[s.Player], short(r.ID))
		case !seated(id):
			w.reach("joiner never came, to a room that is " + string(r.State))
		case before.Result == nil && r.Result != nil && !j.claimed[id] && (r.Resume.Count == 0 || j.wasRestored[r.Result.AllocationID]):
			w.fail("the result of room %s counts %s, who never came", short(r.ID), j.names[s.Player])
		case before.Result == nil && r.Result != nil && s.Left:
			w.reach("joiner left too")
		}
	}
}

// reviewJoiner holds a new reservation to its queue's rules, by the ticket as it was just before.
func (j *judge) reviewJoiner(r *store.Room, joiner store.Seat) {
	w, q, k := j.world, j.world.queue(r.Setup.Queue), j.players[joiner.Player].Ticket
	ping, measured := k.Pings[r.Setup.Region]
	if !measured {
		ping = q.Ping.Max
	}
	switch name := j.names[joiner.Player]; {
	case !q.Backfill || k.NoBackfill || k.Party != nil || k.NoBots && r.Need().Bots:
		w.fail("%s is to join room %s against their wish or their queue's", name, short(r.ID))
	case k.Queue != r.Setup.Queue || k.LogicVersion != r.Setup.LogicVersion:
		w.fail("%s is to join room %s from another pool", name, short(r.ID))
	case joiner.Role != r.Seats[joiner.Late.Seat].Role || k.Roles != nil && !slices.Contains(k.Roles, joiner.Role):
		w.fail("%s is to join room %s in the role %q", name, short(r.ID), joiner.Role)
	case q.UniqueHeroes && slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return !s.Left && s.Team == joiner.Team && s.HeroID == k.HeroID }):
		w.fail("%s is to join room %s with a hero that their team has", name, short(r.ID))
	case len(q.Regions) > 0 && ping > q.Ping.At(w.wall().Sub(k.QueuedAt)):
		w.fail("%s is to join room %s, which is too far", name, short(r.ID))
	}
}

// backfillRecord is what the judge remembers of backfills, by their id unless it says otherwise.
type backfillRecord struct {
	stamps     map[string]string
	hosts      map[string]string // the allocation that counted when it was stored
	backfills  map[string]protocol.Backfill
	backfillOf map[string]string // by key
	claimed    map[string]bool
	// wasRestored is by allocation. Until then a resumed room cannot know who came.
	wasRestored map[string]bool
}

func newBackfillRecord() backfillRecord {
	return backfillRecord{map[string]string{}, map[string]string{}, map[string]protocol.Backfill{}, map[string]string{}, map[string]bool{}, map[string]bool{}}
}
