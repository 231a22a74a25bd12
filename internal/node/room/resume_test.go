package room_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/rudp"
)

const (
	patience = 30 * time.Second
	lease    = 15 * time.Second
)

var roomKey, _ = checkpoint.NewKey(strings.Repeat("5a", 32), "r")

// stage is a node with one relay duel at ten frames a second. Its fields may be used after sleep.
type stage struct {
	host
	*room.Room
	ledger       *checkpoint.Ledger
	opened       time.Time
	chain, acked checkpoint.Chain
	end          *wire.End
	fault        error
	frozen       bool
	leavers      []int
}

type staging struct {
	epoch uint32
	base  checkpoint.Chain
	gone  []int
	wrap  func(*lockstep.Match) room.Match
	turns chan struct{}
}

// keeper is a stage as its room sees it.
type keeper struct {
	*stage
	gone []int
}

func (k keeper) Saved(added checkpoint.Chain) {
	defer inTurn()()
	k.chain = checkpoint.Chain{Pieces: slices.Concat(k.chain.Pieces, added.Pieces), State: added.State}
}

func (k keeper) Unsaved(err error)               { k.fault = err }
func (k keeper) Frozen()                         { k.frozen = true }
func (k keeper) Leased() bool                    { return time.Since(k.opened) < lease }
func (k keeper) Joined() []string                { return nil }
func (k keeper) Left(seat int)                   { k.leavers = append(k.leavers, seat) }
func (k keeper) Patience() (time.Duration, bool) { return patience - time.Since(k.opened), true }

func (k keeper) Restored(chain checkpoint.Chain, _ []string) []int {
	defer inTurn()()
	k.chain = chain
	return append(k.gone, k.leavers...)
}

func (k keeper) Damaged(err error) {
	k.fault = err
	k.Close(wire.End{Outcome: wire.Void})
}

func (k keeper) Ended(end wire.End, _ *replay.Replay) bool {
	defer inTurn()()
	k.end = &end
	return true
}

// open runs a room, which resumes if the epoch is not the first.
func open(t *testing.T, how staging) *stage {
	s := &stage{ledger: roomKey.NewLedger(how.epoch, false), opened: time.Now()}
	k := keeper{s, how.gone}
	s.Room = room.New(room.Config{
		Players: []string{"a", "b"}, Teams: []int{0, 1}, Interval: 100 * time.Millisecond, Spectators: 1,
		Host: k, Keeper: k, Ledger: s.ledger, Turns: how.turns, Logger: slog.New(slog.DiscardHandler),
		Resumed: how.epoch > 0, Awaited: slices.DeleteFunc([]int{0, 1}, func(seat int) bool { return slices.Contains(how.gone, seat) }),
		NewMatch: func() room.Match {
			spec := gamedef.Of(game.Relay("g", game.FrameRate(10), game.AwayLimit(time.Minute)))
			m := lockstep.New(spec, protocol.Create{Seats: []protocol.Seat{{}, {Team: 1}}})
			if how.wrap != nil {
				return how.wrap(m)
			}
			return m
		},
	})
	search, err := roomKey.Search(how.base)
	if err != nil {
		t.Fatal(err)
	}
	s.ledger.Fetched(how.base)
	s.Resume(search)
	go s.Run()
	t.Cleanup(s.Stop)
	return s
}

// ship acknowledges everything, as the lobby does.
func (s *stage) ship() {
	update, _ := s.ledger.Update()
	s.ledger.Acked(update, protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: update.Epoch, Pieces: update.From + len(update.Pieces)})
	s.acked = s.chain
}

var turn sync.Mutex

// inTurn orders what a room writes on a tick after what the test read before it slept. Virtual time alone does not.
func inTurn() (done func()) {
	turn.Lock()
	return turn.Unlock
}

func sleep(d time.Duration) {
	inTurn()()
	time.Sleep(d)
	synctest.Wait()
}

// client is a player who follows the room protocol from room to room.
type client struct {
	seat    int
	silent  bool // answers no Recall
	heard   uint64
	mute    bool // has gone, with no word
	link    *link
	welcome wire.Welcome
	frames  []string
	hold    wire.Hold
	luggage wire.Luggage
	last    wire.Message
}

type link struct {
	*client
	room *room.Room
}

func (c *client) enter(s *stage) *client {
	c.link, c.last = &link{c, s.Room}, nil
	join := wire.Join{Seat: c.seat, Epoch: c.welcome.Epoch, Frames: uint32(len(c.frames)), Carries: !c.luggage.Empty()}
	if c.seat == room.NoSeat {
		join.Spectator = "ann"
	}
	return c.send(join)
}

