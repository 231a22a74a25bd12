package admission

import (
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// joiner is a backfill that was accepted, until its player connects. It shares the ids, the
// stamps and the fences of allocations, and a join deadline of the same kind.
type joiner struct {
	id string
	protocol.Backfill
	deadline
}

// Want says whether a room's game takes players in its leavers' seats. At first it does not.
// Saying no withdraws the seats of those who have yet to connect.
func (m *Machine) Want(now time.Duration, id string, wants bool) {
	r := m.rooms[id]
	if r == nil {
		return
	}
	if r.wants = wants && r.backfill; !r.wants {
		for _, j := range r.joiners() {
			m.giveUp(now, j, protocol.SeatWithdrawn)
		}
	}
}

func (m *Machine) vacant(r *room, seat int) bool {
	return r != nil && r.wants && !m.Draining() && seat >= 0 && seat < len(r.seats) && r.seats[seat].left && r.seats[seat].joiner == nil
}

// Backfill answers PUT /v1/backfills/{id}.
func (m *Machine) Backfill(now time.Duration, id string, backfill protocol.Backfill) Admission {
	if m.holds(id) {
		return Admission{Entry: m.config.Entry}
	}
	var refusal protocol.Code
	switch r := m.rooms[backfill.AllocationID]; {
	case m.fences.has(now, id):
		refusal = protocol.CodeFenced
	case !m.fences.fresh(now, backfill.Stamp):
		refusal = protocol.CodeStaleStamp
	case !m.vacant(r, backfill.Seat) || r.seats[backfill.Seat].team != backfill.Player.Team || r.has(backfill.Player.PlayerID):
		refusal = protocol.CodeNoVacancy
	case len(m.joiners)+len(m.unseated) >= protocol.MaxVacancies:
		refusal = protocol.CodeFull
	default:
		j := &joiner{id: id, Backfill: backfill}
		m.joiners[id], r.seats[backfill.Seat].joiner = j, j
		r.roll.Joiners = append(r.roll.Joiners, protocol.ResumedJoiner{BackfillID: id, Seat: backfill.Seat, Player: backfill.Player})
		return Admission{Entry: m.config.Entry, Open: true}
	}
	m.fences.add(now, id)
	return Admission{Refusal: refusal}
}

// Awaited returns the player for whom a seat is kept, if there is one.
func (m *Machine) Awaited(id string, seat int) (player protocol.Seat, awaited bool) {
	if r := m.rooms[id]; r != nil && r.seats[seat].joiner != nil {
		return r.seats[seat].joiner.Player, true
	}
	return player, false
}

// Claim gives a seat to the player for whom it is kept, if that is their key. From then on they are like any other.
func (m *Machine) Claim(now time.Duration, id string, seat int, key string) (player protocol.Seat, claimed bool) {
	if player, claimed = m.Awaited(id, seat); !claimed || player.Key != key {
		return protocol.Seat{}, false
	}
	r := m.rooms[id]
	s := &r.seats[seat]
	s.player, s.left, r.joined = player.PlayerID, false, append(r.joined, s.joiner.id)
	m.forgetJoiner(now, s.joiner)
	return player, true
}

// giveUp frees a seat whose player has not come. Heartbeats say so until one is answered.
func (m *Machine) giveUp(now time.Duration, j *joiner, why protocol.JoinerState) {
	m.forgetJoiner(now, j)
	m.unseated = append(m.unseated, protocol.Joiner{AllocationID: j.AllocationID, BackfillID: j.id, State: why})
}

func (m *Machine) forgetJoiner(now time.Duration, j *joiner) {
	m.fences.add(now, j.id)
	r := m.rooms[j.AllocationID]
	if r.seats[j.Seat].joiner = nil; !slices.Contains(r.joined, j.id) {
		r.roll.Joiners = slices.DeleteFunc(r.roll.Joiners, func(other protocol.ResumedJoiner) bool { return other.BackfillID == j.id })
	}
	delete(m.joiners, j.id)
}

// remove forgets a running room, and those whom it awaits.
func (m *Machine) remove(now time.Duration, id string) {
	for _, j := range m.rooms[id].joiners() {
		m.forgetJoiner(now, j)
	}
	delete(m.rooms, id)
}

func (r *room) joiners() (joiners []*joiner) {
	for _, s := range r.seats {
		if s.joiner != nil {
			joiners = append(joiners, s.joiner)
		}
	}
	return joiners
}

func (r *room) has(player string) bool {
	return slices.ContainsFunc(r.seats, func(s seat) bool {
		return s.player == player || s.joiner != nil && s.joiner.Player.PlayerID == player
	})
}

// addBackfill completes a heartbeat that lists its allocations.
func (m *Machine) addBackfill(beat *protocol.Heartbeat) {
	for _, id := range beat.Allocations {
		r := m.rooms[id]
		for seat := 0; r != nil && r.wants && seat < len(r.seats); seat++ {
			if m.vacant(r, seat) && len(beat.Vacancies) < protocol.MaxVacancies {
				beat.Vacancies = append(beat.Vacancies, protocol.Vacancy{AllocationID: id, Seat: seat})
			}
		}
	}
	beat.Joiners = slices.Clone(m.unseated)
	for _, id := range slices.Sorted(maps.Keys(m.joiners)) {
		beat.Joiners = append(beat.Joiners, protocol.Joiner{AllocationID: m.joiners[id].AllocationID, BackfillID: id, State: protocol.Awaited})
	}
}
