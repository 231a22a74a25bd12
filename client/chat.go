package client

import (
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// MaxChat is the most bytes in a line of chat.
const MaxChat = 512

const (
	// maxUnreadChat is more lines than a chat window shows. Beyond it the oldest go.
	maxUnreadChat = 256
	// maxUnsaid is how many lines wait for a connection: more than a room takes at once.
	maxUnsaid = 16
)

// Audience is who a line of chat is for.
type Audience uint8

// The audiences. Both include the sender.
const (
	ToAll  Audience = 0
	ToTeam Audience = 1
)

// ChatLine is a line of chat, or the news that one of this player's went to nobody.
type ChatLine struct {
	Seat int
	To   Audience
	// Text has the node's listed words masked.
	Text string
	// Refused is set instead of To and Text. Its code is "rate_limited", with
	// RetryAfter, or "invalid_chat".
	Refused *Error
}

// Say queues a line of chat and never waits. The line comes back through
// [Room.Chat], as the others see it or refused. One that is on its way when the
// connection drops may be lost, and is never said twice.
//
// A line is valid UTF-8 of at most MaxChat bytes, not blank and with no control
// characters. Anything else fails with the code "invalid_chat".
func (r *Room) Say(to Audience, text string) error {
	line := wire.Say{To: wire.Audience(to), Text: text}
	if err := line.Check(); err != nil {
		return chatError(wire.ChatRefusal{Code: wire.ChatInvalid, Reason: err.Error()})
	}
	return r.submit(func() error {
		if len(r.unsaid) == maxUnsaid {
			return chatError(wire.ChatRefusal{Code: wire.ChatTooFast, Reason: "too many lines are waiting to be sent"})
		}
		r.unsaid = append(r.unsaid, line.Append(nil))
		return nil
	})
}

// Chat returns the lines that arrive while the player is connected. It keeps the
// latest 256, so a game need not read it, and is closed when the room has ended.
func (r *Room) Chat() <-chan ChatLine { return r.chat }

// hear is called by the one goroutine that reads the connection.
func (r *Room) hear(line ChatLine) {
	if len(r.chat) == cap(r.chat) {
		select {
		case <-r.chat:
		default:
		}
	}
	r.chat <- line
}

func chatError(refusal wire.ChatRefusal) *Error {
	code := "invalid_chat"
	if refusal.Code == wire.ChatTooFast {
		code = "rate_limited"
	}
	return &Error{Code: code, Detail: refusal.Reason, RetryAfter: time.Duration(refusal.WaitMS) * time.Millisecond}
}
