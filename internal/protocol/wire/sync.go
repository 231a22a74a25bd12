package wire

import "slices"

// The messages of state sync. What is inside their Data is in docs/state-protocol.md.

// Steer is a client's acknowledgement and its latest inputs. It may be lost.
type Steer struct{ Data []byte }

// Append implements Message.
func (m Steer) Append(b []byte) []byte { return append(append(b, typeSteer), m.Data...) }

// Command asks the game for something, and gets one Reply.
type Command struct {
	Kind int
	// After is the number of the last input sent before it.
	After uint32
	// Seen is the moment that the player was looking at, in 256ths of a tick.
	Seen uint32
	Data []byte
}

// Append implements Message.
func (m Command) Append(b []byte) []byte {
	b = order.AppendUint32(append(b, typeCommand, byte(m.Kind)), m.After)
	return append(order.AppendUint32(b, m.Seen), m.Data...)
}

// Schema describes the game's types. It comes just before Start.
type Schema struct{ JSON []byte }

// Append implements Message.
func (m Schema) Append(b []byte) []byte { return append(append(b, typeSchema), m.JSON...) }

// Update is a packet of changes to entities.
type Update struct {
	// Sure makes it a Record, which is never lost and is not acknowledged.
	Sure bool
	Data []byte
}

// Append implements Message.
func (m Update) Append(b []byte) []byte {
	kind := byte(typeUpdate)
	if m.Sure {
		kind = typeRecord
	}
	return append(append(slices.Grow(b, 1+len(m.Data)), kind), m.Data...)
}

// Announcement is an event of the game.
type Announcement struct {
	Tick uint32
	Kind int
	Data []byte
}

// Append implements Message.
func (m Announcement) Append(b []byte) []byte {
	b = order.AppendUint32(append(b, typeAnnouncement), m.Tick)
	return append(append(b, byte(m.Kind)), m.Data...)
}

// Verdict is what became of a Command.
type Verdict uint8

// The verdicts.
const (
	Accepted Verdict = iota
	Rejected         // by the game
	TooFast          // the game never saw it
)

// Reply answers the oldest Command of its connection that has no answer yet.
type Reply struct {
	Verdict Verdict
	Reason  string
}

// Append implements Message.
func (m Reply) Append(b []byte) []byte {
	return appendText(append(b, typeReply, byte(m.Verdict)), m.Reason)
}

// IsPerishable reports whether an encoded message is one that a later one makes up for.
func IsPerishable(message []byte) bool {
	return len(message) > 0 && (message[0] == typeSteer || message[0] == typeUpdate)
}
