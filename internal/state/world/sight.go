package world

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/kit/aoi"
)

// farthest keeps a position within what the space takes.
const farthest = 1e15

// sight is the part of a World that knows who sees what.
type sight struct {
	eyes []eye // by seat
	// space is nil for as long as every seat sees without limit.
	space      aoi.Space[*entity]
	moves      []aoi.Move[*entity]
	everywhere []*entity // those without a position
	asking     bool      // the game's Fog is running
	unentered  bool      // some entity is not in the space yet

	near, sorted []*entity // scratch, like the next two
	order        []uint64
	visible      []*replica.Entity
}

// eye is a seat's area of interest.
type eye struct {
	avatar       *entity
	directed     bool // by Follow or Look, so what the seat owns does not move it
	placed       bool
	x, y, radius float64
	marker       *entity // stands for the eye in the space; its id is 0
	owned        []*entity
	seen         replica.Moment
}

func (w *World) eye(seat int) *eye {
	if seat < 0 || seat >= len(w.eyes) {
		panic(fmt.Sprintf("there is no seat %d; the room has %d", seat, len(w.eyes)))
	}
	return &w.eyes[seat]
}

// Follow makes an entity a seat's avatar, and the middle of its sight if it has a position.
func (w *World) Follow(seat int, id uint32) {
	if eye, e := w.eye(seat), w.byID[id]; e != nil {
		eye.avatar, eye.directed = e, true
	}
}

// passAvatar follows an entity's change of owner: it stops being the avatar of one, and may become the other's.
func (w *World) passAvatar(e *entity, owner int) {
	if old := e.owner; old != replica.Nobody && old != owner && w.eyes[old].avatar == e && !w.eyes[old].directed {
		w.dropAvatar(old)
	}
	if owner != replica.Nobody && e.Layout.Placed() && w.eyes[owner].avatar == nil && !w.eyes[owner].directed {
		w.eyes[owner].avatar = e
	}
}

// dropAvatar leaves a seat's sight where its avatar is, until it gets another.
func (w *World) dropAvatar(seat int) {
	eye := &w.eyes[seat]
	if eye.avatar.Layout.Placed() {
		eye.placed = true
		eye.x, eye.y = w.locate(eye.avatar)
	}
	eye.avatar, eye.directed = nil, false
}

// Avatar returns the id of the entity that a seat follows, or 0.
func (w *World) Avatar(seat int) uint32 {
	if e := w.eye(seat).avatar; e != nil {
		return e.ID
	}
	return 0
}

// Look puts a seat's sight on a spot, and leaves it without an avatar until Follow.
func (w *World) Look(seat int, x, y float64) {
	if math.IsNaN(x) || math.IsNaN(y) {
		panic(fmt.Sprintf("seat %d cannot look at %v, %v", seat, x, y))
	}
	eye := w.eye(seat)
	eye.avatar, eye.directed, eye.placed, eye.x, eye.y = nil, true, true, x, y
}

// SetSight sets how far a seat sees.
func (w *World) SetSight(seat int, radius float64) {
	if radius < 0 || math.IsNaN(radius) {
		panic(fmt.Sprintf("seat %d cannot have a sight of %v", seat, radius))
	}
	if radius > farthest {
		radius = math.Inf(1)
	}
	if w.eye(seat).radius = radius; w.space == nil && radius <= farthest {
		space, err := aoi.NewGrid[*entity](max(radius, 1), nil)
		must(err)
		w.space, w.unentered = space, true
	}
}

// Sees reports whether a seat sees an entity as things stand, in the middle of a tick too.
func (w *World) Sees(seat int, id uint32) bool {
	eye, e := *w.eye(seat), w.byID[id]
	switch {
	case e == nil:
		return false
	case e.owner == seat || e == eye.avatar:
		return true
	case e.Layout.Placed() && eye.radius <= farthest:
		if eye.avatar != nil && eye.avatar.Layout.Placed() {
			eye.x, eye.y = w.locate(eye.avatar)
		} else if !eye.placed {
			return false
		}
		if x, y := w.locate(e); (x-eye.x)*(x-eye.x)+(y-eye.y)*(y-eye.y) > eye.radius*eye.radius {
			return false
		}
	}
	return !w.hidden(seat, e)
}

func (w *World) hidden(seat int, e *entity) bool {
	if w.Fog == nil {
		return false
	}
	if w.asking { // a stack overflow would end the whole node
		panic("a game's Hides must not call World.Sees")
	}
	w.asking = true
	hidden := w.Fog(seat, e.ID)
	w.asking = false
	return hidden
}

