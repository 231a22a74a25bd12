package session

import (
	"bytes"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// Message is a whole message for the application, which owns its Data.
type Message struct {
	Channel wire.Channel
	Data    []byte
}

// inbox turns pieces into messages, and holds those until the application takes them.
//
// An honest sender never has more unfinished than limit, counted the same way, so the
// inbox is full only while the application lags. A piece that it declines goes
// unacknowledged and is sent again.
type inbox struct {
	limit, held int
	streams     []stream
	gaps        int // streams that wait for a missing piece
	ready       queue[Message]
	splits      splits
}

// stream is the receiving end of a channel.
type stream struct {
	channel wire.Channel
	next    uint64
	early   map[uint64]earlyPiece
	parts   [][]byte // of the message that next continues
}

type earlyPiece struct {
	data []byte
	more bool
}

func (in *inbox) stream(channel wire.Channel) *stream {
	for i := range in.streams {
		if in.streams[i].channel == channel {
			return &in.streams[i]
		}
	}
	in.streams = append(in.streams, stream{channel: channel})
	return &in.streams[len(in.streams)-1]
}

// add reports whether the piece may be acknowledged.
func (in *inbox) add(f *wire.Frame) bool {
	if !f.Channel.IsReliable() {
		return in.addUnreliable(f)
	}
	s := in.stream(f.Channel)
	if _, have := s.early[f.Number]; have || f.Number < s.next {
		return true
	}
	if !in.hold(len(f.Data)) {
		return false
	}
	p := earlyPiece{bytes.Clone(f.Data), f.Split}
	if f.Number > s.next {
		if s.early == nil {
			s.early = map[uint64]earlyPiece{}
			in.gaps++
		}
		s.early[f.Number] = p
		return true
	}
	for ok := true; ok; p, ok = s.early[s.next] {
		delete(s.early, s.next)
		s.next++
		in.extend(s, p)
	}
	if s.early != nil && len(s.early) == 0 {
		s.early = nil
		in.gaps--
	}
	return true
}

func (in *inbox) extend(s *stream, p earlyPiece) {
	if p.more {
		s.parts = append(s.parts, p.data)
		return
	}
	if s.parts != nil {
		in.held -= len(s.parts) * pieceOverhead
		p.data, s.parts = bytes.Join(append(s.parts, p.data), nil), nil
	}
	in.ready.push(Message{s.channel, p.data})
}

func (in *inbox) addUnreliable(f *wire.Frame) bool {
	data := bytes.Clone(f.Data)
	if f.Split {
		var kept bool
		if data, kept = in.splits.add(f, data); data == nil {
			return kept
		}
	}
	if f.Channel.Mode() == wire.Latest && f.Number < in.stream(f.Channel).next {
		return true
	}
	if !in.hold(len(data)) {
		return false
	}
	in.stream(f.Channel).next = f.Number + 1
	in.ready.push(Message{f.Channel, data})
	return true
}

func (in *inbox) hold(size int) bool {
	if in.held+size+pieceOverhead > in.limit {
		return false
	}
	in.held += size + pieceOverhead
	return true
}

func (in *inbox) pop() { in.held -= len(in.ready.pop().Data) + pieceOverhead }
