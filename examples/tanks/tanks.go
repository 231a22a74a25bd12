// Package tanks is a duel in verified lockstep, written on the public API alone.
// Two tanks drive among walls, shoot, and race for pickups. The last one left wins,
// or the healthier one after 90 seconds.
//
// Lengths are in tiles and times in frames. The state has a fixed size and no
// pointers, which makes copies and snapshots one line each.
package tanks

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/fixed"
)

// Game is the definition to pass to skirmish.Main. The bot drives for a player who is away,
// and meets one who finds no opponent.
var Game = game.Lockstep("tanks", New, game.FrameRate(second), game.StandIn(0), game.BotFill(5*time.Second), game.Pages(pages))

// What a display needs to know of the rules.
const (
	MaxHealth = 8
	TimeLimit = 90 * second
	Radius    = 2 * fixed.One / 5 // of a tank
)

const (
	second      = 15
	tankSpeed   = fixed.One / 5
	shotStride  = fixed.One / 3 // a shot takes two a frame, so that it skips no wall or tank
	shotLife    = 2 * second
	reloadTime  = 12
	rapidReload = 5
	rapidTime   = 6 * second
	pickupEvery = 5 * second
)

// Input is a player's controls. They hold until the next input, so send one when they change.
type Input struct {
	// X and Y give the direction to drive in; both zero is a halt.
	X, Y int8
	Aim  fixed.Angle
	Fire bool
}

// World is the whole game.
type World struct {
	Frame  int32
	Rand   fixed.Rand
	Tanks  [2]Tank // by seat
	Pickup Pickup
}

// Tank is one player.
type Tank struct {
	Controls Input
	Pos      fixed.Vec
	Team     uint8
	Health   uint8
	Reload   uint8 // frames until it can fire
	Rapid    uint8 // frames of rapid fire left
	Shots    [shotLife / rapidReload]Shot
}

// Shot is in flight while its Life is above zero.
type Shot struct {
	Pos  fixed.Vec
	Aim  fixed.Angle
	Life uint8
}

// Pickup goes to the nearer tank that touches it.
type Pickup struct {
	Kind PickupKind
	Pos  fixed.Vec
}

// PickupKind is what a Pickup gives.
type PickupKind uint8

// The kinds of pickup.
const (
	NoPickup PickupKind = iota
	Repair
	RapidFire
)

// New starts a match.
func New(match game.Match) *World {
	if len(match.Seats) != 2 || match.Teams != 2 {
		panic(fmt.Sprintf("tanks is a duel, but its queue seats %d players in %d teams", len(match.Seats), match.Teams))
	}
	w := &World{Rand: fixed.NewRand(match.Seed)}
	for seat, s := range match.Seats {
		w.Tanks[seat] = Tank{Controls: Input{Aim: fixed.Angle(seat) * fixed.HalfTurn}, Pos: starts[seat].centre(), Team: uint8(s.Team), Health: MaxHealth}
	}
	return w
}

// Step plays one frame. Both tanks take each phase together, so neither seat is favoured.
func (w *World) Step(frame game.Frame[Input]) {
	w.Frame++
	var tapped [2]bool // a tap that begins and ends within one frame still fires
	for seat, in := range frame.Inputs() {
		w.Tanks[seat].Controls, tapped[seat] = in, tapped[seat] || in.Fire
	}
	before := [2]fixed.Vec{w.Tanks[0].Pos, w.Tanks[1].Pos}
	for seat := range w.Tanks {
		w.Tanks[seat].drive(before[1-seat])
		w.Tanks[seat].fire(tapped[seat])
	}
	for seat := range w.Tanks {
		for i := range w.Tanks[seat].Shots {
			w.Tanks[seat].Shots[i].fly(&w.Tanks[1-seat])
		}
	}
	w.collect()
	if w.Frame%pickupEvery == 0 {
		w.Pickup.Kind = Repair + PickupKind(w.Rand.IntN(2))
		w.Pickup.Pos = depots[w.Rand.IntN(len(depots))].centre()
	}
}

