package ai

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/bt"
)

const frame = 50 * time.Millisecond

type monster struct {
	health, visits int
}

func healthyMonsters() []*monster {
	monsters, _ := populate(func(int) *monster { return &monster{health: 100} })
	return monsters
}

//go:noinline
func alive(m *monster) bool { m.visits++; return m.health > 0 }

//go:noinline
func flee(m *monster) bool { m.visits++; return m.health < 10 }

//go:noinline
func patrol(m *monster) bool { m.visits++; return m.health >= 10 }

// plainLeaves is how many leaves a tick visits. With five sequences and the fallback, they make 20 nodes.
const plainLeaves = 14

// think is the tree as plain Go. Each of the first four sequences passes two conditions, then fails at its action.
//
//nolint:staticcheck // the calls repeat on purpose: each is a leaf
func think(m *monster) bool {
	return alive(m) && alive(m) && flee(m) ||
		alive(m) && alive(m) && flee(m) ||
		alive(m) && alive(m) && flee(m) ||
		alive(m) && alive(m) && flee(m) ||
		alive(m) && patrol(m)
}

func statusOf(ok bool) bt.Status {
	if ok {
		return bt.Success
	}
	return bt.Failure
}

func measureTree(r *report.Report) error {
	yes := bt.Condition("Alive", func(c *bt.Context[*monster]) bool { return alive(c.Self) }).Node()
	fleeing := bt.Action("Flee", func(c *bt.Context[*monster]) bt.Status { return statusOf(flee(c.Self)) }).Node()
	patrolling := bt.Action("Patrol", func(c *bt.Context[*monster]) bt.Status { return statusOf(patrol(c.Self)) }).Node()
	failing := bt.Sequence(yes, yes, fleeing)
	tree, err := bt.Build[*monster](bt.Fallback(failing, failing, failing, failing, bt.Sequence(yes, patrolling)))
	if err != nil {
		return err
	}
	monsters := healthyMonsters()
	brains, bytes := populate(func(i int) *bt.Agent[*monster] { return tree.NewAgent(monsters[i], nil) })

	costs, err := race(agents, func() error {
		for _, brain := range brains {
			if status, err := brain.Tick(frame); err != nil || status != bt.Success {
				return fmt.Errorf("the tree gave %v: %w", status, err)
			}
		}
		return nil
	}, func() error {
		for _, m := range monsters {
			if !think(m) {
				return fmt.Errorf("plain Go failed for %+v", m)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if got, want := monsters[0].visits, 2*rounds*plainLeaves; got != want {
		return fmt.Errorf("%d leaves were visited, not %d", got, want)
	}
	r.Table(fmt.Sprintf("Behaviour tree: 20 nodes, all visited; %d agents of %.0f bytes each", agents, bytes),
		[]string{"", "ns a tick", "allocations"}, costs[0].row("kit/bt"), costs[1].row("plain Go"))
	r.Ratio("bt_tick", costs[0].nanos, costs[1].nanos, 10)
	r.Figure("bt_bytes_per_agent", bytes)
	r.Figure("bt_allocs_per_tick", costs[0].allocations)
	return nil
}
