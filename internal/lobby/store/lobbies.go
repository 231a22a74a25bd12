package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
)

// Witness is what a lobby knows and the database does not. The store asks
// it during a transaction, once the feed is up to date, so it must not call the store.
type Witness interface {
	// Sightings returns the players whose polls the other lobbies should hear of by now, and whether those are all.
	Sightings(now time.Duration) (seen []Sighting, complete bool)
	// Among returns those of the players with a ticket or an open poll that are wanted.
	Among(wanted func(PlayerID) bool) []PlayerID
	// Stranded reports whether there are nodes and this lobby reaches none.
	Stranded() bool
}

// Sighting says that a player polled, no later than a reading of the clock of the leases.
type Sighting struct {
	Player PlayerID      `json:"p"`
	At     time.Duration `json:"t"`
}

// member is a lobby that has a lease.
type member struct {
	id                 LobbyID
	name               string
	startedAt, heardAt time.Time
	// heard is the clock of the leases at its last sweep, and reported at the last with all of its sightings.
	heard, reported time.Duration
	// configured is the number of the commit that last changed its queues.
	configured int64
	nodeLease  time.Duration
	queues     map[string]offer
	stranded   bool
	// wary is until when it refuses requests, after a lease that ran out. It is not stored.
	wary time.Duration
}

// offer is as much of a queue's settings as the other lobbies need.
type offer struct {
	Digest    string        `json:"digest"`
	Ladder    string        `json:"ladder"`
	TicketTTL time.Duration `json:"ticket_ttl"`
}

func (t *tx) offers(queues []config.Queue) map[string]offer {
	offers := make(map[string]offer, len(queues))
	for i := range queues {
		q := &queues[i]
		digest := sha256.Sum256([]byte(t.encode(q)))
		offers[q.Name] = offer{hex.EncodeToString(digest[:8]), q.Rating.Ladder(q.Name), q.TicketTTL}
	}
	return offers
}

func (t *tx) roster() roster {
	r := roster{queues: map[string]QueueLease{}}
	r.members = all(t, func(row Scanner, m *member) error {
		return row.Scan((*int64)(&m.id), &m.name, instant{&m.startedAt}, instant{&m.heardAt}, span{&m.heard}, span{&m.reported},
			&m.configured, span{&m.nodeLease}, decoded{&m.queues}, &m.stranded)
	}, `SELECT id, name, started_at, heard_at, heard, reported, configured, node_lease, queues, stranded FROM lobbies ORDER BY id`)
	t.each(func(row Scanner) error {
		var name string
		var lease QueueLease
		err := row.Scan(&name, (*int64)(&lease.Lobby), &lease.Fence, span{&lease.since})
		r.queues[name] = lease
		return err
	}, `SELECT queue, lobby, fence, since FROM queue_leases`)
	return r
}

// attend is a sweep's part among other lobbies. It renews this one's lease, ends those that have
// run out and spreads the queues. It returns how much time the sweep may count, which is no more than has
// passed at the database since anyone's last, and the longest lease that any lobby gives to nodes.
func (t *tx) attend(elapsed, nodeLease time.Duration) (time.Duration, time.Duration) {
	if t.shared == nil {
		return elapsed, nodeLease
	}
	var last time.Time
	var now time.Duration
	t.each(func(row Scanner) error { return row.Scan(instant{&last}, span{&now}) }, `SELECT at, listened FROM sweeps`)
	r := t.roster()
	if t.err == nil {
		t.sweptAt, t.err = t.shared.Now()
	}
	if t.err != nil {
		return 0, nodeLease
	}
	elapsed = min(elapsed, max(t.sweptAt.Sub(last), 0)).Truncate(time.Microsecond)
	now += elapsed

	t.renewSelf(&r, now, nodeLease)
	t.endLeases(&r, now, func(m member) bool { return now-m.heard >= LobbyLease })
	t.changes.Reported = now
	for _, m := range r.members {
		nodeLease, t.changes.Reported = max(nodeLease, m.nodeLease), min(t.changes.Reported, m.reported)
	}
	t.agreeOnLadders(r)
	t.pruneLog(now)
	return elapsed, nodeLease
}

