package gametest_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/internal/replay"
)

const tick = 50 * time.Millisecond

func roughNetwork(seed uint64) (gametest.Options, *rand.Rand) {
	rng := rand.New(rand.NewPCG(seed, 1))
	return gametest.Options{
		Seed: seed, Loss: []float64{0, 0.05, 0.2, 0.5}[seed%4],
		RoundTrip: time.Duration(rng.IntN(400)) * time.Millisecond, Jitter: time.Duration(rng.IntN(150)) * time.Millisecond,
	}, rng
}

func TestEachClientEndsWithExactlyWhatItMaySee(t *testing.T) {
	const sight = 120.3
	for seed := range uint64(32) {
		options, rng := roughNetwork(seed)
		m := startField(t, options, game.Teams(2, 2), game.Sight(sight), game.Budget([]int{1024, 4096, 1 << 20}[seed%3]))
		m.Game.script = func(*game.Tick[stick]) {
			m.Game.stir(rng)
			m.Game.stirSecrets(rng, -1)
		}
		clients := append(slices.Clone(m.Players), m.Watch())
		tracked := map[game.ID]bool{} // by the callbacks of a client that never restarts
		game.OnSpawn(clients[0].Scene, func(id game.ID, _ *runner) { tracked[id] = true })
		game.OnRemove(clients[0].Scene, func(id game.ID, _ *runner) { delete(tracked, id) })
		for range 20 {
			m.Run(time.Duration(rng.IntN(1200)) * time.Millisecond)
			switch p := clients[rng.IntN(len(clients))]; rng.IntN(4) {
			case 0:
				p.Disconnect()
				m.Run(time.Duration(rng.IntN(1500)) * time.Millisecond)
				p.Reconnect()
			case 1:
				if p != clients[0] {
					p.Restart()
				}
			}
		}
		m.Run(tick) // so that the last change is the one most likely to be lost
		m.Game.script = nil
		m.Run(15 * time.Second)
		for _, p := range clients {
			if want, got := m.Game.allowed(p.Seat, sight), shown(p.Scene); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: seat %d shows\n%v\nand may see\n%v", seed, p.Seat, got, want)
			}
		}
		if len(tracked) != len(shown(clients[0].Scene)) {
			t.Fatalf("seed %d: the callbacks leave %d entities, and the scene has %d", seed, len(tracked), len(shown(clients[0].Scene)))
		}
	}
}

func TestBytesNeverDependOnHiddenFields(t *testing.T) {
	// Seat 0 gets the same bytes whatever is done to the fields that are hidden from it.
	sent := func(seed, secret uint64, hiddenFrom int) []byte {
		options, rng := roughNetwork(seed)
		m := startField(t, options, game.Teams(2, 2), game.Sight(150), game.Budget([]int{1024, 1 << 20}[seed/4%2]))
		secrets, all := rand.New(rand.NewPCG(secret, 2)), []byte{}
		owners := map[game.ID]int{}
		m.Game.script = func(*game.Tick[stick]) {
			m.Game.stir(rng)
			for id, r := range game.All[runner](m.Game) { // a new owner rightly sees what was secret
				if owner := m.Game.Owner(id); owners[id] != owner {
					owners[id], r.Gold, r.Plan, r.Pouch[0].Price = owner, 0, 0, 0
				}
			}
			m.Game.stirSecrets(secrets, hiddenFrom)
		}
		// The others' packets would draw from the network's random numbers in step with their secrets.
		for _, p := range m.Players[1:] {
			p.Disconnect()
		}
		m.Players[0].Tap = func(message []byte) { all = append(all, message...) }
		m.Run(10 * time.Second)
		m.Players[0].Restart()
		m.Run(5 * time.Second)
		return all
	}
	for seed := range uint64(24) {
		if !bytes.Equal(sent(seed, 1, 0), sent(seed, 2, 0)) {
			t.Fatalf("seed %d: hidden fields changed what was sent", seed)
		}
	}
	if bytes.Equal(sent(0, 1, -1), sent(0, 2, -1)) {
		t.Fatal("a seat's own secrets did not change what it was sent")
	}
}

