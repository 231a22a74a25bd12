package rules

import (
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// Input is a player's controls, sent every tick.
type Input struct {
	Move geo.Vec `sync:"min=-1,max=1,step=0.0625"`
	Aim  float64 `sync:"angle,bits=8"`
}

// Commands go up reliably, and each is accepted or rejected.
type (
	// Cast uses a skill. For a Shot the target only gives the direction; otherwise it must be in range.
	Cast struct {
		Slot   int     `sync:"min=0,max=2"`
		Target geo.Vec `sync:"step=0.015625"`
	}

	// Rally calls the team to a spot. Bots come too.
	Rally struct {
		Target geo.Vec `sync:"step=0.25"`
	}
)

// Events come down reliably.
type (
	// Started tells those who see a hero that its Cast was accepted.
	Started struct {
		Hero   game.ID
		Slot   int
		Target geo.Vec `sync:"step=0.03125"`
	}

	// Landed follows Started after the windup, unless a stun or death came first.
	// From and To are the ends of the shot, the throw or the leap.
	Landed struct {
		Hero     game.ID
		Slot     int
		From, To geo.Vec `sync:"step=0.03125"`
	}

	// Hit tells those who see a hero or a monster of its damage, or below zero of its healing.
	Hit struct {
		Target, By game.ID
		Pos        geo.Vec `sync:"step=0.03125"`
		Damage     int
		Fatal      bool
	}

	// Killed tells everyone of a hero's death, by seat. Killer is -1 for a monster.
	Killed struct{ Killer, Victim int }

	// Captured tells everyone that a team took a shrine.
	Captured struct {
		Shrine game.ID
		Team   int
	}

	// Looted tells those who see a hero what it picked up.
	Looted struct {
		Hero game.ID
		Kind string `sync:"len=8"`
	}

	// Rallied passes a Rally on to the team.
	Rallied struct {
		Seat   int
		Target geo.Vec `sync:"step=0.25"`
	}
)
