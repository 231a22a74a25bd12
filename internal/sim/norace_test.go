//go:build !race

package sim

const defaultSeeds, raceDetector = enoughSeeds, false
