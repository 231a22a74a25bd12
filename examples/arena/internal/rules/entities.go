package rules

import (
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// Everything that a client can see is in this file. Lengths are in metres. Times are in
// seconds, and a field whose name ends in At is a time on the match's clock.

// NoTeam is the team of monsters, and of a shrine that nobody holds.
const NoTeam = -1

// These entities have no position, so they are seen from anywhere.
type (
	// Map is the ground. There is one, and it never changes.
	Map struct {
		Size geo.Vec
		// Body is the radius of every hero and monster.
		Body float64
		// Sight is how far a hero sees.
		Sight float64
		// Bases heal and shield their team.
		Bases [2]geo.Circle
		// Rocks stop walkers and shots.
		Rocks []geo.Circle `sync:"len=32,step=0.25"`
		// Bushes hide heroes from their enemies.
		Bushes []geo.Circle `sync:"len=32,step=0.25"`
	}

	// Class is a kind of hero. It never changes, and tells clients what the node will allow.
	Class struct {
		Name   string `sync:"len=12"`
		Health int
		Speed  float64
		// Skills holds the class's Shot, Field and Leap.
		Skills [3]Skill
	}

	// Score is the race between the teams. There is one.
	Score struct {
		Points [2]int
		Goal   int
		EndsAt float64
	}

	// Shrine earns points for the team that holds it.
	Shrine struct {
		Area geo.Circle
		Team int
		// Lean runs from -1, where team 0 takes the shrine, to 1, where team 1 does.
		Lean      float64 `sync:"step=0.01"`
		Contested bool
	}

	// Player is a seat's row on the scoreboard, and its dot on its team's minimap.
	Player struct {
		Seat, Team    int
		Class         game.ID
		Kills, Deaths int
		Perk          string  `sync:"team,len=12"`
		Pos           geo.Vec `sync:"team,step=0.5"`
		// RespawnAt is zero while the hero lives.
		RespawnAt float64 `sync:"team,snap"`
		// Notice says what was wrong with the ticket's loadout.
		Notice string `sync:"owner,len=96"`
	}
)

// These are seen from nearby.
type (
	// Hero is a seat's avatar.
	Hero struct {
		Pos               geo.Vec `sync:"position,step=0.015625"`
		Aim               float64 `sync:"angle,bits=8"`
		Team              int
		Class             game.ID
		State             State `sync:"len=8"`
		Health, MaxHealth int
		// Speed is what [Move] uses: less in a frost, and zero while stunned or dead.
		Speed   float64 `sync:"snap,step=0.05"`
		Furious bool
		// Hidden heroes are sent only to enemies who nearly touch them.
		Hidden bool `sync:"team"`
		// Energy pays for skills, and refills to 100.
		Energy  float64    `sync:"owner,step=1"`
		ReadyAt [3]float64 `sync:"owner,snap,step=0.01"`
	}

	// Monster belongs to neither team, and drops loot.
	Monster struct {
		Pos               geo.Vec `sync:"position,step=0.03125"`
		Aim               float64 `sync:"angle,bits=6"`
		Kind              string  `sync:"len=8"` // "wolf" or "wisp"
		Health, MaxHealth int
		Angry             bool
	}

	// Zone is what a Field skill leaves on the ground.
	Zone struct {
		Pos    geo.Vec `sync:"position,step=0.03125"`
		Radius float64
		Skill  string `sync:"len=12"` // "fire", "frost" or "spring"
		Team   int
		EndsAt float64
	}

	// Loot goes to the first hero who touches it.
	Loot struct {
		Pos    geo.Vec `sync:"position,step=0.03125"`
		Kind   string  `sync:"len=8"` // "heart", "fury" or "gem"
		EndsAt float64
	}
)

// State is what a hero is doing.
type State string

// The states.
const (
	Ready   State = "ready"
	Casting State = "casting"
	Stunned State = "stunned"
	Dead    State = "dead"
)

// The slots of a class's skills.
const (
	Shot  = iota // hits the first enemy in a line, at once
	Field        // leaves a Zone, which acts over time
	Leap         // moves the hero, over rocks too
)

// Skill is one of a class's three.
type Skill struct {
	Name                   string `sync:"len=12"`
	Range, Radius          float64
	Cost, Cooldown, Windup float64
	// Damage and Heal are for each hit, or for each pulse of a zone.
	Damage, Heal int
	// Lasts is the life of a zone, or the length of a leap's stun.
	Lasts float64
	// Slow is the share of their speed that enemies lose in a zone.
	Slow float64
}
