package store

import (
	"errors"
	"maps"
	"slices"
	"time"
)

const (
	// LobbyLease is how long a lobby may go without a sweep, on the clock of the leases, before the others take over its work.
	LobbyLease = 2 * time.Second
	// vacantFor is how long tickets wait for a lobby to come back, if none of the others has their queue.
	vacantFor = 30 * time.Second
	// waryFor lets a lobby that wakes refuse all that piled up in its sockets. It ends with the next sweep on time.
	waryFor = LobbyLease / 8
)

var errLapsed = unavailable(errors.New("this lobby has just lost its lease"))

// LobbyID names one stay of a lobby among the others. One that comes back after its lease gets a higher one.
type LobbyID int64

// Leases says who does what, as one lobby sees it. It is replaced, never changed.
// Nil stands for a lobby that has its database to itself, and does everything.
type Leases struct {
	// Self is zero while this lobby has no lease.
	Self LobbyID
	// Lobbies are those that have one, oldest first.
	Lobbies []LobbyID
	// Stranded are those of them that reach no node, unless that is all of them.
	Stranded []LobbyID
	Queues   map[string]QueueLease
}

// QueueLease gives a queue its one matcher.
type QueueLease struct {
	// Lobby is zero if the last that had the queue is gone.
	Lobby LobbyID
	// Fence grows each time the queue changes hands.
	Fence int64
	// TicketTTL is that of the matcher's configuration.
	TicketTTL time.Duration
	since     time.Duration
}

// Fence returns the number with which this lobby may match a queue and end its tickets, if it may.
// The tickets of a queue that no lobby has are the oldest lobby's to end.
func (l *Leases) Fence(queue string) (fence int64, held bool) {
	if l == nil {
		return 0, true
	}
	lease, leased := l.Queues[queue]
	if !leased {
		return 0, l.Self != 0 && l.Self == l.Lobbies[0]
	}
	return lease.Fence, l.Self != 0 && lease.Lobby == l.Self
}

// Drives reports whether this lobby is the one to find a room its node: the one that
// reserved it, or the oldest while that is gone or stranded. So a lobby that joins moves no room.
func (l *Leases) Drives(r *Room) bool {
	if l == nil {
		return true
	}
	able := func(id LobbyID) bool { return slices.Contains(l.Lobbies, id) && !slices.Contains(l.Stranded, id) }
	if able(r.Setup.Lobby) {
		return l.Self == r.Setup.Lobby
	}
	return able(l.Self) && l.Self == l.Lobbies[slices.IndexFunc(l.Lobbies, able)]
}

func (l *Leases) equal(other *Leases) bool {
	return l.Self == other.Self && slices.Equal(l.Lobbies, other.Lobbies) && slices.Equal(l.Stranded, other.Stranded) && maps.Equal(l.Queues, other.Queues)
}

// leases is nil unless the database is shared. A write has caught up, so they are those of its transaction.
func (t *tx) leases() *Leases {
	if t.view == nil {
		return nil
	}
	return t.view.leases
}

// lapsed reports whether this lobby has just been away for a whole lease. The callers of what
// reached it meanwhile have gone to another, so an old enqueue or cancel could undo a newer one.
func (v *view) lapsed() bool {
	return v != nil && v.self.id != 0 && (v.leases.Self == 0 || v.self.heard < v.self.wary)
}

func (t *tx) holds(queue string, fence int64) bool {
	current, held := t.leases().Fence(queue)
	return held && current == fence
}

func (t *tx) self() LobbyID {
	if l := t.leases(); l != nil {
		return l.Self
	}
	return 0
}

// roster is the lobbies and the leases as stored.
type roster struct {
	members []member // oldest first
	queues  map[string]QueueLease
}

func (r roster) member(id LobbyID) *member {
	if i := slices.IndexFunc(r.members, func(m member) bool { return m.id == id }); i >= 0 {
		return &r.members[i]
	}
	return nil
}

// has compares more than the id, which is given out again after a failed commit or a restore.
func (r roster) has(self member) bool {
	m := r.member(self.id)
	return m != nil && m.name == self.name && m.startedAt.Equal(self.startedAt)
}

func (r roster) leases(self member) *Leases {
	l := &Leases{Stranded: r.stranded(), Queues: make(map[string]QueueLease, len(r.queues))}
	if r.has(self) {
		l.Self = self.id
	}
	for _, m := range r.members {
		l.Lobbies = append(l.Lobbies, m.id)
	}
	for name, lease := range r.queues {
		if m := r.member(lease.Lobby); m != nil {
			lease.TicketTTL = m.queues[name].TicketTTL
		}
		l.Queues[name] = lease
	}
	return l
}

func (r roster) stranded() (ids []LobbyID) {
	for _, m := range r.members {
		if m.stranded {
			ids = append(ids, m.id)
		}
	}
	if len(ids) == len(r.members) { // then the trouble is the nodes'
		return nil
	}
	return ids
}

// candidates returns, by queue, the lobbies that have its newest settings. During a rollout the
// others' tickets then meet the new rules, as they would after it, and never the other way round.
// A stranded lobby is a candidate only for want of another.
func (r roster) candidates() map[string][]LobbyID {
	newest := map[string]*member{}
	for i := range r.members {
		m := &r.members[i]
		for name := range m.queues {
			if newest[name] == nil || m.configured > newest[name].configured {
				newest[name] = m
			}
		}
	}
	candidates := map[string][]LobbyID{}
	for _, m := range r.members {
		for name, offer := range m.queues {
			if offer == newest[name].queues[name] {
				candidates[name] = append(candidates[name], m.id)
			}
		}
	}
	stranded := r.stranded()
	for name, lobbies := range candidates {
		if able := slices.DeleteFunc(slices.Clone(lobbies), func(id LobbyID) bool { return slices.Contains(stranded, id) }); len(able) > 0 {
			candidates[name] = able
		}
	}
	return candidates
}

// spread returns the leases as they should be: even, with as few moves as that takes. One that moves gets the fence.
func (r roster) spread(fence int64, now time.Duration) map[string]QueueLease {
	candidates, holders, load := r.candidates(), map[string]LobbyID{}, map[LobbyID]int{}
	for name, lobbies := range candidates {
		if holder := r.queues[name].Lobby; slices.Contains(lobbies, holder) {
			holders[name] = holder
			load[holder]++
		}
	}
	names := slices.Sorted(maps.Keys(candidates))
	for moved := true; moved; { // each move makes the loads more even, so this ends
		moved = false
		for _, name := range names {
			idlest := slices.MinFunc(candidates[name], func(a, b LobbyID) int { return load[a] - load[b] })
			if holder := holders[name]; holder == 0 || load[holder] > load[idlest]+1 {
				load[holder]--
				load[idlest]++
				holders[name], moved = idlest, true
			}
		}
	}

	next := map[string]QueueLease{}
	for name, lease := range r.queues {
		if r.member(lease.Lobby) == nil && (lease.Lobby != 0 || now-lease.since < vacantFor) {
			addOnce(holders, name, 0)
		}
	}
	for name, holder := range holders {
		if next[name] = r.queues[name]; next[name].Lobby != holder {
			next[name] = QueueLease{Lobby: holder, Fence: fence, since: now}
		}
	}
	return next
}
