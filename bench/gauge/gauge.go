// Package gauge has the ways of measuring that several benchmarks share.
package gauge

import (
	"cmp"
	"runtime"
	"slices"
)

// Median returns the middle value, or the higher of the two there.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// LiveHeap collects the garbage, and returns the bytes that are left.
func LiveHeap() float64 {
	runtime.GC()
	runtime.GC() // pools empty only at the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
