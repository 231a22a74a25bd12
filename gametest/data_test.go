package gametest_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// seated reads one letter for each seat: its team as a digit for a player, or from "a" for a bot.
func seated(letters string) (seats []game.Seat) {
	for _, letter := range letters {
		seat := game.Seat{Team: int(letter - '0')}
		if letter >= 'a' {
			seat = game.Seat{Team: int(letter - 'a'), Bot: true}
		}
		seats = append(seats, seat)
	}
	return seats
}

func TestBotSeats(t *testing.T) {
	for _, c := range []struct {
		name, seats string
		leave       []int
		drop        []int
		want        string
	}{
		{"a bot beats an idle player", "a1", nil, nil, "finished [1 2] [] [] the game ended"},
		{"a surrender to a bot", "0b", []int{0}, nil, "finished [2 1] [0] [] every player left"},
		{"a bot does not play on alone for its leaver", "0abb", []int{0}, nil, "finished [2 1] [0] [] every player left"},
		{"but does while somebody is left", "0a1", []int{0}, nil, "finished [1 2] [0] [] the game ended"},
		{"leavers rank by how long they stayed", "0a1bcd", []int{2, 0}, nil, "finished [3 4 1 1] [2 0] [] every player left"},
		{"staying away from bots is a loss", "0b", nil, []int{0}, "finished [2 1] [0] [] every player left"},
		{"also for a party", "00bb", nil, []int{0, 1}, "finished [2 1] [0 1] [] every player left"},
		{"opponents who are all cut off are not blamed", "0a1b", nil, []int{0, 2}, "void [] [] [] every player stayed away"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := race(t, gametest.Options{Seats: seated(c.seats)}, game.AwayLimit(5*time.Second))
			for _, seat := range c.leave {
				m.Run(time.Second)
				m.Players[seat].Surrender()
			}
			for _, seat := range c.drop {
				m.Players[seat].Disconnect()
			}
			r := finish(t, m)
			if got := fmt.Sprint(r.Outcome, " ", r.Ranks, r.Forfeited, r.Flags, " ", r.Reason); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			file, _ := m.Replay()
			if _, err := gametest.Verify(game.Lockstep("race", NewRace), file); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestABotSeatHasOnlyInputs(t *testing.T) {
	definition := game.Lockstep("diary", func(m game.Match) *diary { return &diary{Race: NewRace(m)} }, game.StandIn(0))
	options := gametest.Options{Seats: seated("a1")}
	m, err := gametest.New[*diary, Stride](definition, options)
	if err != nil {
		t.Fatal(err)
	}
	m.Run(2 * time.Second)
	if got := m.Players[1].State().kinds; m.Players[0] != nil || !reflect.DeepEqual(got, []game.EventKind{game.BotInput}) {
		t.Errorf("events = %v", got)
	}
	if err := gametest.CheckSync(t, definition, options); err != nil {
		t.Error(err)
	}
	if _, err := gametest.New[*Race, Stride](game.Lockstep("race", NewRace, game.Relayed()), options); err == nil {
		t.Error("a relay game took a bot seat")
	}
}

type reporting struct {
	*Race
	match  game.Match
	report func() any // of seat 0
}

func (r *reporting) Clone() *reporting { return &reporting{r.Race.Clone(), r.match, r.report} }

func (r *reporting) Report(seat int) any {
	if seat == 0 {
		return r.report()
	}
	s := r.match.Seats[seat]
	return []any{r.match.Settings, s.Name, s.Profile, s.Data}
}

func TestDataGoesInAndComesOutAndNeverCostsTheResult(t *testing.T) {
	seats := []game.Seat{{}, {Team: 1, Name: "李", Profile: []byte("2"), Data: []byte("3")}}
	for _, c := range []struct {
		report func() any
		size   int
		reason string
	}{
		{func() any { return strings.Repeat("a", 1022) }, 1024, "forfeited"},
		{func() any { return nil }, 0, "forfeited"},
		{func() any { return strings.Repeat("a", 1023) }, 0, "seat 0 is left out: it has 1025 bytes of JSON; the limit is 1024"},
		{func() any { return math.NaN() }, 0, "NaN"},
		{func() any { return json.RawMessage("\"\xff\"") }, 0, "not UTF-8"},
		{func() any { panic("oops") }, 0, "it panicked: oops"},
	} {
		start := func(m game.Match) *reporting { return &reporting{NewRace(m), m, c.report} }
		m, err := gametest.New[*reporting, Stride](game.Lockstep("race", start), gametest.Options{Seats: seats, Settings: []byte("1")})
		if err != nil {
			t.Fatal(err)
		}
		m.Players[0].Surrender()
		r, err := m.Finish()
		if err != nil || r.Outcome != game.Finished || len(r.Data[0]) != c.size || string(r.Data[1]) != `[1,"李",2,3]` || !strings.HasSuffix(r.Reason, c.reason) {
			t.Errorf("got %s, %s, %q, %v; want %q", r.Outcome, r.Data, r.Reason, err, c.reason)
		}
	}
}
