package lockstep

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// started makes a match of 1,000 frames at most, in which a player may be away for
// 20 and votes are awaited for 50. teams has a digit for each seat.
func started(teams string) *Match {
	var create protocol.Create
	for _, team := range teams {
		create.Seats = append(create.Seats, protocol.Seat{Team: int(team - '0')})
	}
	m := New(gamedef.Spec{FrameRate: 10, MatchLimit: 100 * time.Second, AwayLimit: 2 * time.Second, VoteLimit: 5 * time.Second}, create)
	for seat := range create.Seats {
		_, _ = m.Connect(wire.Join{Seat: seat})
	}
	m.Start()
	return m
}

// perform takes steps such as "0 votes 12", "1 leaves" and "30 ticks". The match
// must not end before the last.
func perform(t *testing.T, m *Match, steps string) {
	for step := range strings.SplitSeq(steps, ", ") {
		if m.End() != nil {
			t.Fatalf("the match ended before %q: %+v", step, m.End())
		}
		words := strings.Fields(step)
		n, _ := strconv.Atoi(words[0])
		var err error
		switch words[1] {
		case "ticks":
			for range n {
				m.Tick()
			}
		case "votes":
			var vote wire.Vote
			for _, digit := range words[2] {
				vote.Ranks = append(vote.Ranks, int(digit-'0'))
			}
			err = m.Receive(n, vote)
		case "sums": // "0 sums 5=7": after frame 5 the checksum is 7
			var c wire.Checksum
			_, _ = fmt.Sscanf(words[2], "%d=%d", &c.Frame, &c.Sum)
			m.Feed(n, func([]byte) bool { return true })
			err = m.Receive(n, c)
		case "plays":
			err = m.Receive(n, wire.Input{Data: []byte("x")})
		case "leaves":
			err = m.Receive(n, wire.Leave{})
		case "drops":
			m.Disconnect(n)
		case "returns":
			_, err = m.Connect(wire.Join{Seat: n})
		default:
			err = errors.New("unknown step")
		}
		if err != nil {
			t.Fatalf("%s: %v", step, err)
		}
	}
}

