// The server of mygame, a game in lockstep: roll paint over more of the floor than the others.
// Every client computes the game from the players' inputs, so pages/rules.js has the same rules.
package main

import (
	"embed"
	"encoding/json"
	"time"

	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/fixed"
)

//go:embed pages
var pages embed.FS

var definition = game.Lockstep("mygame", newFloor,
	game.FrameRate(8), game.Teams(2, 1), game.BotFill(3*time.Second), game.Pages(pages))

func main() { skirmish.Main(definition) }

const size = 15 // tiles along a side

// Turn is what a player sends: the way to roll from now on.
type Turn struct{ DX, DY int8 }

type roller struct{ x, y, dx, dy, team int }

// floor is the whole game. It has no floats and no maps, which differ from machine to machine.
type floor struct {
	tiles        [size * size]byte // 0 if bare, or 1 + the team that painted it
	rollers      []roller          // by seat
	bombX, bombY int
	teams, left  int // left counts frames
	rand         fixed.Rand
}

func newFloor(match game.Match) *floor {
	settings := struct{ Seconds int }{45}
	_ = json.Unmarshal(match.Settings, &settings) // a queue need not have any
	f := &floor{bombX: size / 2, bombY: size / 2, teams: match.Teams, left: settings.Seconds * match.FrameRate, rand: fixed.NewRand(match.Seed)}
	for i, seat := range match.Seats {
		f.rollers = append(f.rollers, roller{x: i % 2 * (size - 1), y: (i + 1) / 2 % 2 * (size - 1), team: seat.Team})
	}
	return f
}

// Step plays one frame.
func (f *floor) Step(frame game.Frame[Turn]) {
	for seat, turn := range frame.Inputs() { // a client can send anything, so clamp it
		f.rollers[seat].dx, f.rollers[seat].dy = clamp(int(turn.DX), -1, 1), clamp(int(turn.DY), -1, 1)
	}
	for i := range f.rollers {
		r := &f.rollers[(i+frame.Number)%len(f.rollers)] // the seats take turns to go first
		r.x, r.y = clamp(r.x+r.dx, 0, size-1), clamp(r.y+r.dy, 0, size-1)
		f.paint(r.x, r.y, 0, r.team)
		if max(r.x-f.bombX, f.bombX-r.x, r.y-f.bombY, f.bombY-r.y) <= 1 {
			f.paint(f.bombX, f.bombY, 2, r.team)
			f.bombX, f.bombY = f.rand.IntN(size), f.rand.IntN(size)
		}
	}
	f.left--
}

func (f *floor) paint(x, y, reach, team int) {
	for row := max(y-reach, 0); row <= min(y+reach, size-1); row++ {
		for column := max(x-reach, 0); column <= min(x+reach, size-1); column++ {
			f.tiles[row*size+column] = byte(1 + team)
		}
	}
}

// Checksum shows the server whether a client's game is still the same as its own.
func (f *floor) Checksum() uint32 {
	var hash fixed.Hash
	hash.Bytes(f.tiles[:])
	hash.Rand(f.rand)
	return hash.Sum()
}

// Ranks is nil until the time is up. Then the team with the most tiles is first.
func (f *floor) Ranks() []int {
	if f.left > 0 {
		return nil
	}
	scores := make([]int, 1+f.teams)
	for _, tile := range f.tiles {
		scores[tile]++
	}
	return game.RanksByScore(scores[1:])
}

func clamp(n, low, high int) int { return min(max(n, low), high) }