func (t *tx) renewSelf(r *roster, now, nodeLease time.Duration) {
	self, commit := t.view.self, t.view.at.number+1
	if !r.has(self) {
		if self.id != 0 {
			self.wary = now + waryFor
		}
		self.id, self.name, self.startedAt, self.reported = LobbyID(commit), t.options.Name, t.sweptAt.Truncate(time.Microsecond), 0
		r.members = append(r.members, self)
	}
	if offers := t.offers(t.options.Queues()); !maps.Equal(offers, self.queues) || self.configured > commit { // as after a restore
		self.queues, self.configured = offers, commit
	}
	self.heardAt, self.heard, self.nodeLease, self.stranded = t.sweptAt, now, nodeLease, t.options.Witness.Stranded()
	var complete bool
	if t.changes.Seen, complete = t.options.Witness.Sightings(now); complete {
		self.reported = now
	}
	t.exec(`INSERT INTO lobbies (id, name, started_at, heard_at, heard, reported, configured, node_lease, queues, stranded)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (id) DO UPDATE SET heard_at = $4, heard = $5, reported = $6, configured = $7, node_lease = $8, queues = $9, stranded = $10`,
		int64(self.id), self.name, micros(self.startedAt), micros(self.heardAt), self.heard.Microseconds(), self.reported.Microseconds(),
		self.configured, self.nodeLease.Microseconds(), t.encode(self.queues), self.stranded)
	t.view.self, *r.member(self.id) = self, self
}

// endLeases ends some lobbies' leases, and spreads the queues over the rest.
func (t *tx) endLeases(r *roster, now time.Duration, gone func(member) bool) {
	for _, m := range r.members {
		if gone(m) {
			t.exec(`DELETE FROM lobbies WHERE id = $1`, int64(m.id))
			if m.id != t.view.self.id {
				t.changes.LostLobbies = append(t.changes.LostLobbies, m.name)
			}
		}
	}
	r.members = slices.DeleteFunc(r.members, gone)
	if next := r.spread(t.view.at.number+1, now); !maps.Equal(next, r.queues) {
		r.queues = next
		t.exec(`DELETE FROM queue_leases`)
		for _, name := range slices.Sorted(maps.Keys(next)) {
			t.exec(`INSERT INTO queue_leases (queue, lobby, fence, since) VALUES ($1, $2, $3, $4)`,
				name, int64(next[name].Lobby), next[name].Fence, next[name].since.Microseconds())
		}
	}
	if leases := r.leases(t.view.self); !leases.equal(t.view.leases) {
		t.view.leases, t.changes.Leases = leases, leases
	}
}

// agreeOnLadders puts off moving a queue's tickets to a new rating scale until no lobby issues them on another.
func (t *tx) agreeOnLadders(r roster) {
	var agreed []config.Queue
	for _, q := range t.options.Queues() {
		own := q.Rating.Ladder(q.Name)
		if slices.ContainsFunc(r.members, func(m member) bool { return m.queues[q.Name].Ladder != "" && m.queues[q.Name].Ladder != own }) {
			t.exec(`UPDATE ladders SET ladder = $2 WHERE queue = $1 AND ladder <> $2`, q.Name, q.Name+"/mixed")
		} else {
			agreed = append(agreed, q)
		}
	}
	t.adoptLadders(agreed)
}

// Leave gives this lobby's queues and rooms to the others at once. Its next sweep would join them again.
func (s *Store) Leave(ctx context.Context) error {
	if s.peers == nil {
		return nil
	}
	return s.work(ctx, func(t *tx) error {
		now, _ := one(t, func(row Scanner, d *time.Duration) error { return row.Scan(span{d}) }, `SELECT listened FROM sweeps`)
		if r := t.roster(); r.has(t.view.self) {
			t.endLeases(&r, now, func(m member) bool { return m.id == t.view.self.id })
			t.view.self.id = 0
		}
		return nil
	})
}

// LobbyStatus is a lobby that has a lease. Its times are the database's.
type LobbyStatus struct {
	ID                 LobbyID
	Name               string
	StartedAt, HeardAt time.Time
	// Queues are those that it matches.
	Queues []string
	// Differing are those that another matches with settings that this one does not have.
	Differing []string
	// Stranded says that it reaches no node, while another lobby does.
	Stranded bool
}

// Lobbies lists those that share the database, oldest first. A lobby that has one to itself is not listed.
func (s *Store) Lobbies(ctx context.Context) (lobbies []LobbyStatus, err error) {
	err = s.snapshot(ctx, func(t *tx) error {
		r := t.roster()
		for _, m := range r.members {
			queues := slices.DeleteFunc(slices.Sorted(maps.Keys(r.queues)), func(name string) bool { return r.queues[name].Lobby != m.id })
			lobbies = append(lobbies, LobbyStatus{m.id, m.name, m.startedAt, m.heardAt, queues, r.differing(m), slices.Contains(r.stranded(), m.id)})
		}
		return nil
	})
	return lobbies, err
}

func (r roster) differing(m member) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.queues)), func(name string) bool {
		matcher := r.member(r.queues[name].Lobby)
		return matcher == nil || matcher.queues[name] == m.queues[name]
	})
}
