// Package plaza is the benchmark's game, on the public API alone: players walk, and drifters drift.
package plaza

import (
	"math"
	"math/rand/v2"

	"github.com/skirmish/skirmish/game"
)

const (
	// Rate is the ticks a second.
	Rate = 20
	// Drifters is how many the big room has.
	Drifters = 10_000
	// InSight is about how many entities each of its players sees.
	InSight = 50

	side   = 1024
	stride = 0.25
)

// The games.
var (
	// Game has only its players, who all see each other.
	Game = game.StateSync("plaza", New(0), game.Spawns[Walker](), game.Spawns[Drifter]())
	// Big is full of drifters.
	Big = game.StateSync("big", New(Drifters), game.Spawns[Walker](), game.Spawns[Drifter](),
		game.Sight(side*math.Sqrt(InSight/math.Pi/Drifters)))
)

// Stick is a player's input.
type Stick struct {
	Heading float64 `sync:"angle,bits=16"`
}

// Drifter takes a random step each tick.
type Drifter struct {
	X, Y  float64 `sync:"position,min=0,max=1024,bits=16"`
	Angle float64 `sync:"angle,bits=16"`
}

// Walker is a player.
type Walker struct {
	X, Y  float64 `sync:"position,min=0,max=1024,bits=16"`
	Angle float64 `sync:"angle,bits=16"`
	// Steps counts the inputs that the server has applied.
	Steps uint16
}

// Plaza is one room.
type Plaza struct {
	Drifters []*Drifter
	walkers  []*Walker
	dice     rand.PCG // seeded alike in every room
	rng      *rand.Rand
}

// New returns what starts a room with that many drifters.
func New(drifters int) func(*game.World) *Plaza {
	return func(w *game.World) *Plaza {
		p := &Plaza{dice: *rand.NewPCG(1, 2)}
		p.rng = rand.New(&p.dice)
		for range drifters {
			_, d := game.Spawn(w, game.Nobody, Drifter{side/2 + p.step(side/2), side/2 + p.step(side/2), p.step(math.Pi)})
			p.Drifters = append(p.Drifters, d)
		}
		for seat := range w.Seats { // away from the edges, where there is less to see
			_, walker := game.Spawn(w, seat, Walker{X: side/2 + p.step(0.45*side), Y: side/2 + p.step(0.45*side)})
			p.walkers = append(p.walkers, walker)
		}
		return p
	}
}

func (p *Plaza) step(most float64) float64 { return (2*p.rng.Float64() - 1) * most }

// Snapshot implements game.Resumable. The node saves the entities.
func (p *Plaza) Snapshot() (rand.PCG, error) { return p.dice, nil }

// Restore implements game.Resumable.
func (p *Plaza) Restore(dice rand.PCG) error {
	p.dice = dice
	return nil
}

// Tick implements game.Ticker.
func (p *Plaza) Tick(t *game.Tick[Stick]) {
	for seat, stick := range t.Inputs() {
		w := p.walkers[seat]
		sin, cos := math.Sincos(stick.Heading)
		w.X, w.Y, w.Angle, w.Steps = w.X+stride*cos, w.Y+stride*sin, stick.Heading, w.Steps+1
	}
	for _, d := range p.Drifters {
		d.X, d.Y = min(max(d.X+p.step(0.25), 0), side), min(max(d.Y+p.step(0.25), 0), side)
		d.Angle += p.step(0.05)
	}
}
