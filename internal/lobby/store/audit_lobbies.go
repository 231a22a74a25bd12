package store

import (
	"maps"
	"slices"
)

// checkLobbies wants a log with no hole, and for each queue that a lobby has, a matcher that has it.
func (a *auditor) checkLobbies() {
	var first, last, entries int64
	a.each(func(row Scanner) error { return row.Scan(&first, &last, &entries) },
		`SELECT coalesce(min(number), 1), coalesce(max(number), 0), count(*) FROM changes`)
	if entries != last-first+1 {
		a.report("the log of changes runs from %d to %d, and holds %d entries", first, last, entries)
	}
	r := a.roster()
	if a.err != nil {
		return
	}
	candidates := r.candidates()
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		if r.queues[name].Lobby == 0 {
			a.report("queue %q has no matcher, though lobby %d could be it", name, candidates[name][0])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.queues)) {
		switch lease := r.queues[name]; {
		case lease.Lobby != 0 && !slices.Contains(candidates[name], lease.Lobby):
			a.report("queue %q is leased to lobby %d, which is gone, stranded or without its newest settings", name, lease.Lobby)
		case lease.Fence > last:
			a.report("queue %q has fence %d, which the log has yet to give out", name, lease.Fence)
		}
	}
}
