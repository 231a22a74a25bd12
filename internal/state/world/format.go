package world

import (
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/skirmish/skirmish/internal/state/schema"
	"github.com/skirmish/skirmish/kit/save"
)

// Format is how one game's worlds are saved. Its rooms share it.
type Format struct {
	entities []*save.Codec // by kind
	snapshot *save.Codec
	// sum tells a build whose types have changed.
	sum uint32
}

// NewFormat checks that a game's entities and its snapshot can be saved. Both may point to entities.
func NewFormat(s *schema.Schema, snapshot reflect.Type) (*Format, error) {
	var types []reflect.Type
	for _, layout := range s.Entities {
		types = append(types, layout.Go)
	}
	f := &Format{sum: crc32.ChecksumIEEE(s.JSON)}
	for _, of := range append(types, snapshot) {
		codec, err := save.NewCodec(of, types...)
		if err != nil {
			return nil, fmt.Errorf("it has a Snapshot method, but %w", err)
		}
		f.entities, f.sum = append(f.entities, codec), crc32.Update(f.sum, crc32.IEEETable, []byte(codec.Layout()))
	}
	f.entities, f.snapshot = f.entities[:len(types)], f.entities[len(types)]
	return f, nil
}

var errOtherTypes = errors.New("the match was saved by a build with other entities or another snapshot; raise the logic version when they change")

// links is a save.Links. An entity's name is twice its id. An odd name is that of a stray: a struct that
// is pointed to and not in the world, as after its removal. Strays are saved last, in the order of their names.
type links struct {
	*World
	names  map[any]uint64 // made at first use
	strays []any
}

func (l *links) Name(pointer any) uint64 {
	if l.names == nil {
		l.names = make(map[any]uint64, len(l.byID))
		for id, e := range l.byID {
			l.names[e.pointer] = 2 * uint64(id)
		}
	}
	if l.names[pointer] == 0 {
		l.names[pointer], l.strays = 2*uint64(len(l.strays))+1, append(l.strays, pointer)
	}
	return l.names[pointer]
}

func (l *links) Find(of reflect.Type, name uint64) (pointer any) {
	switch number, strays := name/2, uint64(len(l.strays)); {
	case name%2 == 0:
		pointer = l.Get(uint32(number))
	case number < strays:
		pointer = l.strays[number]
	case number == strays:
		pointer = reflect.New(of.Elem()).Interface()
		l.strays = append(l.strays, pointer)
	}
	if reflect.TypeOf(pointer) != of {
		return nil
	}
	return pointer
}

// each yields all that is saved with its codec, the strays that turn up meanwhile included.
func (l *links) each(f *Format, snapshot any, do func(*save.Codec, any) error) error {
	for _, e := range l.all {
		if e.removed {
			continue
		}
		if err := do(f.entities[e.Kind], e.pointer); err != nil {
			return err
		}
	}
	err := do(f.snapshot, snapshot)
	for i := 0; i < len(l.strays) && err == nil; i++ {
		err = do(f.entities[l.kind(reflect.TypeOf(l.strays[i]).Elem())], l.strays[i])
	}
	return err
}
