package fsm_test

import (
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/kit/fsm"
)

// A hero casts a spell that takes a second, unless a stun interrupts it.
func Example() {
	type (
		State   string
		Event   string
		Hero    struct{ Mana int }
		Machine = fsm.Machine[State, Event, *Hero]
	)
	b := fsm.New[State, Event, *Hero]("idle")
	spell := fsm.NewData[string](b.State("casting"))

	b.State("idle").On("cast", "casting").
		If("has mana", func(m *Machine) bool { return m.Self.Mana >= 10 }).
		Do(func(m *Machine) { m.Self.Mana -= 10; *spell.Of(m) = m.Payload().(string) })
	b.State("casting").
		OnExit(func(m *Machine) { fmt.Println(*spell.Of(m), "ends after", m.Elapsed()) }).
		After(time.Second, "idle")
	b.FromAny("stun", "stunned")
	b.State("stunned").After(2*time.Second, "idle")
	heroes, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}

	m, _ := heroes.Start(&Hero{Mana: 15})
	fmt.Println(m.FireWith("cast", "fireball"))
	_ = m.Update(400 * time.Millisecond)
	_, _ = m.Fire("stun")
	_ = m.Update(2 * time.Second)
	fmt.Println(m.State(), m.Can("cast"))
	fmt.Print(heroes.Mermaid())
	// Output:
	// true <nil>
	// fireball ends after 400ms
	// idle false
	// stateDiagram-v2
	//     state "idle" as s0
	//     state "casting" as s1
	//     state "stunned" as s2
	//     [*] --> s0
	//     s0 --> s1: cast if has mana
	//     s1 --> s0: after 1s
	//     s2 --> s0: after 2s
	//     state "any state" as any
	//     any --> s2: stun
}
