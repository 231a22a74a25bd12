package rules

import (
	_ "embed"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/examples/arena/internal/wisp"
	"github.com/skirmish/skirmish/kit/bt"
	"github.com/skirmish/skirmish/kit/policy"
)

//go:embed monsters.xml
var monstersXML string

type mind = bt.Context[*monster]

var preyPort = bt.Input[*hero]("prey", "the hero that Spot found")

// leaves are the words that monsters.xml is written in.
var leaves = bt.NewRegistry(
	bt.Condition("Spot", spot, bt.Output[*hero]("prey", "the nearest hero that the monster perceives")),
	bt.Condition("Strayed", strayed, bt.Input[float64]("beyond", "metres from home")),
	bt.Action("Chase", chase, preyPort, bt.Input[float64]("speed", "metres a second"), bt.Input[float64]("until", "metres from the prey")),
	bt.Action("Attack", attack, preyPort, bt.Input[float64]("reach", "in metres"), bt.Input[int]("damage", "in health")),
	bt.Action("GoHome", goHome, bt.Input[float64]("speed", "metres a second")),
	bt.Action("Rest", rest),
	policy.SteerLeaf("Dance", wisp.Trained, watch, dance, preyPort),
)

func compileTree(name string) *bt.Tree[*monster] {
	return must(leaves.Compile(must(bt.Parse(monstersXML)), name))
}

// port reads an input that the tree always sets.
func port[T any](c *mind, name string) T {
	value, _ := bt.In[T](c, name)
	return value
}

func spot(c *mind) bool {
	prey := c.Self.nearestPrey()
	if c.Self.Angry = prey != nil; prey != nil {
		bt.Out(c, "prey", prey)
	}
	return prey != nil
}

func strayed(c *mind) bool { return c.Self.Pos.Dist(c.Self.home) > port[float64](c, "beyond") }

func chase(c *mind) bt.Status {
	return c.Self.walk(port[*hero](c, "prey").Pos, port[float64](c, "speed"), port[float64](c, "until"))
}

func attack(c *mind) bt.Status {
	m, prey := c.Self, port[*hero](c, "prey")
	if m.Pos.Dist(prey.Pos) <= port[float64](c, "reach") {
		m.arena.strike(blow{from: &m.fighter, to: &prey.fighter, damage: port[int](c, "damage"), direct: true})
		return bt.Success
	}
	return bt.Failure
}

func goHome(c *mind) bt.Status {
	c.Self.Angry, c.Self.velocity = false, geo.Vec{}
	return c.Self.walk(c.Self.home, port[float64](c, "speed"), 0.5)
}

func rest(c *mind) bt.Status {
	if m := c.Self; m.alive() { // thorns may have killed it earlier in this tick
		m.Health = min(m.Health+1, m.MaxHealth)
		m.setSenses(calmSenses)
	}
	return bt.Success
}

func (m *monster) walk(to geo.Vec, speed, until float64) bt.Status {
	if m.Pos.Dist(to) <= until {
		return bt.Success
	}
	direction := m.Pos.Towards(to)
	m.Aim, m.Pos = direction.Angle(), m.arena.ground.free(m.Pos.Add(direction.Scale(speed*tickSeconds)))
	return bt.Running
}

func encounter(c *mind) wisp.Encounter {
	m, prey := c.Self, port[*hero](c, "prey")
	return wisp.Encounter{Pos: m.Pos, Velocity: m.velocity, Home: m.home, Hero: prey.Pos, HeroAim: prey.Aim}
}

func watch(c *mind, observation []float32) { encounter(c).Observe(observation) }

func dance(c *mind, thrust []float32) bt.Status {
	m, after := c.Self, encounter(c).Fly(thrust, tickSeconds)
	m.Pos, m.velocity, m.Aim = m.arena.ground.free(after.Pos), after.Velocity, after.Pos.Towards(after.Hero).Angle()
	return bt.Running
}
