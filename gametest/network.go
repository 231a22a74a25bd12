package gametest

import (
	"iter"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// pipe is one direction of a connection. A late message holds up the reliable ones behind it.
type pipe []parcel

type parcel struct {
	message wire.Message
	due     time.Duration
}

// arrivals takes out the messages that are due, with the time at which each was.
func (p *pipe) arrivals(now time.Duration) iter.Seq2[wire.Message, time.Duration] {
	return func(yield func(wire.Message, time.Duration) bool) {
		for len(*p) > 0 && (*p)[0].due <= now {
			first := (*p)[0]
			if *p = (*p)[1:]; !yield(first.message, first.due) {
				return
			}
		}
	}
}

// carry sends a message's bytes down a pipe.
func (s *session) carry(to *pipe, b []byte) error {
	message, err := wire.Decode(b)
	if err != nil {
		return err
	}
	next := parcel{message, s.now + s.options.RoundTrip/2 + time.Duration(s.rng.Int64N(int64(s.options.Jitter)+1))}
	at := len(*to)
	switch {
	case s.options.Loss == 0 || !wire.IsPerishable(b):
		if at > 0 {
			next.due = max(next.due, (*to)[at-1].due)
		}
	case s.rng.Float64() < s.options.Loss:
		return nil
	default:
		for at > 0 && (*to)[at-1].due > next.due {
			at--
		}
	}
	*to = slices.Insert(*to, at, next)
	return nil
}

func (p *Player[S, I]) carry(to *pipe, b []byte) {
	if p.connected {
		p.check(p.match.carry(to, b))
	}
}

// tell sends what this connection has not.
func (p *Player[S, I]) tell() {
	for _, message := range p.ledger.Untold(nil, &p.told) {
		p.carry(&p.up, message)
	}
}

func (p *Player[S, I]) reachNode() {
	for message := range p.up.arrivals(p.match.now) {
		p.check(p.match.node.Receive(p.seat, message))
	}
}

func (p *Player[S, I]) leaveNode() {
	if p.connected {
		p.match.node.Feed(p.seat, func(b []byte) bool {
			p.carry(&p.down, b)
			return true
		})
	}
}

// uplink is a player's playout.Uplink.
type uplink[S, I any] struct{ player *Player[S, I] }

func (u uplink[S, I]) Send(data []byte) error {
	defer u.player.tell()
	return u.player.ledger.Send(data)
}

func (u uplink[S, I]) Checksum(frame int, sum uint32) error {
	defer u.player.tell()
	return u.player.ledger.Checksum(frame, sum)
}

func (u uplink[S, I]) Vote(ranks ...int) error {
	defer u.player.tell()
	return u.player.ledger.Vote(ranks)
}
