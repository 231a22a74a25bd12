// Package kit measures the gameplay kit beside its peers.
package kit

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/skirmish/skirmish/bench/report"
)

// rounds is how often each contender is timed. They take turns, and each one's
// fastest round counts, since other users of the machine can only add time.
const rounds = 9

// Run prints every measurement of the kit.
func Run(r *report.Report) error {
	for _, part := range []func(*report.Report) error{wordFilter, areaOfInterest, sampling, publishing} {
		if err := part(r); err != nil {
			return err
		}
	}
	return nil
}

// race returns each contender's nanoseconds for one of the operations that a call makes.
func race(operations int, contenders ...func()) []float64 {
	times := make([][]float64, len(contenders))
	runtime.GC()
	for range rounds {
		for i, contender := range contenders {
			times[i] = append(times[i], timed(contender)/float64(operations))
		}
	}
	fastest := make([]float64, len(contenders))
	for i := range times {
		fastest[i] = slices.Min(times[i])
	}
	return fastest
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return float64(time.Since(start))
}

func ns(nanoseconds float64) string { return fmt.Sprintf("%.1f ns", nanoseconds) }
func ms(nanoseconds float64) string { return fmt.Sprintf("%.3f ms", nanoseconds/1e6) }
