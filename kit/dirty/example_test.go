package dirty_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/skirmish/skirmish/kit/dirty"
)

func ExampleMask() {
	const health, mana = 0, 1
	hero := struct {
		health, mana int
		changed      dirty.Mask
	}{health: 100, mana: 50}
	dirty.Assign(&hero.changed, health, &hero.health, 100)
	dirty.Assign(&hero.changed, mana, &hero.mana, 35)
	fmt.Println(slices.Collect(hero.changed.All()))
	// Output: [1]
}

func ExampleTracker() {
	type Hero struct{ Level, MaxHP, Gold int }
	tracker, err := dirty.NewTracker[string, Hero]()
	if err != nil {
		log.Fatal(err)
	}
	hero := Hero{Level: 1, MaxHP: 100}
	_ = tracker.Reset("ann", hero) // numbers always encode
	hero.Level, hero.MaxHP = 2, 120
	_ = tracker.Put("ann", hero)

	names := tracker.Fields()
	for key, fields := range tracker.Changes() {
		for field := range fields.All() {
			fmt.Println(key, names[field])
		}
	}
	// Output:
	// ann level
	// ann max_hp
}
