package world

import (
	"fmt"
	"math"
	"reflect"

	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/kit/save"
)

// Outline is all of a world but the structs of its entities, which follow it when it is saved.
type Outline struct {
	Types        uint32
	Tick, LastID uint32
	Rand         []byte
	Ranks        []int
	Closed       bool
	Seats        []savedEye
	Entities     []savedEntity
}

type savedEye struct {
	Avatar           uint32
	Directed, Placed bool
	X, Y, Sight      float64
}

type savedEntity struct {
	ID, Jumps   uint32
	Team        int
	Owner, Kind int16
}

var outlines = func() *save.Codec {
	codec, err := save.NewCodec(reflect.TypeFor[Outline]())
	must(err)
	return codec
}()

// Outline returns the world's, which is valid until the next.
func (w *World) Outline() *Outline {
	o := &w.outline
	random, _ := w.Rand.AppendBinary(o.Rand[:0]) // never fails
	*o = Outline{Tick: w.Source.Tick(), LastID: w.lastID, Rand: random, Ranks: w.Ranks, Closed: w.Closed, Seats: o.Seats[:0], Entities: o.Entities[:0]}
	for seat, eye := range w.eyes {
		o.Seats = append(o.Seats, savedEye{w.Avatar(seat), eye.directed, eye.placed, eye.x, eye.y, eye.radius})
	}
	for _, e := range w.all {
		if !e.removed {
			o.Entities = append(o.Entities, savedEntity{e.ID, e.jumps, e.Team, int16(e.owner), int16(e.Kind)})
		}
	}
	return o
}

// Save appends the world between two ticks, and the game's snapshot, which is a pointer.
func (w *World) Save(b []byte, f *Format, snapshot any) ([]byte, error) {
	outline, l := w.Outline(), &links{World: w}
	outline.Types = f.sum
	b, err := outlines.Append(b, outline, nil)
	if err != nil {
		return nil, err
	}
	err = l.each(f, snapshot, func(codec *save.Codec, pointer any) (err error) {
		b, err = codec.Append(b, pointer, l)
		return err
	})
	return b, err
}

// Restore turns a world at tick 0 into the one that was saved, and fills the snapshot. An entity that both have
// keeps its struct, so the pointers that the game's constructor took stay good. Then mend runs, and the tick is committed.
func (w *World) Restore(b []byte, f *Format, snapshot any, mend func() error) error {
	var o Outline
	b, err := outlines.Read(b, &o, nil)
	if err != nil {
		return err
	}
	if o.Types != f.sum {
		return errOtherTypes
	}
	if err := w.repopulate(&o); err != nil {
		return err
	}
	if err := w.restoreEyes(o.Seats); err != nil {
		return err
	}
	l := &links{World: w}
	if err := l.each(f, snapshot, func(codec *save.Codec, pointer any) (err error) {
		b, err = codec.Read(b, pointer, l)
		return err
	}); err != nil {
		return err
	}
	if len(b) > 0 || w.Rand.UnmarshalBinary(o.Rand) != nil {
		return save.ErrMalformed
	}
	w.Ranks, w.Closed = o.Ranks, o.Closed
	w.Source.Seek(o.Tick)
	w.ForgetPast() // it was not saved, and no client that returns will have seen it
	if err := mend(); err != nil || o.Tick == 0 {
		return err
	}
	w.settle()
	return nil
}

func (w *World) repopulate(o *Outline) error {
	began, last := w.byID, uint32(0)
	w.byID, w.all, w.byKind = make(map[uint32]*entity, len(o.Entities)), nil, make([][]*entity, len(w.byKind))
	w.lastID, w.weight, w.regrouped = o.LastID, 0, true
	for _, s := range o.Entities {
		kind, owner := int(s.Kind), int(s.Owner)
		if s.ID <= last || s.ID > o.LastID || kind < 0 || kind >= len(w.byKind) || owner < replica.Nobody || owner >= len(w.eyes) {
			return save.ErrMalformed
		}
		layout, e := w.config.Schema.Entities[kind], began[s.ID]
		if w.weight += replica.Weight(layout); w.weight > replica.MaxState {
			return save.ErrMalformed
		}
		if e == nil {
			pointer := reflect.New(layout.Go)
			e = &entity{Entity: replica.NewEntity(s.ID, kind, layout), pointer: pointer.Interface(), value: pointer.Elem()}
		} else if e.Kind != kind {
			return fmt.Errorf("entity %d was a %s, and now the game's constructor makes it a %s; it must spawn alike each time, so draw from World.Rand",
				s.ID, layout.Name, e.Layout.Name)
		}
		e.owner, e.Team, e.jumps, last = owner, s.Team, s.Jumps, s.ID
		w.add(e)
	}
	return nil
}

func (w *World) restoreEyes(eyes []savedEye) error {
	if len(eyes) != len(w.eyes) {
		return save.ErrMalformed
	}
	for seat, s := range eyes {
		if !(s.Sight >= 0) || math.IsNaN(s.X) || math.IsNaN(s.Y) {
			return save.ErrMalformed
		}
		w.eyes[seat] = eye{avatar: w.byID[s.Avatar], directed: s.Directed, placed: s.Placed, x: s.X, y: s.Y}
		w.SetSight(seat, s.Sight)
	}
	return nil
}
