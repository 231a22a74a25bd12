package node

import (
	"strings"
	"testing"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

// tavern is a game in which nothing happens, until a player sends its one command.
type (
	tavern   struct{ *game.World }
	lastCall struct{}
)

func (tavern) Tick(*game.Tick[struct{ Idle bool }]) {}

func (t tavern) close(int, lastCall) error {
	t.SetBackfill(false)
	return nil
}

func withTavern(o *Options) {
	open := func(w *game.World) tavern { return tavern{w} }
	o.Games = append(o.Games, game.StateSync("tavern", open, game.FrameRate(100), game.Spawns[struct{ N int8 }](), game.Accepts(tavern.close)))
}

// vacated starts a match of three teams that seat 0 leaves, and returns the other two and a backfill for that seat.
func (r *rig) vacated() (others []*player, backfill protocol.Backfill) {
	create := r.creation("r", 0, 1, 2)
	create.Game, create.Backfill = "tavern", true
	r.expectAdmin("PUT", "/v1/allocations/a-r", create, 200, "ws://")
	leaver, others := r.join("r", 0, 0), []*player{r.join("r", 1, 0), r.join("r", 2, 0)}
	await[wire.Start](leaver)
	backfill = protocol.Backfill{
		Vacancy: protocol.Vacancy{AllocationID: "a-r"}, Stamp: create.Stamp,
		Player: protocol.Seat{PlayerID: "joiner", HeroID: 1, Key: "key-of-joiner", Name: "Ada"},
	}
	r.expectAdmin("PUT", "/v1/backfills/early", backfill, 409, "no_vacancy")
	leaver.send(wire.Leave{})
	r.awaitVacancies(1)
	return others, backfill
}

func (r *rig) awaitVacancies(count int) {
	r.t.Helper()
	r.fake.await(r.t, "the vacancies", func() bool { return len(r.fake.beat.Vacancies) == count })
}

func (r *rig) joinLate(backfill protocol.Backfill) *player {
	return r.dial().send(wire.Join{Room: "r", Seat: backfill.Seat, Key: backfill.Player.Key})
}

func TestAJoinersKeyReplacesTheLeavers(t *testing.T) {
	r := start(t, withTavern)
	others, backfill := r.vacated()
	equal(t, await[wire.Refusal](r.joinLate(backfill)).Code, wire.Denied)
	r.expectAdmin("PUT", "/v1/backfills/early", backfill, 409, "fenced")
	for range 2 {
		r.expectAdmin("PUT", "/v1/backfills/b", backfill, 200, "ws://")
	}
	r.expectAdmin("PUT", "/v1/backfills/twin", backfill, 409, "no_vacancy")
	r.expectAdmin("POST", "/v1/allocations/b/confirm", nil, 200, "created")
	equal(t, await[wire.Refusal](r.join("r", 0, 0)).Code, wire.Denied)

	joiner := r.joinLate(backfill)
	equal(t, await[wire.Start](joiner).Seats[0].Name, "Ada")
	equal(t, await[wire.Replacement](others[0]).Player.PlayerID, "joiner")
	equal(t, await[wire.Refusal](r.join("r", 0, 0)).Code, wire.Denied)

	// The gateway may have let the leaver's key through just before.
	stale := staleConn(make(chan []byte, 1))
	r.mu.Lock()
	hosted := r.rooms["a-r"]
	r.mu.Unlock()
	hosted.room.Post(0, stale, wire.Join{Room: "r", Key: key("r", 0)})
	last, _ := wire.Decode(<-stale)
	equal(t, last.(wire.End).Outcome, wire.Left)

	joiner = r.joinLate(backfill)
	await[wire.Start](joiner)
	await[wire.End](joiner.send(wire.Leave{}))
	others[0].send(wire.Leave{})
	result := r.fake.result(t, "r")
	equal(t, []any{result.Joined, result.Forfeited, result.Ranks[2]}, []any{[]string{"b"}, []string{"joiner", "p1"}, 1})
}

// staleConn takes only its last message.
type staleConn chan []byte

func (staleConn) Send(*rudp.Batch, []byte) bool { return true }
func (staleConn) Heard() uint64                 { return 0 }
func (c staleConn) Close(last []byte)           { c <- last }

func TestABackfillThatIsFencedOrWithdrawnOpensNothing(t *testing.T) {
	r := start(t, withTavern)
	others, backfill := r.vacated()
	r.expectAdmin("POST", "/v1/allocations/late/confirm", nil, 200, "absent")
	r.expectAdmin("PUT", "/v1/backfills/late", backfill, 409, "fenced")
	r.expectAdmin("PUT", "/v1/backfills/cancelled", backfill, 200, "ws://")
	r.expectAdmin("DELETE", "/v1/allocations/cancelled", nil, 204, "")
	equal(t, await[wire.Refusal](r.joinLate(backfill)).Code, wire.Denied)

	r.expectAdmin("PUT", "/v1/backfills/b", backfill, 200, "ws://")
	await[wire.Reply](others[0].send(wire.Command{}))
	r.fake.await(t, "the seat to be withdrawn", func() bool { return len(r.fake.beat.Joiners)+len(r.fake.beat.Vacancies) == 0 })
	equal(t, await[wire.Refusal](r.joinLate(backfill)).Code, wire.Denied)
	r.expectAdmin("PUT", "/v1/backfills/c", backfill, 409, "no_vacancy")
}

func TestABadBackfillIsNamed(t *testing.T) {
	r := start(t, withTavern)
	_, backfill := r.vacated()
	backfill.Seat = 3
	r.expectAdmin("PUT", "/v1/backfills/a", backfill, 409, "no_vacancy")
	backfill.Seat, backfill.Player.Team = 0, 1
	r.expectAdmin("PUT", "/v1/backfills/b", backfill, 409, "no_vacancy")
	backfill.Player.Key = ""
	r.expectAdmin("PUT", "/v1/backfills/c", backfill, 422, "key has 0 bytes")
	r.expectAdmin("PUT", "/v1/backfills/d", strings.Repeat(" ", maxBackfillBytes+1), 413, "too_large")
}
