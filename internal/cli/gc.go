package cli

import (
	"os"
	"runtime/debug"
)

// How far the heap may outgrow what is live, in percent. Go's default is 100.
const (
	// nodeGC is low: rooms keep much and throw little away, so collecting often is cheap.
	nodeGC = 50
	// lobbyGC is high: requests leave much garbage and keep little.
	lobbyGC = 200
)

// paceGC applies one of those unless GOGC is set, and returns what undoes it.
func paceGC(percent int) (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}
