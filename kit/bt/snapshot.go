package bt

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
	"github.com/skirmish/skirmish/kit/save"
)

var (
	errBusy      = errors.New("bt: Snapshot or Restore called from inside the agent's own tick")
	errOtherTree = errors.New("bt: the snapshot is of another tree")
)

type savedAgent struct {
	Tree       uint32
	Now, Delta time.Duration
	Words      []int64
	Board      []savedValue
	Unused     map[string]savedValue
	Memories   [][]byte
}

// savedValue is an entry. An object is either the Known-th of those known, or a type's name in Str and its Data.
type savedValue struct {
	Kind    script.Kind
	Numeric bool
	Num     float64
	Str     string
	Known   int
	Data    []byte
}

// savedMemory is a [Memory] that waits for its node to name its type.
type savedMemory []byte

// Snapshot returns the agent's running nodes, timers, blackboard and each [Memory]. The generator is the caller's to save.
//
// known lists what the blackboard may point to, such as all heroes. Each is saved as its place in the list.
// Other objects and memories must be of types that package save takes, and known needs an
// example of each type of object that no port of the tree declares.
func (a *Agent[A]) Snapshot(known ...any) ([]byte, error) {
	r := &a.context.run
	if r.busy {
		return nil, errBusy
	}
	var failed error
	o := objects{r.plan.outline(), known}
	freeze := func(v script.Value) savedValue {
		s, err := o.freeze(v)
		failed = errors.Join(failed, err)
		return s
	}
	s := savedAgent{Tree: o.sum, Now: r.now, Delta: r.delta, Words: r.words, Board: make([]savedValue, len(r.board))}
	for i, entry := range r.board {
		s.Board[i] = freeze(entry)
	}
	var rare extras
	if r.rare != nil {
		rare = *r.rare
	}
	if rare.unused != nil {
		s.Unused = map[string]savedValue{}
	}
	for key, entry := range rare.unused {
		s.Unused[key] = freeze(entry)
	}
	for _, memory := range rare.memories {
		data, waiting := memory.(savedMemory)
		if !waiting && memory != nil {
			var err error
			data, err = save.Marshal(memory)
			failed = errors.Join(failed, err)
		}
		s.Memories = append(s.Memories, data)
	}
	if failed != nil {
		return nil, fmt.Errorf("bt: %w", failed)
	}
	return save.Marshal(&s)
}

// Restore puts the agent where one of the same tree was, given the same list. It ticks
// and halts no node, and after an error the agent is as it was.
func (a *Agent[A]) Restore(snapshot []byte, known ...any) error {
	r := &a.context.run
	if r.busy {
		return errBusy
	}
	var s savedAgent
	if err := save.Unmarshal(snapshot, &s); err != nil {
		return fmt.Errorf("bt: %w", err)
	}
	o := objects{r.plan.outline(), known}
	if s.Tree != o.sum || len(s.Words) != len(r.words) || len(s.Board) != len(r.board) || s.Memories != nil && len(s.Memories) != r.plan.memories {
		return errOtherTree
	}
	var failed error
	thaw := func(s savedValue) script.Value {
		v, err := o.thaw(s)
		failed = errors.Join(failed, err)
		return v
	}
	var rare extras
	board := make([]script.Value, len(s.Board))
	for i, entry := range s.Board {
		board[i] = thaw(entry)
	}
	if s.Unused != nil {
		rare.unused = map[string]script.Value{}
	}
	for key, entry := range s.Unused {
		rare.unused[key] = thaw(entry)
	}
	for i, data := range s.Memories {
		if rare.memories = append(rare.memories, nil); data != nil {
			rare.memories[i] = savedMemory(data)
		}
	}
	if failed != nil {
		return fmt.Errorf("bt: %w", failed)
	}
	r.now, r.delta, r.words, r.board = s.Now, s.Delta, s.Words, board
	if r.rare != nil || rare.unused != nil || rare.memories != nil {
		r.extras().unused, r.extras().memories = rare.unused, rare.memories
	}
	return nil
}

// outline is what saving needs to know of a tree.
type outline struct {
	sum   uint32 // of its nodes and keys
	types map[string]reflect.Type
}

func outlineOf(p *plan) *outline {
	o := &outline{types: map[string]reflect.Type{}}
	var text []byte
	for queue := []*node{p.root}; len(queue) > 0; queue = append(queue[1:], queue[0].children...) {
		n := queue[0]
		text = fmt.Appendln(text, n.source.ID, len(n.children))
		for _, port := range n.kind.ports {
			if port.of != nil {
				o.types[port.of.String()] = port.of
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.keys)) {
		text = fmt.Appendln(text, key, p.keys[key])
	}
	o.sum = crc32.ChecksumIEEE(text)
	return o
}

// objects saves the entries that are neither numbers nor text.
type objects struct {
	*outline
	known []any
}

func (o objects) typeOf(name string) (reflect.Type, error) {
	if t := o.types[name]; t != nil {
		return t, nil
	}
	for _, example := range o.known {
		if t := reflect.TypeOf(example); t != nil && t.String() == name {
			return t, nil
		}
	}
	return nil, fmt.Errorf("the blackboard holds a %.80s, which no port declares; add one to the known objects", name)
}

func (o objects) freeze(v script.Value) (s savedValue, err error) {
	if s = (savedValue{Kind: v.Kind, Numeric: v.Numeric, Num: v.Num, Str: v.Str}); v.Kind != script.Object {
		return s, nil
	}
	object := reflect.ValueOf(v.Obj)
	if object.Kind() == reflect.Pointer {
		if s.Known = slices.Index(o.known, v.Obj) + 1; s.Known == 0 {
			err = fmt.Errorf("the blackboard holds a %T that is not among the known objects", v.Obj)
		}
		return s, err
	}
	s.Str = object.Type().String()
	if _, err = o.typeOf(s.Str); err == nil {
		pointer := reflect.New(object.Type())
		pointer.Elem().Set(object)
		s.Data, err = save.Marshal(pointer.Interface())
	}
	return s, err
}

func (o objects) thaw(s savedValue) (script.Value, error) {
	switch {
	case s.Kind < script.Object:
		return script.Value{Kind: s.Kind, Numeric: s.Numeric, Num: s.Num, Str: s.Str}, nil
	case s.Known < 0 || s.Known > len(o.known):
		return script.Value{}, fmt.Errorf("the blackboard held known object %d, and %d are given", s.Known, len(o.known))
	case s.Known > 0:
		return valueOf(o.known[s.Known-1]), nil
	}
	t, err := o.typeOf(s.Str)
	if err != nil {
		return script.Value{}, err
	}
	pointer := reflect.New(t)
	err = save.Unmarshal(s.Data, pointer.Interface())
	return script.Value{Kind: script.Object, Obj: pointer.Elem().Interface()}, err
}
