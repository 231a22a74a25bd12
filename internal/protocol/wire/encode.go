package wire

import (
	"encoding/binary"
	"math"
	"strings"
)

var order = binary.BigEndian

// Append implements Message.
func (m Join) Append(b []byte) []byte {
	b = append(b, typeJoin, Version, byte(m.Seat))
	b = appendBool(order.AppendUint32(b, m.Frames), m.Snapshot)
	b = appendText(appendText(appendText(b, m.Room), m.Key), m.Spectator)
	return appendBool(order.AppendUint32(b, m.Epoch), m.Carries)
}

// Append implements Message.
func (m Input) Append(b []byte) []byte { return append(append(b, typeInput), m.Data...) }

// Append implements Message.
func (m Vote) Append(b []byte) []byte { return appendList(append(b, typeVote), m.Ranks) }

// Append implements Message.
func (Leave) Append(b []byte) []byte { return append(b, typeLeave) }

// Append implements Message.
func (m Welcome) Append(b []byte) []byte {
	b = appendBool(append(b, typeWelcome), m.Started)
	b = order.AppendUint32(order.AppendUint32(b, m.Inputs), m.Frames)
	return order.AppendUint32(order.AppendUint32(b, m.Epoch), m.Keep)
}

// Append implements Message.
func (m Start) Append(b []byte) []byte {
	b = append(b, typeStart, byte(m.Mode), byte(m.FrameRate))
	b = order.AppendUint16(b, uint16(m.ChecksumEvery))
	b = order.AppendUint32(b, uint32(m.LogicVersion))
	b = appendText(order.AppendUint64(b, m.Seed), m.Game)
	b = order.AppendUint16(appendJSON(b, m.Settings), uint16(len(m.Seats)))
	for _, s := range m.Seats {
		b = appendSeat(b, s)
	}
	return b
}

func appendSeat(b []byte, s Seat) []byte {
	b = order.AppendUint32(append(b, byte(s.Team)), uint32(s.HeroID))
	b = order.AppendUint64(b, math.Float64bits(s.Rating))
	b = appendText(appendBool(appendText(b, s.PlayerID), s.Bot), s.Name)
	return appendText(appendJSON(appendJSON(b, s.Profile), s.Data), s.Role)
}

// Append implements Message.
func (m Frame) Append(b []byte) []byte {
	b = order.AppendUint32(append(b, typeFrame), m.Number)
	for _, e := range m.Events {
		b = order.AppendUint16(append(b, byte(e.Kind), byte(e.Seat)), uint16(len(e.Data)))
		b = append(b, e.Data...)
	}
	return b
}

// Append implements Message.
func (m End) Append(b []byte) []byte {
	b = append(b, typeEnd, byte(m.Outcome))
	b = appendText(appendFlags(appendList(appendList(b, m.Ranks), m.Seats), m.Flags), m.Reason)
	b = order.AppendUint16(b, uint16(len(m.Data)))
	for _, data := range m.Data {
		b = appendJSON(b, data)
	}
	return b
}

// Append implements Message.
func (r Refusal) Append(b []byte) []byte {
	return appendText(append(b, typeRefusal, byte(r.Code)), r.Reason)
}

// appendText cuts a text that is too long. Only reasons can be: ids and keys are
// checked where they enter.
func appendText(b []byte, s string) []byte {
	if len(s) > MaxText {
		s = strings.ToValidUTF8(s[:MaxText], "")
	}
	return append(append(b, byte(len(s))), s...)
}

// appendJSON takes a value whose size was checked where it entered.
func appendJSON(b, value []byte) []byte {
	return append(order.AppendUint16(b, uint16(len(value))), value...)
}

func appendBool(b []byte, yes bool) []byte {
	if yes {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendList(b []byte, list []int) []byte {
	b = order.AppendUint16(b, uint16(len(list)))
	for _, n := range list {
		b = order.AppendUint16(b, uint16(n))
	}
	return b
}
