package tanks

import "github.com/skirmish/skirmish/kit/fixed"

const (
	botRange = 7 * fixed.One // from within which it stops closing in
	botError = 2000          // the spread of its aim, in steps of an angle: 11 degrees
)

// Bot goes for a pickup if it is the nearer tank, and else for the enemy. It fires,
// none too well, whenever it has a clear line.
func (w *World) Bot(seat int, rng *fixed.Rand) (Input, bool) {
	me, enemy := &w.Tanks[seat], &w.Tanks[1-seat]
	in := me.Controls
	if in.Fire = inSight(me.Pos, enemy.Pos); in.Fire {
		in.Aim = enemy.Pos.Sub(me.Pos).Angle() + fixed.Angle(rng.IntN(botError)) - botError/2
	}
	switch {
	case w.Pickup.Kind != NoPickup && me.Pos.Dist(w.Pickup.Pos) <= enemy.Pos.Dist(w.Pickup.Pos):
		in.X, in.Y = steer(me.Pos, w.Pickup.Pos)
	case !in.Fire || me.Pos.Dist(enemy.Pos) > botRange:
		in.X, in.Y = steer(me.Pos, enemy.Pos)
	case rng.IntN(second/2) == 0: // dodge
		in.X, in.Y = int8(rng.IntN(3)-1), int8(rng.IntN(3)-1)
	}
	return in, in != me.Controls
}

func inSight(from, to fixed.Vec) bool {
	stride := to.Sub(from).Normalize().Mul(shotStride)
	for range int(from.Dist(to) / shotStride) {
		if from = from.Add(stride); tileAt(from).wall() {
			return false
		}
	}
	return true
}

// steer heads for the next tile on a shortest way, which it finds by flooding the field from the goal.
func steer(from, goal fixed.Vec) (x, y int8) {
	var seen [Height][Width]bool
	here, queue := tileAt(from), append(make([]tile, 0, Width*Height), tileAt(goal))
flood:
	for i := 0; i < len(queue) && here != queue[0]; i++ {
		t := queue[i]
		for _, next := range [4]tile{{t.x + 1, t.y}, {t.x - 1, t.y}, {t.x, t.y + 1}, {t.x, t.y - 1}} {
			if next == here {
				goal = t.centre()
				break flood
			}
			if !next.wall() && !seen[next.y][next.x] {
				seen[next.y][next.x], queue = true, append(queue, next)
			}
		}
	}
	way := goal.Sub(from).Normalize()
	return int8((way.X * 8).Round()), int8((way.Y * 8).Round())
}
