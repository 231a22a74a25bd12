package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

// judge checks the promises. It reads the store past the lobby and its faults,
// and compares that with what players and nodes were told and did.
type judge struct {
	world *world
	db    store.Conn
	store *store.Store
	names map[store.PlayerID]string

	// The store as last seen.
	players map[store.PlayerID]store.Player
	rooms   map[string]store.Room
	ratings map[ratingKey]protocol.Rating

	// asked is the request being served, if any: the only excuse for some transitions.
	asked struct {
		player store.PlayerID
		kind   string
	}
	voided     string        // the room that an operator is voiding
	server     *lobbyProcess // of the last request
	silences   map[store.PlayerID]silence
	heard      map[store.PlayerID]contact
	renewed    map[string]service         // by node, at its last heartbeat
	creates    map[string]protocol.Create // by allocation
	activated  map[string]string          // by room, its allocation
	endedAt    map[string]int             // by room that was played, the step in which it ended
	reservedAt map[string]service         // by room
	gathered   map[store.PlayerID]service // by player, at the last news of their private room
	matcher    match.Matcher
	forbidden  map[string]string // allocations that must not run, and why
	backfillRecord
	resumeRecord
}

type ratingKey struct {
	player store.PlayerID
	queue  string
}

// contact is when a life of the lobby last heard from a player, on its own clock.
type contact struct {
	life int
	at   time.Duration
}

func newJudge(w *world, db store.Conn) *judge {
	return &judge{
		world: w, db: db, store: store.New(store.Database{Readers: []store.Conn{db}}, store.Options{}), backfillRecord: newBackfillRecord(),
		resumeRecord: newResumeRecord(),
		names:        map[store.PlayerID]string{}, players: map[store.PlayerID]store.Player{}, rooms: map[string]store.Room{},
		silences: map[store.PlayerID]silence{}, heard: map[store.PlayerID]contact{}, creates: map[string]protocol.Create{},
		reservedAt: map[string]service{}, gathered: map[store.PlayerID]service{},
		endedAt: map[string]int{}, renewed: map[string]service{}, activated: map[string]string{}, forbidden: map[string]string{},
	}
}

// check runs after every step.
func (j *judge) check() {
	if j.world.disk.changed {
		j.world.disk.changed = false
		j.review()
	}
	for _, n := range j.world.nodes {
		for id := range n.rooms {
			if j.forbidden[id] != "" {
				j.reportTwins(n)
			}
		}
	}
}

func (j *judge) reportTwins(n *node) {
	for _, id := range slices.Sorted(maps.Keys(n.rooms)) {
		if why := j.forbidden[id]; why != "" {
			j.world.fail("twin: %s runs allocation %s, which %s", n.name, short(id), why)
		}
	}
}

func (j *judge) sent(allocation string, create protocol.Create) {
	r := j.rooms[create.RoomID]
	if i := slices.IndexFunc(r.Attempts, func(a store.Attempt) bool { return a.ID == allocation && a.Stamp == create.Stamp }); i < 0 {
		j.world.fail("promise 3: the create of %s was sent before its attempt was stored", short(allocation))
	} else {
		j.sentResume(create, &r, i)
	}
	j.creates[allocation] = create
}

func (j *judge) disowned(allocation, why string) { j.forbidden[allocation] = why }

func (j *judge) dropped(allocation string) {
	if r := j.rooms[j.creates[allocation].RoomID]; r.Attempt().ID == allocation {
		j.world.fail("promise 6: a node was told to drop %s, which counts", short(allocation))
	}
}

// planned checks that a ticket expires only when this lobby has missed its player for a whole ttl.
func (j *judge) planned(task lobby.Task) {
	evict, ok := task.(*queue.Evict)
	if !ok || j.world.shared {
		return
	}
	l := j.world.lobby
	for _, e := range evict.Evictions {
		silence := l.uptime()
		if c := j.heard[e.Player]; c.life == l.life {
			silence -= c.at
		}
		if e.Cause == store.Expired && silence < l.config.Queues[0].TicketTTL {
			j.world.fail("promise 2: %s's ticket expires after only %v of silence", j.names[e.Player], silence)
		}
	}
}