// locate returns where an entity with a position would be if the tick ended now.
func (w *World) locate(e *entity) (x, y float64) {
	return e.Layout.Locate(w.pack(e))
}

// View returns what a seat sees in the committed tick. The seat may be replica.Everything or replica.Common.
// It is valid until the next.
func (w *World) View(seat int) replica.View {
	view := replica.View{Seat: seat, Team: replica.Nobody}
	near, avatar := w.all, (*entity)(nil)
	if seat >= 0 {
		eye := &w.eyes[seat]
		view.Team, view.Avatar, avatar = w.config.Teams[seat], w.Avatar(seat), eye.avatar
		if view.X, view.Y = eye.x, eye.y; eye.radius <= farthest {
			view.Radius, near = eye.radius, w.inSight(eye)
		}
	}
	w.visible = w.visible[:0]
	for _, e := range near {
		if seat == replica.Common && !w.seenByAll(e) {
			continue
		}
		if e.Known() && (seat < 0 || e.owner == seat || e == avatar || !w.hidden(seat, e)) {
			w.visible = append(w.visible, &e.Entity)
		}
	}
	view.Entities = w.visible
	return view
}

func (w *World) seenByAll(e *entity) bool {
	for seat := range w.eyes {
		if !w.Sees(seat, e.ID) {
			return false
		}
	}
	return true
}

func (w *World) inSight(eye *eye) []*entity {
	near := append(append(w.near[:0], w.everywhere...), eye.owned...)
	if eye.marker != nil {
		near = w.space.AppendVisible(near, eye.marker)
	}
	// Sorting plain numbers is quicker, and reading the ids in one pass overlaps their cache misses.
	w.near, w.order, w.sorted = near, w.order[:0], w.sorted[:0]
	for i, e := range near {
		w.order = append(w.order, uint64(e.ID)<<32|uint64(i))
	}
	slices.Sort(w.order)
	for _, key := range w.order {
		w.sorted = append(w.sorted, near[uint32(key)])
	}
	return slices.Compact(w.sorted)
}

// regroup drops the removed entities, and sorts the others into those that a seat sees from anywhere.
func (w *World) regroup() {
	removed := func(e *entity) bool { return e.removed }
	for kind := range w.byKind {
		w.byKind[kind] = slices.DeleteFunc(w.byKind[kind], removed)
	}
	w.everywhere = w.everywhere[:0]
	for seat := range w.eyes {
		w.eyes[seat].owned = w.eyes[seat].owned[:0]
	}
	for _, e := range w.all {
		if e.removed {
			e.Release()
			e.pointer, e.value = nil, reflect.Value{}
		}
		switch {
		case e.removed && e.entered:
			must(w.space.Leave(e))
		case e.removed:
		case !e.Layout.Placed():
			w.everywhere = append(w.everywhere, e)
		case e.owner != replica.Nobody:
			w.eyes[e.owner].owned = append(w.eyes[e.owner].owned, e)
		}
	}
	w.all, w.regrouped, w.unentered = slices.DeleteFunc(w.all, removed), false, true
}

func (w *World) move(e *entity) {
	w.moves = append(w.moves, aoi.Move[*entity]{ID: e, X: within(e.X), Y: within(e.Y)})
}

// commitSight brings the space and the eyes up to the committed tick.
func (w *World) commitSight() {
	for seat := range w.eyes {
		if eye := &w.eyes[seat]; eye.avatar != nil && eye.avatar.Layout.Placed() {
			eye.placed, eye.x, eye.y = true, eye.avatar.X, eye.avatar.Y
		}
	}
	if w.space == nil {
		return
	}
	for i := 0; w.unentered && i < len(w.all); i++ {
		if e := w.all[i]; !e.entered && e.Layout.Placed() {
			e.entered = true
			must(w.space.Enter(e, within(e.X), within(e.Y), 0))
		}
	}
	for seat := range w.eyes {
		eye := &w.eyes[seat]
		if !eye.placed || eye.radius > farthest {
			continue
		}
		if eye.marker == nil {
			eye.marker = &entity{}
			must(w.space.Enter(eye.marker, 0, 0, 0))
		}
		eye.marker.X, eye.marker.Y = eye.x, eye.y
		w.move(eye.marker)
		must(w.space.SetRadius(eye.marker, eye.radius))
	}
	must(w.space.MoveAll(w.moves))
	w.moves, w.unentered = w.moves[:0], false
}

func within(coordinate float64) float64 { return min(max(coordinate, -farthest), farthest) }

// must is for calls whose arguments were checked.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
