package rules

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func TestBotsPlayToAResultOnABadNetwork(t *testing.T) {
	m := start(t, gametest.Options{
		Seed: 1, Settings: []byte(`{"seconds": 40}`), RoundTrip: 150 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2,
	})
	m.Autoplay()
	m.Run(10 * time.Second)
	m.Players[0].Disconnect()
	before := m.hero(0).Pos
	m.Run(5 * time.Second)
	want(t, "a stand-in plays on", m.hero(0).Pos != before, true)
	m.Players[0].Restart()

	result := must(m.Finish())
	want(t, "the outcome", result.Outcome, game.Finished)
	want(t, "the length", m.Game.Time().Round(time.Second), 40*time.Second)
	var total Statistics
	for seat, data := range result.Data {
		var s Statistics
		check(json.Unmarshal(data, &s))
		want(t, "the class", s.Class, m.hero(seat).class.Name)
		want(t, fmt.Sprintf("seat %d hit something", seat), s.Hits > 0, true)
		total.Kills, total.Captures, total.Damage = total.Kills+s.Kills, total.Captures+s.Captures, total.Damage+s.Damage
	}
	if total.Kills == 0 || total.Captures == 0 || total.Damage < 100*total.Kills {
		t.Errorf("the statistics add up to %+v", total)
	}
}

func TestABotBeatsAnIdlePlayer(t *testing.T) {
	m := start(t, gametest.Options{Seats: []game.Seat{ranger, {Team: 1, Bot: true}}, Settings: []byte(`{"goal": 60}`)})
	want(t, "the ranks", fmt.Sprint(must(m.Finish()).Ranks), "[2 1]")
	for _, s := range game.All[Shrine](m.Game) {
		want(t, "the holder of a shrine", s.Team, 1)
	}
}

func TestEqualPointsAreADraw(t *testing.T) {
	m := start(t, gametest.Options{Seats: []game.Seat{ranger, rival}, Settings: []byte(`{"seconds": 1}`)})
	want(t, "the ranks", fmt.Sprint(must(m.Finish()).Ranks), "[1 1]")
}

func TestAShrineIsTakenContestedAndLost(t *testing.T) {
	m := lineUp(t, ranger, rival)
	captures := heard[Captured](m.Players[1])
	m.put(0, shrines[0].Pos)
	m.until("it is taken", 3*time.Second, func() bool { return len(*captures) == 1 })
	shrine := game.Get[Shrine](m.Game, (*captures)[0].Shrine)

	m.put(1, shrines[0].Pos)
	points := m.Game.score.Points
	m.Run(5 * time.Second)
	want(t, "the shrine", *shrine, Shrine{Area: shrines[0], Team: 0, Lean: -1, Contested: true})
	want(t, "the points", m.Game.score.Points, [2]int{points[0] + 5, 0})

	m.put(0, meadow)
	m.Run(3 * time.Second)
	want(t, "the holder, half way", shrine.Team, NoTeam)
	m.Run(2 * time.Second)
	want(t, "the holder", shrine.Team, 1)
}

func TestAKillScoresAndTheVictimReturnsToASafeBase(t *testing.T) {
	m := lineUp(t, ranger, rival)
	kills, victim := heard[Killed](m.Players[0]), m.hero(1)
	victim.Health = 1
	m.cast(0, Shot, victim.Pos)
	m.Run(respawnTime - time.Second)
	want(t, "the victim", m.shown(0, 1).State, Dead)
	want(t, "the news", fmt.Sprint(*kills), "[{0 1}]")
	want(t, "the points", m.Game.score.Points, [2]int{killPoints, 0})

	m.Run(time.Second)
	m.Game.strike(blow{from: &m.hero(0).fighter, to: &victim.fighter, damage: 999})
	want(t, "back and unhurt", victim.State == Ready && victim.atHome() && victim.Health == victim.MaxHealth, true)
}

func TestMovePredictsWhatTheNodeDoes(t *testing.T) {
	m := start(t, gametest.Options{Seats: []game.Seat{ranger, rival}, RoundTrip: 150 * time.Millisecond})
	m.put(0, geo.Vec{X: 8, Y: 14.5}) // before a rock
	player := m.Players[0]
	game.Predict(player.Scene, func(h *Hero, in Input) { Move(h, in, m.Game.ground, tickSeconds) })
	check(player.Steer(Input{Move: geo.Vec{X: 1}}))
	m.Run(time.Second)
	check(player.Steer(Input{}))
	m.Run(tick)
	predicted := m.shown(0, 0).Pos
	m.Run(time.Second)
	if actual := m.hero(0).Pos; actual.Dist(predicted) > 0.15 || actual.Y > 13.5 {
		t.Errorf("predicted %v, and the node has %v, which should be round the rock", predicted, actual)
	}
}

func TestNobodyCanBeWedgedBetweenRocks(t *testing.T) {
	ground := newMap()
	for i, rock := range ground.Rocks {
		gap := min(rock.Pos.X, rock.Pos.Y, mirror(rock.Pos).X, mirror(rock.Pos).Y) - rock.Radius
		for _, other := range ground.Rocks[:i] {
			gap = math.Min(gap, rock.Pos.Dist(other.Pos)-rock.Radius-other.Radius)
		}
		want(t, fmt.Sprint("room round ", rock), gap > 2*ground.Body, true)
	}
}

func TestBadSettingsNameTheirFault(t *testing.T) {
	for text, fault := range map[string]string{
		`{"secs": 5}`: `"secs"`, `{"seconds": "5s"}`: "seconds", `{"seconds": 0}`: "from 1 to 1800", `{"goal": -1}`: "goal is -1",
	} {
		if _, err := readSettings(game.Match{Teams: 2, Settings: []byte(text)}); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%s: got %v, want a word of %s", text, err, fault)
		}
	}
	_, err := readSettings(game.Match{Teams: 3})
	want(t, "three teams", fmt.Sprint(err), "the arena is for 2 teams, not 3")
}