func TestResults(t *testing.T) {
	for _, c := range []struct{ name, teams, steps, want string }{
		{"both agree", "01", "0 votes 21, 1 votes 21", "[2 1] []"},
		{"two ways to say a draw", "01", "0 votes 11, 1 votes 22", "[1 1] []"},
		{"a duel in dispute", "01", "0 votes 12, 1 votes 21", "no majority"},
		{"a liar is outvoted", "0011", "3 votes 21, 0 votes 12, 1 votes 12, 2 votes 12", "[1 2] [] [{3 2 0}]"},
		{"a majority waits only a moment for more votes", "012", "0 votes 123, 1 votes 123, 19 ticks, 1 ticks", "[1 2 3] [] []"},
		{"and not for the absent", "012", "2 drops, 0 votes 123, 1 votes 123", "[1 2 3] [] []"},
		{"a late lie is flagged", "012", "0 votes 123, 1 votes 123, 2 votes 321", "[1 2 3] [] [{2 2 0}]"},
		{"leaving a decided match is no forfeit", "012", "0 votes 123, 1 votes 123, 0 leaves, 2 leaves", "[1 2 3] [] []"},
		{"checksums have a majority", "012", "9 ticks, 2 sums 3=9, 0 sums 3=7, 1 sums 3=7, 0 leaves, 1 leaves", "[{2 1 3}]"},
		{"a late checksum is judged", "012", "9 ticks, 0 sums 3=7, 1 sums 3=7, 700 ticks, 2 sums 3=9, 0 leaves, 1 leaves", "[{2 1 3}]"},
		{"the first frame known to differ", "01234", "9 ticks, 4 sums 3=9, 4 sums 6=9, 0 sums 6=8, 1 sums 6=8, 2 sums 3=7, 2 sums 6=8, 3 sums 3=7, 0 returns, 0 sums 3=7, 0 leaves, 1 leaves, 2 leaves, 3 leaves", "[{4 1 3}]"},
		{"reconnecting buys no second say", "012", "9 ticks, 0 sums 3=9, 0 returns, 0 sums 3=9, 1 sums 3=7, 2 sums 3=7, 1 leaves, 2 leaves", "[{0 1 3}]"},
		{"checksums split in half", "0011", "9 ticks, 0 sums 3=7, 1 sums 3=7, 2 sums 3=9, 3 sums 3=9", "frame 3 have no majority [{0 3 3} {1 3 3} {2 3 3} {3 3 3}]"},
		{"agreement flags nobody", "01", "9 ticks, 0 sums 3=7, 1 sums 3=7, 0 sums 4=8, 0 votes 12, 1 votes 12", "[1 2] [] []"},
		{"half against half", "0011", "0 votes 12, 1 votes 12, 2 votes 21, 3 votes 21", "no majority"},
		{"a vote is final", "01", "0 votes 12, 0 votes 21, 1 votes 21", "no majority"},
		{"a lone vote in a team game does nothing", "0011", "0 votes 12, 999 ticks, 1 ticks", "limit of 1000"},
		{"a lone vote cannot end a duel in play", "01", "0 votes 12, 49 ticks, 1 plays, 49 ticks, 1 plays, 49 ticks, 1 leaves", "[1 2] [1]"},
		{"silence cannot stall a duel", "01", "0 votes 12, 49 ticks, 0 plays, 1 ticks", "too few"},
		{"input cannot stall a vote of most players", "012", "0 votes 123, 1 votes 213, 49 ticks, 2 plays, 1 ticks", "no majority [{0 3 0} {1 3 0}]"},
		{"surrender", "01", "0 leaves", "[2 1] [0]"},
		{"staying away", "01", "1 drops, 20 ticks, 1 ticks", "[1 2] [1]"},
		{"returning in time", "01", "1 drops, 20 ticks, 1 returns, 100 ticks, 1 drops, 20 ticks, 0 leaves", "[2 1] [0]"},
		{"a voter may go", "01", "0 votes 12, 0 drops, 40 ticks, 1 votes 12", "[1 2] []"},
		{"quitting instead of voting", "01", "0 votes 12, 0 drops, 1 drops, 20 ticks, 1 ticks", "[1 2] [1]"},
		{"everyone cut off", "01", "0 drops, 5 ticks, 1 drops, 20 ticks, 1 ticks", "every player stayed away"},
		{"a team wins without its leaver", "0011", "0 leaves, 1 votes 12, 2 votes 12, 3 drops, 1 ticks", "[1 2] [0]"},
		{"a team with nobody left", "0011", "2 leaves, 3 leaves", "[1 2] [2 3]"},
		{"a leaver's vote is dropped", "0011", "0 votes 12, 0 leaves, 1 votes 12, 2 votes 21, 3 votes 21", "[2 1] [0]"},
		{"no vote lifts an empty team", "012", "0 leaves, 1 votes 123, 2 votes 312", "[3 1 2] [0]"},
		{"lasting longer ranks higher", "012", "2 leaves, 1 ticks, 0 leaves", "[2 1 3] [2 0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := started(c.teams)
			perform(t, m, c.steps)
			end := m.End()
			if end == nil {
				t.Fatal("the match goes on")
			}
			got := fmt.Sprint(end.Reason, " ", end.Flags)
			if end.Outcome == wire.Finished {
				got = fmt.Sprint(end.Ranks, end.Seats, end.Flags)
			}
			if !strings.Contains(got, c.want) {
				t.Fatalf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFramesShowComingsAndGoings(t *testing.T) {
	m := started("0011")
	perform(t, m, "1 ticks, 1 plays, 0 plays, 1 plays, 2 drops, 1 ticks, 2 returns, 3 plays, 3 leaves, 3 plays, 1 ticks")
	x := []byte("x")
	want := [][]byte{
		m.start,
		wire.Frame{Number: 2, Events: []wire.Event{{Kind: 1, Seat: 0, Data: x}, {Kind: 1, Seat: 1, Data: x}, {Kind: 1, Seat: 1, Data: x}, {Kind: wire.EventAway, Seat: 2}}}.Append(nil),
		wire.Frame{Number: 3, Events: []wire.Event{{Kind: wire.EventForfeit, Seat: 3}, {Kind: wire.EventBack, Seat: 2}}}.Append(nil),
	}
	welcome, _ := m.Connect(wire.Join{Seat: 1, Frames: 1})
	var got [][]byte
	m.Feed(1, func(b []byte) bool { got = append(got, b); return true })
	if !reflect.DeepEqual(got, want) || welcome != (wire.Welcome{Started: true, Inputs: 2, Frames: 3}) {
		t.Fatalf("got %+v and %x, want %x", welcome, got, want)
	}
}

func TestRefusals(t *testing.T) {
	m := started("01")
	_, ahead := m.Connect(wire.Join{Frames: 1})
	for range wire.MaxPendingInputs {
		perform(t, m, "0 plays")
	}
	for want, err := range map[string]error{
		"holds 1 frames":  ahead,
		"256 inputs wait": m.Receive(0, wire.Input{}),
		"needs 2 ranks":   m.Receive(0, wire.Vote{}),
		"from 1 to 2":     m.Receive(0, wire.Vote{Ranks: []int{0, 3}}),
		"0 frames sent":   m.Receive(0, wire.Checksum{Frame: 1}),
		"frame 0 came":    m.Receive(0, wire.Checksum{}),
		"only input":      m.Receive(0, wire.Frame{}),
		"has not started": New(gamedef.Spec{}, protocol.Create{}).Receive(0, wire.Input{}),
	} {
		if refusal, _ := errors.AsType[wire.Refusal](err); !strings.Contains(refusal.Reason, want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}

// However slowly a seat reads, it gets every accepted input once, in order, and
// no faster than the allowance.
func TestEveryInputReachesEveryFeed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := started("01")
		var sent, got [][]byte
		frames, size := 0, 0
		feed := func(space int) bool {
			return m.Feed(1, func(b []byte) bool {
				if space--; space < 0 {
					return false
				}
				message, _ := wire.Decode(b)
				if frame, ok := message.(wire.Frame); ok {
					for _, e := range frame.Events {
						got, size = append(got, e.Data), size+wire.EventHeader+len(e.Data)
					}
					if frames++; int(frame.Number) != frames || size > InputRate+frames*InputRate/10 {
						t.Fatalf("frame %d came as number %d, after %d bytes", frame.Number, frames, size)
					}
				}
				return true
			})
		}
		for i := range rapid.IntRange(0, 150).Draw(t, "inputs") {
			data := bytes.Repeat([]byte{byte(i)}, rapid.IntRange(1, wire.MaxInput).Draw(t, "size"))
			if err := m.Receive(0, wire.Input{Data: data}); err != nil {
				t.Fatal(err)
			}
			sent = append(sent, data)
			if rapid.Bool().Draw(t, "tick") {
				m.Tick()
				feed(rapid.IntRange(0, 2).Draw(t, "space"))
			}
		}
		for range 400 {
			m.Tick()
		}
		if !feed(1000) || !reflect.DeepEqual(got, sent) {
			t.Fatalf("got %d inputs of %d", len(got), len(sent))
		}
	})
}

func TestSpectatorsStayBehindToTheEnd(t *testing.T) {
	m := started("01")
	m.delay = 30
	feed, _ := m.Watch(wire.Join{})
	messages := 0
	count := func([]byte) bool { messages++; return true }
	for _, c := range []struct {
		steps  string
		frames int
		done   bool
	}{{"30 ticks", 0, false}, {"20 ticks", 20, false}, {"0 leaves", 20, false}, {"", 49, false}, {"", 50, true}} {
		if c.steps != "" {
			perform(t, m, c.steps)
		} else {
			for range c.frames - (messages - 1) {
				m.Tick()
			}
		}
		if done := feed(count); done != c.done || messages-1 != c.frames {
			t.Fatalf("after %q the spectator has %d frames and is done: %v; want %+v", c.steps, messages-1, done, c)
		}
	}
}

func TestChecksumsWithoutAMajorityAreForgotten(t *testing.T) {
	m := started("01")
	m.spec.MatchLimit = time.Hour
	for frame := 1; frame <= 5000; frame++ {
		perform(t, m, fmt.Sprintf("1 ticks, 0 sums %d=1", frame))
	}
	if held := len(m.sums.open); held > 1201 {
		t.Fatalf("the checksums of %d frames are held", held)
	}
}
