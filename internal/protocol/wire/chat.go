package wire

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxChat is the most bytes in a line of chat: 170 Chinese characters.
const MaxChat = 512

// Audience is who a line of chat is for.
type Audience uint8

// The audiences. Both include the sender.
const (
	ToAll Audience = iota
	ToTeam
)

// Say is a player's line of chat. The room answers it with a Chat or a ChatRefusal.
type Say struct {
	To   Audience
	Text string
}

// Chat is a line of chat as its audience gets it, with listed words masked.
type Chat struct {
	Seat int
	To   Audience
	Text string
}

// ChatCode is why a line of chat went to nobody.
type ChatCode uint8

// The chat codes.
const (
	ChatTooFast ChatCode = iota + 1
	ChatInvalid
)

// ChatRefusal answers a Say that went to nobody. The connection stays.
type ChatRefusal struct {
	Code ChatCode
	// WaitMS is how long it is until the seat may speak again.
	WaitMS uint32
	Reason string
}

// Check says why a room would not pass the line on.
func (m Say) Check() error {
	switch {
	case m.To > ToTeam:
		return fmt.Errorf("the audience is %d; it must be 0 (all) or 1 (team)", m.To)
	case len(m.Text) > MaxChat:
		return fmt.Errorf("the line has %d bytes; the limit is %d", len(m.Text), MaxChat)
	case !utf8.ValidString(m.Text):
		return errors.New("the line is not valid UTF-8")
	case strings.TrimSpace(m.Text) == "":
		return errors.New("the line is blank")
	}
	for _, r := range m.Text {
		if isControl(r) {
			return fmt.Errorf("the line has the control character %U", r)
		}
	}
	return nil
}

// isControl includes line separators and direction overrides, with which a line
// could pass for somebody else's.
func isControl(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Append implements Message.
func (m Say) Append(b []byte) []byte { return append(append(b, typeSay, byte(m.To)), m.Text...) }

// Append implements Message.
func (m Chat) Append(b []byte) []byte {
	return append(append(b, typeChat, byte(m.Seat), byte(m.To)), m.Text...)
}

// Append implements Message.
func (m ChatRefusal) Append(b []byte) []byte {
	return appendText(order.AppendUint32(append(b, typeChatRefusal, byte(m.Code)), m.WaitMS), m.Reason)
}

// IsChat reports whether an encoded message belongs to chat, which a transport
// keeps out of the match's way.
func IsChat(message []byte) bool {
	return len(message) > 0 && (message[0] == typeSay || message[0] == typeChat || message[0] == typeChatRefusal)
}
