package admission

import (
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// BeatInterval is the usual time between heartbeats. It is far below a usual
	// lease because replies also drive the join deadline.
	BeatInterval = time.Second
	// minBeatInterval keeps an absurd lease from making the node spin.
	minBeatInterval = 10 * time.Millisecond
	// minBeatTimeout leaves the lobby time for a commit, however short the lease.
	minBeatTimeout = 250 * time.Millisecond
	// MaxBeatGap is the longest time between two replies that counts towards a
	// join deadline. A longer one means that something was down or paused.
	MaxBeatGap = 3 * BeatInterval

	// A call to the lobby is retried after firstRetry, then twice as late each time, up to maxRetry.
	firstRetry = 50 * time.Millisecond
	maxRetry   = 2 * time.Second
)

// RetryAfter is how long to wait after that many failures in a row, from 1.
func RetryAfter(failures int) time.Duration {
	const enoughDoublings = 16
	return min(maxRetry, firstRetry<<min(max(failures-1, 0), enoughDoublings))
}

// pulse is what the node remembers of its heartbeats.
type pulse struct {
	sent      uint64 // the number of the last heartbeat made
	settled   uint64 // the number of the last one that was answered or failed
	leases    uint64 // how many were answered
	leasedAt  time.Duration
	lease     time.Duration
	failures  int  // since the last lease
	toldDrain bool // the lobby knows that this node drains
}

// Beat is one heartbeat. Send its Body, then hand it to Leased or BeatFailed.
type Beat struct {
	Body   protocol.Heartbeat
	start  uint64
	number uint64
}

// Heartbeat makes the next heartbeat. It lists running rooms and unanswered results.
func (m *Machine) Heartbeat() Beat {
	ids := make([]string, 0, len(m.rooms)+len(m.reports))
	ids = slices.AppendSeq(slices.AppendSeq(ids, maps.Keys(m.rooms)), maps.Keys(m.reports))
	slices.Sort(ids)
	m.sent++
	beat := Beat{start: m.config.Start, number: m.sent, Body: protocol.Heartbeat{
		URL:         m.config.URL,
		Instance:    m.config.Instance,
		Starts:      m.config.Starts,
		Allocations: ids,
		Left:        slices.Clone(m.leavers[:min(len(m.leavers), protocol.MaxNodeRooms)]),
	}}
	if m.draining {
		beat.Body.Phase = protocol.Draining
	}
	m.addBackfill(&beat.Body)
	return beat
}

// Effects is what the driver must do about a lease.
type Effects struct {
	// Close names the allocations whose rooms end with no result.
	Close []string
	// Reports holds the rooms whose join deadline passed.
	Reports []Report
}

// Leased takes the lobby's 200 to a heartbeat. It ignores a repeated answer, one
// that a later heartbeat has overtaken and one meant for another start.
func (m *Machine) Leased(now time.Duration, beat Beat, lease protocol.Lease) Effects {
	if !m.settle(beat) {
		return Effects{}
	}
	watched := now - m.leasedAt
	if m.failures > 0 || watched > MaxBeatGap {
		watched = 0
	}
	m.leases++
	m.leasedAt, m.failures = now, 0
	m.lease = time.Duration(lease.LeaseMS) * time.Millisecond
	m.draining, m.toldDrain = m.draining || lease.Drain, lease.Drain || beat.Body.Phase == protocol.Draining
	m.leavers, m.unseated = unheard(m.leavers, beat.Body.Left), unheard(m.unseated, beat.Body.Joiners)

	var effects Effects
	for _, id := range lease.Drop {
		if m.Cancel(now, id) {
			effects.Close = append(effects.Close, id)
		}
	}
	for _, id := range lease.Active {
		if j := m.joiners[id]; j != nil && m.overdue(&j.deadline, watched) {
			m.giveUp(now, j, protocol.NeverCame)
		}
		if r := m.rooms[id]; r != nil && m.overdue(&r.deadline, watched) && !r.started {
			report, _ := m.Finish(now, id, protocol.Result{Outcome: protocol.NoShow, Absent: r.absent(), Reason: "the join deadline passed"})
			effects.Reports = append(effects.Reports, report)
		}
	}
	return effects
}

// overdue spends the time between two successive leases that both call the room
// active: only then were its players sure to be able to get their keys.
func (m *Machine) overdue(d *deadline, watched time.Duration) bool {
	if d.namedIn != 0 && d.namedIn == m.leases-1 {
		d.waited += watched
	}
	d.namedIn = m.leases
	return d.waited >= m.config.JoinTimeout
}

// unheard removes from some news what an answered heartbeat carried.
func unheard[T comparable](news, sent []T) []T {
	carried := make(map[T]bool, len(sent))
	for _, item := range sent {
		carried[item] = true
	}
	return slices.DeleteFunc(news, func(item T) bool { return carried[item] })
}

// BeatFailed takes any other end of a heartbeat. Rooms play on; join deadlines stand still.
func (m *Machine) BeatFailed(beat Beat) {
	if m.settle(beat) {
		m.failures++
	}
}

func (m *Machine) settle(beat Beat) (news bool) {
	if beat.start != m.config.Start || beat.number <= m.settled {
		return false
	}
	m.settled = beat.number
	return true
}

// NextBeat is how long after the last heartbeat the next is due: three or more
// fit in a lease, and it comes sooner after a failure or with a leaver or a drain to report.
func (m *Machine) NextBeat() time.Duration {
	interval := BeatInterval
	if m.lease > 0 {
		interval = max(minBeatInterval, min(interval, m.lease/4))
	}
	if m.failures > 0 || len(m.leavers)+len(m.unseated) > 0 || m.draining && !m.toldDrain {
		return min(interval, RetryAfter(m.failures))
	}
	return interval
}

// BeatTimeout is how long to wait for an answer: short enough that one lost
// heartbeat does not cost the lease.
func (m *Machine) BeatTimeout() time.Duration {
	if m.lease <= 0 {
		return MaxBeatGap
	}
	return min(MaxBeatGap, max(m.lease/2, minBeatTimeout))
}

// Registered reports whether the lobby's last lease still lasts.
func (m *Machine) Registered(now time.Duration) bool {
	return m.leases > 0 && now-m.leasedAt < m.lease
}
