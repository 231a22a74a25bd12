package gametest

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/game"
)

const (
	maxSuspects = 8
	// maxCompared bounds a walk through all that a game can reach.
	maxCompared = 1 << 20
)

// pair is one place in two values. Its path is only spelt out for a difference.
type pair struct {
	a, b reflect.Value
	in   *pair
	step any // the name of the whole, a field's or an element's index, or a key
}

func (p *pair) path() string {
	if p.in == nil {
		return fmt.Sprint(p.step)
	}
	if p.in.a.Kind() == reflect.Struct {
		return p.in.path() + "." + p.in.a.Type().Field(p.step.(int)).Name
	}
	return fmt.Sprintf("%s[%v]", p.in.path(), p.step)
}

func (p *pair) describe(a, b any) string {
	return fmt.Sprintf("%s is %.200s, and when restored %.200s", p.path(), fmt.Sprint(a), fmt.Sprint(b))
}

// differ describes the shallowest difference between two values, or is empty.
func differ(name string, a, b any) string {
	for what := range differences(name, a, b) {
		return what
	}
	return ""
}

var indexes = regexp.MustCompile(`\[[^]]*]`)

// suspects describes one difference for each field in which two games have any.
func suspects(a, b any) (found []string) {
	var fields []string
	for what := range differences(reflect.Indirect(reflect.ValueOf(a)).Type().Name(), a, b) {
		path, _, _ := strings.Cut(what, " is ")
		if field := indexes.ReplaceAllString(path, ""); !slices.Contains(fields, field) {
			if fields, found = append(fields, field), append(found, what); len(found) == maxSuspects {
				break
			}
		}
	}
	return found
}

// differences walks two values side by side, breadth first, unexported fields too.
func differences(name string, a, b any) iter.Seq[string] {
	return func(yield func(string) bool) {
		w := walk{queue: []*pair{{a: reflect.ValueOf(a), b: reflect.ValueOf(b), step: name}}, seen: map[visit]bool{}}
		for i := 0; i < len(w.queue) && i < maxCompared; i++ { // the queue grows meanwhile
			if what := w.compare(w.queue[i]); what != "" && !yield(what) {
				return
			}
		}
	}
}

type walk struct {
	queue []*pair
	seen  map[visit]bool
}

type visit struct {
	address uintptr
	of      reflect.Type
}

// opaque reports whether a type's insides are no business of the game's: they differ by their history alone.
func opaque(t reflect.Type) bool {
	from := t.PkgPath()
	return t == reflect.TypeFor[game.World]() || strings.HasSuffix(from, "/kit/aoi") || strings.HasSuffix(from, "/kit/event")
}

// compare describes how a pair differs in itself, or queues its parts.
func (w *walk) compare(p *pair) string {
	a, b := p.a, p.b
	for a.Kind() == reflect.Pointer || a.Kind() == reflect.Interface {
		switch {
		case b.Kind() != a.Kind():
			return p.describe(a.Type(), "of another type")
		case a.IsNil() != b.IsNil():
			return p.describe(presence(a), presence(b))
		case a.IsNil(), a.Kind() == reflect.Pointer && !w.enter(a, b):
			return ""
		}
		a, b = a.Elem(), b.Elem()
	}
	if a.Type() != b.Type() {
		return p.describe(fmt.Sprint("a ", a.Type()), fmt.Sprint("a ", b.Type()))
	}
	p.a = a
	switch kind := a.Kind(); {
	case kind == reflect.Func || kind == reflect.Chan || kind == reflect.UnsafePointer:
	case kind == reflect.Struct && opaque(a.Type()):
	case (kind == reflect.Slice || kind == reflect.Map) && a.Len() != b.Len():
		return p.describe(fmt.Sprint(a.Len(), " long"), b.Len())
	case kind == reflect.Map:
		w.queueEntries(p, a, b)
	case kind == reflect.Struct:
		for i, part := range parts(a) {
			w.add(&pair{part, b.Field(i), p, i})
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i, part := range parts(a) {
			w.add(&pair{part, b.Index(i), p, i})
		}
	case !sameScalar(a, b):
		return p.describe(a, b)
	}
	return ""
}

// enter reports whether two pointers lead somewhere new, and not to the same place.
func (w *walk) enter(a, b reflect.Value) bool {
	v := visit{a.Pointer(), a.Type()}
	isNew := a.Pointer() != b.Pointer() && !w.seen[v]
	w.seen[v] = true
	return isNew
}

func (w *walk) add(p *pair) {
	if kind := p.a.Kind(); kind > reflect.Complex128 && kind != reflect.String || !sameScalar(p.a, p.b) {
		w.queue = append(w.queue, p)
	}
}

// queueEntries passes over a key that only one map has, as with keys that are pointers.
func (w *walk) queueEntries(p *pair, a, b reflect.Value) {
	keys := a.MapKeys()
	slices.SortFunc(keys, func(x, y reflect.Value) int { return cmp.Compare(fmt.Sprint(x), fmt.Sprint(y)) })
	for _, key := range keys {
		if theirs := b.MapIndex(key); theirs.IsValid() {
			w.add(&pair{a.MapIndex(key), theirs, p, key})
		}
	}
}

func sameScalar(a, b reflect.Value) bool {
	if a.CanFloat() {
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	}
	return a.Equal(b)
}

func presence(pointer reflect.Value) string {
	if pointer.IsNil() {
		return "nil"
	}
	return "set"
}

// parts yields the fields of a struct, or the elements of an array or a slice.
func parts(v reflect.Value) iter.Seq2[int, reflect.Value] {
	count, part := v.Len, v.Index
	if v.Kind() == reflect.Struct {
		count, part = v.NumField, v.Field
	}
	return func(yield func(int, reflect.Value) bool) {
		for i := range count() {
			if !yield(i, part(i)) {
				return
			}
		}
	}
}