// swept checks that a node is lost only after the lobby has listened for it for about a lease.
// A hiccup may pass for a quarter of a lease, and so may one just before the last heartbeat.
func (j *judge) swept(lease time.Duration) {
	now := j.world.service
	for _, n := range j.world.nodes {
		then := j.renewed[n.name]
		listened := now.time - then.time
		if listened+time.Duration(now.hiccups-then.hiccups+1)*lease/4 < lease && j.lost(n.name) && j.nodeRow(n.name).Phase != protocol.Stopped {
			j.world.fail("promise 6: %s is lost after the lobby listened for only %v", n.name, listened)
		}
	}
}

// serving watches one request of a player's: the answer must be what is on disk.
func (j *judge) serving(id store.PlayerID, kind string, serve func() (protocol.Status, error)) (protocol.Status, error) {
	j.asked.player, j.asked.kind = id, kind
	status, err := serve()
	j.check()
	j.asked.player = 0
	if errors.Is(err, store.ErrInRoom) {
		j.world.reach(kind + " refused in a room")
	}
	if errors.Is(err, store.ErrBanned) && j.players[id].Banned {
		j.world.reach("enqueue refused for a ban")
	}
	if err != nil {
		j.noteRefusal(err)
		return status, err
	}
	if kind != "cancel ticket" && kind != "party" && !strings.HasSuffix(kind, "private room") {
		j.polled(id, cmp.Or(j.server, j.world.lobby))
	}
	p := j.players[id]
	if status.State != p.State || status.Revision != p.Revision || p.State == protocol.Queued && !status.QueuedAt.Equal(p.Ticket.QueuedAt) {
		j.world.fail("promise 2: %s was told %s at revision %d, and the store has %s at %d", j.names[id], status.State, status.Revision, p.State, p.Revision)
	}
	j.toldOfResume(&p, status)
	if seat := status.Room; seat != nil && seat.Late {
		if !j.hasLateKey(id, seat) {
			j.world.fail("promise 3: %s was given a key that is not theirs in an activated backfill of room %s", j.names[id], short(seat.ID))
		}
	} else if seat != nil {
		create, counts := j.creates[j.activated[seat.ID]]
		if !counts || create.Seats[seat.Seat].Key != seat.Key || create.Seats[seat.Seat].PlayerID != id.String() {
			j.world.fail("promise 3: %s was given a key that is not theirs in the activated attempt of room %s", j.names[id], short(seat.ID))
		}
	}
	return status, nil
}

// reporting watches one delivery of a result: it must count if, and only if, its attempt does.
func (j *judge) reporting(report admission.Report, serve func() error) error {
	w, id := j.world, report.Result.AllocationID
	before, failures := j.rooms[report.RoomID], w.disk.failures
	if w.plant.reporting != nil {
		w.plant.reporting(w, report)
	}
	err := serve()
	j.check()
	after := j.rooms[report.RoomID]
	counts := before.State == store.Active && before.Attempt().ID == id || countsUnplayed(&before, report.Result)
	repeat := before.Result != nil && before.Result.AllocationID == id
	taken := after.Result != nil && after.Result.AllocationID == id
	switch {
	case taken && !counts && !repeat:
		w.fail("promise 3: the result of %s was taken, though its attempt did not count", short(id))
	case w.disk.failures > failures && err != nil, w.shared && errors.Is(err, store.ErrUnavailable):
	case (counts || repeat) && (err != nil || !taken):
		w.fail("promise 4: the result of %s counts, and got %s", short(id), fmt.Sprint(err))
	case !counts && !repeat && !errors.Is(err, store.ErrStaleAllocation):
		w.fail("promise 3: the result of %s does not count, and got %s", short(id), fmt.Sprint(err))
	case repeat:
		w.reach("result repeated")
	case !counts:
		w.note("lobby", "refuses the result of %s", short(id))
		w.reach("result refused")
	}
	return err
}
