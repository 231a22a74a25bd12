package gametest_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// The field is a game of state sync with one of everything.

type stick struct {
	DX, DY int8 `sync:"min=-1,max=1"`
}

type runner struct {
	X, Y   float64 `sync:"position,step=0.015625"`
	Facing float32 `sync:"angle"`
	Cloak  bool
	Title  string  `sync:"len=12"`
	Trail  []int16 `sync:"len=5"`
	Big    int64
	Plan   uint8 `sync:"team"`
	Gold   int32 `sync:"owner"`
	Pouch  [2]struct {
		Item  uint8
		Price float32 `sync:"owner"`
	}
	Luck int `sync:"nobody"`
}

type score struct{ Hits int }

type shoot struct{ X, Y float64 }

type shout struct{ Text string }

const (
	pace        = 200 // units a second
	runnerWidth = 4
)

func walk(r *runner, in stick) {
	r.X += float64(in.DX) * pace / 20
	r.Y += float64(in.DY) * pace / 20
}

type field struct {
	*game.World
	score  *score
	script func(*game.Tick[stick])
	rewind bool
}

func newField(w *game.World) *field {
	f := &field{World: w, rewind: true}
	for seat := range w.Seats {
		game.Spawn(w, seat, runner{X: float64(20 * seat)})
	}
	_, f.score = game.Spawn(w, game.Nobody, score{})
	return f
}

func (f *field) runner(seat int) *runner { return game.Get[runner](f, f.Avatar(seat)) }

func (f *field) Tick(t *game.Tick[stick]) {
	for seat, in := range t.Inputs() {
		if r := f.runner(seat); r != nil {
			walk(r, in)
		}
	}
	if f.script != nil {
		f.script(t)
	}
}

func (f *field) Hides(_ int, id game.ID) bool {
	r := game.Get[runner](f, id)
	return r != nil && r.Cloak
}

func (f *field) Report(int) any { return f.score.Hits }

func (f *field) shoot(seat int, s shoot) error {
	for id, now := range game.All[runner](f) {
		r, ok := game.Rewind[runner](f.World, seat, id)
		if !f.rewind {
			r, ok = *now, true
		}
		if ok && f.Owner(id) != seat && math.Hypot(r.X-s.X, r.Y-s.Y) < runnerWidth/2 {
			f.score.Hits++
			return nil
		}
	}
	return errors.New("missed")
}

// hunter shoots at whatever it sees.
func hunter(s *game.Scene) func() stick {
	return func() stick {
		for id, r := range game.All[runner](s) {
			if id != s.Avatar() {
				_ = s.Command(shoot{r.X, r.Y}, nil)
				break
			}
		}
		return stick{DY: 1}
	}
}

func fieldGame(options ...game.Option) game.Definition {
	return game.StateSync("field", newField, append([]game.Option{
		game.Spawns[runner](), game.Spawns[score](), game.Emits[shout](), game.Accepts((*field).shoot), game.PlayedBy(hunter),
	}, options...)...)
}

func startField(t *testing.T, options gametest.Options, more ...game.Option) *gametest.StateMatch[*field] {
	t.Helper()
	m, err := gametest.NewState[*field](fieldGame(more...), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Err(); err != nil {
			t.Error(err)
		}
	})
	return m
}

// stir makes random changes that everyone may know of.
func (f *field) stir(rng *rand.Rand) {
	if rng.IntN(3) == 0 {
		game.Spawn(f.World, rng.IntN(len(f.Seats)+1)-1, runner{X: float64(rng.IntN(300)), Y: float64(rng.IntN(300))})
	}
	for id, r := range game.All[runner](f) {
		switch rng.IntN(60) {
		case 0:
			if int(id) > len(f.Seats) {
				f.Remove(id)
			}
		case 1:
			r.Cloak = !r.Cloak
		case 2:
			r.Title = strings.Repeat("é", rng.IntN(7))
		case 3:
			r.Trail = append(r.Trail[:rng.IntN(min(len(r.Trail), 4)+1)], int16(rng.Uint32()))
		case 4:
			r.Big, r.Pouch[1].Item = int64(rng.Uint64()), uint8(rng.Uint32())
		case 5:
			if int(id) > len(f.Seats) {
				f.SetOwner(id, rng.IntN(len(f.Seats)+1)-1)
			}
		case 6:
			r.X, r.Y = float64(rng.IntN(300)), float64(rng.IntN(300))
			f.Teleport(id)
		case 7, 8, 9, 10, 11, 12, 13, 14, 15, 16:
			r.X, r.Y = r.X+float64(rng.IntN(81)-40)/4, r.Y+float64(rng.IntN(81)-40)/4
		}
	}
}

// stirSecrets changes the fields that a seat must not see, or those of every level if it is -1.
func (f *field) stirSecrets(rng *rand.Rand, from int) {
	for id, r := range game.All[runner](f) {
		owner := f.Owner(id)
		if rng.IntN(8) != 0 {
			continue
		}
		r.Luck = rng.Int()
		if from < 0 || owner != from {
			r.Gold, r.Pouch[0].Price = rng.Int32(), rng.Float32()
		}
		if from < 0 || owner == game.Nobody || f.Seats[owner].Team != f.Seats[from].Team {
			r.Plan = uint8(rng.Uint32())
		}
	}
}

// allowed works out, without the library's help, what a seat may see of the runners.
func (f *field) allowed(seat int, sight float64) map[game.ID]runner {
	all := map[game.ID]runner{}
	for id, live := range game.All[runner](f) {
		r, owner := *live, f.Owner(id)
		if r.Luck = 0; len(r.Trail) == 0 {
			r.Trail = nil
		}
		if seat >= 0 && owner != seat {
			if me := f.runner(seat); r.Cloak || math.Hypot(r.X-me.X, r.Y-me.Y) > sight {
				continue
			}
			if r.Gold, r.Pouch[0].Price = 0, 0; owner == game.Nobody || f.Seats[owner].Team != f.Seats[seat].Team {
				r.Plan = 0
			}
		}
		all[id] = r
	}
	return all
}

func shown(s *game.Scene) map[game.ID]runner {
	all := map[game.ID]runner{}
	for id, live := range game.All[runner](s) {
		r := *live
		if len(r.Trail) == 0 {
			r.Trail = nil
		}
		all[id] = r
	}
	return all
}
