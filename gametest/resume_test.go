package gametest_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/kit/loop"
)

type (
	Drill struct {
		Speed int8 `sync:"min=-1,max=1"`
	}
	Miner struct {
		X, Y  float32 `sync:"position,step=0.5"`
		Gold  int32
		tired int  // saved, though it never travels
		claim *Ore // perhaps a removed one
	}
	Ore   struct{ Worth int32 }
	Blast struct{ Fuse uint8 }
	Boom  struct{ Seat int }
)

// mine is a game that can be made to forget things.
type mine struct {
	*game.World
	flaw   string
	miners []*Miner
	fuses  loop.Agenda[int]
	bonus  int32
	secret bool
	blasts int
	dice   *rand.Rand
	alarm  func()
}

type mineSnapshot struct {
	fuses  loop.Agenda[int]
	bonus  int32
	secret bool
	blasts int
}

func mineGame(flaw string, options ...game.Option) game.Definition {
	return game.StateSync("mine", func(w *game.World) *mine {
		m := &mine{World: w, flaw: flaw, dice: w.Rand, alarm: func() {}}
		if flaw == "generator" {
			m.dice = rand.New(rand.NewPCG(1, 2))
		}
		for seat := range w.Seats {
			_, miner := game.Spawn(w, seat, Miner{Y: w.Rand.Float32()})
			m.miners = append(m.miners, miner)
		}
		return m
	}, append(options, game.Spawns[Miner](), game.Spawns[Ore](), game.Emits[Boom](), game.Accepts((*mine).Blast), game.Sight(50))...)
}

func (m *mine) Blast(seat int, b Blast) error {
	m.fuses.Add(m.Time()+time.Duration(b.Fuse)*time.Second/10, seat)
	return nil
}

func (m *mine) Tick(t *game.Tick[Drill]) {
	m.alarm()
	for seat, in := range t.Inputs() {
		miner := m.miners[seat]
		miner.X += float32(in.Speed) / 3
		if miner.tired++; miner.tired%7 == 0 && miner.claim != nil {
			miner.Gold += miner.claim.Worth + m.bonus
		}
	}
	for seat := range m.fuses.Due(t.Time()) {
		for id := range game.All[Ore](t) {
			t.Remove(id)
		}
		m.blasts++
		_, m.miners[seat].claim = game.Spawn(m.World, game.Nobody, Ore{Worth: m.dice.Int32N(1000)})
		t.Emit(game.ToSeat(seat), Boom{seat})
	}
	switch {
	case t.Number == 40:
		m.bonus, m.secret = 5, true
		t.SetSight(1, 40)
	case t.Number == 200:
		t.End(1, 2)
	case t.Number == 30 && m.flaw == "chance":
		m.miners[0].Gold = rand.Int32()
	case t.Number == 30 && m.flaw == "closure":
		m.alarm = func() { t.Emit(game.ToAll(), Boom{}) }
	}
}

func (m *mine) Hides(int, game.ID) bool { return m.secret }
func (m *mine) Report(int) any          { return m.blasts }

func (m *mine) Snapshot() (mineSnapshot, error) {
	s := mineSnapshot{m.fuses, m.bonus, m.secret, m.blasts}
	switch m.flaw {
	case "bonus":
		s.bonus = 0
	case "fog":
		s.secret = false
	case "report":
		s.blasts = 0
	case "failure":
		return s, errors.New("no ink")
	case "panic":
		panic("oops")
	}
	return s, nil
}

func (m *mine) Restore(s mineSnapshot) error {
	if m.bonus, m.secret, m.blasts = s.bonus, s.secret, s.blasts; m.flaw != "timers" {
		m.fuses = s.fuses
	}
	if due := m.Time() + time.Second; m.flaw == "later" {
		m.alarm = func() {
			if m.Time() == due {
				panic("the alarm went off")
			}
		}
	}
	return nil
}

func TestResumeNamesWhatAGameForgets(t *testing.T) {
	if err := gametest.CheckResume(mineGame(""), gametest.Options{RoundTrip: 80 * time.Millisecond}); err != nil {
		t.Fatal(err)
	}
	for flaw, words := range map[string][]string{
		"bonus":     {".Gold is", "mine.bonus is 5, and when restored 0"},
		"timers":    {"Snapshot().fuses", "mine.fuses"},
		"generator": {".Worth is", "mine.dice.src"},
		"fog":       {"restored after tick 40 differs after tick 40", "seats[0].Sees", "mine.secret is true"},
		"report":    {"seats[0].Report", "mine.blasts"},
		"closure":   {"after tick 31: this tick's events", "what a closure holds"},
		"later":     {"restored after tick 0 differs after tick 21", "panicked: the alarm went off"},
		"chance":    {"after tick 30: Miner#1.Gold", "from run to run"},
		"failure":   {"Snapshot failed: no ink"},
		"panic":     {"Snapshot panicked: oops"},
	} {
		err := gametest.CheckResume(mineGame(flaw), gametest.Options{})
		for _, word := range words {
			if err == nil || !strings.Contains(err.Error(), word) {
				t.Errorf("with the flaw %q: got %v, want a word of %q", flaw, err, word)
			}
		}
	}
}
