package main

import (
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/fixed"
)

var _ game.Bot[Turn] = (*floor)(nil)

// Bot plays a seat: against a lone player, in `bots` and in the tests. It is asked once a frame.
func (f *floor) Bot(seat int, rng *fixed.Rand) (Turn, bool) {
	if rng.IntN(3) == 0 {
		return Turn{}, false // it dawdles, so that people can win
	}
	r := f.rollers[seat]
	best, most := Turn{}, -1
	for _, turn := range []Turn{{DX: 1}, {DX: -1}, {DY: 1}, {DY: -1}} {
		if worth := f.worth(r, int(turn.DX), int(turn.DY)) + rng.IntN(3); worth > most {
			best, most = turn, worth
		}
	}
	return best, true
}

// worth rates a way to roll, by the next tiles that there are to win and by where the bomb is.
func (f *floor) worth(r roller, dx, dy int) (worth int) {
	if dx*(f.bombX-r.x)+dy*(f.bombY-r.y) > 0 {
		worth += 4
	}
	for step := 1; step <= 3; step++ {
		x, y := r.x+step*dx, r.y+step*dy
		if min(x, y) >= 0 && max(x, y) < size && int(f.tiles[y*size+x]) != 1+r.team {
			worth += 2
		}
	}
	return worth
}
