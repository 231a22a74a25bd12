package rules

import "github.com/skirmish/skirmish/examples/arena/internal/geo"

// Move applies one input. Clients run it too, to predict their own hero.
func Move(h *Hero, in Input, m *Map, seconds float64) {
	h.Aim = in.Aim
	h.Pos = m.free(h.Pos.Add(in.Move.Limit(1).Scale(h.Speed * seconds)))
}

// free pushes a body out of the rocks and onto the map, so that a walker slides along both.
func (m *Map) free(p geo.Vec) geo.Vec {
	for _, rock := range m.Rocks {
		if reach := rock.Radius + m.Body; rock.Pos.Dist(p) < reach {
			p = rock.Pos.Add(rock.Pos.Towards(p).Scale(reach))
		}
	}
	return geo.Vec{X: min(max(p.X, m.Body), m.Size.X-m.Body), Y: min(max(p.Y, m.Body), m.Size.Y-m.Body)}
}
