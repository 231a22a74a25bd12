package ai

import (
	"fmt"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/fsm"
)

func measureMachine(r *report.Report) error {
	type machine = fsm.Machine[int, int, *monster]
	const states, next = 4, 0
	visit := func(m *machine) { m.Self.visits++ }
	b := fsm.New[int, int, *monster](0)
	for state := range states {
		b.State(state).OnEnter(visit).OnExit(visit).
			On(next, (state+1)%states).If("alive", func(m *machine) bool { return alive(m.Self) })
	}
	definition, err := b.Build()
	if err != nil {
		return err
	}
	monsters := healthyMonsters()
	machines, bytes := populate(func(i int) *machine {
		m, _ := definition.Start(monsters[i]) // no action fires an event, so nothing can run away
		return m
	})
	costs, err := race(agents, func() error {
		for _, m := range machines {
			if taken, err := m.Fire(next); err != nil || !taken {
				return fmt.Errorf("no transition from state %d: %w", m.State(), err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.Table(fmt.Sprintf("State machine: a guard, an exit and an entry action; %d agents of %.0f bytes each", agents, bytes),
		[]string{"", "ns a transition", "allocations"}, costs[0].row("kit/fsm"))
	r.Figure("fsm_bytes_per_agent", bytes)
	r.Figure("fsm_allocs_per_transition", costs[0].allocations)
	return nil
}
