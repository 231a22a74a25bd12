package tanks

import "github.com/skirmish/skirmish/kit/fixed"

// The size of the field, in tiles. Y grows downward.
const (
	Width  = 21
	Height = 13
)

var field = [Height]string{
	"#####################",
	"#...................#",
	"#...................#",
	"#...##...###...##...#",
	"#...#...........#...#",
	"#...#...........#...#",
	"#.......#...#.......#",
	"#...#...........#...#",
	"#...#...........#...#",
	"#...##...###...##...#",
	"#...................#",
	"#...................#",
	"#####################",
}

var (
	starts = [2]tile{{2, 6}, {18, 6}}
	depots = [3]tile{{10, 1}, {10, 6}, {10, 11}} // where pickups appear
)

// Wall reports whether a tile is solid, as is everything outside the field.
func Wall(x, y int) bool { return x < 0 || x >= Width || y < 0 || y >= Height || field[y][x] == '#' }

type tile struct{ x, y int }

func tileAt(p fixed.Vec) tile { return tile{p.X.Floor(), p.Y.Floor()} }

func (t tile) wall() bool { return Wall(t.x, t.y) }

func (t tile) centre() fixed.Vec {
	return fixed.V(t.x, t.y).Add(fixed.Vec{X: fixed.Half, Y: fixed.Half})
}

// fits reports whether a tank at p is clear of the walls, to which it is a square.
func fits(p fixed.Vec) bool {
	a, b := tileAt(p.Sub(fixed.Vec{X: Radius, Y: Radius})), tileAt(p.Add(fixed.Vec{X: Radius, Y: Radius}))
	return !Wall(a.x, a.y) && !Wall(b.x, a.y) && !Wall(a.x, b.y) && !Wall(b.x, b.y)
}
