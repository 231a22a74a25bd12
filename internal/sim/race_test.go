//go:build race

package sim

// The race detector slows SQLite some twentyfold, and one thread gives it nothing to find.
const defaultSeeds, raceDetector = 20, true
