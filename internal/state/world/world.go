// Package world holds the entities of a running game of state sync, as the game's own structs.
// Once a tick it turns them into rows for package replica, and it decides who sees which.
//
// Only the game's code calls what can go wrong here, so a misuse panics, which ends its room.
package world

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// maxWarnings bounds what one room logs.
const maxWarnings = 16

// Config describes a world.
type Config struct {
	Schema *schema.Schema
	Seed   uint64
	Rate   int
	// Teams holds each seat's team.
	Teams []int
	// Sight is each seat's radius at first. It may be infinite.
	Sight float64
	// Rewind is the most ticks that Rewind goes back.
	Rewind float64
	// Announce is given an encoded event, and who is to get it.
	Announce func(message []byte, to func(seat int) bool)
	// Warn is told once of each value that could not travel as it was.
	Warn func(error)
}

// World is one room's entities.
type World struct {
	Source *replica.Source
	// Fog, if set, says whether an entity within a seat's sight is hidden all the same.
	Fog func(seat int, id uint32) bool
	// Ranks is nil until the game ends the match.
	Ranks []int
	// Closed says that the game wants no new player in a leaver's seat.
	Closed bool
	// Rand is the game's generator. Players see some of what it draws, and must not be able to work out the rest.
	Rand rand.ChaCha8
	// Overhear, if set, is shown each event too.
	Overhear func(layout *schema.Layout, data []byte, to func(seat int) bool)

	config Config
	byID   map[uint32]*entity
	all    []*entity   // by rising id, with those removed in this tick
	byKind [][]*entity // the same
	lastID uint32
	weight int
	// regrouped says that an entity has come, gone or changed hands since the last commit.
	regrouped bool
	// horizon is the tick beyond which Rewind does not go.
	horizon uint32
	row     schema.Row // scratch, like the next
	outline Outline
	warned  []string

	sight
}

type entity struct {
	replica.Entity
	pointer any // to the game's struct
	value   reflect.Value
	owner   int
	jumps   uint32
	removed bool
	entered bool // into the space
}

// New makes an empty world at tick 0.
func New(config Config) *World {
	w := &World{Source: replica.NewSource(config.Rate), config: config, byID: map[uint32]*entity{}}
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], config.Seed)
	w.Rand.Seed(seed)
	w.byKind = make([][]*entity, len(config.Schema.Entities))
	w.eyes = make([]eye, len(config.Teams))
	for seat := range w.eyes {
		w.SetSight(seat, config.Sight)
	}
	return w
}

func (w *World) kind(of reflect.Type) int {
	kind := w.config.Schema.Entities.Find(of)
	if kind < 0 {
		panic(fmt.Sprintf("%v is not an entity; register it with game.Spawns[%[1]v]()", of))
	}
	return kind
}

// Spawn adds the struct behind a pointer. The first entity with a position that a seat owns becomes its avatar.
func (w *World) Spawn(pointer any, owner int) uint32 {
	value := reflect.ValueOf(pointer).Elem()
	kind := w.kind(value.Type())
	layout := w.config.Schema.Entities[kind]
	if w.weight += replica.Weight(layout); w.weight > replica.MaxState {
		panic(fmt.Sprintf("one more %s is over a room's limit of %d entities or %d MiB of synced fields",
			layout.Name, replica.MaxState/replica.MinEntityWords, replica.MaxState>>18))
	}
	w.lastID++
	e := &entity{Entity: replica.NewEntity(w.lastID, kind, layout), pointer: pointer, value: value, owner: replica.Nobody}
	w.add(e)
	w.SetOwner(e.ID, owner)
	return e.ID
}

func (w *World) add(e *entity) {
	w.byID[e.ID], w.all, w.byKind[e.Kind] = e, append(w.all, e), append(w.byKind[e.Kind], e)
}

// Remove takes an entity out, unless it is gone already.
func (w *World) Remove(id uint32) {
	e := w.byID[id]
	if e == nil {
		return
	}
	for seat := range w.eyes {
		if w.eyes[seat].avatar == e {
			w.dropAvatar(seat)
		}
	}
	delete(w.byID, id)
	e.removed, w.regrouped, w.weight = true, true, w.weight-replica.Weight(e.Layout)
}

