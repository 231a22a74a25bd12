package rules

import "github.com/skirmish/skirmish/examples/arena/internal/geo"

const sight = 15

var (
	mapSize = geo.Vec{X: 64, Y: 40}
	shrines = append(mirrored(circle(22, 7, 3)), circle(32, 20, 3.5))
	camps   = []camp{
		{&wolves, geo.Vec{X: 14, Y: 33}}, {&wolves, mirror(geo.Vec{X: 14, Y: 33})},
		{&wolves, geo.Vec{X: 22, Y: 25}}, {&wolves, mirror(geo.Vec{X: 22, Y: 25})},
		{&wisps, geo.Vec{X: 31, Y: 32}}, {&wisps, mirror(geo.Vec{X: 31, Y: 32})},
	}
)

// newMap keeps the rocks more than a body apart, so that nobody gets wedged and bots need no pathfinding.
func newMap() Map {
	return Map{
		Size: mapSize, Body: 0.6, Sight: sight,
		Bases: [2]geo.Circle(mirrored(circle(4, 20, 4))),
		Rocks: mirrored(
			circle(12, 15, 1.5), circle(12, 25, 1.5), circle(20, 18.5, 2), circle(26.5, 15, 1.25), circle(27.5, 25.5, 1.5),
			circle(16, 6, 1.25), circle(27.5, 4, 1.25), circle(20, 30, 1.25), circle(8, 33, 1.5), circle(7, 6, 1.5),
		),
		Bushes: mirrored(
			circle(31, 14, 2), circle(25.5, 20.5, 1.75), circle(18, 11.5, 2),
			circle(21, 1.5, 2), circle(16.5, 27, 1.75), circle(24, 34, 2),
		),
	}
}

func circle(x, y, radius float64) geo.Circle {
	return geo.Circle{Pos: geo.Vec{X: x, Y: y}, Radius: radius}
}

// mirror turns a point half way round the middle, so that both teams have the same ground.
func mirror(p geo.Vec) geo.Vec { return mapSize.Sub(p) }

func mirrored(half ...geo.Circle) []geo.Circle {
	for _, c := range half {
		half = append(half, geo.Circle{Pos: mirror(c.Pos), Radius: c.Radius})
	}
	return half
}

// reach returns how far a shot gets before a rock stops it.
func (m *Map) reach(from, direction geo.Vec, limit float64) float64 {
	for _, rock := range m.Rocks {
		limit = min(limit, rock.Ray(from, direction))
	}
	return limit
}
