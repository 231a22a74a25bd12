package bots

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/rudp/badlink"
)

// In a dash, whoever has run far enough may claim the win.
type (
	dash   struct{ *game.World }
	legs   struct{ Running bool }
	claim  struct{}
	cheer  struct{ Seat int8 }
	dasher struct {
		Steps  int32
		Secret int8 `sync:"owner"`
	}
)

const dashLength = 60

func newDash(w *game.World) dash {
	for seat := range w.Seats {
		id, _ := game.Spawn(w, seat, dasher{Secret: 9})
		w.Follow(seat, id)
	}
	return dash{w}
}

func (d dash) Tick(t *game.Tick[legs]) {
	for seat, in := range t.Inputs() {
		if in.Running {
			game.Get[dasher](d, d.Avatar(seat)).Steps++
		}
	}
}

func (d dash) claim(seat int, _ claim) error {
	if game.Get[dasher](d, d.Avatar(seat)).Steps < dashLength {
		return errors.New("not yet")
	}
	d.Emit(game.ToAll(), cheer{int8(seat)})
	d.End(1+d.Seats[seat].Team, 2-d.Seats[seat].Team)
	return nil
}

var dashGame = game.StateSync("dash", newDash, game.FrameRate(100), game.Spawns[dasher](), game.Emits[cheer](), game.Accepts(dash.claim),
	game.PlayedBy(func(s *game.Scene) func() legs {
		return func() legs {
			if me := game.Get[dasher](s, s.Avatar()); me != nil && me.Steps >= dashLength {
				_ = s.Command(claim{}, nil)
			}
			return legs{Running: true}
		}
	}))

func TestStateSyncFinishesWithLossAndDisconnects(t *testing.T) {
	network := Network{Loss: 0.2, Disconnect: 250 * time.Millisecond}
	s, err := Run(t.Context(), Options{Lobby: serve(t), Queue: "dash", Players: 4, Matches: 1, Network: network, Games: []game.Definition{dashGame}})
	if err != nil || s.RoomsFinished != 2 || s.Errors > 0 || s.Disconnects == 0 {
		t.Fatalf("%+v, %v", s, err)
	}
}

func TestStateSyncOnBothTransportsWithASpectatorAndAReplay(t *testing.T) {
	links := make(chan *badlink.Conn, 16)
	players := newPlayers(t, serve(t),
		client.Options{Transport: client.UDP, ListenUDP: behind(badlink.Profile{Loss: 0.2}, func(c *badlink.Conn) { links <- c })},
		client.Options{Transport: client.WebSocket}, client.Options{})
	rooms, ctx := seat(t, "dash", players[:2]), patient(t)
	watched, err := players[2].Watch(ctx, rooms[0].Match().RoomID)
	must(t, err)
	defer watched.Close()
	if _, err := client.NewStateSession(rooms[0], game.StateSync("dash", newDash)); err == nil || !strings.Contains(err.Error(), "raise the logic version") {
		t.Errorf("a client with other types got %v", err)
	}
	if _, err := client.NewSession[any, any](rooms[0], fastTanks, client.SessionOptions{}); err == nil || rooms[0].Send(nil) == nil {
		t.Error("the room took a lockstep session or input")
	}
	var sessions []*client.StateSession
	cheers := 0
	for _, room := range append(rooms, watched) {
		session, err := client.NewStateSession(room, dashGame)
		must(t, err)
		game.OnEvent(session.Scene, func(cheer) { cheers++ })
		game.OnSpawn(session.Scene, func(game.ID, *dasher) { session.Update() }) // a mistake, which must not recurse
		sessions = append(sessions, session)
	}
	runner := sessions[0]
	until := func(done func() bool) {
		t.Helper()
		for range sessions[2].Updates(ctx, 5*time.Millisecond) {
			runner.Update()
			if sessions[1].Update(); done() {
				return
			}
		}
		t.Fatal("the spectator's match ended too soon")
	}
	ask := func() (answer error) {
		answered := false
		until(func() bool { return runner.Command(claim{}, func(err error) { answer, answered = err, true }) == nil })
		until(func() bool { return answered })
		return answer
	}
	if err := ask(); err == nil || err.Error() != "not yet" {
		t.Fatalf("an early claim got %v", err)
	}

	must(t, (<-links).Close()) // the same session carries on over a new connection
	until(func() bool { return len(links) > 0 && rooms[0].Connection().Connected })
	must(t, runner.Steer(legs{Running: true}))
	until(func() bool {
		seen := game.Get[dasher](sessions[1], runner.Avatar())
		return seen != nil && seen.Steps >= dashLength
	})
	must(t, ask())
	for _, session := range sessions {
		for range session.Updates(ctx, 5*time.Millisecond) {
			continue
		}
	}
	own := *game.Get[dasher](runner, runner.Avatar())
	if other, all := *game.Get[dasher](sessions[1], runner.Avatar()), *game.Get[dasher](sessions[2], runner.Avatar()); own.Secret != 9 ||
		other != (dasher{Steps: own.Steps}) || all != own || cheers != 3 {
		t.Errorf("the winner is %+v to himself, %+v to the loser and %+v to the spectator, after %d cheers", own, other, all, cheers)
	}

	_, err = rooms[0].Counted(ctx)
	must(t, err)
	var file []byte
	for file == nil && ctx.Err() == nil { // on a busy machine the upload may follow the result
		file, _ = players[0].Replay(ctx, rooms[0].Match().RoomID)
	}
	r, err := replay.Decode(file)
	must(t, err)
	if played, err := r.Play(); err != nil || played.Events != 1 || played.Entities != 2 || r.End.Ranks[rooms[0].Match().Team] != 1 {
		t.Errorf("the replay holds %+v and ends with %v, %v", played, r.End.Ranks, err)
	}
}

var brokenGame = game.StateSync("broken", func(*game.World) dash { panic("no map") })

func TestPlayGivesUpOnAGameThatNeverStarts(t *testing.T) {
	_, err := Run(patient(t), Options{Lobby: serve(t), Queue: "broken", Players: 2, Matches: 1})
	if client.Code(err) != "void" {
		t.Fatal(err)
	}
}
