// Package aim follows a target about as a person does: late, and with an unsteady hand.
// With lag compensation, a bot that aimed at what it sees would never miss.
package aim

import (
	"math/rand/v2"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
)

const (
	reaction = 5    // ticks
	tremor   = 0.05 // the standard deviation of the angle, in radians
)

// Hand tracks one target. The zero value has seen nothing.
type Hand struct {
	trail [reaction + 2]geo.Vec // oldest first
	seen  int
}

// Follow is told where the target is in each tick. It returns where it would be had it kept its course
// during the reaction time, so a straight run is hit and a swerve is not. It is not ready until it has reacted.
func (h *Hand) Follow(from, target geo.Vec, rng *rand.Rand) (at geo.Vec, ready bool) {
	copy(h.trail[:], h.trail[1:])
	h.trail[len(h.trail)-1] = target
	if h.seen++; h.seen < len(h.trail) {
		return target, false
	}
	at = h.trail[1].Add(h.trail[1].Sub(h.trail[0]).Scale(reaction))
	return at.Add(at.Sub(from).Side().Scale(tremor * rng.NormFloat64())), true
}
