package wire

import "slices"

// The messages with which a match outlives its node.

// Limits on what a player carries.
const (
	// MaxPiece is the most bytes in one Carry.
	MaxPiece = MaxRoomMessage - 16
	// MaxCarried is the most that a player keeps and offers, counting pieceHeader for
	// each piece: minutes of a busy match beside the largest state.
	MaxCarried = 8 << 20

	pieceHeader = 4
)

// Hold says whether the room holds still for its players. It may come before the Welcome.
type Hold struct {
	Still bool
	// Awaited lists the seats whose players are not back yet.
	Awaited []int
	// WaitMS is how much longer the room waits for them, or zero if no deadline runs yet.
	WaitMS uint32
}

// Append implements Message.
func (m Hold) Append(b []byte) []byte {
	return order.AppendUint32(appendList(appendBool(append(b, typeHold), m.Still), m.Awaited), m.WaitMS)
}

// Carry hands a player a sealed piece of the match to keep.
type Carry struct {
	// Serial rises over the whole life of a room, among states and among the other pieces.
	Serial uint64
	// State marks a piece that replaces the last one so marked.
	State bool
	Data  []byte
}

// Append implements Message.
func (m Carry) Append(b []byte) []byte {
	return append(appendBool(order.AppendUint64(append(b, typeCarry), m.Serial), m.State), m.Data...)
}

// Forget frees a player of the pieces up to and including a serial.
type Forget struct{ Through uint64 }

// Append implements Message.
func (m Forget) Append(b []byte) []byte { return order.AppendUint64(append(b, typeForget), m.Through) }

// Recall asks a player for the pieces that they carry. It may come before the Welcome.
type Recall struct{}

// Append implements Message.
func (Recall) Append(b []byte) []byte { return append(b, typeRecall) }

// Offer is a part of the answer to a Recall. An empty one is the last.
type Offer struct{ Data []byte }

// Append implements Message.
func (m Offer) Append(b []byte) []byte { return append(append(b, typeOffer), m.Data...) }

// Luggage is what a player carries. Its zero value is empty.
type Luggage struct {
	log     []Carry
	logSize int
	state   *Carry
}

// Empty reports whether there is nothing to offer.
func (l *Luggage) Empty() bool { return len(l.log) == 0 && l.state == nil }

// Clone returns luggage that can change apart from this.
func (l *Luggage) Clone() Luggage { return Luggage{slices.Clone(l.log), l.logSize, l.state} }

// Keep takes a piece, unless it is a repeat or there is no space. Space is kept for a state.
func (l *Luggage) Keep(piece Carry) {
	size := pieceHeader + len(piece.Data)
	switch {
	case len(piece.Data) > MaxPiece:
	case piece.State:
		if l.state == nil || piece.Serial > l.state.Serial {
			l.state = &piece
		}
	case l.logSize+size <= MaxCarried-MaxRoomMessage && (len(l.log) == 0 || piece.Serial > l.log[len(l.log)-1].Serial):
		l.log, l.logSize = append(l.log, piece), l.logSize+size
	}
}

// Forget drops the pieces up to and including a serial.
func (l *Luggage) Forget(through uint64) {
	for len(l.log) > 0 && l.log[0].Serial <= through {
		l.logSize -= pieceHeader + len(l.log[0].Data)
		l.log[0], l.log = Carry{}, l.log[1:]
	}
	if l.state != nil && l.state.Serial <= through {
		l.state = nil
	}
}

// Offers returns the whole answer to a Recall: the log in order, and then the state.
func (l *Luggage) Offers() (offers []Offer) {
	pieces := l.log
	if l.state != nil {
		pieces = append(slices.Clip(pieces), *l.state)
	}
	var stream []byte
	for _, piece := range pieces {
		stream = append(order.AppendUint32(stream, uint32(len(piece.Data))), piece.Data...)
	}
	for part := range slices.Chunk(stream, MaxInput) {
		offers = append(offers, Offer{Data: part})
	}
	return append(offers, Offer{})
}

// Offered gathers one answer to a Recall. Its zero value is ready.
type Offered struct{ stream []byte }

// Add takes the next Offer, and after the last returns the pieces. An error is a Refusal.
func (o *Offered) Add(offer Offer) (pieces [][]byte, done bool, _ error) {
	if len(o.stream)+len(offer.Data) > MaxCarried {
		return nil, false, Refusef(Malformed, "the offer is over the limit of %d bytes", MaxCarried)
	}
	if len(offer.Data) > 0 {
		o.stream = append(o.stream, offer.Data...)
		return nil, false, nil
	}
	r := reader{rest: o.stream}
	for o.stream = nil; len(r.rest) > 0; {
		if piece := r.take(int(min(r.u32(), MaxCarried))); piece != nil {
			pieces = append(pieces, piece)
		}
	}
	if r.fault != "" {
		return nil, false, Refusef(Malformed, "the offer ends inside a piece")
	}
	return pieces, true, nil
}
