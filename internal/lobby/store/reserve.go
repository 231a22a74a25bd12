package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Group is the matcher's proposal for one room. Bots take the seats that its picks leave empty.
type Group struct {
	Queue        *config.Queue
	LogicVersion int
	Region       string
	Picks        []Pick
	// Vacancy, if set, is a seat in a running room for the only pick.
	Vacancy *Vacancy
	// Fence is that of the lease on the queue.
	Fence int64
}

// Pick is one chosen player, with their ticket as the matcher saw it.
type Pick struct {
	Player   PlayerID
	Rating   float64
	QueuedAt time.Time
	Team     int
	Role     string
}

// Reserve turns each group whose tickets are all still there, unchanged, into a
// reserved room. Any other group is dropped whole, and its players are published as they are.
// A group whose queue has changed hands is dropped too.
func (s *Store) Reserve(ctx context.Context, groups []Group) error {
	needs := func(t *tx) {
		for _, g := range groups {
			for _, pick := range g.Picks {
				t.askPlayer(pick.Player)
				profileRow.ask(t, int64(pick.Player))
			}
		}
	}
	return s.submit(ctx, &write{own: true, needs: needs, op: func(t *tx) error {
		for _, g := range groups {
			switch {
			case !t.holds(g.Queue.Name, g.Fence):
			case g.Vacancy != nil:
				t.reserveSeat(g)
			default:
				t.reserve(g)
			}
		}
		return nil
	}})
}

func (t *tx) reserve(g Group) {
	players, intact := make([]Player, len(g.Picks)), true
	for i, pick := range g.Picks {
		p, _ := t.player(pick.Player)
		p.ID = pick.Player
		twice := slices.ContainsFunc(players[:i], func(other Player) bool { return other.ID == p.ID })
		intact = intact && !twice && p.State == protocol.Queued && p.Ticket.Queue == g.Queue.Name &&
			p.Ticket.LogicVersion == g.LogicVersion && p.Ticket.QueuedAt.Equal(pick.QueuedAt) &&
			(!p.Ticket.NoBots || len(g.Picks) == g.Queue.Seats())
		players[i] = p
	}
	var seats []Seat
	if intact {
		seats, intact = t.lineUp(g, players)
	}
	if !intact {
		for _, p := range players {
			t.publishPlayer(p)
		}
		return
	}

	r, cause := t.newRoom(g), RoomReserved
	if r.Seats, r.Setup.Backfill = seats, g.Queue.Backfill; g.Queue.ReadyCheck.Timeout > 0 {
		r.Setup.ReadyCheck, cause = g.Queue.ReadyCheck, AskedReady
	}
	for _, p := range players {
		p.RoomID = r.ID
		t.move(&p, protocol.Allocating, cause)
	}
	r.seatBots(g.Queue)
	t.insertRoom(r)
}

func (t *tx) insertRoom(r Room) {
	t.exec(`INSERT INTO rooms (id, state, version, created_at, setup, seats) VALUES ($1, $2, $3, $4, $5, $6)`,
		r.ID, string(r.State), r.Version, micros(r.CreatedAt), t.encode(r.Setup), t.encode(r.Seats))
	t.wroteRoom(r, "")
}

func (t *tx) newRoom(g Group) Room {
	return Room{
		// Ids that start with the time keep a commit's writes on few pages.
		ID:        fmt.Sprintf("%012x%016x", t.now.UnixMilli(), t.options.Random.Uint64()),
		State:     Reserved,
		Version:   1,
		CreatedAt: t.now,
		Setup: Setup{
			RequestID:    t.random(),
			Seed:         t.options.Random.Uint64(),
			Queue:        g.Queue.Name,
			Game:         g.Queue.Game,
			LogicVersion: g.LogicVersion,
			Teams:        g.Queue.Teams,
			Rating:       g.Queue.Rating,
			Settings:     rawJSON(string(g.Queue.Settings)),
			Spectators:   g.Queue.Spectators,
			Region:       g.Region,
			Lobby:        t.self(),
		},
	}
}
