package replica

import "github.com/skirmish/skirmish/internal/state/bitio"

const (
	// datagram is the size at which a lossy link's packet is closed, so that it travels in one piece.
	datagram = 1080
	// message is the same for the other links.
	message = 32 << 10
	// MaxBudget is the most bytes a tick, which keeps a tick's packets within what one Ack names.
	MaxBudget = 24 << 10
)

// Header starts every packet.
type Header struct {
	// Last marks the last packet of its tick.
	Last bool
	// Fresh says that the client has only the entities which this tick's packets hold.
	Fresh        bool
	Packet, Tick uint32
	// Part counts the packets of the tick from 0.
	Part uint32
	// Input is the number of the client's last input that the state includes.
	Input  uint32
	Avatar uint32
}

func (h Header) write(w *bitio.Writer) {
	w.Bool(h.Last)
	w.Bool(h.Fresh)
	w.Wide(h.Packet)
	w.Wide(h.Tick)
	w.Small(h.Part)
	w.Wide(h.Input + 1)
	w.Wide(h.Avatar + 1)
}

func readHeader(r *bitio.Reader) Header {
	return Header{Last: r.Bool(), Fresh: r.Bool(), Packet: r.Wide(), Tick: r.Wide(), Part: r.Small(), Input: r.Wide() - 1, Avatar: r.Wide() - 1}
}

// What follows an entity's id, by how often it does.
const (
	opDelta    = iota // from the same tick as the packet's last delta
	opDeltaAge        // from the tick that lies a given number before this one
	opSpawn           // from nothing, after the entity's kind
	opRemove
)

// send cuts the chosen entries into packets. There is always one, which tells the time.
func (v *Viewer) send(header Header, chosen []candidate, send func([]byte) bool) {
	limit := 8 * message
	if v.link == Lossy {
		limit = 8 * datagram
	}
	w, patches := &v.source.packet, v.source.patches.Bytes()
	for ; ; header.Part, header.Fresh = header.Part+1, false {
		v.packets++
		header.Packet = v.packets
		w.Reset()
		header.write(w)
		f, age := flight{packet: v.packets, round: v.round, tick: header.Tick}, uint32(1)
		for ; len(chosen) > 0 && (f.lastID == 0 || w.Len()+chosen[0].cost() <= limit); chosen = chosen[1:] {
			e, p := &v.entries[chosen[0].index], chosen[0].patch
			w.Small(e.ID - f.lastID - 1)
			age = e.writeOperation(w, header.Tick, age)
			w.Copy(patches[p.start:], int(p.bits))
			e.rounds, e.sentAt, e.waiting, f.lastID = e.rounds|1, header.Tick, header.Tick, e.ID
			if f.firstID == 0 {
				f.firstID = e.ID
			}
		}
		packet := w.Bytes()
		if len(chosen) == 0 {
			packet[0] |= 1 // Last
		}
		if !send(packet) {
			return
		}
		if v.link != Lossy {
			v.arrived(f)
		}
		if v.link != Recorded {
			v.launch(f)
		}
		if len(chosen) == 0 {
			v.split = header.Part > 0 && v.link == Lossy
			return
		}
	}
}

// writeOperation takes and returns the age of the packet's last delta.
func (e *entry) writeOperation(w *bitio.Writer, tick, age uint32) uint32 {
	switch {
	case e.leaving:
		w.Small(opRemove)
	case e.base == 0:
		w.Small(opSpawn)
		w.Small(uint32(e.Kind))
	case tick-e.base == age:
		w.Small(opDelta)
	default:
		age = tick - e.base
		w.Small(opDeltaAge)
		w.Small(age)
	}
	return age
}
