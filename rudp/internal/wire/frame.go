package wire

import (
	"encoding/binary"
	"math/bits"
)

// Kind is a frame's first byte, without the bits that carry a value.
type Kind byte

// The frames of a Data packet.
const (
	KindPadding   Kind = 0x00
	KindPing      Kind = 0x01
	KindClose     Kind = 0x02
	KindChallenge Kind = 0x03
	KindResponse  Kind = 0x04
	KindAck       Kind = 0x20
	KindPiece     Kind = 0x80
)

// Channel is a mode in bits 4 and 5, and an index in bits 0 to 3.
type Channel byte

// The first channel of each mode.
const (
	Reliable   Channel = 0x00
	Redundant  Channel = 0x10
	Latest     Channel = 0x20
	Unreliable Channel = 0x30
	// Channels is one more than the last channel.
	Channels = 0x40
)

// Mode returns the first channel of c's mode.
func (c Channel) Mode() Channel { return c & 0x30 }

// IsReliable reports whether the channel resends what is lost.
func (c Channel) IsReliable() bool { return c < Latest }

const (
	// MaxPiece leaves room in a datagram for the largest header, Ack and Ping.
	MaxPiece = 1120
	// MaxParts bounds an unreliable message, which is lost with any one of its pieces.
	MaxParts = 16
	// MaxAckBytes is the longest bit field that an Ack's first byte can announce.
	MaxAckBytes = 0x1f
	// LongDelay in an Ack means that it is too late to measure the round trip by.
	LongDelay = 255
	// MaxReason is what the length byte of a Close can say.
	MaxReason = 255

	splitBit  = 0x40
	maxVarint = 8 // bytes, so that a frame's header has a known largest size
)

// Frame is any frame. Kind says which fields count.
type Frame struct {
	Kind    Kind
	Channel Channel
	// Split marks a reliable piece that is not its message's last, and every piece of a split unreliable message.
	Split       bool
	Part, Parts byte   // of a split unreliable message
	Delay       byte   // milliseconds for which an Ack was held
	Number      uint64 // a piece's sequence number, or the largest packet number that an Ack names
	Data        []byte // a piece's bytes, an Ack's bit field, a Close's reason or a path token
}

// Acks reports whether an Ack names the packet.
func (f *Frame) Acks(number uint64) bool {
	if number >= f.Number {
		return number == f.Number
	}
	bit := f.Number - 1 - number
	return bit/8 < uint64(len(f.Data)) && f.Data[bit/8]>>(bit%8)&1 == 1
}

func (f *Frame) hasParts() bool { return f.Split && !f.Channel.IsReliable() }

// PieceSize returns how many bytes Append adds for a piece.
func (f *Frame) PieceSize() int {
	size := 1 + varintSize(f.Number) + varintSize(uint64(len(f.Data))) + len(f.Data)
	if f.hasParts() {
		size += 2
	}
	return size
}

func varintSize(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }

// Append adds the frame to p.
func (f *Frame) Append(p []byte) []byte {
	first := byte(f.Kind)
	switch f.Kind {
	case KindPiece:
		if f.Split {
			first |= splitBit
		}
		p = binary.AppendUvarint(append(p, first|byte(f.Channel)), f.Number)
		if f.hasParts() {
			p = append(p, f.Part, f.Parts)
		}
		p = binary.AppendUvarint(p, uint64(len(f.Data)))
	case KindAck:
		p = append(binary.AppendUvarint(append(p, first|byte(len(f.Data))), f.Number), f.Delay)
	case KindClose:
		p = append(p, first, byte(len(f.Data)))
	default:
		p = append(p, first)
	}
	return append(p, f.Data...)
}

// ParseFrame reads the frame that p starts with. Its Data points into p.
func ParseFrame(p []byte) (f Frame, rest []byte, ok bool) {
	r := reader{rest: p}
	first := r.byte()
	switch kind := Kind(first); {
	case kind >= KindPiece:
		f = Frame{Kind: KindPiece, Channel: Channel(first % Channels), Split: first&splitBit != 0, Number: r.varint()}
		if f.hasParts() {
			f.Part, f.Parts = r.byte(), r.byte()
			r.require(f.Part < f.Parts && f.Parts <= MaxParts)
		}
		f.Data = r.bytes(r.varint())
		r.require(len(f.Data) <= MaxPiece)
	case kind&^MaxAckBytes == KindAck:
		f = Frame{Kind: KindAck, Number: r.varint(), Delay: r.byte(), Data: r.bytes(uint64(first & MaxAckBytes))}
	case kind == KindClose:
		f = Frame{Kind: kind, Data: r.bytes(uint64(r.byte()))}
	case kind == KindChallenge, kind == KindResponse:
		f = Frame{Kind: kind, Data: r.bytes(uint64(len(Token{})))}
	default:
		f.Kind = kind
		r.require(kind == KindPadding || kind == KindPing)
	}
	return f, r.rest, !r.failed
}

// reader yields zeros past the end of its bytes, and remembers that it did.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) require(ok bool) { r.failed = r.failed || !ok }

func (r *reader) bytes(n uint64) (b []byte) {
	if n > uint64(len(r.rest)) {
		r.failed = true
		return nil
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) varint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n > maxVarint || n != varintSize(v) {
		r.failed = true
		return 0
	}
	r.rest = r.rest[n:]
	return v
}
