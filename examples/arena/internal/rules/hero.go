package rules

import (
	"math"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/event"
	"github.com/skirmish/skirmish/kit/fsm"
)

const (
	respawnTime = 5 * time.Second
	fullEnergy  = 100
	energyRate  = 13 // a second
	// A hero mends in its base, and anywhere once it has been out of the fight for restAfter.
	restAfter = 4.0
	mendRate  = 2 // health a tick
)

// hero is a Hero, with what stays on the node.
type hero struct {
	*Hero
	fighter
	arena   *Arena
	seat    int
	class   *Class
	player  *Player
	machine *machine
	fury    *event.Scope // nil unless Furious
	record
}

// record is the part of a hero that is plain data. Whatever is added here is saved with the match.
type record struct {
	stats     Statistics
	cast      Cast    // the latest
	stunFor   float64 // the latest
	foughtAt  float64
	calmAt    float64
	ralliesAt float64
	phoenixAt float64
}

type (
	trigger string
	machine = fsm.Machine[State, trigger, *hero]
)

const (
	casts     trigger = "cast"
	isStunned trigger = "stun"
	isSlain   trigger = "die"
)

// heroStates is shared by all heroes. A stun or a death in Casting loses the skill, by leaving before the timeout.
var heroStates = func() *fsm.Definition[State, trigger, *hero] {
	b := fsm.New[State, trigger, *hero](Ready)
	land := func(m *machine) { m.Self.land() }

	// A skill without a windup lands while its command is handled, which is the moment that Rewind goes back from.
	b.State(Ready).Handle(casts, land).If("no windup", func(m *machine) bool { return m.Self.skill().Windup == 0 })
	b.State(Ready).On(casts, Casting)
	b.State(Casting).AfterFunc(func(m *machine) time.Duration { return duration(m.Self.skill().Windup) }, Ready).Do(land)

	b.FromAny(isStunned, Stunned, Dead)
	b.State(Stunned).AfterFunc(func(m *machine) time.Duration { return duration(m.Self.stunFor) }, Ready)

	b.FromAny(isSlain, Dead).Do(func(m *machine) { m.Self.fall() })
	b.State(Dead).After(respawnTime, Ready).Do(func(m *machine) { m.Self.rise() })

	b.OnChange(func(m *machine, _, to State) { m.Self.State = to })
	return must(b.Build())
}()

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func (a *Arena) addHero(seat int) {
	team := a.Seats[seat].Team
	choice, err := readLoadout(a.Seats[seat], placeInTeam(a.Seats, seat))
	classID, class := a.findClass(choice.Class)

	h := &hero{arena: a, seat: seat, class: class, record: record{stats: Statistics{Class: choice.Class, Perk: choice.Perk}}}
	id, entity := game.Spawn(a.World, seat, Hero{Team: team, Class: classID, State: Ready, MaxHealth: class.Health})
	h.Hero, h.fighter = entity, fighter{id: id, team: team, pos: &entity.Pos, health: &entity.Health, full: class.Health, hero: h}
	_, h.player = game.Spawn(a.World, seat, Player{Seat: seat, Team: team, Class: classID, Perk: choice.Perk})
	if err != nil {
		h.player.Notice = err.Error()
	}
	h.machine = must(heroStates.Start(h))
	h.rise()
	perks[choice.Perk].equip(h)
	a.heroes = append(a.heroes, h)
	a.enlist(&h.fighter)
}

func placeInTeam(seats []game.Seat, seat int) (nth int) {
	for _, other := range seats[:seat] {
		if other.Team == seats[seat].Team {
			nth++
		}
	}
	return nth
}

func (a *Arena) findClass(name string) (game.ID, *Class) {
	for id, class := range game.All[Class](a) {
		if class.Name == name {
			return id, class
		}
	}
	panic("there is no class " + name)
}

func (h *hero) update() {
	a := h.arena
	check(h.machine.Update(tick))
	h.Energy = min(h.Energy+energyRate*tickSeconds, fullEnergy)
	if h.alive() && (h.atHome() || a.now() > h.foughtAt+restAfter) {
		h.Health = min(h.Health+mendRate, h.MaxHealth)
	}
	if h.Speed = h.class.Speed * (1 - a.slowness(h)); h.State == Stunned || h.State == Dead {
		h.Speed = 0
	}
	if a.now() >= h.calmAt {
		h.calm()
	}
	h.Hidden = h.inBush() && a.now() > h.foughtAt+revealTime
	h.player.Pos = h.Pos
}

func (h *hero) atHome() bool { return h.arena.ground.Bases[h.Team].Has(h.Pos) }

func (h *hero) stun(seconds float64) {
	h.stunFor, h.Speed = seconds, 0
	must(h.machine.Fire(isStunned))
}

func (h *hero) fall() {
	h.Speed, h.player.RespawnAt = 0, h.arena.now()+respawnTime.Seconds()
	h.calm()
}

func (h *hero) rise() {
	a := h.arena
	base := a.ground.Bases[h.Team]
	angle := 1.25*float64(placeInTeam(a.Seats, h.seat)) + math.Pi*float64(h.Team) // a ring, alike for both teams
	h.Pos = base.Pos.Add(geo.Heading(angle).Scale(base.Radius / 2))
	h.Health, h.Energy, h.Speed, h.player.RespawnAt = h.MaxHealth, fullEnergy, h.class.Speed, 0
	a.Teleport(h.id)
}
