package bots

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// count is a game that team 0 wins once anyone sends true.
type count struct {
	Frames, teams int
	over          bool
}

func (c *count) Checksum() uint32 { return uint32(c.Frames) }

func (c *count) Step(frame game.Frame[bool]) {
	c.Frames++
	for _, over := range frame.Inputs() {
		c.over = c.over || over
	}
}

func (c *count) Ranks() []int {
	if !c.over {
		return nil
	}
	return []int{1, 2, 2}[:c.teams]
}

// frail starts a duel that bots finish within a second.
func frail(match game.Match) *tanks.World {
	w := tanks.New(match)
	w.Tanks[0].Health, w.Tanks[1].Health = 2, 2
	return w
}

var (
	fastTanks = game.Lockstep("tanks", frail, game.FrameRate(120), game.ChecksumEvery(5))
	trio      = game.Lockstep("trio", func(m game.Match) *count { return &count{teams: m.Teams} }, game.FrameRate(100), game.Relayed())
)

func TestTanksFinishWithLossAndDisconnects(t *testing.T) {
	network := Network{Loss: 0.2, Disconnect: 250 * time.Millisecond}
	s, err := Run(t.Context(), Options{Lobby: serve(t), Queue: "tanks", Players: 4, Matches: 1, Network: network, Games: []game.Definition{fastTanks}})
	if err != nil || s.RoomsFinished != 2 || s.Errors > 0 || s.Disconnects == 0 {
		t.Fatalf("%+v, %v", s, err)
	}
}

func newSession[S, I any](t *testing.T, room *client.Room, definition game.Definition, predict bool) *client.Session[S, I] {
	t.Helper()
	session, err := client.NewSession[S, I](room, definition, client.SessionOptions{Predict: predict})
	must(t, err)
	return session
}

// playOut runs a session to its end in the background, with a turn after each view.
func playOut[S, I any](t *testing.T, playing *sync.WaitGroup, session *client.Session[S, I], turn func()) {
	playing.Go(func() {
		for range session.Views(patient(t), 5*time.Millisecond) {
			turn()
		}
	})
}

func TestCheatsReachTheLobbyInBothModes(t *testing.T) {
	for _, offence := range []game.Offence{game.Desync, game.FalseResult} {
		for queue, seats := range map[string]int{"tanks": 2, "trio": 3} {
			t.Run(fmt.Sprint(queue, " ", offence), func(t *testing.T) {
				players := newPlayers(t, serve(t), make([]client.Options, seats)...)
				rooms, ctx := seat(t, queue, players), patient(t)
				if offence == game.FalseResult {
					must(t, rooms[0].Vote([]int{2, 1, 1}[:seats]...))
				}
				var playing sync.WaitGroup
				for i, room := range rooms {
					alters := i == 0 && offence == game.Desync
					if queue == "tanks" {
						session := newSession[*tanks.World, tanks.Input](t, room, fastTanks, true)
						if alters {
							session.Confirmed().Rand.Counter++
						}
						playOut(t, &playing, session, func() { _ = session.Autoplay() })
						continue
					}
					session := newSession[*count, bool](t, room, trio, false)
					if alters {
						session.Confirmed().Frames = 99
					}
					must(t, session.Send(true))
					playOut(t, &playing, session, func() {})
				}
				playing.Wait()

				result, err := rooms[1].Result(ctx)
				if f := result.Flags; err != nil || result.Outcome != game.Finished || len(f) != 1 || f[0].Seat != rooms[0].Match().Seat || f[0].Offence != offence {
					t.Fatalf("%+v, %v", result, err)
				}
				for i, player := range players {
					_, err := rooms[i].Counted(ctx)
					if me, meErr := player.Me(ctx); errors.Join(err, meErr) != nil || (me.Disputed == 1) != (i == 0) {
						t.Errorf("player %d has %+v, %v, %v", i, me, err, meErr)
					}
				}
			})
		}
	}
}

func TestARestartedPlayerASpectatorAndTheReplayAgree(t *testing.T) {
	for _, transport := range []client.Transport{client.UDP, client.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			fromSnapshot := transport == client.UDP
			options := client.Options{Transport: transport, FromFirstFrame: !fromSnapshot}
			players := newPlayers(t, serve(t), options, options, options)
			rooms, ctx := seat(t, "tanks", players[:2]), patient(t)
			id := rooms[0].Match().RoomID
			must(t, rooms[0].Send([]byte{0, 1, 0, 0, 0}))
			for frame := range rooms[0].Frames(ctx) {
				if len(frame.Events) > 0 {
					break
				}
			}
			rooms[0].Close()
			resumed, err := players[0].Rejoin(ctx)
			must(t, err)
			defer resumed.Close()
			if _, frame := resumed.Snapshot(); (frame > 0) != fromSnapshot {
				t.Fatalf("the player resumed from frame %d", frame)
			}
			watched, err := players[2].Watch(ctx, id)
			must(t, err)
			defer watched.Close()
			if err := watched.Send(nil); !errors.Is(err, client.ErrSpectator) {
				t.Fatal(err)
			}

			var playing sync.WaitGroup
			var sessions []*client.Session[*tanks.World, tanks.Input]
			for _, room := range []*client.Room{resumed, rooms[1], watched} {
				session := newSession[*tanks.World, tanks.Input](t, room, fastTanks, true)
				sessions = append(sessions, session)
				playOut(t, &playing, session, func() { _ = session.Autoplay() })
			}
			playing.Wait()

			_, err = resumed.Counted(ctx)
			must(t, err)
			file, err := players[0].Replay(ctx, id)
			for client.Code(err) == "no_replay" { // on a busy machine the result may win the race
				file, err = players[0].Replay(ctx, id)
			}
			must(t, err)
			sum, err := gametest.Verify(fastTanks, file)
			must(t, err)
			for i, session := range sessions {
				if got := session.Update().Current.Checksum(); got != sum || !session.Over() || session.Desynced() {
					t.Errorf("session %d ends on %08x, and the replay on %08x", i, got, sum)
				}
			}
			_, strangers := players[2].Replay(ctx, id)
			_, late := players[2].Watch(ctx, id)
			if _, again := players[0].Rejoin(ctx); client.Code(strangers) == "" || client.Code(late) != "not_watchable" || !errors.Is(again, client.ErrRoomGone) {
				t.Errorf("a stranger's download: %v; watching late: %v; resuming late: %v", strangers, late, again)
			}
		})
	}
}
