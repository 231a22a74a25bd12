package room

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// ChatBurst is how many lines a seat may say at once.
	ChatBurst = 5
	// ChatInterval is the time in which it earns another: faster than people type.
	ChatInterval = time.Second
	// maxRefusedLines in a row are a program's doing, and cost it the connection
	// before it can keep the room busy.
	maxRefusedLines = 64
)

// speaker is a seat's standing in chat. It outlasts the seat's connections.
type speaker struct {
	allowance *rate.Limiter // nil until it speaks
	refused   int           // lines in a row
}

// say passes a line on to those of its audience who are connected, or tells the
// sender why not.
func (r *Room) say(now time.Time, from int, line wire.Say) error {
	s := &r.speakers[from]
	if refusal, refused := s.judge(now, line); refused {
		if s.refused++; s.refused >= maxRefusedLines {
			return wire.Refusef(wire.Flooded, "%d lines of chat in a row were refused", s.refused)
		}
		r.seats[from].send(refusal.Append(nil))
		return nil
	}
	s.refused = 0
	message := wire.Chat{Seat: from, To: line.To, Text: r.config.Words.Mask(line.Text)}.Append(nil)
	for i, to := range r.seats {
		if to.conn != nil && (line.To == wire.ToAll || r.config.Teams[i] == r.config.Teams[from]) {
			to.send(message) // a player who is too far behind to take it misses it
		}
	}
	return nil
}

func (s *speaker) judge(now time.Time, line wire.Say) (_ wire.ChatRefusal, refused bool) {
	if err := line.Check(); err != nil {
		return wire.ChatRefusal{Code: wire.ChatInvalid, Reason: err.Error()}, true
	}
	if s.allowance == nil {
		s.allowance = rate.NewLimiter(rate.Every(ChatInterval), ChatBurst)
	}
	if s.allowance.AllowN(now, 1) {
		return wire.ChatRefusal{}, false
	}
	return wire.ChatRefusal{
		Code:   wire.ChatTooFast,
		WaitMS: uint32((1-s.allowance.TokensAt(now))*float64(ChatInterval.Milliseconds())) + 1,
		Reason: fmt.Sprintf("a player may say %d lines at once, and then one every %v", ChatBurst, ChatInterval),
	}, true
}
