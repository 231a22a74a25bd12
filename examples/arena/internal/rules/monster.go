package rules

import (
	"cmp"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/alias"
	"github.com/skirmish/skirmish/kit/aoi"
	"github.com/skirmish/skirmish/kit/bt"
	"github.com/skirmish/skirmish/kit/event"
)

const (
	// How far a monster perceives heroes, before and after it is hurt.
	calmSenses, alertSenses = 3.5, 12.0
	monsterRespawn          = 25.0
)

// species is a kind of monster. What it does is in monsters.xml.
type species struct {
	name      string
	maxHealth int
	tree      *bt.Tree[*monster]
	loot      *alias.Table[drop]
}

var (
	wolves = species{"wolf", 80, compileTree("Wolf"), lootTable(drop{"heart", 4}, drop{"fury", 4}, drop{"gem", 2})}
	wisps  = species{"wisp", 60, compileTree("Wisp"), lootTable(drop{"gem", 4}, drop{"fury", 1})}
)

// camp is where one monster lives, and returns some time after each death.
type camp struct {
	*species
	home geo.Vec
}

// monster is a Monster, with what stays on the node.
type monster struct {
	*Monster
	fighter
	camp
	arena     *Arena
	brain     *bt.Agent[*monster]
	velocity  geo.Vec // of a wisp
	returnsAt float64
	noticed   []*fighter // scratch
}

func (a *Arena) addMonster(c camp) {
	m := &monster{arena: a, camp: c}
	m.appear()
	a.monsters = append(a.monsters, m)
	a.enlist(&m.fighter)
	m.setSenses(calmSenses)

	event.Subscribe(&a.bus, func(w wound) {
		if w.to == &m.fighter {
			m.setSenses(alertSenses)
		}
	})
	event.Subscribe(&a.bus, func(d death) {
		if d.to == &m.fighter {
			m.die()
		}
	})
}

func (m *monster) appear() {
	m.embody(game.Spawn(m.arena.World, game.Nobody, Monster{Pos: m.home, Kind: m.name, Health: m.maxHealth, MaxHealth: m.maxHealth}))
}

func (m *monster) embody(id game.ID, entity *Monster) {
	m.Monster, m.fighter = entity, fighter{id: id, team: NoTeam, pos: &entity.Pos, health: &entity.Health, full: m.maxHealth}
	m.brain, m.velocity = m.tree.NewAgent(m, m.arena.Rand), geo.Vec{}
}

func (m *monster) die() {
	a := m.arena
	a.dropLoot(m.loot, m.Pos)
	a.Remove(m.id)
	m.returnsAt = a.now() + monsterRespawn
	m.setSenses(calmSenses)
}

func (m *monster) update() {
	if m.alive() {
		must(m.brain.Tick(tick))
	} else if m.arena.now() >= m.returnsAt {
		m.appear()
	}
}

func (m *monster) setSenses(radius float64) { check(m.arena.senses.SetRadius(&m.fighter, radius)) }

// perceive tells the monsters' senses where everyone is.
func (a *Arena) perceive() {
	a.moves = a.moves[:0]
	for _, f := range a.fighters {
		a.moves = append(a.moves, aoi.Move[*fighter]{ID: f, X: f.pos.X, Y: f.pos.Y})
	}
	check(a.senses.MoveAll(a.moves))
}

// nearestPrey returns the closest hero that the monster perceives, or nil. Bushes fool monsters too.
func (m *monster) nearestPrey() (prey *hero) {
	m.noticed = m.arena.senses.AppendVisible(m.noticed[:0], &m.fighter)
	for _, f := range m.noticed {
		if h := f.hero; h != nil && h.alive() && !h.Hidden && (prey == nil || m.prefers(h, prey)) {
			prey = h
		}
	}
	return prey
}

// prefers breaks a tie by the seat, since the order of the senses is another after a restore.
func (m *monster) prefers(a, b *hero) bool {
	return cmp.Or(cmp.Compare(m.Pos.Dist(a.Pos), m.Pos.Dist(b.Pos)), a.seat-b.seat) < 0
}
