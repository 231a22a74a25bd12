package session

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// MaxUnreliable is the largest message on a channel that does not resend.
	MaxUnreliable = wire.MaxParts * wire.MaxPiece
	// pieceOverhead is what a piece counts for in a buffer beyond its bytes, so that empty messages are bounded too.
	pieceOverhead = 64
	// bulkBacklog is the backlog from which a reliable channel is bulk data rather than the game's messages.
	bulkBacklog = 8 << 10
	// spareBytes is the largest buffer that a piece keeps for its next use.
	spareBytes = 512
	// staleAfter is how long an unreliable message waits for a congested path before it is lost.
	staleAfter = 250 * time.Millisecond
)

// Why Send declines a message.
var (
	ErrBackPressure = errors.New("rudp: send buffer is full")
	ErrTooLarge     = errors.New("rudp: message is too large")
	ErrClosed       = errors.New("rudp: connection is closed")
)

// Receipt is the fate of a tracked message.
type Receipt struct {
	Tag   uint64
	Acked bool
}

// piece is a message, or a part of one that fits a packet.
type piece struct {
	wire.Frame
	at      time.Duration // when it was last sent, or else queued
	tracker *tracker
	packet  uint32 // the last that carried it
	cost    uint16
	copies  uint8
	bulk    bool
	done    bool // acknowledged or, if unreliable, given up
	waiting bool // to be sent again
}

// sparePieces are unreliable ones that are done with, each with its buffer if that is small.
// A game sends one to each player in each tick, which would be most of a server's garbage.
var sparePieces = sync.Pool{New: func() any { return new(piece) }}

func newPiece(channel wire.Channel) *piece {
	if channel.IsReliable() {
		return new(piece)
	}
	return sparePieces.Get().(*piece)
}

// release is for a piece whose packet is forgotten. An unreliable one was in no other.
func (p *piece) release() {
	if !p.Channel.IsReliable() {
		sparePieces.Put(p)
	}
}

// tracker gathers the fates of a tracked message's pieces.
type tracker struct {
	tag     uint64
	unacked int // zero once the receipt is out
}

// lane is the sending end of a reliable channel.
type lane struct {
	channel  wire.Channel
	next     uint64
	pieces   queue[*piece] // from the oldest that is unacknowledged
	sent     int           // how many of pieces have left once
	resend   queue[*piece]
	buffered int
	partial  int // the cost of pieces gone from the front whose message the peer still holds unfinished
}

// head returns the piece to send next, if any.
func (l *lane) head() *piece {
	for l.resend.len > 0 {
		if p := *l.resend.at(0); p.waiting && !p.done {
			return p
		}
		l.resend.pop()
	}
	if l.sent < l.pieces.len {
		return *l.pieces.at(l.sent)
	}
	return nil
}

// outbox holds messages from Send until their fate is known.
type outbox struct {
	limit, buffered int
	lanes           []*lane
	turn            int // the lane that was last to send bulk data
	unreliable      queue[*piece]
	nextUnreliable  uint64
	receipts        queue[Receipt]
}

func (o *outbox) lane(channel wire.Channel) *lane {
	for _, l := range o.lanes {
		if l.channel == channel {
			return l
		}
	}
	o.lanes = append(o.lanes, &lane{channel: channel})
	return o.lanes[len(o.lanes)-1]
}

func (o *outbox) maxMessage(channel wire.Channel) int {
	if channel.IsReliable() {
		return o.limit / 2
	}
	return min(o.limit/2, MaxUnreliable)
}

