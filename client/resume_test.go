package client_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

var (
	resuming = exchange{"", 200, `{"state":"allocating","revision":2,"resuming_room_id":"r"}`}
	resumed  = exchange{"", 200, `{"state":"matched","revision":3,"room":{"id":"r","seat":1,"key":"new","websocket":"NODE","resumes":1}}`}
	voided   = exchange{"", 200, `{"state":"idle","revision":4,"cause":"resume_limit","void":"too often"}`}
)

func restored(inputs, keep uint32) wire.Welcome {
	return wire.Welcome{Started: true, Inputs: inputs, Frames: keep, Epoch: 7, Keep: keep}
}

// awaitPause waits for a pause with that reason.
func (s *stage) awaitPause(room *client.Room, reason client.PauseReason) client.Pause {
	s.t.Helper()
	for ; s.ctx.Err() == nil; time.Sleep(time.Millisecond) {
		if pause, _ := room.Pause(); pause.Reason == reason {
			return pause
		}
	}
	s.t.Fatalf("the room never paused for %q", reason)
	return client.Pause{}
}

// next reads frames of one input each.
func (s *stage) next(room *client.Room, count int) (seen string) {
	s.t.Helper()
	for range count {
		frame, err := room.Next(s.ctx)
		if err != nil {
			s.t.Fatal(err)
		}
		seen += fmt.Sprint(frame.Number, string(frame.Events[0].Input))
	}
	return seen
}

func TestARoomLeavesANodeThatStillAnswersAndGoesBack(t *testing.T) {
	proceed := make(chan struct{})
	s := newStage(t, straight, func(n node) {
		n.hear(join("r", 0))
		n.say(welcome, start)
		n.hear(input("a"), input("b"))
		n.say(wire.Carry{Serial: 1, Data: []byte("x")}, wire.Carry{Serial: 2, Data: []byte("y")}, wire.Forget{Through: 1}, echo(1, "a"), echo(2, "b"))
		n.stays()
	}, func(n node) {
		n.hear(wire.Join{Seat: 1, Frames: 2, Room: "r", Key: "new", Carries: true})
		n.say(wire.Recall{})
		n.hear(wire.Offer{Data: []byte("\x00\x00\x00\x01y")}, wire.Offer{})
		n.say(wire.Hold{Still: true, Awaited: []int{0}, WaitMS: 60_000})
		<-proceed
		n.say(restored(1, 1), start, wire.Hold{})
		n.hear(input("b"), wire.Checksum{Frame: 1, Sum: 11})
		n.say(echo(2, "b"))
		n.hear(wire.Checksum{Frame: 2, Sum: 33}, wire.Vote{Ranks: []int{2, 1}})
		n.ends(finished)
	})
	room := s.play()
	s.equal(errors.Join(room.Send([]byte("a")), room.Send([]byte("b"))), nil)
	s.equal(s.next(room, 2), "1a2b")
	s.equal(errors.Join(room.Checksum(1, 11), room.Checksum(2, 22), room.Vote(1, 2)), nil)

	s.news <- resuming
	s.awaitPause(room, client.Reconnecting)
	s.news <- resumed
	pause := s.awaitPause(room, client.Waiting)
	s.equal([]any{pause.Awaited, pause.Left > 0}, []any{[]int{0}, true})
	close(proceed)

	s.equal(s.next(room, 2), "1a2b")
	s.equal(errors.Join(room.Checksum(1, 11), room.Checksum(2, 33), room.Vote(2, 1)), nil)
	result, err := room.Result(s.ctx)
	s.equal([]any{result.Ranks, err, room.Connection().Resumes}, []any{[]int{2, 1}, nil, 1})
}

func TestTheLobbysWordBeatsANodesEnd(t *testing.T) {
	unrecorded := hosts("r", welcome, start, wire.End{Outcome: wire.Finished, Ranks: []int{1, 2}})
	t.Run("resumed", func(t *testing.T) {
		s := newStage(t, straight, unrecorded, func(n node) {
			n.hear(wire.Join{Seat: 1, Room: "r", Key: "new"})
			n.say(restored(0, 0), start)
			n.ends(finished)
		})
		room := s.play()
		s.awaitPause(room, client.Counting)
		s.news <- resumed
		result, err := room.Result(s.ctx)
		s.equal([]any{result.Ranks, err}, []any{finished.Ranks, nil})
	})
	t.Run("void", func(t *testing.T) {
		s := newStage(t, straight, unrecorded)
		room := s.play()
		s.awaitPause(room, client.Counting)
		s.news <- voided
		result, err := room.Result(s.ctx)
		s.equal([]any{result, err}, []any{game.Result{Outcome: game.Void, Reason: "too often"}, nil})
	})
}

