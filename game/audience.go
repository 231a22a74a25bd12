package game

import "slices"

// Audience is who gets an event. The zero value is no seat.
type Audience struct{ has func(w *World, seat int) bool }

// ToAll is every seat.
func ToAll() Audience { return Audience{func(*World, int) bool { return true }} }

// ToSeat is one seat.
func ToSeat(seat int) Audience { return Audience{func(_ *World, s int) bool { return s == seat }} }

// ToTeam is the seats of one team.
func ToTeam(team int) Audience {
	return Audience{func(w *World, seat int) bool { return w.Seats[seat].Team == team }}
}

// ToViewers is those who see any of the entities at that moment. So emit before you remove.
func ToViewers(ids ...ID) Audience {
	return Audience{func(w *World, seat int) bool {
		return slices.ContainsFunc(ids, func(id ID) bool { return w.Sees(seat, id) })
	}}
}

// Emit sends an event reliably and in order to those of its audience who are connected.
// A client gets it just before the state of this tick. The replay has every event, and so do
// spectators, unless the game has [KeepSecrets].
func (w *World) Emit(to Audience, event any) {
	w.world.Emit(event, func(seat int) bool { return to.has != nil && to.has(w, seat) })
}
