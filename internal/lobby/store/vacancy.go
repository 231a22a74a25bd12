package store

import (
	"math"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Vacancy is a seat that can be reserved, with what its player must fit. The queues
// choose by it, and the transaction that reserves the seat checks by it again.
type Vacancy struct {
	Room *Room
	Seat int
	// Leaver is who had the seat last.
	Leaver Seat

	lowest, highest float64 // of the ratings in the room
	heroes          []int   // in the seat's team
	bots            bool
}

// Vacancies returns the seats that can be reserved now: none while another is pending.
func (r *Room) Vacancies() (vacancies []Vacancy) {
	if len(r.Backfill.Vacant) == 0 || r.Backfill.Pending != nil || len(r.Seats)-len(r.Starters()) >= protocol.MaxJoiners {
		return nil
	}
	for _, place := range r.Backfill.Vacant {
		v := Vacancy{Room: r, Seat: place, Leaver: r.Seats[r.holder(place)], lowest: math.Inf(1), highest: math.Inf(-1)}
		for _, s := range r.Seats {
			if v.bots = v.bots || s.IsBot(); !s.Left && !s.IsBot() {
				v.lowest, v.highest = min(v.lowest, s.Rating+s.Lift), max(v.highest, s.Rating+s.Lift)
			}
			if !s.Left && s.Team == v.Leaver.Team {
				v.heroes = append(v.heroes, s.HeroID)
			}
		}
		vacancies = append(vacancies, v)
	}
	return vacancies
}

// Backfills reports whether a ticket may ever be given a seat in a running match.
func (k *Ticket) Backfills(q *config.Queue) bool {
	return q.Backfill && !k.NoBackfill && k.Party == nil
}

// Fits reports whether a player may have the seat under the queue's rules. The seat has
// a window as a ticket does, which widens from when it was left.
func (v *Vacancy) Fits(p *Player, q *config.Queue, now time.Time) bool {
	k, setup := &p.Ticket, &v.Room.Setup
	waited := now.Sub(k.QueuedAt)
	return max(k.Rating-v.lowest, v.highest-k.Rating) <= q.Window.At(min(waited, now.Sub(v.Leaver.LeftAt))) &&
		p.State == protocol.Queued && k.Backfills(q) && (!k.NoBots || !v.bots) &&
		k.Queue == setup.Queue && k.LogicVersion == setup.LogicVersion &&
		q.Game == setup.Game && q.Rating.System == setup.Rating.System &&
		(v.Leaver.Role == "" || k.Roles == nil || slices.Contains(k.Roles, v.Leaver.Role)) &&
		q.AllowsHero(k.HeroID) && (!q.UniqueHeroes || !slices.Contains(v.heroes, k.HeroID)) &&
		(len(q.Regions) == 0 || slices.Contains(q.Regions, setup.Region) && float64(k.ping(q, setup.Region)) <= q.Ping.At(waited)) &&
		!slices.ContainsFunc(v.Room.Seats, func(s Seat) bool { return s.Player == p.ID })
}

// reserveSeat gives a group's one pick a vacancy, if both are still there and fit. Otherwise it publishes both as they are.
func (t *tx) reserveSeat(g Group) {
	r, _ := t.room(g.Vacancy.Room.ID)
	p, _ := t.player(g.Picks[0].Player)
	r.ID, p.ID = g.Vacancy.Room.ID, g.Picks[0].Player
	for _, v := range r.Vacancies() {
		if v.Seat != g.Vacancy.Seat || !v.Fits(&p, g.Queue, t.now) {
			continue
		}
		joiner := t.seat(p, v.Leaver.Team)
		joiner.Role, joiner.Late = v.Leaver.Role, &Late{Seat: v.Seat}
		i := slices.Index(r.Backfill.Vacant, v.Seat)
		r.Backfill = Backfill{slices.Concat(r.Backfill.Vacant[:i], r.Backfill.Vacant[i+1:]), &Pending{State: Reserved, Joiner: joiner}}
		p.RoomID = r.ID
		t.move(&p, protocol.Allocating, SeatReserved)
		t.saveRoom(&r, Active)
		return
	}
	t.publishPlayer(p)
	t.publishRoom(r)
}
