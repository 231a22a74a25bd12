package aoi

import "fmt"

// space implements Space over an index. It owns the ids and checks the input.
type space[ID comparable] struct {
	world
	slots map[ID]slot
	ids   []ID
	// A slot is retired, not free, while a waiting event may name it.
	free, retired []slot
	lastMoved     []slot

	listener func(Event[ID])
	delivery
}

func newSpace[ID comparable](listener func(Event[ID])) *space[ID] {
	return &space[ID]{slots: map[ID]slot{}, listener: listener, delivery: delivery{withheld: map[[2]slot]bool{}}}
}

func (s *space[ID]) Enter(id ID, x, y, radius float64) error {
	b := body{point{x, y}, radius}
	if !b.valid() {
		return invalid(id, b)
	}
	if _, ok := s.slots[id]; ok {
		return fmt.Errorf("%w: %v", ErrExists, id)
	}
	if err := s.checkChain(); err != nil {
		return err
	}
	at := slot(len(s.entities))
	if last := len(s.free) - 1; last >= 0 {
		at, s.free = s.free[last], s.free[:last]
		s.ids[at] = id
	} else {
		s.entities, s.ids = append(s.entities, entity{was: nowhere}), append(s.ids, id)
	}
	s.slots[id] = at
	s.change(at, b)
	s.finish()
	return nil
}

// Leave works at any depth: a chain of removals ends by itself.
func (s *space[ID]) Leave(id ID) error {
	at, ok := s.slots[id]
	if !ok {
		return unknown(id)
	}
	delete(s.slots, id)
	s.retired = append(s.retired, at)
	s.change(at, nowhere)
	s.finish()
	return nil
}

func (s *space[ID]) Move(id ID, x, y float64) error {
	return s.MoveAll([]Move[ID]{{id, x, y}})
}

func (s *space[ID]) MoveAll(moves []Move[ID]) error {
	if err := s.checkChain(); err != nil {
		return err
	}
	for i, m := range moves {
		at, ok := s.slotOfMove(i, m.ID)
		if !ok {
			s.abort()
			return unknown(m.ID)
		}
		b := body{point{m.X, m.Y}, s.entities[at].now.radius}
		if !b.valid() {
			s.abort()
			return invalid(m.ID, b)
		}
		if b != s.entities[at].now {
			s.change(at, b)
		}
	}
	s.finish()
	return nil
}

// slotOfMove spares the map, which outgrows the cache, when a tick's moves come in the order of the last.
func (s *space[ID]) slotOfMove(i int, id ID) (slot, bool) {
	if i == len(s.lastMoved) {
		s.lastMoved = append(s.lastMoved, 0)
	} else if at := s.lastMoved[i]; int(at) < len(s.ids) && s.ids[at] == id && s.entities[at].was.present() {
		return at, true
	}
	at, ok := s.slots[id]
	s.lastMoved[i] = at
	return at, ok
}

func (s *space[ID]) SetRadius(id ID, radius float64) error {
	at, ok := s.slots[id]
	if !ok {
		return unknown(id)
	}
	b := body{s.entities[at].now.point, radius}
	if !b.valid() {
		return invalid(id, b)
	}
	if err := s.checkChain(); err != nil {
		return err
	}
	s.change(at, b)
	s.finish()
	return nil
}

func (s *space[ID]) finish() {
	s.commit(s.listener != nil)
	s.deliver()
}

func unknown(id any) error { return fmt.Errorf("%w: %v", ErrUnknown, id) }

func (s *space[ID]) AppendVisible(dst []ID, id ID) []ID  { return s.appendNear(dst, id, true) }
func (s *space[ID]) AppendWatchers(dst []ID, id ID) []ID { return s.appendNear(dst, id, false) }

func (s *space[ID]) appendNear(dst []ID, id ID, visible bool) []ID {
	at, ok := s.slots[id]
	if !ok {
		return dst
	}
	me := s.entities[at].now
	if !visible {
		me.radius = 0 // its own sight need not be searched
	}
	s.nearest = s.index.near(s.nearest[:0], at, me)
	n := 0
	for _, o := range s.nearest {
		other := s.entities[o].now
		if visible {
			other.radius = me.radius
		}
		s.nearest[n] = o
		n += one(other.sees(me.point)) & one(o != at)
	}
	for _, o := range s.nearest[:n] {
		dst = append(dst, s.ids[o])
	}
	return dst
}

func (s *space[ID]) Sees(watcher, target ID) bool {
	w, hasWatcher := s.slots[watcher]
	t, hasTarget := s.slots[target]
	return hasWatcher && hasTarget && w != t && s.entities[w].now.sees(s.entities[t].now.point)
}

func (s *space[ID]) Locate(id ID) (x, y, radius float64, ok bool) {
	at, ok := s.slots[id]
	if !ok {
		return 0, 0, 0, false
	}
	b := s.entities[at].now
	return b.x, b.y, b.radius, true
}

func (s *space[ID]) Len() int { return len(s.slots) }

func (*space[ID]) sealed() {} //nolint:unused // the linter misses that a generic interface needs it