// drive moves along each axis apart, so that a tank slides along what it meets.
func (t *Tank) drive(other fixed.Vec) {
	move := fixed.V(int(t.Controls.X), int(t.Controls.Y)).Normalize().Mul(tankSpeed)
	for _, step := range [2]fixed.Vec{{X: move.X}, {Y: move.Y}} {
		to := t.Pos.Add(step)
		if fits(to) && to.Dist(other) >= min(2*Radius, t.Pos.Dist(other)) {
			t.Pos = to
		}
	}
}

func (t *Tank) fire(tapped bool) {
	t.Reload, t.Rapid = max(t.Reload, 1)-1, max(t.Rapid, 1)-1
	if t.Reload > 0 || !t.Controls.Fire && !tapped {
		return
	}
	if t.Reload = reloadTime; t.Rapid > 0 {
		t.Reload = rapidReload
	}
	for i := range t.Shots {
		if t.Shots[i].Life == 0 {
			t.Shots[i] = Shot{Pos: t.Pos, Aim: t.Controls.Aim, Life: shotLife}
			return
		}
	}
}

func (s *Shot) fly(enemy *Tank) {
	if s.Life == 0 {
		return
	}
	s.Life--
	stride := s.Aim.Vec().Mul(shotStride)
	for range 2 {
		s.Pos = s.Pos.Add(stride)
		hit := s.Pos.Dist(enemy.Pos) < Radius
		if hit {
			enemy.Health = max(enemy.Health, 1) - 1
		}
		if hit || tileAt(s.Pos).wall() {
			s.Life = 0
			return
		}
	}
}

func (w *World) collect() {
	for seat := range w.Tanks {
		t := &w.Tanks[seat]
		if w.Pickup.Kind == NoPickup || t.Health == 0 || t.Pos.Dist(w.Pickup.Pos) >= min(2*Radius, w.Tanks[1-seat].Pos.Dist(w.Pickup.Pos)) {
			continue
		}
		if w.Pickup.Kind == Repair {
			t.Health = min(t.Health+2, MaxHealth)
		} else {
			t.Rapid = rapidTime
		}
		w.Pickup = Pickup{}
	}
}

// Ranks is nil until a tank is destroyed or the time is up.
func (w *World) Ranks() []int {
	if w.Tanks[0].Health > 0 && w.Tanks[1].Health > 0 && w.Frame < TimeLimit {
		return nil
	}
	ranks := []int{1, 1}
	for seat, t := range w.Tanks {
		if t.Health < w.Tanks[1-seat].Health {
			ranks[t.Team] = 2
		}
	}
	return ranks
}

// Stats is how a tank did. It reaches the players and the lobby with the result.
type Stats struct {
	Health   int  `json:"health"`
	Seconds  int  `json:"seconds"`
	Knockout bool `json:"knockout"` // whether it destroyed the other
}

// Report returns a seat's Stats.
func (w *World) Report(seat int) any {
	return Stats{Health: int(w.Tanks[seat].Health), Seconds: int(w.Frame / second), Knockout: w.Tanks[1-seat].Health == 0}
}

// Checksum hashes the snapshot, so no field can be forgotten.
func (w *World) Checksum() uint32 {
	var buffer [256]byte
	state, _ := binary.Append(buffer[:0], binary.BigEndian, w) // every field has a fixed size
	var h fixed.Hash
	h.Bytes(state)
	return h.Sum()
}

// Snapshot writes the fields in order, big-endian.
func (w *World) Snapshot() ([]byte, error) { return binary.Append(nil, binary.BigEndian, w) }

// Restore reads a Snapshot.
func (w *World) Restore(snapshot []byte) error {
	_, err := binary.Decode(snapshot, binary.BigEndian, w)
	return err
}

// Clone returns a copy.
func (w *World) Clone() *World { return new(*w) }