func TestTheAvatarAnswersOnTheNextRenderedFrame(t *testing.T) {
	for phase := range 3 {
		m := startField(t, gametest.Options{RoundTrip: 150 * time.Millisecond, Loss: 0.1, Seed: uint64(phase)})
		p := m.Players[0]
		game.Predict(p.Scene, walk)
		_ = p.Steer(stick{})
		m.Run(time.Second + time.Duration(phase)*rendered)
		me, step := game.Get[runner](p, p.Avatar()), pace*rendered.Seconds()
		for frame := range 120 {
			if frame == 0 {
				_ = p.Steer(stick{DX: 1})
			}
			before := me.X
			m.Run(rendered)
			if moved := me.X - before; moved < step*0.8 || moved > step*1.6 {
				t.Fatalf("phase %d: frame %d moved by %.2f, where a step is %.2f", phase, frame, moved, step)
			}
			if frame == 0 && m.Game.runner(0).X != 0 {
				t.Fatal("the node had the input already, so this shows no prediction")
			}
		}
		// The node disagrees, and wins.
		_ = p.Steer(stick{})
		m.Game.runner(0).Y = 50
		m.Run(2 * time.Second)
		if node := m.Game.runner(0); me.X != node.X || me.Y != 50 {
			t.Errorf("the client ended at %v, %v and the node at %v, %v", me.X, me.Y, node.X, node.Y)
		}
	}
}

func TestOthersMoveSmoothlyThroughLoss(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 150 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05})
	m.Run(3 * time.Second) // standing still must not stretch the first step back in time
	m.Game.script = func(*game.Tick[stick]) { walk(m.Game.runner(1), stick{DY: 1}) }
	other, step, uneven := game.Get[runner](m.Players[0], m.Game.Avatar(1)), pace*rendered.Seconds(), 0
	for range 600 {
		before := other.Y
		m.Run(rendered)
		if before > 0 && math.Abs(other.Y-before-step) > step/5 || other.Y-before > 2*step && before == 0 {
			uneven++
		}
	}
	if behind := (m.Game.runner(1).Y - other.Y) / pace; uneven > 6 || behind < 0.1 || behind > 0.25 {
		t.Errorf("%d of 600 frames were uneven, and the scene is %.3f s behind", uneven, behind)
	}
	if off := (m.Players[0].Now() - 13*time.Second).Abs(); off > 20*time.Millisecond {
		t.Errorf("the synchronised clock is off by %v", off)
	}
}

func TestAShotAtTheInterpolatedTargetHits(t *testing.T) {
	hits := func(rewind bool, options ...game.Option) int {
		m := startField(t, gametest.Options{RoundTrip: 150 * time.Millisecond, Jitter: 10 * time.Millisecond}, options...)
		m.Game.rewind = rewind
		p, accepted := m.Players[0], 0
		_ = errors.Join(p.Steer(stick{DX: -1}), m.Players[1].Steer(stick{DY: 1}))
		m.Run(time.Second)
		for range 20 {
			m.Run(7 * rendered)
			target := game.Get[runner](p, m.Game.Avatar(1))
			_ = p.Command(shoot{target.X, target.Y}, func(err error) {
				if err == nil {
					accepted++
				} else if err.Error() != "missed" {
					t.Error(err)
				}
			})
		}
		m.Run(time.Second)
		return accepted
	}
	if with, without, limited := hits(true), hits(false), hits(true, game.RewindLimit(100*time.Millisecond)); with != 20 || without != 0 || limited != 0 {
		t.Errorf("of 20 shots, %d hit with rewinding, %d without, and %d with too low a limit", with, without, limited)
	}
}

