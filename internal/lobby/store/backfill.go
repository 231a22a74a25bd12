package store

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Causes of backfill.
const (
	// SeatReserved takes the place of RoomReserved for a player who is to join a running match.
	SeatReserved Cause = "backfill"
	// SeatWithdrawn queues such a player again: the node refused them, or the match ended before they came.
	SeatWithdrawn Cause = "seat_withdrawn"
)

// Backfill is an active room's search for players. It is replaced, never changed.
type Backfill struct {
	// Vacant lists the seats that the node asked to have filled, in its last heartbeat.
	Vacant []int `json:"vacant,omitempty"`
	// Pending is the one seat that is being allocated, if there is one.
	Pending *Pending `json:"pending,omitempty"`
}

// Pending is a reservation of one seat. It has a single attempt, on the room's node.
// On activation its player joins the room's Seats.
type Pending struct {
	// State is Reserved or Cancelling.
	State   RoomState `json:"state"`
	Joiner  Seat      `json:"joiner"`
	Attempt Attempt   `json:"attempt,omitzero"`
}

// Late marks a player who took over a leaver's seat. In Room.Seats these follow those who began the match.
type Late struct {
	Seat int `json:"seat"`
	// Backfill is the id of the attempt, and At when it was activated.
	Backfill string    `json:"backfill_id,omitempty"`
	At       time.Time `json:"at,omitzero"`
}

func (b *Backfill) orNil() *Backfill {
	if len(b.Vacant) == 0 && b.Pending == nil {
		return nil
	}
	return b
}

// Starters returns the seats as they were when the room was formed.
func (r *Room) Starters() []Seat {
	if first := slices.IndexFunc(r.Seats, func(s Seat) bool { return s.Late != nil }); first >= 0 {
		return r.Seats[:first]
	}
	return r.Seats
}

// Place returns the number by which the node and the players know the seat of Seats[i].
func (r *Room) Place(i int) int {
	if late := r.Seats[i].Late; late != nil {
		return late.Seat
	}
	return i
}

// holder returns the index in Seats of the last player who had a place.
func (r *Room) holder(place int) int {
	for i := len(r.Seats) - 1; i > place; i-- {
		if r.Place(i) == place {
			return i
		}
	}
	return place
}

// dataIndex returns where a result has the data of Seats[i], or -1. The game reports on a seat's last player.
func (r *Room) dataIndex(i int) int {
	if place := r.Place(i); r.holder(place) == i && r.Result != nil && place < len(r.Result.Data) {
		return place
	}
	return -1
}

// Host is the running room that a reserved seat belongs to.
type Host struct{ Node, Allocation string }

// PendingSeat returns the seat that is being allocated as a room of one, so that allocation
// treats both alike. Without such a seat, that room has no state.
func (r *Room) PendingSeat() Room {
	seat := Room{ID: r.ID, Version: r.Version, Setup: Setup{Lobby: r.Setup.Lobby}, Host: &Host{r.Attempt().Node, r.Attempt().ID}}
	if p := r.Backfill.Pending; p != nil {
		seat.State, seat.Seats = p.State, []Seat{p.Joiner}
		if p.Attempt.ID != "" {
			seat.Attempts = []Attempt{p.Attempt}
		}
	}
	return seat
}

// advanceSeat is advance for the pending seat. No other node could take it, so an attempt that fails rolls it back.
func (t *tx) advanceSeat(r *Room, tr Transition) (legal bool) {
	if r.Backfill.Pending == nil {
		return false
	}
	p := *r.Backfill.Pending
	r.Backfill.Pending = &p
	attempted := p.State == Reserved && p.Attempt.ID != ""
	switch {
	case tr.Step == BeginAttempt && p.Attempt.ID == "" && tr.Node == r.Attempt().Node:
		p.Attempt = Attempt{ID: t.random(), Node: tr.Node, Stamp: tr.Stamp, At: t.now, Keys: []string{t.random()}}
	case tr.Step == Activate && attempted:
		t.activateSeat(r)
	case tr.Step == BeginCancel && attempted:
		p.State = Cancelling
	case tr.Step == AbandonAttempt && attempted, tr.Step == RollBack && !attempted:
		t.undoPending(r)
	default:
		return false
	}
	t.saveRoom(r, Active)
	return true
}