func TestASurrenderDoesNotWaitForThoseWhoAreAway(t *testing.T) {
	for _, during := range []client.PauseReason{client.Reconnecting, client.Waiting} {
		t.Run(string(during), func(t *testing.T) {
			s := newStage(t, straight, hosts("r", welcome, start), func(n node) {
				n.hear(wire.Join{Seat: 1, Room: "r", Key: "new"})
				n.say(wire.Hold{Still: true, Awaited: []int{0}})
				n.hear(wire.Leave{})
				n.say(wire.End{Outcome: wire.Left})
			})
			room := s.play()
			s.news <- resuming
			if s.awaitPause(room, client.Reconnecting); during == client.Reconnecting {
				impatient, stop := context.WithCancel(s.ctx)
				stop()
				s.equal(room.Surrender(impatient), context.Canceled)
			}
			if s.news <- resumed; during == client.Waiting {
				s.awaitPause(room, client.Waiting)
				s.equal(room.Surrender(s.ctx), nil)
			}
			result, err := room.Result(s.ctx)
			s.equal([]any{result.Outcome, err}, []any{game.Left, nil})
		})
	}
}

func TestASilentNodeIsNoticedAndTheLobbySaysWhyTheMatchIsVoid(t *testing.T) {
	s := newStage(t, straight, hosts("r", welcome, start, echo(1, "a")))
	room := s.play()
	s.awaitPause(room, client.Reconnecting)
	s.news <- voided
	result, err := room.Result(s.ctx)
	s.equal([]any{result, err}, []any{game.Result{Outcome: game.Void, Reason: "too often"}, nil})
}

func TestANodeThatLostTheRoomDoesNotEndIt(t *testing.T) {
	s := newStage(t, straight, hosts("r", welcome, start, wire.Refusal{Code: wire.Moved}), func(n node) {
		n.hear(wire.Join{Seat: 1, Room: "r", Key: "key-r"})
		n.say(wire.Refusal{Code: wire.Denied})
	}, func(n node) {
		n.hear(wire.Join{Seat: 1, Room: "r", Key: "key-r"})
		n.news <- is("", "idle", 2, "finished")
		n.say(wire.Refusal{Code: wire.Denied})
	})
	_, err := s.play().Result(s.ctx)
	s.equal(err, client.ErrRoomGone)
}

func TestARestoreToBeforeTheSnapshotFetchesEveryFrame(t *testing.T) {
	s := newStage(t, straight, func(n node) {
		n.hear(join("r", 0))
		n.say(wire.Welcome{Started: true}, wire.Snapshot{Frame: 5, State: []byte("s")}, start)
	}, func(n node) {
		n.hear(wire.Join{Seat: 1, Frames: 5, Room: "r", Key: "key-r"})
		n.say(restored(0, 3), start)
		n.stays()
	}, func(n node) {
		n.hear(wire.Join{Seat: 1, Room: "r", Key: "key-r", Epoch: 7})
		n.say(restored(0, 3), start, echo(1, "a"))
		n.stays()
	})
	room := s.play()
	s.equal(s.next(room, 1), "1a")
	state, frame := room.Snapshot()
	s.equal([]int{len(state), frame}, []int{0, 0})
}

func TestRejoinWaitsForAMatchThatIsMoving(t *testing.T) {
	s := newStage(t, []exchange{login, {look, 200, resuming.body}, matched(poll(2), 3, "r")}, hosts("r", restored(0, 0), start))
	room, err := s.Rejoin(s.ctx)
	if s.equal(err, nil); err == nil {
		room.Close()
	}
}

func TestASpectatorFollowsTheMatchAndIsToldWhyItIsVoid(t *testing.T) {
	const ask = "POST /v1/rooms/r/spectators"
	pass := func(key string) exchange {
		return exchange{ask, 200, fmt.Sprintf(`{"room_id":"r","spectator":"ann","key":%q,"websocket":"NODE"}`, key)}
	}
	s := newStage(t, []exchange{login, refuse(ask, 503, "resuming"), pass("old"), pass("new"), refuse(ask, 410, "room_void")}, func(n node) {
		n.hear(wire.Join{Snapshot: true, Room: "r", Key: "old", Spectator: "ann"})
		n.say(welcome, start, echo(1, "a"), finished)
	}, func(n node) {
		n.hear(wire.Join{Frames: 1, Room: "r", Key: "new", Spectator: "ann"})
		n.say(restored(0, 1), start, echo(2, "b"))
	})
	room, err := s.Watch(s.ctx, "r")
	if err != nil {
		t.Fatal(err)
	}
	s.equal(s.next(room, 2), "1a2b")
	result, err := room.Result(s.ctx)
	s.equal([]any{result, err}, []any{game.Result{Outcome: game.Void, Reason: "no"}, nil})
}
