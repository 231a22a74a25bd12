package kit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/aoi"
)

const (
	viewRadius = 100.0
	neighbours = 50
	maxStep    = viewRadius / 20 // on each axis: at 20 ticks a second, a view's radius in a second
	// crowdSide is the square that a crowd stands in, where each sees about half of the others.
	crowdSide = 2 * viewRadius
	// maxSlowEntities is the most that all but the grid's batch are given.
	maxSlowEntities = 10_000
)

// scene is entities that all take a random step each tick.
type scene struct {
	title   string
	rng     *rand.Rand
	side    float64
	crowd   int // the first so many stay in the middle
	moves   []aoi.Move[int]
	runners []*runner
}

// runner is one way to follow a scene.
type runner struct {
	tick  func() error
	pairs int // in sight, by its own account
	times []float64
}

const (
	gridBatch = iota
	gridSingly
	listSingly
	nestedLoops
)

func newScene(title string, entities, crowd int) (*scene, error) {
	s := &scene{title: title, rng: rand.New(rand.NewPCG(2, 3)), crowd: crowd}
	s.side = math.Sqrt(float64(entities) * math.Pi * viewRadius * viewRadius / neighbours)
	for id := range entities {
		low, high := s.bounds(id)
		s.moves = append(s.moves, aoi.Move[int]{ID: id, X: low + (high-low)*s.rng.Float64(), Y: low + (high-low)*s.rng.Float64()})
	}
	for kind := gridBatch; kind <= nestedLoops && (kind == gridBatch || entities <= maxSlowEntities); kind++ {
		if err := s.addRunner(kind); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *scene) bounds(id int) (low, high float64) {
	if id < s.crowd {
		return (s.side - crowdSide) / 2, (s.side + crowdSide) / 2
	}
	return 0, s.side
}

func (s *scene) addRunner(kind int) error {
	r := new(runner)
	s.runners = append(s.runners, r)
	if kind == nestedLoops {
		r.tick = func() error { r.pairs = countPairs(s.moves); return nil }
		return nil
	}
	listener := func(e aoi.Event[int]) {
		if e.Entered {
			r.pairs++
		} else {
			r.pairs--
		}
	}
	space, err := aoi.NewGrid(viewRadius, listener)
	if kind == listSingly {
		space = aoi.NewList(listener)
	}
	forAll := func(call func(aoi.Move[int]) error) error {
		for _, m := range s.moves {
			if err := call(m); err != nil {
				return err
			}
		}
		return nil
	}
	r.tick = func() error {
		if kind == gridBatch {
			return space.MoveAll(s.moves)
		}
		return forAll(func(m aoi.Move[int]) error { return space.Move(m.ID, m.X, m.Y) })
	}
	if err != nil {
		return err
	}
	return forAll(func(m aoi.Move[int]) error { return space.Enter(m.ID, m.X, m.Y, viewRadius) })
}

// countPairs is the baseline. It only counts, and works out no events.
//
//go:noinline
func countPairs(at []aoi.Move[int]) (pairs int) {
	for _, a := range at {
		for j := range at {
			if dx, dy := a.X-at[j].X, a.Y-at[j].Y; float64(dx*dx)+float64(dy*dy) <= viewRadius*viewRadius {
				pairs++
			}
		}
	}
	return pairs - len(at) // nobody sees itself
}

// tick moves everyone, times each runner, and checks that they agree.
func (s *scene) tick() (err error) {
	for id := range s.moves {
		low, high := s.bounds(id)
		for _, v := range []*float64{&s.moves[id].X, &s.moves[id].Y} {
			*v = min(max(*v+maxStep*(2*s.rng.Float64()-1), low), high)
		}
	}
	for _, r := range s.runners {
		if r.times = append(r.times, timed(func() { err = r.tick() })); err != nil {
			return err
		}
		if r.pairs != s.runners[0].pairs {
			return fmt.Errorf("%s: %d pairs in sight, but the grid's events tell of %d", s.title, r.pairs, s.runners[0].pairs)
		}
	}
	return nil
}

func (s *scene) time(kind int) float64 { return slices.Min(s.runners[kind].times) }

func areaOfInterest(r *report.Report) error {
	var scenes []*scene
	for _, size := range []struct {
		title           string
		entities, crowd int
	}{{"100", 100, 0}, {"1,000", 1000, 0}, {"10,000", 10_000, 0}, {"10,000, 2,000 crowded", 10_000, 2000}, {"100,000", 100_000, 0}} {
		s, err := newScene(size.title, size.entities, size.crowd)
		if err != nil {
			return err
		}
		scenes = append(scenes, s)
	}
	for range rounds {
		for _, s := range scenes {
			if err := s.tick(); err != nil {
				return err
			}
		}
	}
	rows := [][]string{{"entities", "each sees", "grid, MoveAll", "grid, Move", "list, Move", "nested loops"}}
	for _, s := range scenes {
		row := []string{s.title, fmt.Sprint(s.runners[0].pairs / len(s.moves))}
		for kind := range s.runners {
			row = append(row, ms(s.time(kind)))
		}
		rows = append(rows, row)
	}
	r.Table("Area of interest: one tick in which all move", rows...)
	uniform, hotspot, large := scenes[2], scenes[3], scenes[4]
	r.Ratio("aoi_uniform", uniform.time(gridBatch), uniform.time(nestedLoops), 0.06)
	r.Ratio("aoi_hotspot", hotspot.time(gridBatch), hotspot.time(nestedLoops), 0.20)
	r.Ratio("aoi_growth_100k_over_10k", large.time(gridBatch), uniform.time(gridBatch), 15)
	r.Figure("aoi_list_uniform_ms", uniform.time(listSingly)/1e6)
	r.Figure("aoi_list_hotspot_ms", hotspot.time(listSingly)/1e6)
	return nil
}