// Get returns the pointer to an entity's struct, or nil.
func (w *World) Get(id uint32) any {
	if e := w.byID[id]; e != nil {
		return e.pointer
	}
	return nil
}

// Each yields the entities of one type by rising id, and none that is spawned meanwhile.
func (w *World) Each(of reflect.Type, yield func(id uint32, pointer any) bool) {
	for _, e := range w.byKind[w.kind(of)] {
		if !e.removed && !yield(e.ID, e.pointer) {
			return
		}
	}
}

// Owner returns an entity's seat, or replica.Nobody.
func (w *World) Owner(id uint32) int {
	if e := w.byID[id]; e != nil {
		return e.owner
	}
	return replica.Nobody
}

// SetOwner gives an entity to a seat and its team, or to nobody.
func (w *World) SetOwner(id uint32, seat int) {
	team := replica.Nobody
	if seat != replica.Nobody {
		w.eye(seat)
		team = w.config.Teams[seat]
	}
	if e := w.byID[id]; e != nil {
		w.passAvatar(e, seat)
		e.owner, e.Team, w.regrouped = seat, team, true
	}
}

// SetTeam says which team sees an entity's team fields.
func (w *World) SetTeam(id uint32, team int) {
	if e := w.byID[id]; e != nil {
		e.Team = team
	}
}

// Teleport keeps clients from interpolating an entity's change in this tick.
func (w *World) Teleport(id uint32) {
	if e := w.byID[id]; e != nil {
		e.jumps++
	}
}

// Emit announces an event of this tick.
func (w *World) Emit(event any, to func(seat int) bool) {
	value := reflect.Indirect(reflect.ValueOf(event))
	kind := -1
	if value.IsValid() {
		kind = w.config.Schema.Events.Find(value.Type())
	}
	if kind < 0 {
		panic(fmt.Sprintf("%T is not an event; register it with game.Emits", event))
	}
	data, err := w.config.Schema.Events[kind].Encode(value)
	if w.Warn(err); w.Overhear != nil {
		w.Overhear(w.config.Schema.Events[kind], data, to)
	}
	w.config.Announce(wire.Announcement{Tick: w.Source.Tick() + 1, Kind: kind, Data: data}.Append(nil), to)
}

// Rewind fills a struct with an entity as it was at the moment that a seat last acted on.
func (w *World) Rewind(seat int, id uint32, into any) bool {
	e, value, now := w.byID[id], reflect.ValueOf(into).Elem(), float64(w.Source.Tick())
	if e == nil || e.value.Type() != value.Type() {
		return false
	}
	blend, ok := e.At(min(max(w.eye(seat).seen.Ticks(), now-w.config.Rewind, float64(w.horizon)), now))
	if ok {
		e.Layout.Unpack(value, blend)
	}
	return ok
}

// ForgetPast keeps Rewind from going back beyond the committed tick.
func (w *World) ForgetPast() { w.horizon = w.Source.Tick() }

// Acts notes which moment a seat was looking at, for Rewind.
func (w *World) Acts(seat int, seen replica.Moment) { w.eyes[seat].seen = seen }

// Commit ends a tick: it finds what changed, for all viewers at once.
func (w *World) Commit() {
	w.Source.Advance()
	w.settle()
}

func (w *World) settle() {
	if w.regrouped {
		w.regroup()
	}
	for _, e := range w.all {
		if w.Source.Set(&e.Entity, w.pack(e)) && e.entered {
			w.move(e)
		}
	}
	w.commitSight()
}

func (w *World) pack(e *entity) schema.Row {
	w.row = slices.Grow(w.row[:0], e.Layout.Words())[:e.Layout.Words()]
	w.row[0] = replica.Lead(e.owner, e.jumps)
	w.Warn(e.Layout.Pack(w.row, e.value))
	return w.row
}

// Warn passes on one of the game's small mistakes, unless err is nil or a repeat.
func (w *World) Warn(err error) {
	if err != nil && len(w.warned) < maxWarnings && !slices.Contains(w.warned, err.Error()) {
		w.warned = append(w.warned, err.Error())
		w.config.Warn(err)
	}
}

// Schema returns the game's types.
func (w *World) Schema() *schema.Schema { return w.config.Schema }
