package room_test

import (
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/rudp"
)

// conn counts the frames that it takes, and takes nothing while it is stuck.
type conn struct {
	mu      sync.Mutex
	stuck   bool
	frames  int
	lines   int
	refusal wire.ChatRefusal // the latest
	closed  bool
	last    wire.Message
}

func (c *conn) Send(_ *rudp.Batch, b []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	message, _ := wire.Decode(b)
	if frame, ok := message.(wire.Frame); ok && !c.stuck && int(frame.Number) == c.frames+1 {
		c.frames++
	}
	switch message := message.(type) {
	case wire.Chat:
		c.lines++
	case wire.ChatRefusal:
		c.refusal = message
	}
	return !c.stuck
}

func (c *conn) Close(last []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		c.last, _ = wire.Decode(last)
	}
}

func (*conn) Heard() uint64 { return 0 }

// stick sets whether the connection is stuck, and returns its frames so far.
func (c *conn) stick(stuck bool) int {
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stuck = stuck
	return c.frames
}

// host starts the match when seat 1 connects.
type host struct{}

func (host) Connected(seat int) bool             { return seat == 1 }
func (host) Disconnected(int)                    {}
func (host) Left(int)                            {}
func (host) Ended(wire.End, *replay.Replay) bool { return true }
func (host) Ticked(time.Duration, bool)          {}

// duel runs a room at ten frames a second.
func duel() (r *room.Room, conns [2]*conn, ended chan struct{}) {
	r = room.New(room.Config{
		Players: []string{"a", "b"}, Interval: 100 * time.Millisecond, Host: host{}, Logger: slog.New(slog.DiscardHandler),
		Spectators: 2, Delay: time.Minute,
		NewMatch: func() room.Match {
			return lockstep.New(gamedef.Of(game.Relay("g", game.FrameRate(10))), protocol.Create{
				Seats: []protocol.Seat{{}, {Team: 1}}, Spectators: protocol.Spectators{DelayMS: 60_000},
			})
		},
	})
	ended = make(chan struct{})
	go func() {
		r.Run()
		close(ended)
	}()
	for seat := range conns {
		conns[seat] = &conn{}
		r.Post(seat, conns[seat], wire.Join{Seat: seat})
	}
	return r, conns, ended
}

func TestASlowClientHarmsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, conns, _ := duel()
		defer r.Stop()
		conns[0].stick(true)
		time.Sleep(time.Minute)
		if slow, other := conns[0].stick(false), conns[1].stick(false); slow != 0 || other != 600 {
			t.Fatalf("after a minute the slow client has %d frames and the other %d", slow, other)
		}
		time.Sleep(100 * time.Millisecond)
		if frames := conns[0].stick(false); frames != 601 {
			t.Fatalf("it caught up to frame %d", frames)
		}
	})
}

func TestAnEndedRoomWaitsForASlowClientOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, conns, ended := duel()
		conns[0].stick(true)
		time.Sleep(time.Second)
		start := time.Now()
		r.Post(1, conns[1], wire.Leave{})
		<-ended
		if _, told := conns[0].last.(wire.End); !told || time.Since(start) != room.Linger {
			t.Fatalf("after %v it was sent %v", time.Since(start), conns[0].last)
		}
	})
}

func TestAnEndedRoomDoesNotWaitForABot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := room.New(room.Config{
			Players: []string{"bot:0", "b"}, Bots: []int{0}, Interval: time.Second, Host: host{}, Logger: slog.New(slog.DiscardHandler),
			NewMatch: func() room.Match {
				return lockstep.New(gamedef.Of(tanks.Game), protocol.Create{Seats: []protocol.Seat{{Bot: true}, {Team: 1}}})
			},
		})
		player, start := &conn{}, time.Now()
		r.Post(1, player, wire.Join{Seat: 1})
		r.Post(1, player, wire.Leave{})
		if r.Run(); time.Since(start) != 0 {
			t.Fatalf("the room stayed for %v", time.Since(start))
		}
	})
}

func TestEveryConnectionThatRacesACloseIsAnswered(t *testing.T) {
	r, _, ended := duel()
	conns := make([]conn, 200)
	var posting sync.WaitGroup
	for i := range conns {
		posting.Go(func() {
			if i == len(conns)/2 {
				r.Close(wire.End{Outcome: wire.Void})
			}
			r.Post(0, &conns[i], wire.Join{})
		})
	}
	posting.Wait()
	<-ended
	for i := range conns {
		if conns[i].last == nil {
			t.Fatalf("connection %d was left without a last message", i)
		}
	}
}

func TestSpectatorsAreLimitedAndSeeTheEndOnlyAfterTheDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, players, ended := duel()
		watch := func(name string) *conn {
			c := &conn{}
			r.Post(room.NoSeat, c, wire.Join{Spectator: name})
			return c
		}
		old, meddler, third, again := watch("ann"), watch("bob"), watch("cy"), watch("ann")
		r.Post(room.NoSeat, meddler, wire.Input{})
		time.Sleep(90 * time.Second)
		for c, want := range map[*conn]wire.Code{old: wire.Replaced, meddler: wire.Malformed, third: wire.Full} {
			if c.stick(false); c.last.(wire.Refusal).Code != want {
				t.Errorf("got %+v, want code %d", c.last, want)
			}
		}
		if frames := again.stick(false); frames != 300 {
			t.Errorf("after 90 s the spectator has %d frames", frames)
		}
		start := time.Now()
		r.Post(1, players[1], wire.Leave{})
		<-ended
		if _, told := again.last.(wire.End); !told || again.frames != 900 || time.Since(start) != time.Minute {
			t.Errorf("%v after the end, it has %d frames and %v", time.Since(start), again.frames, again.last)
		}
	})
}
