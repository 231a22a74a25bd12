package replica

import "slices"

const (
	// maxRounds is the most updates that may be unacknowledged. It is under the 64 that an entry remembers.
	maxRounds = 48
	// maxFlights is the most packets that are remembered. An older one counts as lost.
	maxFlights = 1024
)

// Ack names the packets that a client has: Newest, and Newest-1-i for each bit i of Earlier.
type Ack struct{ Newest, Earlier uint32 }

func (a Ack) has(packet uint32) bool {
	return packet == a.Newest || packet < a.Newest && a.Earlier>>(a.Newest-packet-1)&1 != 0
}

func (a *Ack) add(packet uint32) {
	if packet > a.Newest {
		a.Newest, a.Earlier = packet, (a.Earlier<<1|1)<<(packet-a.Newest-1)
	} else if packet < a.Newest {
		a.Earlier |= 1 << (a.Newest - packet - 1)
	}
}

// window keeps a viewer from running ahead of its client. A round is a tick in which it sent.
type window struct {
	packets  uint32 // sent so far
	round    uint32
	sentAt   uint32 // the tick of the last round
	answered uint32 // the newest round that the client has some of
	quickest uint32 // one more than the fewest ticks that an answer took, or 0
	flights  []flight
}

// flight is a packet that is not acknowledged. It holds every entry in its range that its round sent.
type flight struct {
	packet, round, tick uint32
	firstID, lastID     uint32
}

// open allows a round trip's worth of rounds and a quarter of a second's more. Beyond that,
// a link that may have lost them all gets a round four times a second. A round that the link
// refused is never answered, so with nothing on its way there is nothing to wait for.
func (w *window) open(s *Source, probe bool) bool {
	slack, limit := uint32(s.rate/4+1), uint32(s.rate)
	if w.quickest > 0 {
		limit = w.quickest + slack
	}
	return w.round-w.answered < min(limit, maxRounds) || len(w.flights) == 0 || probe && s.tick-w.sentAt >= slack
}

func (w *window) begin(tick uint32) { w.round, w.sentAt = w.round+1, tick }

func (w *window) launch(f flight) {
	if len(w.flights) == maxFlights {
		w.flights = slices.Delete(w.flights, 0, maxFlights/2)
	}
	w.flights = append(w.flights, f)
}

// acknowledge forgets the flights up to the newest that arrived, and those of earlier rounds which did not.
func (w *window) acknowledge(ack Ack, tick uint32, arrived func(flight)) {
	for _, f := range w.flights {
		if ack.has(f.packet) {
			arrived(f)
			w.answered = max(w.answered, f.round)
			if took := tick - f.tick + 1; w.quickest == 0 || took < w.quickest {
				w.quickest = took
			}
		}
	}
	w.flights = slices.DeleteFunc(w.flights, func(f flight) bool { return f.round < w.answered || ack.has(f.packet) })
}
