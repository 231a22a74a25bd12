package statesync

import (
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
)

// startTapes gives spectators the replay's tape, unless the game keeps secrets. They then have one
// of their own, which is not saved: after a restore it begins anew.
func (m *Match) startTapes() {
	interval := m.spec.Frames(KeyframeInterval)
	m.tape = newTape(m.world, replica.Everything, interval)
	if m.public = m.tape; m.spec.State.KeepsSecrets {
		m.public = newTape(m.world, replica.Common, interval)
	}
}

func (m *Match) recordEvent(message []byte, to func(seat int) bool) {
	if m.tape.announce(message); m.public == m.tape {
		return
	}
	for seat := range m.seats {
		if !to(seat) {
			return
		}
	}
	m.public.announce(message)
}

// recordPublic adds the committed tick to the spectators' own tape, if they have one.
func (m *Match) recordPublic() {
	if m.public != m.tape {
		m.public.replacements = m.tape.replacements
		m.public.record()
	}
}

// restorePublic begins the spectators' own tape at the restored tick, since the match may have ended there.
func (m *Match) restorePublic() {
	if m.public != m.tape && m.world.Source.Tick() > 0 {
		m.public.events = nil // the constructor's
		m.recordPublic()
	}
}

// Watch returns a spectator's Feed, which stays the room's delay behind.
func (m *Match) Watch(wire.Join) (func(send func([]byte) bool) (caughtUp bool), error) {
	opening, at := m.opening(-1), place{}
	return func(send func([]byte) bool) bool {
		for ; m.started && len(opening) > 0; opening = opening[1:] {
			if !send(opening[0]) {
				return false
			}
		}
		return m.public.play(&at, m.ticks-m.delay, send)
	}, nil
}
