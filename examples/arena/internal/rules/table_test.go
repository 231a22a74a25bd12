package rules

import (
	"errors"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// table is a match in which a test places the pieces.
type table struct {
	*gametest.StateMatch[*Arena]
	t *testing.T
}

// meadow is open ground, with no monster near.
var meadow = geo.Vec{X: 4, Y: 10}

func beside(metres float64) geo.Vec { return meadow.Add(geo.Vec{X: metres}) }

func seat(team int, class, perk string) game.Seat {
	return game.Seat{Team: team, Data: []byte(`{"class": "` + class + `", "perk": "` + perk + `"}`), Profile: []byte(`{"unlocks": ["phoenix"]}`)}
}

func start(t *testing.T, options gametest.Options) table {
	t.Helper()
	m, err := gametest.NewState[*Arena](Define(nil), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Err(); err != nil {
			t.Error(err)
		}
	})
	return table{m, t}
}

// lineUp starts a match with the heroes in the meadow, four metres apart.
func lineUp(t *testing.T, seats ...game.Seat) table {
	m := start(t, gametest.Options{Seats: seats})
	for i := range seats {
		m.put(i, beside(4*float64(i)))
	}
	return m
}

func (m table) hero(seat int) *hero { return m.Game.heroes[seat] }

// put moves a hero, and waits until the players have seen that.
func (m table) put(seat int, at geo.Vec) {
	m.hero(seat).Pos = at
	m.Game.Teleport(m.hero(seat).id)
	m.Run(8 * tick)
}

// shown returns a seat's hero as a viewer has it, or nil.
func (m table) shown(viewer, seat int) *Hero {
	return game.Get[Hero](m.Players[viewer], m.hero(seat).id)
}

// command sends one, and waits for the answer.
func (m table) command(seat int, command any) error {
	m.t.Helper()
	waiting := errors.New("no answer")
	answer := waiting
	if err := m.Players[seat].Command(command, func(err error) { answer = err }); err != nil {
		return err
	}
	m.until("the answer comes", time.Second, func() bool { return !errors.Is(answer, waiting) })
	return answer
}

func (m table) cast(seat, slot int, target geo.Vec) {
	m.t.Helper()
	if err := m.command(seat, Cast{Slot: slot, Target: target}); err != nil {
		m.t.Fatal(err)
	}
}

func (m table) until(what string, limit time.Duration, holds func() bool) {
	m.t.Helper()
	for ; !holds(); limit -= tick {
		if limit <= 0 {
			m.t.Fatalf("waited in vain until %s", what)
		}
		m.Run(tick)
	}
}

func (m table) monster(kind *species) *monster {
	for _, monster := range m.Game.monsters {
		if monster.species == kind {
			return monster
		}
	}
	panic("no " + kind.name)
}

// heard collects a player's events of one type.
func heard[E any](p *gametest.StatePlayer) *[]E {
	var events []E
	game.OnEvent(p.Scene, func(e E) { events = append(events, e) })
	return &events
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
