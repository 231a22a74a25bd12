package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

var (
	welcome  = wire.Welcome{}
	finished = wire.End{Outcome: wire.Finished, Ranks: []int{2, 1}}
	straight = []exchange{login, matched(enqueue, 1, "r")}
)

func input(text string) wire.Input { return wire.Input{Data: []byte(text)} }

func echo(number uint32, text string) wire.Frame {
	return wire.Frame{Number: number, Events: []wire.Event{{Kind: wire.EventInput, Seat: 1, Data: []byte(text)}}}
}

func TestPlayGetsThroughEverySetback(t *testing.T) {
	s := newStage(t, []exchange{
		refuse(login.request, 429, "rate_limited"), login,
		{request: enqueue}, refuse(enqueue, 503, "queue_full"), is(enqueue, "queued", 1, "enqueued"),
		refuse(poll(1), 401, "unauthenticated"), login, is(poll(1), "allocating", 2, "reserved"),
		{poll(2), 502, "<html>"}, is(poll(2), "queued", 3, "rolled_back"),
		is(poll(3), "idle", 4, "expired"), is(enqueue, "queued", 5, "enqueued"),
		matched(poll(5), 6, "empty"), is(poll(6), "queued", 7, "others_absent"),
		matched(poll(7), 8, "r"), matched(look, 8, "r"),
	},
		hosts("empty", welcome, wire.End{Outcome: wire.NoShow}),
		func(node) {}, // the first connection drops
		hosts("r", welcome, wire.Unknown{0xff}, start),
	)
	began := time.Now()
	match := s.play().Match()
	s.equal([]any{match.RoomID, match.Seed, match.Seat, match.Team, match.Teams}, []any{"r", uint64(9), 1, 1, 2})
	s.equal(time.Since(began) >= time.Second, true) // Retry-After
	s.equal(len(s.statuses), 8)
}

func TestPlayDoesNotReturnToTheRoomThatJustEnded(t *testing.T) {
	s := newStage(t, []exchange{
		login, matched(enqueue, 1, "old"),
		refuse(enqueue, 409, "in_room"), matched(look, 1, "old"), is(poll(1), "idle", 2, "finished"), matched(enqueue, 3, "new"),
	}, hosts("old", welcome, start, finished), hosts("new", welcome, start))
	s.news <- refuse("", 503, "unavailable")
	<-s.play().Done()
	s.equal(s.play().Match().RoomID, "new")
}

func TestARestartedClientReturnsToItsMatch(t *testing.T) {
	s := newStage(t, []exchange{login, refuse(enqueue, 409, "in_room"), matched(look, 4, "r")}, func(n node) {
		n.hear(join("r", 0))
		n.say(wire.Welcome{Started: true, Inputs: 1}, start)
		n.hear(input("new"))
		n.say(echo(1, "from the last run"))
	}, func(n node) {
		n.hear(join("r", 1))
		n.say(wire.Welcome{Started: true, Inputs: 1}, start)
		n.hear(input("new"))
		n.ends(finished)
	})
	room := s.play()
	s.equal(room.Send([]byte("new")), nil)
	<-room.Done()
}

func TestPlayFailsWithTheLobbysCode(t *testing.T) {
	s := newStage(t, []exchange{login, refuse(enqueue, 404, "unknown_queue"), is(enqueue, "queued", 1, ""), is(poll(1), "idle", 2, "cancelled")})
	_, err := s.Play(s.ctx, client.Ticket{})
	s.equal(err, &client.Error{Status: 404, Code: "unknown_queue", Detail: "no"})
	_, err = s.Play(s.ctx, client.Ticket{})
	s.equal(err, client.ErrCancelled)
}

func TestPlayGivesUpOnNodesThatItCannotReach(t *testing.T) {
	script := []exchange{login}
	for i := range 3 {
		script = append(script, matched(enqueue, 2*i+1, fmt.Sprint(i)), is(look, "idle", 2*i+2, "no_show"))
	}
	s := newStage(t, script)
	_, err := s.Play(s.ctx, client.Ticket{})
	s.equal(strings.HasPrefix(fmt.Sprint(err), "missed 3 rooms in a row: connect to room 2"), true)
}

