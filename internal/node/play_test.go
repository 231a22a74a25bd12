package node

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/gateway"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func TestARelayMatchFromJoinToResult(t *testing.T) {
	r := start(t)
	players := r.match("r", 0, 1)
	players[1].send(wire.Input{Data: []byte("go")})
	frames := players[0].awaitEvent(wire.EventInput)
	equal(t, players[1].awaitEvent(wire.EventInput), frames)
	equal(t, frames[len(frames)-1].Events, []wire.Event{{Kind: wire.EventInput, Seat: 1, Data: []byte("go")}})
	for await[wire.Frame](players[0]).Number < 120 { // past the HTTP server's timeouts
		equal(t, r.metric("players"), 2.0)
	}
	equal(t, []any{r.metric("rooms"), r.metric("tick_seconds") > 100}, []any{1.0, true})
	for _, p := range players {
		p.send(wire.Vote{Ranks: []int{2, 1}})
	}
	equal(t, await[wire.End](players[0]).Ranks, []int{2, 1})
	equal(t, r.fake.result(t, "r"), protocol.Result{AllocationID: "a-r", Outcome: protocol.Finished, Ranks: []int{2, 1}, Reason: "the players' vote"})
	r.fake.await(t, "the node to be empty", func() bool {
		r.mu.Lock()
		empty := len(r.rooms)+len(r.doors) == 0
		r.mu.Unlock()
		return empty && r.metric("players")+r.metric("rooms")+r.metric("outbox_depth") == 0
	})
}

func TestAStrangerCannotEnter(t *testing.T) {
	r := start(t)
	players := r.match("r", 0, 1)
	r.allocate("other", 0, 1)
	for _, join := range []wire.Join{
		{Room: "r"},
		{Room: "r", Key: "a guess"},
		{Room: "r", Key: key("r", 1)},
		{Room: "r", Key: key("other", 0)},
		{Room: "r", Key: key("r", 0), Seat: 2},
		{Room: "none", Key: key("r", 0)},
	} {
		first, _ := r.dial().send(join).next()
		equal(t, first, wire.Refusal{Code: wire.Denied, Reason: "no room here has that seat and key"})
	}
	equal(t, await[wire.Refusal](r.dial().send(wire.Input{})).Code, wire.Malformed)
	players[0].send(wire.Input{}).awaitEvent(wire.EventInput)
}

func TestABadMessageCostsOnlyItsConnection(t *testing.T) {
	r := start(t)
	witness := r.match("r", 0, 1)[1]
	vote := wire.Vote{Ranks: []int{1, 2}}
	for _, bad := range [][]wire.Message{
		{wire.Unknown{0x7f}},
		{wire.Input{Data: make([]byte, wire.MaxInput+1)}},
		{wire.Join{Room: "r", Seat: 1}},
		{vote, vote},
	} {
		equal(t, await[wire.Refusal](r.join("r", 0, 0).send(bad...)).Code, wire.Malformed)
	}
	witness.send(vote)
	equal(t, await[wire.End](witness).Outcome, wire.Finished)
}

func TestANewerConnectionTakesTheSeatAndGetsTheFramesItLacks(t *testing.T) {
	r := start(t)
	old := r.match("r", 0, 1)[0]
	held := await[wire.Frame](old).Number
	frames := old.send(wire.Input{}).awaitEvent(wire.EventInput)
	again := r.join("r", 0, held)
	equal(t, await[wire.Refusal](old).Code, wire.Replaced)
	equal(t, await[wire.Welcome](again).Inputs, uint32(1))
	equal(t, await[wire.Start](again).Seed, uint64(42))
	for _, frame := range frames {
		equal(t, await[wire.Frame](again), frame)
	}
}

func TestAPlayerWhoMissedTheEndStillGetsIt(t *testing.T) {
	r := start(t)
	players := r.match("r", 0, 1, 2)
	_ = players[2].CloseNow()
	players[0].awaitEvent(wire.EventAway)
	players[0].send(wire.Vote{Ranks: []int{1, 2, 3}})
	players[1].send(wire.Vote{Ranks: []int{1, 2, 3}})
	r.fake.result(t, "r")
	late := r.join("r", 2, 0)
	late.awaitEvent(wire.EventAway)
	equal(t, await[wire.End](late).Ranks, []int{1, 2, 3})
}

