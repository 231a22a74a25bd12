package bots

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/skirmish/skirmish/client"
)

const (
	// maxFirstErrors is enough to see what is wrong.
	maxFirstErrors = 10
	// maxWaits bounds an endless run. Past it, percentiles come from a uniform sample.
	maxWaits = 1 << 20
)

// tally gathers what the bots saw. It is safe for concurrent use.
type tally struct {
	mu          sync.Mutex
	total       Summary
	began       time.Time
	progress    time.Time // when a bot last got anywhere
	lastFailure error     // since then
	rooms       map[string]*roomTally
	waits       []time.Duration
	seatings    int
	longestWait time.Duration
	roundTrips  time.Duration // summed over the seats played
}

// roomTally is one room of the current round.
type roomTally struct {
	frames         string // the digest of the first bot to have one
	finished, void bool
	resumes        int // the most that any bot saw
}

func newTally() *tally {
	return &tally{began: time.Now(), progress: time.Now(), rooms: map[string]*roomTally{}}
}

func (t *tally) progressed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress, t.lastFailure = time.Now(), nil
}

func (t *tally) retried(failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.Retries++
	t.lastFailure = failure
}

// quiet returns for how long no bot has got anywhere, and the last failure in that time.
func (t *tally) quiet() (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.progress), t.lastFailure
}

func (t *tally) seated(wait time.Duration) {
	t.progressed()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seatings++
	t.longestWait = max(t.longestWait, wait)
	if len(t.waits) < maxWaits {
		t.waits = append(t.waits, wait)
	} else if i := rand.N(t.seatings); i < maxWaits {
		t.waits[i] = wait
	}
}

func (t *tally) rebound() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.Rebinds++
}

func (t *tally) disconnected() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.Disconnects++
}

// connected records the connection on which a bot ended a match.
func (t *tally) connected(roomID string, c client.Connection) {
	t.mu.Lock()
	defer t.mu.Unlock()
	room := t.room(roomID)
	room.resumes = max(room.resumes, c.Resumes)
	t.roundTrips += c.RoundTrip
	if c.Transport == client.UDP {
		t.total.Transports.UDP++
	} else {
		t.total.Transports.WebSocket++
	}
}

// played records one bot's match: how the lobby says that it ended, and the frames seen.
func (t *tally) played(roomID, cause, frames string, err error) {
	t.progressed()
	t.mu.Lock()
	defer t.mu.Unlock()
	room := t.room(roomID)
	if room.frames = cmp.Or(room.frames, frames); err == nil && frames != "" && frames != room.frames {
		err = errors.New("its players saw different frames")
	}
	if err == nil && cause == "left" {
		err = errors.New("a bot was away for so long that it forfeited")
	}
	room.finished = room.finished || cause == "finished"
	room.void = room.void || cause != "" && cause != "finished" && cause != "left"
	if err != nil {
		if t.total.Errors++; t.total.Errors <= maxFirstErrors {
			t.total.FirstErrors = append(t.total.FirstErrors, fmt.Sprintf("room %s: %v", roomID, err))
		}
	}
}

func (t *tally) room(id string) *roomTally {
	t.rooms[id] = cmp.Or(t.rooms[id], &roomTally{})
	return t.rooms[id]
}

func (t *tally) endRound() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, room := range t.rooms {
		switch t.total.Resumes += room.resumes; {
		case room.finished:
			t.total.RoomsFinished++
		case room.void:
			t.total.RoomsVoid++
		}
	}
	clear(t.rooms)
}

func (t *tally) summary(players int) Summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.total
	s.Players, s.Seconds = players, time.Since(t.began).Round(time.Millisecond).Seconds()
	s.RTT = milliseconds(t.roundTrips / time.Duration(max(1, s.Transports.UDP+s.Transports.WebSocket)))
	slices.Sort(t.waits)
	s.Waits = newWaits(t.waits, t.longestWait)
	return s
}
