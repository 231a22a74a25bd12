package aoi_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/kit/aoi"
)

func TestBadCallsChangeNothing(t *testing.T) {
	nan := math.NaN()
	eachSpace(t, func(t *testing.T, newSpace maker) {
		events := 0
		s := newSpace(5, func(event) { events++ })
		must(t, errors.Join(s.Enter(1, 0, 0, 5), s.Enter(2, 9, 0, 5)))
		for want, errs := range map[error][]error{
			aoi.ErrExists:  {s.Enter(1, 9, 0, 5)},
			aoi.ErrUnknown: {s.Leave(3), s.Move(3, 0, 0), s.SetRadius(3, 1), s.MoveAll([]aoi.Move[int]{{ID: 2}, {ID: 3}})},
			aoi.ErrInvalid: {
				s.Enter(3, nan, 0, 1), s.Enter(3, 0, 0, nan), s.Enter(3, 0, 1e200, 1), s.Move(1, 0, math.Inf(-1)),
				s.SetRadius(1, -1), s.SetRadius(1, nan), s.MoveAll([]aoi.Move[int]{{ID: 2}, {ID: 1, Y: nan}}),
			},
		} {
			for i, err := range errs {
				if !errors.Is(err, want) {
					t.Errorf("call %d: got %v, want %v", i, err, want)
				}
			}
		}
		must(t, s.Move(1, 1, 0))
		if x, y, radius, ok := s.Locate(2); !ok || x != 9 || y != 0 || radius != 5 || events != 0 || s.Len() != 2 {
			t.Errorf("2 is at (%v, %v) with radius %v, after %d events", x, y, radius, events)
		}
	})
	for _, size := range []float64{0, -1, nan, math.Inf(1)} {
		if _, err := aoi.NewGrid[int](size, nil); !errors.Is(err, aoi.ErrInvalid) {
			t.Errorf("cell size %v: %v", size, err)
		}
	}
}

func TestRemovalFromInsideANotification(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		var s aoi.Space[int]
		var got []event
		const pickup = 9
		s = newSpace(5, func(e event) {
			if got = append(got, e); e.Entered {
				must(t, s.Leave(pickup))
			}
		})
		must(t, errors.Join(s.Enter(1, -3, 0, 5), s.Enter(2, 3, 0, 5), s.Enter(pickup, 0, 0, 0)))
		if len(got) != 2 || got[0] != (event{got[0].Watcher, pickup, true}) || got[1] != (event{got[0].Watcher, pickup, false}) {
			t.Errorf("only the first to see the pickup should hear of it: %v", got)
		}
	})
}

func TestEndlessChainIsStopped(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		var s aoi.Space[int]
		var stopped error
		s = newSpace(5, func(e event) {
			if e.Entered {
				stopped = s.Move(2, 100, 0)
			} else {
				stopped = s.Move(2, 1, 0)
			}
		})
		must(t, errors.Join(s.Enter(1, 0, 0, 5), s.Enter(2, 1, 0, 0)))
		if !errors.Is(stopped, aoi.ErrTooDeep) {
			t.Errorf("got %v", stopped)
		}
		must(t, s.SetRadius(2, 0))
	})
}

func TestMultiplyingChainIsStopped(t *testing.T) {
	const crowd, enough = 500, 5_000_000
	var s aoi.Space[int]
	var stopped error
	moves, armed := 0, false
	s, err := aoi.NewGrid(5, func(event) {
		if armed && stopped == nil && moves*2*crowd < enough {
			moves++
			stopped = s.Move(crowd, float64(moves%2*100), 0) // out of the crowd, and back in
		}
	})
	must(t, err)
	for id := range crowd {
		must(t, s.Enter(id, 0, 0, 5))
	}
	armed = true
	must(t, s.Enter(crowd, 0, 0, 5))
	if !errors.Is(stopped, aoi.ErrTooDeep) {
		t.Errorf("got %v after %d moves", stopped, moves)
	}
	must(t, s.Move(0, 50, 0))
}

func TestEventsOutliveAPanic(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		events := 0
		s := newSpace(5, func(event) {
			if events++; events == 1 {
				panic("bug")
			}
		})
		defer func() {
			if panicked := recover(); panicked != "bug" || s.Move(1, 1, 1) != nil || events != 2 {
				t.Errorf("recovered %v, after %d events", panicked, events)
			}
		}()
		must(t, errors.Join(s.Enter(1, 0, 0, 5), s.Enter(2, 1, 0, 5)))
	})
}

func TestQueriesNeedNoListener(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		s := newSpace(1, nil)
		must(t, errors.Join(s.Enter(1, -1e150, -1e150, math.Inf(1)), s.Enter(2, 0, 0, 1), s.Enter(3, 0, 0, 0)))
		must(t, errors.Join(s.MoveAll([]aoi.Move[int]{{ID: 2, X: 1e150, Y: 1e150}, {ID: 3, X: 1}}), s.Leave(3)))
		if got := s.AppendWatchers(s.AppendVisible(nil, 1), 2); !slices.Equal(got, []int{2, 1}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestSteadyMovesDoNotAllocate(t *testing.T) {
	eachSpace(t, func(t *testing.T, newSpace maker) {
		s := newSpace(5, func(event) {})
		moves, ids := make([]aoi.Move[int], 50), make([]int, 0, 100)
		for id := range moves {
			moves[id] = aoi.Move[int]{ID: id, X: float64(id), Y: float64(id%2*6 - 3)}
			must(t, s.Enter(id, 0, 0, 5))
		}
		tick := func() {
			for i := range moves {
				moves[i].Y = float64(i%3) - moves[i].Y/2
			}
			_, _ = s.MoveAll(moves), s.Move(7, 30, 1)
			s.AppendWatchers(s.AppendVisible(ids, 7), 7)
		}
		if n := testing.AllocsPerRun(100, tick); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}