func (t *tx) activateSeat(r *Room) {
	pending, attempt := r.Backfill.Pending, &r.Attempts[len(r.Attempts)-1]
	joiner := pending.Joiner
	joiner.Late = &Late{Seat: joiner.Late.Seat, Backfill: pending.Attempt.ID, At: t.now}
	r.Seats, attempt.Keys, r.Backfill.Pending = append(r.Seats, joiner), slices.Concat(attempt.Keys, pending.Attempt.Keys), nil
	p, _ := t.player(joiner.Player)
	t.handKey(r, len(r.Seats)-1, &p, Activated)
}

// undoPending queues the player of the pending seat again, if there is one. The caller saves the room.
func (t *tx) undoPending(r *Room) {
	seat := r.PendingSeat()
	t.requeue(&seat, SeatWithdrawn, nil)
	r.Backfill.Pending = nil
}

// unseat takes a joiner who never played out of the room, as if they had not been given it. The caller saves the room.
func (t *tx) unseat(r *Room, i int, blamed bool) {
	out := map[PlayerID]Cause{}
	if blamed {
		out[r.Seats[i].Player] = NoShow
	}
	t.requeue(&Room{ID: r.ID, Seats: r.Seats[i : i+1]}, SeatWithdrawn, out)
	attempt := &r.Attempts[len(r.Attempts)-1]
	r.Seats, attempt.Keys = slices.Concat(r.Seats[:i], r.Seats[i+1:]), slices.Concat(attempt.Keys[:i], attempt.Keys[i+1:])
}

// unseatLatecomers queues those who had a key, and of whom the room's result does not say that they used it.
func (t *tx) unseatLatecomers(r *Room) {
	named := slices.Concat(r.Result.Absent, r.Result.Forfeited, flagged(*r.Result))
	for i := len(r.Seats) - 1; r.Seats[i].Late != nil; i-- {
		if s := r.Seats[i]; !s.Left && !slices.Contains(r.Result.Joined, s.Late.Backfill) && !slices.Contains(named, s.ID()) {
			t.unseat(r, i, false)
		}
	}
}

// hearOf takes a node's word on a joiner, and adds to the lease whether one who is awaited has their key or does not count.
func (t *tx) hearOf(roomID string, joiner protocol.Joiner, lease *protocol.Lease) {
	r, _ := t.room(roomID)
	id := joiner.BackfillID
	seated := slices.IndexFunc(r.Seats, func(s Seat) bool { return s.Late != nil && s.Late.Backfill == id && !s.Left })
	pending := id != "" && r.Backfill.Pending != nil && r.Backfill.Pending.Attempt.ID == id
	switch awaited := joiner.State == protocol.Awaited; {
	case awaited && seated >= 0:
		lease.Active = append(lease.Active, id)
	case awaited && !pending:
		lease.Drop = append(lease.Drop, id)
	case awaited:
	case seated >= 0:
		t.unseat(&r, seated, joiner.State == protocol.NeverCame)
		t.saveRoom(&r, Active)
	case pending:
		t.undoPending(&r)
		t.saveRoom(&r, Active)
	}
}

// hearVacancies stores which seats a node wants filled. The heartbeat may be old, so it keeps only those that are empty here too.
func (t *tx) hearVacancies(roomID string, asked []int) {
	r, _ := t.room(roomID)
	var vacant []int
	for place := range r.Starters() {
		taken := r.Backfill.Pending != nil && r.Backfill.Pending.Joiner.Late.Seat == place
		if r.Setup.Backfill && slices.Contains(asked, place) && r.Seats[r.holder(place)].Left && !taken {
			vacant = append(vacant, place)
		}
	}
	if !slices.Equal(vacant, r.Backfill.Vacant) {
		r.Backfill.Vacant = vacant
		t.saveRoom(&r, Active)
	}
}
