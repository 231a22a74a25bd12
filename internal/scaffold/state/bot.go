package main

import (
	"math"

	"github.com/skirmish/skirmish/game"
)

// newBot plays a seat: against a lone player, in `bots` and in the tests. It sees only what a player would.
func newBot(scene *game.Scene) func() Stick {
	var goal Hill
	var ticks int
	return func() Stick { // asked once a tick
		me, hill := game.Owned[Puck](scene, scene.Seat), game.Owned[Hill](scene, game.Nobody)
		if me == nil || hill == nil { // the scene starts empty
			return Stick{}
		}
		if ticks++; ticks%16 == 0 { // it looks up only now and then, so that people can win
			goal = *hill
		}
		x, y := goal.X, goal.Y
		for id, rival := range game.All[Puck](scene) {
			isRival := scene.Seats[scene.Owner(id)].Team != scene.Seats[scene.Seat].Team
			if isRival && math.Hypot(rival.X-goal.X, rival.Y-goal.Y) < 2 {
				x, y = rival.X, rival.Y
				if me.Rest == 0 && math.Hypot(x-me.X, y-me.Y) < 3 && (x-me.X)*me.VX+(y-me.Y)*me.VY > 6 {
					_ = scene.Command(Dash{}, nil) // a bot does not mind a refusal
				}
			}
		}
		far := max(1, math.Hypot(x-me.X, y-me.Y))
		return Stick{X: 0.8 * (x - me.X) / far, Y: 0.8 * (y - me.Y) / far}
	}
}
