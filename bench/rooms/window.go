package rooms

import (
	"errors"
	"time"
)

// window is one measurement of a server, with its load's counts at both ends.
type window[T any] struct {
	before, after T
	elapsed       time.Duration
	cpuMS         float64
	// lobbyMS is the part of that which is not the first process's, and residentKiB that one's at the end.
	lobbyMS, residentKiB float64
}

// measure lets the load begin and the server warm up, and then watches it until wait returns.
func measure[T any](warmUp time.Duration, counts func() (T, error), wait func() error, pids ...int) (w window[T], err error) {
	if _, err = counts(); err != nil {
		return w, err
	}
	time.Sleep(warmUp)
	if w.before, err = counts(); err != nil {
		return w, err
	}
	began := time.Now()
	first, firstErr := usageOf(pids[0])
	lobbyFirst, lobbyFirstErr := usageOf(pids[1:]...)
	waitErr := wait()
	w.after, err = counts()
	last, lastErr := usageOf(pids[0])
	lobbyLast, lobbyLastErr := usageOf(pids[1:]...)
	w.lobbyMS = lobbyLast.cpuMS - lobbyFirst.cpuMS
	w.elapsed, w.cpuMS, w.residentKiB = time.Since(began), last.cpuMS-first.cpuMS+w.lobbyMS, last.residentKiB
	return w, errors.Join(firstErr, lobbyFirstErr, waitErr, err, lastErr, lobbyLastErr)
}
