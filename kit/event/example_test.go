package event_test

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/event"
)

// The events.
type (
	Damaged struct {
		Source, Target *Unit
		Amount         int
	}
	Died      struct{ Unit *Unit }
	PowerUsed struct{ Hero *Unit }
)

// Unit is a hero, or a card in play. The rules below know no card by name.
type Unit struct {
	Name   string
	Health int
	Hero   *Unit
	bus    *event.Bus
	scope  *event.Scope
}

// Card is a name, a health and what it subscribes to when played.
type Card struct {
	Name   string
	Health int
	OnPlay func(self *Unit)
}

func NewHero(bus *event.Bus, name string) *Unit {
	hero := &Unit{Name: name, Health: 30, bus: bus, scope: event.NewScope(bus)}
	hero.Hero = hero
	return hero
}

func (u *Unit) Play(card Card) *Unit {
	played := &Unit{card.Name, card.Health, u.Hero, u.bus, event.NewScope(u.Hero.scope)}
	if card.OnPlay != nil {
		card.OnPlay(played)
	}
	return played
}

func (u *Unit) Hit(target *Unit, amount int) {
	fmt.Printf("%s hits %s for %d\n", u.Name, target.Name, amount)
	wasAlive := target.Health > 0
	target.Health -= amount
	dies := wasAlive && target.Health <= 0
	announce(u, Damaged{u, target, amount})
	if dies {
		fmt.Println(target.Name, "dies")
		target.scope.Close()
		announce(u, Died{target})
	}
}

func announce[E any](by *Unit, e E) {
	if err := event.Publish(by.bus, e); err != nil {
		fmt.Println(err)
	}
}

// The cards. Adding one touches nothing above.
var (
	Whelp = Card{Name: "Whelp", Health: 1}

	Summoner = Card{"Summoner", 2, func(self *Unit) {
		event.Subscribe(self.scope, func(e Damaged) {
			if e.Target == self.Hero {
				fmt.Println("Summoner summons a", self.Play(Whelp).Name)
			}
		})
	}}

	Thornback = Card{"Thornback", 3, func(self *Unit) {
		event.Subscribe(self.scope, func(e Damaged) {
			if e.Target == self {
				self.Hit(e.Source, e.Amount)
			}
		})
	}}

	Scavenger = Card{"Scavenger", 2, func(self *Unit) {
		event.Subscribe(self.scope, func(e Died) {
			if e.Unit.Hero == self.Hero {
				self.Health++
				fmt.Println("Scavenger grows to", self.Health)
			}
		})
	}}

	Oracle = Card{"Oracle", 2, func(self *Unit) {
		event.Subscribe(self.scope, func(e Died) {
			if e.Unit.Hero == self.Hero {
				fmt.Println(self.Hero.Name, "draws a card")
			}
		}, event.Priority(1))
	}}

	DartTrap = Card{"Dart Trap", 0, func(self *Unit) {
		event.Subscribe(self.scope, func(e PowerUsed) {
			if e.Hero != self.Hero {
				self.scope.Close()
				self.Hit(e.Hero, 5)
			}
		})
	}}
)

// A card game whose cards subscribe when played and leave with their scope.
func Example() {
	var bus event.Bus
	mage, rogue := NewHero(&bus, "Mage"), NewHero(&bus, "Rogue")
	summoner, thornback := mage.Play(Summoner), mage.Play(Thornback)
	mage.Play(Scavenger)
	mage.Play(Oracle)
	mage.Play(DartTrap)

	rogue.Hit(mage, 2)
	rogue.Hit(thornback, 1)
	rogue.Hit(summoner, 2)
	rogue.Hit(mage, 2)                // the Summoner is gone
	announce(mage, PowerUsed{mage})   // not the enemy's
	announce(rogue, PowerUsed{rogue}) // springs the trap
	announce(rogue, PowerUsed{rogue}) // only once
	// Output:
	// Rogue hits Mage for 2
	// Summoner summons a Whelp
	// Rogue hits Thornback for 1
	// Thornback hits Rogue for 1
	// Rogue hits Summoner for 2
	// Summoner dies
	// Mage draws a card
	// Scavenger grows to 3
	// Rogue hits Mage for 2
	// Dart Trap hits Rogue for 5
}
