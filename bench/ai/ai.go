// Package ai measures the state machines, behaviour trees and policies of the kit.
package ai

import (
	"fmt"
	"runtime"
	"time"

	"github.com/skirmish/skirmish/bench/gauge"
	"github.com/skirmish/skirmish/bench/report"
)

const (
	agents = 10_000
	// Contenders take turns for this many rounds, so that a busy moment hits all of them.
	rounds = 41
)

// Run measures all three packages.
func Run(r *report.Report) error {
	for _, measure := range []func(*report.Report) error{measureTree, measureMachine, measurePolicy} {
		if err := measure(r); err != nil {
			return err
		}
	}
	return nil
}

// cost is that of one operation.
type cost struct{ nanos, allocations float64 }

func (c cost) row(name string) []string {
	return []string{name, fmt.Sprintf("%.1f", c.nanos), fmt.Sprintf("%.3g", c.allocations)}
}

// race returns the median cost of each contender, whose every call does so many operations.
func race(operations int, contenders ...func() error) ([]cost, error) {
	nanos, allocations := make([][]float64, len(contenders)), make([][]float64, len(contenders))
	var before, after runtime.MemStats
	for range rounds {
		for i, contender := range contenders {
			runtime.GC() // nobody pays for another's garbage
			runtime.ReadMemStats(&before)
			start := time.Now()
			err := contender()
			took := time.Since(start)
			runtime.ReadMemStats(&after)
			if err != nil {
				return nil, err
			}
			nanos[i] = append(nanos[i], float64(took)/float64(operations))
			allocations[i] = append(allocations[i], float64(after.Mallocs-before.Mallocs)/float64(operations))
		}
	}
	costs := make([]cost, len(contenders))
	for i := range costs {
		costs[i] = cost{gauge.Median(nanos[i]), gauge.Median(allocations[i])}
	}
	return costs, nil
}

// populate makes the agents, and returns the live heap that each takes.
func populate[T any](spawn func(i int) *T) (all []*T, bytes float64) {
	all = make([]*T, agents)
	before := gauge.LiveHeap()
	for i := range all {
		all[i] = spawn(i)
	}
	return all, (gauge.LiveHeap() - before) / agents
}
