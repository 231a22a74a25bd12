package wire

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Unknown is a message of a type that this version does not have. A player skips
// it; a room refuses it.
type Unknown []byte

// Append implements Message.
func (m Unknown) Append(b []byte) []byte { return append(b, m...) }

// Refusef builds a Refusal.
func Refusef(code Code, format string, args ...any) Refusal {
	return Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Decode parses one message. Data in it points into b. An error is always a Refusal.
func Decode(b []byte) (Message, error) {
	r := reader{rest: b}
	var m Message
	switch r.u8() {
	case typeJoin:
		if version := r.u8(); r.fault == "" && version != Version {
			return nil, Refusef(BadVersion, "the client speaks room protocol %d; this node speaks %d", version, Version)
		}
		m = Join{
			Seat: r.u8(), Frames: r.u32(), Snapshot: r.bool(), Room: r.text(), Key: r.text(), Spectator: r.text(),
			Epoch: r.u32(), Carries: r.bool(),
		}
	case typeInput:
		m = Input{Data: r.take(r.atMost(len(r.rest), MaxInput, "the input's size"))}
	case typeVote:
		m = Vote{Ranks: r.list()}
	case typeLeave:
		m = Leave{}
	case typeChecksum:
		m = Checksum{Frame: r.u32(), Sum: r.u32()}
	case typeSteer:
		m = Steer{Data: r.take(len(r.rest))}
	case typeCommand:
		m = Command{Kind: r.u8(), After: r.u32(), Seen: r.u32(), Data: r.take(len(r.rest))}
	case typeSchema:
		m = Schema{JSON: r.take(len(r.rest))}
	case typeUpdate, typeRecord:
		m = Update{Sure: b[0] == typeRecord, Data: r.take(len(r.rest))}
	case typeAnnouncement:
		m = Announcement{Tick: r.u32(), Kind: r.u8(), Data: r.take(len(r.rest))}
	case typeReply:
		m = Reply{Verdict: Verdict(r.u8()), Reason: r.text()}
	case typeReplacement:
		m = Replacement{Tick: r.u32(), Seat: r.u8(), Player: r.seat()}
	case typeHold:
		m = Hold{Still: r.bool(), Awaited: r.list(), WaitMS: r.u32()}
	case typeCarry:
		m = Carry{Serial: r.u64(), State: r.bool(), Data: r.take(len(r.rest))}
	case typeForget:
		m = Forget{Through: r.u64()}
	case typeRecall:
		m = Recall{}
	case typeOffer:
		m = Offer{Data: r.take(len(r.rest))}
	case typePing:
		m = Ping{Token: r.u32()}
	case typePong:
		m = Pong{Token: r.u32()}
	case typeSnapshot:
		m = Snapshot{Frame: r.u32(), Inputs: r.counts(), State: r.take(len(r.rest))}
	case typeSay:
		m = Say{To: Audience(r.u8()), Text: string(r.take(len(r.rest)))}
	case typeChat:
		m = Chat{Seat: r.u8(), To: Audience(r.u8()), Text: string(r.take(len(r.rest)))}
	case typeChatRefusal:
		m = ChatRefusal{Code: ChatCode(r.u8()), WaitMS: r.u32(), Reason: r.text()}
	case typeWelcome:
		m = Welcome{Started: r.bool(), Inputs: r.u32(), Frames: r.u32(), Epoch: r.u32(), Keep: r.u32()}
	case typeStart:
		m = Start{
			Mode: Mode(r.u8()), FrameRate: r.u8(), ChecksumEvery: r.u16(), LogicVersion: int(r.u32()), Seed: r.u64(),
			Game: r.text(), Settings: r.json(), Seats: r.seats(),
		}
	case typeFrame:
		m = Frame{Number: r.u32(), Events: r.events()}
	case typeEnd:
		m = End{Outcome: Outcome(r.u8()), Ranks: r.list(), Seats: r.list(), Flags: r.flags(), Reason: r.text(), Data: r.jsons()}
	case typeRefusal:
		m = Refusal{Code: Code(r.u8()), Reason: r.text()}
	default:
		m, r.rest = Unknown(b), nil
	}
	r.atMost(len(r.rest), 0, "the number of bytes after the last field")
	if r.fault != "" {
		return nil, Refusef(Malformed, "a message of %d bytes is malformed: %s", len(b), r.fault)
	}
	return m, nil
}

// reader takes fields off a message. After a fault it yields zeros.
type reader struct {
	rest  []byte
	fault string
}

func (r *reader) fail(fault string) {
	if r.fault == "" {
		r.fault = fault
	}
	r.rest = nil
}

func (r *reader) atMost(n, limit int, what string) int {
	if n > limit {
		r.fail(fmt.Sprintf("%s is %d, over the limit of %d", what, n, limit))
		return 0
	}
	return n
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail("it ends inside a field")
		return nil
	}
	if n == 0 {
		return nil
	}
	field := r.rest[:n:n]
	r.rest = r.rest[n:]
	return field
}

func (r *reader) uint(size int) (n uint64) {
	for _, b := range r.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (r *reader) u8() int      { return int(r.uint(1)) }
func (r *reader) u16() int     { return int(r.uint(2)) }
func (r *reader) u32() uint32  { return uint32(r.uint(4)) }
func (r *reader) u64() uint64  { return r.uint(8) }
func (r *reader) bool() bool   { return r.atMost(r.u8(), 1, "a yes or no") == 1 }
func (r *reader) text() string { return string(r.take(r.u8())) }
func (r *reader) count() int   { return r.atMost(r.u16(), protocol.MaxSeats, "a list's length") }

func (r *reader) json() json.RawMessage { return r.take(r.u16()) }

func (r *reader) jsons() (values []json.RawMessage) {
	for range r.count() {
		values = append(values, r.json())
	}
	return values
}

func (r *reader) list() (list []int) {
	for range r.count() {
		list = append(list, r.u16())
	}
	return list
}

func (r *reader) seats() (seats []Seat) {
	for range r.count() {
		seats = append(seats, r.seat())
	}
	return seats
}

func (r *reader) seat() Seat {
	return Seat{
		Team: r.u8(), HeroID: int(r.u32()), Rating: math.Float64frombits(r.u64()), PlayerID: r.text(),
		Bot: r.bool(), Name: r.text(), Profile: r.json(), Data: r.json(), Role: r.text(),
	}
}

func (r *reader) events() (events []Event) {
	for len(r.rest) > 0 {
		events = append(events, Event{Kind: EventKind(r.u8()), Seat: r.u8(), Data: r.take(r.u16())})
	}
	return events
}
