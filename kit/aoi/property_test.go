package aoi_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/kit/aoi"
)

type (
	event = aoi.Event[int]
	maker func(cellSize float64, listener func(event)) aoi.Space[int]
)

func eachSpace(t *testing.T, test func(*testing.T, maker)) {
	t.Run("grid", func(t *testing.T) {
		test(t, func(cellSize float64, listener func(event)) aoi.Space[int] {
			space, err := aoi.NewGrid(cellSize, listener)
			must(t, err)
			return space
		})
	})
	t.Run("list", func(t *testing.T) {
		test(t, func(_ float64, listener func(event)) aoi.Space[int] { return aoi.NewList(listener) })
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const population = 24

// model plays random calls on a space and holds it to brute force.
type model struct {
	t            *testing.T
	seed         uint64
	rng          *rand.Rand
	space        aoi.Space[int]
	unit, origin float64
	spread       int
	bodies       map[int][3]float64 // x, y, radius
	told         map[[2]int]bool    // what the events say
	log          []event
	meddles      int // calls that the listener may still make
}

func play(t *testing.T, newSpace maker, seed uint64, meddle bool) []event {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := &model{t: t, seed: seed, rng: rng, bodies: map[int][3]float64{}, told: map[[2]int]bool{}}
	// Whole multiples of a unit put many pairs exactly on an edge, or on one spot.
	m.unit, m.origin, m.spread = pick(rng, 1, 1, 0.1, 1e-3, 1e140), pick(rng, 0, 0, -1e9, 1e15, 1e30), pick(rng, 3, 10, 40)
	m.space = newSpace(m.unit*pick(rng, 0.3, 1, 2, 5, 100), m.listen)
	for range 100 {
		if meddle {
			m.meddles = 3
		}
		before, first := m.truth(), len(m.log)
		m.act()
		m.check()
		if !meddle {
			m.checkOnlyTheDifference(before, m.log[first:])
		}
	}
	return m.log
}

func pick[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

func (m *model) offset(spread int) float64 { return m.unit * float64(m.rng.IntN(2*spread+1)-spread) }

func (m *model) radius() float64 {
	return m.unit * pick(m.rng, 0, 1, 2, 5, 5, 5, 5, 7.5, 13, 60, 1e12, math.Inf(1))
}

func (m *model) move(id int) aoi.Move[int] {
	b := m.bodies[id]
	reach := pick(m.rng, 0, 1, 1, 1, 2, 2, m.spread)
	b[0], b[1] = b[0]+m.offset(reach), b[1]+m.offset(reach)
	m.bodies[id] = b
	return aoi.Move[int]{ID: id, X: b[0], Y: b[1]}
}

func (m *model) act() {
	id := m.rng.IntN(population)
	b, present := m.bodies[id]
	switch action := m.rng.IntN(6); {
	case !present:
		b = [3]float64{m.origin + m.offset(m.spread), m.offset(m.spread), m.radius()}
		m.bodies[id] = b
		must(m.t, m.space.Enter(id, b[0], b[1], b[2]))
	case action == 0:
		delete(m.bodies, id)
		must(m.t, m.space.Leave(id))
	case action == 1:
		b[2] = m.radius()
		m.bodies[id] = b
		must(m.t, m.space.SetRadius(id, b[2]))
	case action == 2:
		to := m.move(id)
		must(m.t, m.space.Move(id, to.X, to.Y))
	default:
		ids := slices.Sorted(maps.Keys(m.bodies))
		moves := make([]aoi.Move[int], pick(m.rng, 0, 3, 2*len(ids)))
		for i := range moves {
			moves[i] = m.move(pick(m.rng, ids...))
		}
		must(m.t, m.space.MoveAll(moves))
	}
}

func (m *model) listen(e event) {
	m.log = append(m.log, e)
	pair := [2]int{e.Watcher, e.Target}
	if m.told[pair] == e.Entered {
		m.t.Fatalf("seed %d: %+v repeats what was known", m.seed, e)
	}
	if delete(m.told, pair); e.Entered {
		m.told[pair] = true
		for _, id := range pair {
			if _, present := m.bodies[id]; !present {
				m.t.Fatalf("seed %d: %+v names one that has left", m.seed, e)
			}
		}
	}
	if m.meddles > 0 && m.rng.IntN(4) == 0 {
		m.meddles--
		m.act()
	}
}

func (m *model) truth() map[[2]int]bool {
	pairs := map[[2]int]bool{}
	for watcher, w := range m.bodies {
		for target, b := range m.bodies {
			if dx, dy := w[0]-b[0], w[1]-b[1]; watcher != target && float64(dx*dx)+float64(dy*dy) <= w[2]*w[2] {
				pairs[[2]int{watcher, target}] = true
			}
		}
	}
	return pairs
}

func (m *model) check() {
	truth := m.truth()
	if !maps.Equal(m.told, truth) || m.space.Len() != len(m.bodies) {
		m.t.Fatalf("seed %d: events tell of %d pairs, which differ from the true %d", m.seed, len(m.told), len(truth))
	}
	id := m.rng.IntN(population)
	var visible, watchers []int
	for other := range population {
		if truth[[2]int{id, other}] {
			visible = append(visible, other)
		}
		if truth[[2]int{other, id}] {
			watchers = append(watchers, other)
		}
		if m.space.Sees(id, other) != truth[[2]int{id, other}] {
			m.t.Fatalf("seed %d: Sees(%d, %d) is wrong", m.seed, id, other)
		}
	}
	if got := m.space.AppendVisible(nil, id); !slices.Equal(slices.Sorted(slices.Values(got)), visible) {
		m.t.Fatalf("seed %d: %d sees %v, want %v", m.seed, id, got, visible)
	}
	if got := m.space.AppendWatchers(nil, id); !slices.Equal(slices.Sorted(slices.Values(got)), watchers) {
		m.t.Fatalf("seed %d: %d is seen by %v, want %v", m.seed, id, got, watchers)
	}
}

func (m *model) checkOnlyTheDifference(before map[[2]int]bool, events []event) {
	for i, e := range events {
		if before[[2]int{e.Watcher, e.Target}] == e.Entered || i > 0 && events[i-1].Entered && !e.Entered {
			m.t.Fatalf("seed %d: %+v is no change, or a loss after a gain", m.seed, e)
		}
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		for seed := range uint64(40) {
			play(t, newSpace, seed, seed%2 == 1)
		}
	})
}

func TestOrderIsRepeatable(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		for seed := range uint64(4) {
			if first := play(t, newSpace, seed, true); len(first) == 0 || !slices.Equal(first, play(t, newSpace, seed, true)) {
				t.Errorf("seed %d gave two orders", seed)
			}
		}
	})
}

// Enough cells are occupied here that the grid looks them up, instead of passing through them all.
func TestLargeWorldAgreesWithBruteForce(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		m := &model{t: t, rng: rand.New(rand.NewPCG(7, 7)), unit: 1, spread: 40, bodies: map[int][3]float64{}, told: map[[2]int]bool{}}
		m.space = newSpace(4, m.listen)
		moves := make([]aoi.Move[int], 400)
		for id := range moves {
			b := [3]float64{m.offset(40), m.offset(40), pick(m.rng, 0, 4, 5, 5, 20.0)}
			m.bodies[id] = b
			must(t, m.space.Enter(id, b[0], b[1], b[2]))
		}
		for range 8 {
			for id := range moves {
				moves[id] = m.move(id)
			}
			must(t, m.space.MoveAll(moves))
			if !maps.Equal(m.told, m.truth()) {
				t.Fatal("the events differ from brute force")
			}
		}
	})
}