func (c *client) send(message wire.Message) *client {
	c.link.room.Post(c.seat, c.link, message)
	synctest.Wait()
	return c
}

func (l *link) Send(_ *rudp.Batch, b []byte) bool {
	defer inTurn()()
	message, _ := wire.Decode(slices.Clone(b))
	switch m := message.(type) {
	case wire.Welcome:
		if m.Epoch != l.welcome.Epoch {
			l.frames = l.frames[:m.Keep]
		}
		l.welcome = m
	case wire.Frame:
		l.frames = append(l.frames, fmt.Sprint(m))
	case wire.Hold:
		l.hold = m
	case wire.Carry:
		l.luggage.Keep(m)
	case wire.Forget:
		l.luggage.Forget(m.Through)
	case wire.Recall:
		if offers := l.luggage.Offers(); !l.silent {
			go func() {
				for _, offer := range offers {
					l.room.Post(l.seat, l, offer)
				}
			}()
		}
	}
	return true
}

func (l *link) Heard() uint64 {
	defer inTurn()()
	if !l.mute {
		l.heard++
	}
	return l.heard
}

func (l *link) Close(last []byte) {
	defer inTurn()()
	if l.link == l && last != nil {
		l.last, _ = wire.Decode(last)
	}
}

// playing starts a duel, whose first two seconds the lobby gets.
func playing(t *testing.T, how staging) (s *stage, a, b *client) {
	s, a, b = open(t, how), &client{}, &client{seat: 1}
	a.enter(s)
	b.enter(s)
	sleep(2 * time.Second)
	s.ship()
	return s, a, b
}

func (s *stage) crash() {
	s.Stop()
	synctest.Wait()
}

func want(t *testing.T, text string, got ...any) {
	t.Helper()
	if described := strings.TrimSpace(fmt.Sprintln(got...)); described != text {
		t.Fatalf("got %s, want %s", described, text)
	}
}

func TestARoomHoldsStillUntilAllAreBackAndTheyGoBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		watcher := (&client{seat: room.NoSeat}).enter(first)
		a.send(wire.Input{Data: []byte("lost")})
		sleep(time.Second)
		first.crash()
		want(t, "30 true", len(a.frames), a.luggage.Empty())

		second := open(t, staging{epoch: 1, base: first.acked})
		watcher.enter(second)
		a.enter(second).send(wire.Input{})
		sleep(10 * time.Second)
		want(t, "{true [1] 30000} 0 {true [1] 30000}", a.hold, a.welcome.Epoch, watcher.hold)
		b.enter(second)
		want(t, "{true 0 20 1 20} false 20 false", a.welcome, a.hold.Still, watcher.welcome.Keep, watcher.hold.Still)
		sleep(time.Second)
		want(t, "30 {21 []} true true", len(a.frames), a.frames[20], slices.Equal(a.frames, b.frames), slices.Equal(a.frames, watcher.frames))
	})
}

func TestEachClientKeepsWhatItSharesWithTheTimeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, a, b := playing(t, staging{})
		for epoch := range uint32(2) {
			s.crash()
			s = open(t, staging{epoch: 2 * (epoch + 1), base: s.acked})
			a.enter(s)
			b.enter(s)
			sleep(2 * time.Second)
			s.ship()
		}
		for _, c := range []struct{ epoch, frames, keep uint32 }{{0, 25, 20}, {0, 5, 5}, {2, 45, 40}, {3, 45, 0}} {
			late := &client{welcome: wire.Welcome{Epoch: c.epoch}, frames: slices.Clone(b.frames[:c.frames])}
			want(t, fmt.Sprint(c.keep, true), late.enter(s).welcome.Keep, slices.Equal(late.frames, b.frames))
		}
	})
}

func TestWhoeverStaysAwayForfeits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, _ := playing(t, staging{})
		first.crash()
		for _, base := range []checkpoint.Chain{first.acked, {}} {
			second := open(t, staging{epoch: 1, base: base})
			a.welcome.Epoch = 0
			a.enter(second)
			a.luggage = wire.Luggage{}
			sleep(patience - time.Second)
			want(t, "true <nil>", a.hold.Still, second.end)
			sleep(2 * time.Second)
			want(t, "1 [1 2] [1] true", second.end.Outcome, second.end.Ranks, second.end.Seats, a.last != nil)
			a.luggage = wire.Luggage{}
		}
		deserted := open(t, staging{epoch: 1, base: first.acked})
		sleep(patience + time.Second)
		want(t, "every player stayed away", deserted.end.Reason)
	})
}

func TestALeaverIsNotAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		first.crash()
		freed := open(t, staging{epoch: 1, base: first.acked, gone: []int{1}})
		(&client{}).enter(freed)
		want(t, "[1 2] [1]", freed.end.Ranks, freed.end.Seats)

		second := open(t, staging{epoch: 2, base: first.acked})
		a.enter(second).send(wire.Leave{})
		want(t, "4 [0]", a.last.(wire.End).Outcome, second.leavers)
		b.enter(second)
		want(t, "[2 1] [0]", second.end.Ranks, second.end.Seats)
	})
}

func TestPlayersCarryWhatTheLobbyMisses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, winner, loser := playing(t, staging{})
		for range 20 { // as in good times
			sleep(2 * time.Second)
			want(t, "true", winner.luggage.Empty())
			first.ship()
		}
		sleep(14 * time.Second)
		first.crash()

		loser.luggage = wire.Luggage{}
		second := open(t, staging{epoch: 1, base: first.acked})
		loser.enter(second)
		winner.enter(second)
		want(t, "555 555", winner.welcome.Keep, loser.welcome.Keep)
		want(t, "false", winner.luggage.Empty())
		second.ship()
		sleep(time.Second)
		want(t, "true", winner.luggage.Empty())
	})
}

func TestAPlayerWhoNeverOffersOnlyDelaysTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		sleep(4 * time.Second)
		first.crash()
		second := open(t, staging{epoch: 1, base: first.acked})
		b.silent = true
		a.enter(second)
		b.enter(second).send(wire.Offer{Data: []byte{0, 0, 0, 9, 1}}).send(wire.Offer{})
		want(t, "the offer ends inside a piece", b.last)
		b.enter(second)
		sleep(patience)
		want(t, "55 55 <nil>", a.welcome.Keep, b.send(wire.Offer{}).welcome.Keep, b.last)
	})
}

func TestAPlayerWhoStaysAtTheOldNodeGainsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		leave func(first *stage, honest *client)
		keep  string
	}{
		"the other closes their connection": {func(_ *stage, honest *client) {
			sleep(lease)
			honest.send(nil)
		}, "155"},
		"the other vanishes, which takes a while to notice": {func(_ *stage, honest *client) {
			sleep(lease)
			honest.mute = true
			sleep(10 * time.Second)
			honest.send(nil)
		}, "155"},
		"the other was away already": {func(first *stage, honest *client) {
			honest.send(nil)
			sleep(2 * time.Second)
			first.ship()
		}, "135"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				first, honest, straggler := playing(t, staging{})
				test.leave(first, honest)
				sleep(61 * time.Second)
				want(t, "[2 1]", first.end.Ranks)

				second := open(t, staging{epoch: 1, base: first.acked})
				straggler.enter(second)
				honest.enter(second)
				want(t, "<nil> "+test.keep, second.end, straggler.welcome.Keep)
			})
		})
	}
}

func TestPlayersCarryThroughALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		sleep(time.Minute + time.Second)
		first.crash()
		second := open(t, staging{epoch: 1, base: first.acked})
		a.enter(second)
		b.enter(second)
		want(t, "615", a.welcome.Keep)
	})
}

func TestARoomThatIsHandedOnBeforeItsPlayersComeKeepsWhatTheyCarry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		sleep(10 * time.Second)
		first.crash()
		for epoch, restored := range map[uint32]bool{1: true, protocol.EpochsPerAttempt: false} {
			s := open(t, staging{epoch: epoch, base: first.acked})
			s.Freeze()
			sleep(time.Second)
			want(t, fmt.Sprint(true, restored), s.frozen, s.chain.State != nil)
		}
		third := open(t, staging{epoch: 2 * protocol.EpochsPerAttempt, base: first.acked})
		a.enter(third)
		b.enter(third)
		want(t, "115", a.welcome.Keep)
	})
}

func TestAResultThatNeverLeftItsNodeIsCarried(t *testing.T) {
	vote := wire.Vote{Ranks: []int{1, 2}}
	for name, test := range map[string]struct {
		outage  time.Duration
		end     func(winner, loser *client)
		carried bool
	}{
		"within the lease": {0, func(a, b *client) { a.send(vote); b.send(vote) }, true},
		"after the lease":  {2 * lease, func(a, b *client) { a.send(vote); b.send(vote) }, true},
		"after the lease, and the loser surrenders and goes": {2 * lease, func(_, b *client) { b.send(wire.Leave{}).send(nil) }, true},
		"but not one that a player may have missed":          {2 * lease, func(a, b *client) { b.send(vote).mute = true; a.send(vote) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				first, a, b := playing(t, staging{})
				sleep(test.outage)
				test.end(a, b)
				sleep(5 * time.Second)
				want(t, "[1 2]", a.last.(wire.End).Ranks)

				second := open(t, staging{epoch: 1, base: first.acked})
				a.enter(second)
				if want(t, fmt.Sprint(test.carried), second.end != nil); test.carried {
					want(t, fmt.Sprint(*first.end, *first.end), *second.end, a.last)
				}
			})
		})
	}
}

func TestAFrozenRoomLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		sleep(200 * time.Millisecond)
		a.send(wire.Input{Data: []byte{1}})
		first.Freeze()
		sleep(100 * time.Millisecond)
		a.send(wire.Input{Data: []byte{2}})
		b.enter(first)
		sleep(time.Minute)
		want(t, "true true true 23 false", first.frozen, a.hold.Still, b.hold.Still, len(a.frames), a.luggage.Empty())
		first.Move("on")
		synctest.Wait()
		want(t, "7 7", a.last.(wire.Refusal).Code, b.last.(wire.Refusal).Code)

		second := open(t, staging{epoch: 1, base: first.chain})
		a.enter(second)
		b.enter(second)
		want(t, "{true 1 23 1 23}", a.welcome)
	})
}

type broken struct {
	*lockstep.Match
	fail func() error
}

func (b broken) Save(_, _ []byte) (_, _ []byte, _ error)  { return nil, nil, b.fail() }
func (b broken) Restore([][]byte, []byte) (uint32, error) { return 0, b.fail() }

func TestAGameThatCannotSavePlaysOnAndOneThatCannotRestoreIsVoid(t *testing.T) {
	for text, fail := range map[string]func() error{
		"no":                    func() error { return errors.New("no") },
		"the game panicked: no": func() error { panic("no") },
	} {
		synctest.Test(t, func(t *testing.T) {
			wrap := func(m *lockstep.Match) room.Match { return broken{m, fail} }
			unsaved, a, _ := playing(t, staging{wrap: wrap})
			want(t, text+" 20", unsaved.fault, len(a.frames))

			first, a, b := playing(t, staging{})
			first.crash()
			second := open(t, staging{epoch: 1, base: first.acked, wrap: wrap})
			a.enter(second)
			b.enter(second)
			want(t, text+" 3 3", second.fault, a.last.(wire.End).Outcome, b.last.(wire.End).Outcome)
		})
	}
}

func TestAGameThatHangsInRestoreIsVoidAndHoldsNoNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, a, b := playing(t, staging{})
		first.crash()
		hang := func() error { <-t.Context().Done(); return nil }
		how := staging{epoch: 1, base: first.acked, wrap: func(m *lockstep.Match) room.Match { return broken{m, hang} }}
		hung, stopped := open(t, how), open(t, how)
		a.enter(stopped)
		b.enter(stopped)
		stopped.Move("the node has stopped")
		synctest.Wait()
		want(t, "<nil> the node has stopped", stopped.fault, a.last)

		a.enter(hung)
		b.enter(hung)
		sleep(room.RestoreLimit)
		want(t, "the game took more than 2m0s 3", hung.fault, a.last.(wire.End).Outcome)
	})
}

type slow struct {
	*lockstep.Match
	takes time.Duration
}

func (s slow) Restore(logs [][]byte, state []byte) (uint32, error) {
	time.Sleep(s.takes)
	return s.Match.Restore(logs, state)
}

func TestRoomsTakeTurnsToRestoreAndASlowOneLetsTheNextBegin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, _, _ := playing(t, staging{})
		first.crash()
		turns := make(chan struct{}, 1)
		var players []*client
		for _, takes := range []time.Duration{time.Second, time.Second, room.RestoreLimit - time.Second, time.Second} {
			s := open(t, staging{epoch: 1, base: first.acked, turns: turns, wrap: func(m *lockstep.Match) room.Match { return slow{m, takes} }})
			players = append(players, (&client{}).enter(s))
			(&client{seat: 1}).enter(s)
		}
		for _, step := range []struct {
			wait   time.Duration
			epochs string
		}{{time.Second, "1 0 0 0"}, {time.Second, "1 1 0 0"}, {room.MaxTurn, "1 1 0 0"}, {time.Second, "1 1 0 1"}, {room.RestoreLimit, "1 1 1 1"}} {
			sleep(step.wait)
			want(t, step.epochs, players[0].welcome.Epoch, players[1].welcome.Epoch, players[2].welcome.Epoch, players[3].welcome.Epoch)
		}
	})
}