func TestLeaversAndAbsenteesAreFreedWhileTheMatchGoesOn(t *testing.T) {
	r := start(t, func(o *Options) {
		o.Games = []game.Definition{game.Relay("relay", game.FrameRate(100), game.AwayLimit(50*time.Millisecond))}
	})
	players := r.match("r", 0, 0, 1, 1)
	equal(t, await[wire.End](players[0].send(wire.Leave{})).Outcome, wire.Left)
	equal(t, await[wire.End](r.join("r", 0, 0)).Outcome, wire.Left)
	_ = players[3].CloseNow()
	r.fake.await(t, "both leavers", func() bool { return len(r.fake.left) > 0 && r.fake.left[len(r.fake.left)-1].PlayerID == "p3" })
	r.fake.with(func() { equal(t, r.fake.left[0], protocol.Leaver{AllocationID: "a-r", PlayerID: "p0"}) })
	players[2].send(wire.Leave{})
	result := r.fake.result(t, "r")
	equal(t, []any{result.Ranks, result.Forfeited}, []any{[]int{1, 2}, []string{"p0", "p3", "p2"}})
}

type fragile struct{ room.Match }

func (f fragile) Receive(seat int, message wire.Message) error {
	if _, input := message.(wire.Input); input {
		panic("a bug in the game")
	}
	return f.Match.Receive(seat, message)
}

func TestAGamesPanicVoidsThatRoomAlone(t *testing.T) {
	t.Parallel()
	r := prepare(t, newFakeLobby(t))
	r.newMatch = func(spec gamedef.Spec, create protocol.Create, log *slog.Logger) room.Match {
		if create.RoomID == "stillborn" {
			panic("a bug in the constructor")
		}
		return fragile{newMatch(spec, create, log)}
	}
	r.run()
	doomed, spared := r.match("doomed", 0, 1), r.match("spared", 0, 1)
	r.allocate("stillborn", 0, 1)
	doomed[0].send(wire.Input{})
	equal(t, await[wire.End](doomed[1]), wire.End{Outcome: wire.Void, Reason: "the game crashed"})
	equal(t, r.fake.result(t, "doomed").Outcome, protocol.Void)
	equal(t, r.fake.result(t, "stillborn").Outcome, protocol.Void)
	equal(t, r.logs.has(`room=doomed allocation=a-doomed panic="a bug in the game"`), true)
	spared[0].send(wire.Leave{})
	equal(t, r.fake.result(t, "spared").Outcome, protocol.Finished)
}

func limited(t *testing.T, adjust func(*gateway.Limits)) *rig {
	t.Parallel()
	r, limits := prepare(t, newFakeLobby(t)), gateway.DefaultLimits
	adjust(&limits)
	r.gateway = gateway.New(limits, r.admit)
	return r.run()
}

func TestStrangersAreCappedAndPlayersDoNotCount(t *testing.T) {
	r := limited(t, func(l *gateway.Limits) { l.Strangers, l.Join = 1, patience })
	r.allocate("r", 0, 1)
	await[wire.Welcome](r.join("r", 0, 0))
	r.fake.await(t, "a stranger's place, which a player frees just after the room has them", func() bool {
		stranger, _, err := websocket.Dial(t.Context(), r.players.URL+PlayPath, nil) //nolint:bodyclose // Dial closes it
		if err == nil {
			t.Cleanup(func() { _ = stranger.CloseNow() })
		}
		return err == nil
	})
	_, response, _ := websocket.Dial(t.Context(), r.players.URL+PlayPath, nil) //nolint:bodyclose // Dial closes it
	equal(t, response.StatusCode, http.StatusServiceUnavailable)
}

func TestASilentStrangerIsCutOff(t *testing.T) {
	r := limited(t, func(l *gateway.Limits) { l.Join = 20 * time.Millisecond })
	if message, err := r.dial().next(); err == nil {
		t.Fatal(message)
	}
}

func TestAPlayerWhoStopsReadingIsAway(t *testing.T) {
	r := limited(t, func(l *gateway.Limits) { l.Ping, l.Pong = 100*time.Millisecond, time.Second })
	frames := r.match("r", 0, 1)[0].awaitEvent(wire.EventAway)
	equal(t, frames[len(frames)-1].Events[0].Seat, 1)
}

func TestOnlyAPassOpensARoomToASpectator(t *testing.T) {
	r := start(t)
	create := r.creation("r", 0, 1)
	create.Spectators = protocol.Spectators{Secret: "key-of-watching", Limit: 1}
	r.expectAdmin("PUT", "/v1/allocations/a-r", create, 200, "")
	r.allocate("private", 0, 1)
	for _, join := range []wire.Join{
		{Room: "r", Spectator: "ann", Key: create.Spectators.Key("bob")},
		{Room: "r", Spectator: "ann", Key: key("r", 0)},
		{Room: "r", Key: create.Spectators.Key("0")},
		{Room: "private", Spectator: "ann", Key: protocol.Spectators{}.Key("ann")},
	} {
		equal(t, await[wire.Refusal](r.dial().send(join)).Code, wire.Denied)
	}
	await[wire.Welcome](r.dial().send(wire.Join{Room: "r", Spectator: "ann", Key: create.Spectators.Key("ann")}))
}
