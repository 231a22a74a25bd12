package rules

import (
	"errors"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

var _ game.Resumable[Saved] = (*Arena)(nil)

// Saved is what lets a match outlive its node, beside the entities, the clock and the generator, which the node saves itself.
type Saved struct {
	heroes   []savedHero
	monsters []savedMonster
	zones    []zone
}

type savedHero struct {
	record
	machine []byte
}

type savedMonster struct {
	entity    *Monster // a dead one's too
	id        game.ID
	brain     []byte
	velocity  geo.Vec
	returnsAt float64
	senses    float64
}

// Snapshot is called about twice a second.
func (a *Arena) Snapshot() (Saved, error) {
	s, prey := Saved{zones: a.zones}, a.prey()
	for _, h := range a.heroes {
		machine, err := h.machine.Snapshot()
		if err != nil {
			return s, err
		}
		s.heroes = append(s.heroes, savedHero{h.record, machine})
	}
	for _, m := range a.monsters {
		brain, err := m.brain.Snapshot(prey...)
		if err != nil {
			return s, err
		}
		_, _, senses, _ := a.senses.Locate(&m.fighter)
		s.monsters = append(s.monsters, savedMonster{m.Monster, m.id, brain, m.velocity, m.returnsAt, senses})
	}
	return s, nil
}

// Restore runs after New, whose heroes and perks are right already. Monsters may have died and returned since.
func (a *Arena) Restore(s Saved) (err error) {
	a.zones = s.zones
	for i, h := range a.heroes {
		if h.Furious {
			h.enrage() // a subscription cannot be saved, only made again
		}
		h.record = s.heroes[i].record
		err = errors.Join(err, h.machine.Restore(s.heroes[i].machine))
	}
	for i, m := range a.monsters {
		was := s.monsters[i]
		m.embody(was.id, was.entity)
		m.velocity, m.returnsAt = was.velocity, was.returnsAt
		m.setSenses(was.senses)
		err = errors.Join(err, m.brain.Restore(was.brain, a.prey()...))
	}
	return err
}

// prey is all that a monster's blackboard may point to.
func (a *Arena) prey() (heroes []any) {
	for _, h := range a.heroes {
		heroes = append(heroes, h)
	}
	return heroes
}