func TestEndingTheContextLeavesTheRoomAndCancelsTheTicket(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s := newStage(t, []exchange{login, matched(enqueue, 1, "r"), refuse(cancel, 503, "unavailable"), is(cancel, "idle", 2, "")}, func(n node) {
		n.hear(join("r", 0))
		n.say(welcome)
		pinging, pinged := context.WithCancel(context.Background())
		go func() { // a pong shows that the client has read the welcome
			defer pinged()
			_ = n.conn.Ping(pinging)
			stop()
		}()
		n.hear(wire.Leave{})
		n.say(wire.End{Outcome: wire.NoShow})
	})
	_, err := s.Play(ctx, client.Ticket{})
	s.equal(errors.Is(err, context.Canceled), true)
}

func TestAReconnectLosesAndRepeatsNothing(t *testing.T) {
	s := newStage(t, append(straight, matched(poll(1), 2, "r"), is(poll(2), "idle", 3, "finished"),
		exchange{"GET /v1/me", 200, `{"player_id":"ann","ratings":{"q":{"rating":1516,"games":1}}}`}),
		func(n node) {
			n.hear(join("r", 0))
			n.say(welcome, start)
			n.hear(input("a"), input("b"), input("c"), wire.Vote{Ranks: []int{2, 1}})
			n.say(echo(1, "a"))
		}, func(n node) {
			n.hear(join("r", 1))
			n.say(wire.Welcome{Started: true, Inputs: 2}, start)
			n.hear(input("c"), wire.Vote{Ranks: []int{2, 1}})
			n.say(echo(2, "b"), echo(3, "c"))
			n.ends(finished)
		})
	room := s.play()
	s.equal(errors.Join(room.Send([]byte("a")), room.Send([]byte("b")), room.Send([]byte("c")), room.Vote(2, 1)), nil)
	var seen string
	for frame := range room.Frames(s.ctx) {
		seen += fmt.Sprint(frame.Number, string(frame.Events[0].Input))
	}
	result, err := room.Result(s.ctx)
	s.equal([]any{seen, result, err}, []any{"1a2b3c", game.Result{Outcome: game.Finished, Ranks: []int{2, 1}}, nil})
	s.equal(room.Send(nil), client.ErrOver)
	status, _ := room.Counted(s.ctx)
	me, _ := s.Me(s.ctx)
	s.equal([]any{status.Cause, me.Ratings["q"]}, []any{"finished", client.Rating{Rating: 1516, Games: 1}})
}

func TestAReplacedConnectionDoesNotFightForTheSeat(t *testing.T) {
	s := newStage(t, straight, hosts("r", welcome, start, wire.Refusal{Code: wire.Replaced}))
	_, err := s.play().Next(s.ctx)
	s.equal(client.Code(err), "replaced")
}

func TestSurrender(t *testing.T) {
	s := newStage(t, straight, func(n node) {
		n.hear(join("r", 0))
		n.say(welcome, start)
		n.hear(wire.Leave{})
		n.say(wire.End{Outcome: wire.Left})
	})
	room := s.play()
	s.equal(room.Surrender(s.ctx), nil)
	result, _ := room.Result(s.ctx)
	s.equal(result.Outcome, game.Left)
}

func TestLimitsAreRefusedLocallyAndCloseSendsTheRest(t *testing.T) {
	s := newStage(t, straight, func(n node) {
		n.hear(join("r", 0))
		n.say(welcome, start)
		for range wire.MaxPendingInputs {
			n.hear(input("x"))
		}
		n.hear(wire.Vote{Ranks: []int{1, 1}})
	})
	room := s.play()
	s.equal(fmt.Sprint(room.Send(make([]byte, wire.MaxInput+1))), "the input has 1025 bytes; the limit is 1024")
	s.equal(fmt.Sprint(room.Vote(1)), "a result needs 2 ranks, each from 1 to 2, not [1]")
	for range wire.MaxPendingInputs {
		s.equal(room.Send([]byte("x")), nil)
	}
	s.equal(room.Send(nil), client.ErrBacklog)
	s.equal(room.Vote(1, 1), nil)
	room.Close()
	s.equal(room.Send(nil), client.ErrClosed)
}
