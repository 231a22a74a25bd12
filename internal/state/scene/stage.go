package scene

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// stage is the part of a Scene that holds the entities on show.
type stage struct {
	started bool
	kinds   []kind
	shown   []*actor // by rising id
	spare   []*actor
	cues    []cue
}

// Callbacks are for one type of entity. Their arguments are pointers to its struct.
type Callbacks struct {
	Spawn, Remove func(id uint32, pointer any)
	Change        func(id uint32, before, after any)
}

type kind struct {
	callbacks []Callbacks
	step      func(entity, input any) // predicts
}

// actor is an entity on show.
type actor struct {
	id      uint32
	kind    int
	pointer any
	value   reflect.Value
	row     schema.Row // the node's latest word on it that the scene has reached
	moving  bool       // value is not just row
}

// cue is a callback to make once the whole scene is up to date.
type cue struct {
	*actor
	before  schema.Row // nil for a spawn or a removal
	removed bool
	// callbacks leaves out any that an earlier cue adds, since On has told those of the scene as it is.
	callbacks []Callbacks
}

func (s *Scene) kind(of reflect.Type) int {
	kind := s.schema.Entities.Find(of)
	if kind < 0 {
		panic(fmt.Sprintf("%v is not an entity; register it with game.Spawns[%[1]v]()", of))
	}
	return kind
}

// On adds callbacks for the entities of one type. Spawn is called at once for those on show.
func (s *Scene) On(of reflect.Type, callbacks Callbacks) {
	kind := &s.kinds[s.kind(of)]
	if kind.callbacks = append(kind.callbacks, callbacks); callbacks.Spawn != nil {
		s.Each(of, func(id uint32, pointer any) bool {
			callbacks.Spawn(id, pointer)
			return true
		})
	}
}

// Each yields the entities of one type by rising id.
func (s *Scene) Each(of reflect.Type, yield func(id uint32, pointer any) bool) {
	kind := s.kind(of)
	for _, a := range s.shown {
		if a.kind == kind && !yield(a.id, a.pointer) {
			return
		}
	}
}

func (s *Scene) find(id uint32) *actor {
	if i, found := slices.BinarySearchFunc(s.shown, id, func(a *actor, id uint32) int { return cmp.Compare(a.id, id) }); found {
		return s.shown[i]
	}
	return nil
}

// Get returns the pointer to an entity's struct, or nil.
func (s *Scene) Get(id uint32) any {
	if a := s.find(id); a != nil {
		return a.pointer
	}
	return nil
}

// Owner returns an entity's seat, or replica.Nobody.
func (s *Scene) Owner(id uint32) int {
	if a := s.find(id); a != nil {
		return replica.OwnerOf(a.row)
	}
	return replica.Nobody
}

// show brings the actors to a moment, and then makes the callbacks.
func (s *Scene) show(moment float64) {
	old, shown := s.shown, s.spare[:0]
	for _, c := range s.mirror.Copies() {
		row, blend, ok := s.pose(c, moment)
		ahead := s.ahead(c.ID, moment)
		if !ok && !ahead {
			continue
		}
		for ; len(old) > 0 && (old[0].id < c.ID || old[0].id == c.ID && old[0].kind != c.Kind); old = old[1:] {
			s.dismiss(old[0])
		}
		var a *actor
		if len(old) > 0 && old[0].id == c.ID {
			a, old = old[0], old[1:]
		} else {
			pointer := reflect.New(s.schema.Entities[c.Kind].Go)
			a = &actor{id: c.ID, kind: c.Kind, pointer: pointer.Interface(), value: pointer.Elem()}
		}
		if !ahead {
			s.place(a, row, blend)
		}
		shown = append(shown, a)
	}
	for _, a := range old {
		s.dismiss(a)
	}
	s.shown, s.spare = shown, s.shown
	for _, c := range s.cues {
		s.call(c)
	}
	clear(s.cues)
	s.cues = s.cues[:0]
}

func (s *Scene) dismiss(a *actor) {
	s.cues = append(s.cues, cue{actor: a, removed: true, callbacks: s.kinds[a.kind].callbacks})
}

// pose returns the node's word on an entity, and how to draw it, unless it is not there.
func (s *Scene) pose(c *replica.Copy, moment float64) (schema.Row, schema.Blend, bool) {
	if s.predicts(c.ID) {
		blend := s.predict()
		blend.Shift = s.miss
		return s.confirmed, blend, true
	}
	blend, ok := c.At(moment)
	return blend.From, blend, ok
}

func (s *Scene) place(a *actor, row schema.Row, blend schema.Blend) {
	changed, moving := !slices.Equal(a.row, row), blend.Fraction != 0 || a.id == s.avatar
	if changed || moving || a.moving {
		s.schema.Entities[a.kind].Unpack(a.value, blend)
	}
	if a.moving = moving; !changed {
		return
	}
	if callbacks := s.kinds[a.kind].callbacks; len(callbacks) > 0 {
		s.cues = append(s.cues, cue{actor: a, before: slices.Clone(a.row), callbacks: callbacks})
	}
	a.row = append(a.row[:0], row...)
}

func (s *Scene) call(c cue) {
	var before any
	for _, callbacks := range c.callbacks {
		switch {
		case c.removed && callbacks.Remove != nil:
			callbacks.Remove(c.id, c.pointer)
		case c.removed:
		case c.before == nil && callbacks.Spawn != nil:
			callbacks.Spawn(c.id, c.pointer)
		case c.before != nil && callbacks.Change != nil:
			if layout := s.schema.Entities[c.kind]; before == nil {
				pointer := reflect.New(layout.Go)
				layout.Unpack(pointer.Elem(), schema.Exactly(c.before))
				before = pointer.Interface()
			}
			callbacks.Change(c.id, before, c.pointer)
		}
	}
}
