package node

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/fixed"
)

func withTanks(o *Options) { o.Games = append(o.Games, tanks.Game) }

// againstABot is a duel whose seat 1 is filled.
func (r *rig) againstABot(room, game string) protocol.Create {
	create := r.creation(room, 0, 1)
	create.Game, create.Seats[1] = game, protocol.Seat{PlayerID: "bot:1", Team: 1, Bot: true}
	return create
}

func TestAMatchAgainstABot(t *testing.T) {
	r := start(t, withTanks)
	r.expectAdmin("GET", "/v1/capacity", nil, 200, `"logic_versions":[],"resumable":true},{"name":"tanks","logic_versions":[1],"bots":true,"resumable":true}`)
	r.expectAdmin("PUT", "/v1/allocations/a-relay", r.againstABot("relay", "relay"), 409, "unsupported")
	create := r.againstABot("r", "tanks")
	r.expectAdmin("PUT", "/v1/allocations/a-r", create, 200, "ws://")
	equal(t, await[wire.Refusal](r.dial().send(wire.Join{Room: "r", Seat: 1})).Code, wire.Denied)

	p := r.join("r", 0, 0)
	equal(t, await[wire.Start](p).Seats[1].Bot, true)
	p.awaitEvent(wire.EventBotInput)
	end := await[wire.End](p.send(wire.Leave{}))
	result := r.fake.result(t, "r")
	equal(t, []any{result.Ranks, result.Forfeited, result.Data, len(end.Data)}, []any{[]int{2, 1}, []string{"p0"}, end.Data, 2})

	create.Seats[1].Key = "k"
	r.expectAdmin("PUT", "/v1/allocations/b", create, 422, "a bot's seat has a key")
	create.Seats[0].Bot = true
	r.expectAdmin("PUT", "/v1/allocations/b", create, 422, "no seat has a player")
}

func TestABotIsNoNoShow(t *testing.T) {
	r := start(t, withTanks, func(o *Options) { o.JoinTimeout = 1 })
	r.expectAdmin("PUT", "/v1/allocations/a-r", r.againstABot("r", "tanks"), 200, "ws://")
	r.fake.with(func() { r.fake.activate = true })
	equal(t, r.fake.result(t, "r").Absent, []string{"p0"})
}

// crowd is a game for any number of seats, in which nothing happens.
type crowd struct{}

func (crowd) Step(game.Frame[bool])             {}
func (crowd) Checksum() uint32                  { return 0 }
func (crowd) Ranks() []int                      { return nil }
func (crowd) Bot(int, *fixed.Rand) (_, ok bool) { return false, false }

func TestTheFullestCreateReachesItsPlayerUnchanged(t *testing.T) {
	r := start(t, func(o *Options) {
		o.Games = []game.Definition{game.Lockstep("relay", func(game.Match) crowd { return crowd{} })}
	})
	full := func(size int) json.RawMessage { return json.RawMessage(`"\\u003c` + strings.Repeat("<", size-9) + `"`) }
	create := r.creation("r", make([]int, protocol.MaxSeats)...)
	create.Settings = full(protocol.MaxSettings)
	for i := range create.Seats {
		s := &create.Seats[i]
		s.PlayerID, s.Name = fmt.Sprintf("%0*d", maxID, i), strings.Repeat("&", protocol.MaxName)
		if s.Profile, s.Data = full(protocol.MaxProfile), full(protocol.MaxSeatData); i > 0 {
			s.Bot, s.Key = true, ""
		}
	}
	r.expectAdmin("PUT", "/v1/allocations/a-r", create, 200, "ws://")
	p := r.join("r", 0, 0)
	p.SetReadLimit(wire.MaxRoomMessage)
	start, sent := await[wire.Start](p), create.Seats[255]
	equal(t, start.Settings, create.Settings)
	equal(t, start.Seats[255], wire.Seat{PlayerID: sent.PlayerID, HeroID: 1, Bot: true, Name: sent.Name, Profile: sent.Profile, Data: sent.Data})

	create.Seats = create.Seats[:1]
	create.Seats[0].Data = full(protocol.MaxSeatData + 1)
	r.expectAdmin("PUT", "/v1/allocations/b", create, 422, "seat 0: data has 1025 bytes; the limit is 1024")
}

func TestARefusedResultLosesItsDataAndThenIsVoid(t *testing.T) {
	r := start(t, withTanks)
	r.fake.with(func() {
		r.fake.vet = func(room string, result protocol.Result) (status int) {
			switch {
			case result.Data != nil:
				return 413
			case room == "unfit" && result.Outcome != protocol.Void:
				return 422
			}
			return 0
		}
	})
	for room, want := range map[string]protocol.Outcome{"large": protocol.Finished, "unfit": protocol.Void} {
		r.expectAdmin("PUT", "/v1/allocations/a-"+room, r.againstABot(room, "tanks"), 200, "ws://")
		p := r.join(room, 0, 0)
		await[wire.Start](p)
		p.send(wire.Leave{})
		equal(t, r.fake.result(t, room).Outcome, want)
	}
	r.fake.await(t, "the outbox to empty", func() bool { return r.metric("outbox_depth") == 0 })
}