func TestEventsReachTheirAudienceInOrderAheadOfTheState(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 100 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.3}, game.Teams(2, 2), game.Sight(25))
	heard := make([]string, 5)
	for i, p := range append(slices.Clone(m.Players), m.Watch()) {
		game.OnEvent(p.Scene, func(s shout) { heard[i] += s.Text })
		game.OnChange(p.Scene, func(_ game.ID, before, after *score) { heard[i] += fmt.Sprintf(" %d>%d", before.Hits, after.Hits) })
	}
	m.Run(2 * time.Second)
	m.Game.Emit(game.ToAll(), shout{"a"})
	m.Game.Emit(game.ToSeat(1), shout{"s"})
	m.Game.Emit(game.ToTeam(1), shout{"t"})
	m.Game.Emit(game.ToViewers(m.Game.Avatar(0)), shout{"v"})
	m.Game.score.Hits = 7
	m.Run(2 * time.Second)
	if want := []string{"av 0>7", "asv 0>7", "at 0>7", "at 0>7", "astv 0>7"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestBadCommandsAndInputsNeverLeaveTheClient(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 100 * time.Millisecond})
	p, answers := m.Players[0], map[string]int{}
	count := func(err error) { answers[err.Error()]++ }
	count(p.Command(shoot{X: math.NaN()}, nil))
	count(p.Command(shout{}, nil))
	count(p.Steer(shoot{}))
	for range 65 {
		if err := p.Command(shoot{X: 1e6}, count); err != nil {
			count(err)
		}
	}
	m.Run(time.Second)
	_ = p.Command(shoot{}, count)
	p.Disconnect()
	count(p.Command(shoot{}, nil))
	want := map[string]int{
		"shoot.X is not a finite number": 1, "gametest_test.shout is not a command; register it with game.Accepts": 1,
		"the input has type gametest_test.shoot, not gametest_test.stick": 1,
		"missed": 30, game.ErrTooFast.Error(): 35, game.ErrUnanswered.Error(): 1, game.ErrOffline.Error(): 1,
	}
	if !reflect.DeepEqual(answers, want) {
		t.Errorf("the answers were %v", answers)
	}
}

func TestTheBudgetFavoursNearEntitiesAndStarvesNone(t *testing.T) {
	const budget = 2000
	m := startField(t, gametest.Options{RoundTrip: 100 * time.Millisecond}, game.Sight(1000), game.Budget(budget))
	for i := range 100 {
		game.Spawn(m.Game.World, game.Nobody, runner{X: float64(10 + i%2*900)})
	}
	m.Game.script = func(t *game.Tick[stick]) {
		for _, r := range game.All[runner](t) {
			r.Big++
		}
	}
	p, size, changes := m.Players[0], 0, map[game.ID]int{}
	m.Run(2 * time.Second)
	p.Tap = func(message []byte) { size += len(message) }
	game.OnChange(p.Scene, func(id game.ID, _, _ *runner) { changes[id]++ })
	m.Run(10 * time.Second)
	var near, far int
	for id, r := range game.All[runner](p) {
		switch {
		case changes[id] == 0:
			t.Errorf("entity %d was never sent", id)
		case r.X == 10:
			near += changes[id]
		case r.X == 910:
			far += changes[id]
		}
	}
	if size > 10*budget*115/100 || near < 3*far || changes[p.Avatar()] < 195 {
		t.Errorf("%d bytes in 10 s; %d changes near, %d far and %d of the avatar", size, near, far, changes[p.Avatar()])
	}
}

