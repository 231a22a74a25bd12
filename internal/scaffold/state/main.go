// The server of mygame, a game of state sync: hold the hill, and bump the others off it.
package main

import (
	"embed"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/game"
)

//go:embed pages
var pages embed.FS

var definition = game.StateSync("mygame", newRink, game.Spawns[Hill](), game.Spawns[Puck](), game.Accepts((*rink).dash),
	game.PlayedBy(newBot), game.Teams(2, 1), game.BotFill(3*time.Second), game.Pages(pages))

func main() { skirmish.Main(definition) }

// Stick is a player's controls, which they send each tick.
type Stick struct {
	X, Y float64 `sync:"min=-1,max=1,step=0.05"`
}

// Dash is a command, which the server may refuse.
type Dash struct{}

// Puck is a player's entity. It is 1 wide, on a rink that runs from -8 to 8.
type Puck struct {
	X, Y         float64 `sync:"position,step=0.01"`
	VX, VY, Rest float64 `sync:"owner,step=0.01"` // speed, and seconds to the next dash: no rival is sent these
}

// Hill is the entity that scores, for each puck within 2 of it.
type Hill struct {
	X, Y   float64 `sync:"position,snap"`
	Scores []int   `sync:"len=16"` // by team
	Left   int     // in ticks
}

type rink struct {
	hill  *Hill
	pucks []*Puck // by seat
}

func newRink(w *game.World) *rink {
	settings := struct{ Seconds int }{45}
	_ = json.Unmarshal(w.Settings, &settings) // a queue need not have any
	r := &rink{pucks: make([]*Puck, len(w.Seats))}
	_, r.hill = game.Spawn(w, game.Nobody, Hill{Scores: make([]int, w.Teams), Left: settings.Seconds * w.FrameRate})
	for seat := range w.Seats {
		y, x := math.Sincos(2 * math.Pi * float64(seat) / float64(len(w.Seats)))
		_, r.pucks[seat] = game.Spawn(w, seat, Puck{X: -6 * x, Y: 6 * y})
	}
	return r
}

// Tick plays a twentieth of a second. What it assigns to an entity reaches the players by itself.
func (r *rink) Tick(t *game.Tick[Stick]) {
	for seat, in := range t.Inputs() {
		r.pucks[seat].VX += in.X
		r.pucks[seat].VY += in.Y
	}
	for seat, p := range r.pucks {
		p.X, p.Y = min(max(p.X+p.VX/20, -7.5), 7.5), min(max(p.Y+p.VY/20, -7.5), 7.5)
		p.VX, p.VY, p.Rest = 0.88*p.VX, 0.88*p.VY, max(0, p.Rest-0.05)
		for _, q := range r.pucks[:seat] { // those that touch bounce apart
			if gap := math.Hypot(q.X-p.X, q.Y-p.Y); gap > 0 && gap < 1 {
				x, y := (q.X-p.X)/gap, (q.Y-p.Y)/gap
				push := 2 + max(0, (p.VX-q.VX)*x+(p.VY-q.VY)*y)
				p.VX, p.VY, q.VX, q.VY = p.VX-push*x, p.VY-push*y, q.VX+push*x, q.VY+push*y
			}
		}
		if math.Hypot(p.X-r.hill.X, p.Y-r.hill.Y) < 2 {
			r.hill.Scores[t.Seats[seat].Team]++
		}
	}
	if r.hill.Left--; r.hill.Left <= 0 {
		t.End(game.RanksByScore(r.hill.Scores)...)
	} else if t.Number%(5*t.FrameRate) == 0 {
		r.hill.X, r.hill.Y = 11*t.Rand.Float64()-5.5, 11*t.Rand.Float64()-5.5
	}
}

func (r *rink) dash(seat int, _ Dash) error {
	p := r.pucks[seat]
	if speed := math.Hypot(p.VX, p.VY); p.Rest == 0 && speed > 1 {
		p.VX, p.VY, p.Rest = 22*p.VX/speed, 22*p.VY/speed, 1.5
		return nil
	}
	return errors.New("a dash takes a rest and a run-up")
}

// Snapshot and Restore let a match outlive its server. They add what is not in an entity: here, nothing.
func (r *rink) Snapshot() (struct{}, error) { return struct{}{}, nil }
func (r *rink) Restore(struct{}) error      { return nil }