func (o *outbox) add(now time.Duration, channel wire.Channel, data []byte, t *tracker) error {
	if channel >= wire.Channels {
		return fmt.Errorf("rudp: channel %d does not exist: the last is %d", channel, wire.Channels-1)
	}
	if most := o.maxMessage(channel); len(data) > most {
		return fmt.Errorf("%w: %d bytes, and the limit on channel %d is %d", ErrTooLarge, len(data), channel, most)
	}
	parts := max(1, (len(data)+wire.MaxPiece-1)/wire.MaxPiece)
	cost, limit := len(data)+parts*pieceOverhead, o.limit
	var l *lane
	if channel.IsReliable() {
		l = o.lane(channel)
	}
	bulk := l != nil && (parts > 1 || l.buffered >= bulkBacklog)
	if bulk {
		limit -= limit / 4 // the rest is kept for the game's messages
	}
	if o.buffered+cost > limit {
		return ErrBackPressure
	}
	o.buffered += cost
	if channel.Mode() == wire.Latest {
		o.supersede(channel)
	}
	if t != nil {
		t.unacked = parts
		o.buffered += pieceOverhead // until the receipt is taken
	}
	for i := range parts {
		p := newPiece(channel)
		part := p.Data[:0]
		part = append(part, data[i*wire.MaxPiece:min(len(data), (i+1)*wire.MaxPiece)]...)
		*p = piece{at: now, tracker: t, cost: uint16(len(part) + pieceOverhead), bulk: bulk}
		p.Frame = wire.Frame{Kind: wire.KindPiece, Channel: channel, Data: part}
		if l != nil {
			p.Number, p.Split = l.next, i < parts-1
			l.next++
			l.pieces.push(p)
		} else {
			p.Number, p.Split, p.Part, p.Parts = o.nextUnreliable, parts > 1, byte(i), byte(parts)
			o.unreliable.push(p)
		}
	}
	if l != nil {
		l.buffered += cost
	} else {
		o.nextUnreliable++
	}
	return nil
}

// supersede gives up what a latest-only channel has not sent yet.
func (o *outbox) supersede(channel wire.Channel) {
	for range o.unreliable.len {
		if p := o.unreliable.pop(); p.Channel == channel {
			o.settle(p, false)
		} else {
			o.unreliable.push(p)
		}
	}
}

// expire gives up the unreliable messages that have waited too long.
func (o *outbox) expire(now time.Duration) {
	for o.staleAt() <= now {
		o.settle(o.unreliable.pop(), false)
	}
}

func (o *outbox) staleAt() time.Duration {
	if o.unreliable.len == 0 {
		return Never
	}
	return (*o.unreliable.at(0)).at + staleAfter
}

// acked takes the acknowledgement of a packet that carried p.
func (o *outbox) acked(p *piece) {
	if !p.Channel.IsReliable() {
		o.settle(p, true)
		return
	}
	p.done, p.Data = true, nil
	l := o.lane(p.Channel)
	for l.pieces.len > 0 && (*l.pieces.at(0)).done {
		front := l.pieces.pop()
		l.sent--
		l.partial += int(front.cost)
		if !front.Split {
			l.buffered -= l.partial
			o.buffered -= l.partial
			l.partial = 0
		}
	}
}

// lost takes the loss of a packet that carried p, and reports whether p will be sent again.
func (o *outbox) lost(p *piece, packet uint32) bool {
	if !p.Channel.IsReliable() {
		o.settle(p, false)
		return false
	}
	if p.done || p.waiting || p.packet != packet {
		return false
	}
	p.waiting = true
	o.lane(p.Channel).resend.push(p)
	return true
}

// settle ends the life of an unreliable piece.
func (o *outbox) settle(p *piece, acked bool) {
	if p.done {
		return
	}
	if p.done = true; cap(p.Data) > spareBytes {
		p.Data = nil
	}
	o.buffered -= int(p.cost)
	if t := p.tracker; t != nil && t.unacked > 0 {
		if t.unacked--; t.unacked == 0 || !acked {
			t.unacked = 0
			o.receipts.push(Receipt{t.tag, acked})
		}
	}
}

// drained reports whether every reliable message has been acknowledged and every other sent.
func (o *outbox) drained() bool {
	for _, l := range o.lanes {
		if l.pieces.len > 0 {
			return false
		}
	}
	return o.unreliable.len == 0
}