func TestBotsFillSeatsAndStandIn(t *testing.T) {
	seats := []game.Seat{{PlayerID: "a"}, {PlayerID: "b"}, {PlayerID: "bot:1", Team: 1, Bot: true}}
	m := startField(t, gametest.Options{Seats: seats}, game.StandIn(2*time.Second))
	var log []string
	m.Game.script = func(t *game.Tick[stick]) {
		for _, e := range t.Events {
			if e.Kind != game.Input && e.Kind != game.BotInput {
				log = append(log, fmt.Sprint(e.Seat, map[game.EventKind]string{game.Away: " away", game.Back: " back", game.Forfeit: " forfeit", game.BotIn: " in", game.BotOut: " out"}[e.Kind]))
			}
		}
	}
	m.Run(time.Second)
	if y, hits := m.Game.runner(2).Y, m.Game.score.Hits; y < pace*0.8 || y > pace || hits < 15 {
		t.Errorf("in a second the bot ran %v and hit %d times", y, hits)
	}
	m.Players[1].Disconnect()
	m.Run(1500 * time.Millisecond)
	_ = m.Players[0].Steer(stick{DX: 1})
	m.Run(200 * time.Millisecond)
	m.Players[1].Reconnect()
	m.Run(time.Second)
	m.Players[0].Surrender()
	m.Run(200 * time.Millisecond)
	m.Players[1].Surrender()
	result, err := m.Finish()
	if want := "1 away,1 in,0 in,0 out,1 back,1 out,0 forfeit,0 in"; strings.Join(log, ",") != want {
		t.Errorf("the game was told %q, want %q", log, want)
	}
	if err != nil || !slices.Equal(result.Ranks, []int{2, 1}) || len(result.Data) != 3 {
		t.Errorf("result %+v, %v", result, err)
	}
}

func TestTheLastTickArrivesWholeAndIsInTheReplay(t *testing.T) {
	for seed := range uint64(8) {
		options, rng := roughNetwork(seed)
		m := startField(t, options, game.Budget(1024))
		m.Game.script = func(t *game.Tick[stick]) {
			m.Game.stir(rng)
			if t.Emit(game.ToSeat(0), shout{"x"}); t.Number == 450 {
				t.End(2, 1)
			}
		}
		m.Run(15 * time.Second)
		late := m.Watch()
		result, err := m.Finish()
		if err != nil || result.Outcome != game.Finished || !slices.Equal(result.Ranks, []int{2, 1}) {
			t.Fatalf("result %+v, %v", result, err)
		}
		for _, p := range append(m.Players, late) {
			if !reflect.DeepEqual(shown(p.Scene), m.Game.allowed(p.Seat, math.Inf(1))) {
				t.Errorf("seed %d: seat %d ended with another state", seed, p.Seat)
			}
		}
		file, _ := m.Replay()
		r, err := replay.Decode(file)
		if err != nil {
			t.Fatal(err)
		}
		if played, err := r.Play(); err != nil || played != (replay.Played{First: 1, Last: 450, Events: 450, Entities: len(shown(late.Scene)) + 1}) {
			t.Errorf("the replay holds %+v, %v", played, err)
		}
		r.Stream = slices.Delete(r.Stream, 41, 42)
		if _, err := r.Play(); err == nil {
			t.Error("a replay without one of its updates passed")
		}
	}
}

func TestAClientKnowsNeitherTheSeedNorOthersData(t *testing.T) {
	seats := []game.Seat{{PlayerID: "a", Name: "Ann", Data: []byte("1")}, {PlayerID: "b", Team: 1, Profile: []byte("2")}}
	m := startField(t, gametest.Options{Seed: 7, Seats: seats})
	a, b, watcher := m.Players[0], m.Players[1], m.Watch()
	if m.Game.Seed != 7 || a.Seed == 7 || a.Seed == b.Seed || watcher.Seed == 7 {
		t.Errorf("the seeds are %v on the node, and %v, %v and %v", m.Game.Seed, a.Seed, b.Seed, watcher.Seed)
	}
	if string(a.Seats[0].Data) != "1" || a.Seats[1].Profile != nil || b.Seats[0].Data != nil || watcher.Seats[0].Data != nil || b.Seats[0].Name != "Ann" {
		t.Errorf("the seats are %v, %v and %v", a.Seats, b.Seats, watcher.Seats)
	}
}

func TestAValueThatCannotTravelIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*runner){
		"runner.Trail has more than the 5": func(r *runner) { r.Trail = make([]int16, 6) },
		"runner.Title is not UTF-8 of at":  func(r *runner) { r.Title = "thirteen byte" },
		"runner.X is not a finite number":  func(r *runner) { r.X = math.NaN() },
	} {
		m, _ := gametest.NewState[*field](fieldGame(game.Sight(50)), gametest.Options{})
		spoil(m.Game.runner(0))
		if _, err := m.Finish(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
