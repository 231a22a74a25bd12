package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Lobbies that share a database tell each other of their commits in a numbered log. An
// entry only names rows. Whoever catches up reads them as they are by then, and publishes them.

const (
	// logLife is how long an entry is kept, on the clock of the leases: several times a lobby's own lease.
	logLife = 10 * time.Second
	// Beyond these, reading the tickets again is quicker than catching up.
	maxBehindEntries = 8192
	maxBehindRows    = 65_536
	// erasureBuckets hides an erased player among one in so many of all players.
	erasureBuckets = 1024
)

// entry is what one commit changed.
type entry struct {
	// Players and Rooms have their state before it.
	Players map[PlayerID]protocol.State `json:"players,omitempty"`
	Rooms   map[string]RoomState        `json:"rooms,omitempty"`
	Missing []string                    `json:"missing,omitempty"`
	// Erased has buckets, since the log must not keep the ids. A reader looks again at all whom it knows in them.
	Erased []int64    `json:"erased,omitempty"`
	Seen   []Sighting `json:"seen,omitempty"`
	Leases bool       `json:"leases,omitempty"`
	Nodes  bool       `json:"nodes,omitempty"`
}

func newEntry() *entry {
	return &entry{Players: map[PlayerID]protocol.State{}, Rooms: map[string]RoomState{}}
}

func (e *entry) rows() int { return len(e.Players) + len(e.Rooms) + len(e.Missing) }

func (e *entry) empty() bool { return e.rows()+len(e.Erased)+len(e.Seen) == 0 && !e.Leases && !e.Nodes }

func (e *entry) erases(id PlayerID) bool { return slices.Contains(e.Erased, int64(id%erasureBuckets)) }

// extend adds what happened afterwards.
func (e *entry) extend(next *entry) {
	for id, from := range next.Players {
		addOnce(e.Players, id, from)
	}
	for id, from := range next.Rooms {
		addOnce(e.Rooms, id, from)
	}
	e.Missing, e.Erased = append(e.Missing, next.Missing...), append(e.Erased, next.Erased...)
	e.Seen, e.Leases, e.Nodes = append(e.Seen, next.Seen...), e.Leases || next.Leases, e.Nodes || next.Nodes
}

func addOnce[K comparable, V any](to map[K]V, key K, value V) {
	if _, has := to[key]; !has {
		to[key] = value
	}
}

// mark is a place in the log. Its random tag tells it from the same number in a database that was restored.
type mark struct{ number, tag int64 }

// peers is what a store knows of the other lobbies. Only whoever has the writer's turn uses it.
type peers struct {
	Shared
	// conn reads the log without taking a turn from the other lobbies.
	conn Conn
	// astray is set until the store has a place in the log.
	astray bool
	view
}

// view is the part of peers that a transaction changes, and that counts once it has committed.
type view struct {
	at     mark
	self   member
	leases *Leases
}

// mayHaveCommitted keeps a lobby from joining twice. If it has not joined after all, the roster will show that.
func (p *peers) mayHaveCommitted(v *view) {
	if p != nil && v.self.id != p.self.id && v.self.id != 0 {
		p.self = v.self
		p.self.reported = 0
	}
}

// Follow publishes what other lobbies have committed. Every write does so too, before anything else.
func (s *Store) Follow(ctx context.Context) error { return s.write(ctx, nil) }

// follow catches up. Then it publishes what then, if it is set, reads in the same snapshot.
func (s *Store) follow(then func(*tx)) error {
	if s.peers == nil {
		return nil
	}
	conn := s.peers.conn
	defer func() { _ = conn.Rollback() }() // nothing was written
	t := &tx{conn: conn, options: &s.options, err: conn.Begin()}
	if t.err == nil {
		t.err = s.catchUp(conn)
	}
	if then != nil && t.err == nil {
		if then(t); t.err == nil {
			s.options.Publish(t.changes)
		}
	}
	if t.err != nil {
		return unavailable(t.err)
	}
	return nil
}

// catchUp brings the cache and the feed up to what the open transaction sees.
func (s *Store) catchUp(conn Conn) error {
	p := s.peers
	if p == nil {
		return nil
	}
	t := &tx{conn: conn, options: &s.options}
	news, at, whole := newEntry(), p.at, false
	if !p.astray {
		if at, whole = t.readLog(p.at, news); t.err != nil || whole && at == p.at {
			return t.err
		}
	}
	rows := newWritten()
	if whole {
		t.readRows(news, rows)
	} else {
		at, _ = one(t, func(row Scanner, m *mark) error { return row.Scan(&m.number, &m.tag) },
			`SELECT number, tag FROM changes ORDER BY number DESC LIMIT 1`)
	}
	if news.Leases || !whole {
		t.changes.Leases = t.roster().leases(p.self)
	}
	if t.err != nil {
		p.astray = p.astray || !errors.Is(t.err, ErrRetry) // a row that cannot be read must not stop every write
		return t.err
	}

	if !whole {
		s.recent.forget()
	} else if len(news.Erased) > 0 {
		s.recent.forgetPlayers(news.erases)
	}
	s.recent.keep(rows)
	if p.at, p.astray = at, false; t.changes.Leases != nil {
		p.leases = t.changes.Leases
	}
	t.changes.Unknown, t.changes.Elsewhere = !whole, true
	s.options.Publish(t.changes)
	return nil
}

// readLog gathers the entries after a mark. They are not whole if some are gone, or if they are too many.
func (t *tx) readLog(after mark, news *entry) (at mark, whole bool) {
	at, whole = after, true
	entries := 0
	t.each(func(row Scanner) error {
		var m mark
		var e entry
		damage := row.Scan(&m.number, &m.tag, decoded{&e})
		entries++
		if whole = whole && damage == nil && (m == after || m.number == at.number+1) && news.rows() < maxBehindRows; whole {
			news.extend(&e)
		}
		at = m
		return nil
	}, `SELECT number, tag, CASE WHEN number > $1 THEN entry END FROM changes WHERE number >= $1 ORDER BY number LIMIT $2`, after.number, maxBehindEntries)
	return at, whole && entries < maxBehindEntries && (entries > 0 || after.number == 0)
}

// readRows reads what the news names, for the feed and for the cache.
func (t *tx) readRows(news *entry, rows written) {
	delete(news.Players, 0) // scrubbed
	if len(news.Erased) > 0 {
		for _, id := range t.options.Witness.Among(news.erases) {
			addOnce(news.Players, id, "")
		}
	}
	var ids []int64
	for _, id := range slices.Sorted(maps.Keys(news.Players)) {
		ids = append(ids, int64(id))
	}
	for _, p := range allOf(t, scanPlayer, selectPlayers, ids) {
		rows.players[p.ID] = p
	}
	for _, id := range ids {
		p, found := rows.players[PlayerID(id)]
		if !found {
			p = Player{ID: PlayerID(id), State: protocol.Idle, Cause: Erased}
		}
		if from := news.Players[p.ID]; from != "" {
			t.changes.Players = append(t.changes.Players, PlayerChange{p, from})
		} else {
			t.publishPlayer(p)
		}
	}

	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(news.Missing), maps.Keys(news.Rooms)))))
	for _, r := range allOf(t, scanRoom, selectRooms, names) {
		rows.rooms[r.ID] = r
	}
	for _, id := range names {
		r := rows.rooms[id]
		r.ID = id // a room that retention removed is published with no state
		rows.rooms[id] = r
		if from, changed := news.Rooms[id]; changed {
			t.changes.Rooms = append(t.changes.Rooms, RoomChange{r, from})
		}
		if r.State == Active && slices.Contains(news.Missing, id) {
			t.changes.Missing = append(t.changes.Missing, r)
		}
	}
	if news.Nodes {
		t.changes.Nodes = all(t, scanNode, selectNodes+`ORDER BY id`)
	}
	t.changes.Seen = news.Seen
}

// allOf returns the rows with those ids, in no order. It fills up its lists to a few lengths, so that few statements are prepared.
func allOf[T any, ID int64 | string](t *tx, scan func(Scanner, *T) error, selectFrom string, ids []ID) (rows []T) {
	for some := range slices.Chunk(ids, 256) {
		length := 4
		for length < len(some) {
			length *= 4
		}
		args, marks := make([]any, length), make([]string, length)
		for i := range args {
			args[i], marks[i] = some[min(i, len(some)-1)], "$"+strconv.Itoa(i+1)
		}
		rows = append(rows, all(t, scan, selectFrom+`WHERE id IN (`+strings.Join(marks, ", ")+`)`, args...)...)
	}
	return rows
}

// entryOf describes a batch that has run.
func entryOf(batch []*write, rows written) *entry {
	e := newEntry()
	erased := func(id PlayerID) bool {
		p, changed := rows.players[id]
		return changed && p.ID == 0
	}
	for _, w := range batch {
		for i := range w.changes.Players {
			if p := &w.changes.Players[i]; erased(p.ID) {
				e.Erased = append(e.Erased, int64(p.ID%erasureBuckets))
			} else if _, changed := rows.players[p.ID]; changed {
				addOnce(e.Players, p.ID, p.From)
			}
		}
		for i := range w.changes.Rooms {
			if r := &w.changes.Rooms[i]; rows.rooms[r.ID].ID != "" {
				addOnce(e.Rooms, r.ID, r.From)
			}
		}
		for i := range w.changes.Missing {
			e.Missing = append(e.Missing, w.changes.Missing[i].ID)
		}
		e.Seen, e.Leases, e.Nodes = append(e.Seen, w.changes.Seen...), e.Leases || w.changes.Leases != nil, e.Nodes || w.changes.nodesMoved
	}
	e.Seen = slices.DeleteFunc(e.Seen, func(s Sighting) bool { return erased(s.Player) })
	return e
}

// appendToLog ends a transaction that has caught up, and so knows the last number.
func (t *tx) appendToLog(e *entry) {
	if e.empty() {
		return
	}
	t.view.at = mark{t.view.at.number + 1, int64(t.options.Random.Uint64() >> 1)}
	t.exec(`INSERT INTO changes (number, tag, at, entry) VALUES ($1, $2, `+listened+`, $3)`, t.view.at.number, t.view.at.tag, t.encode(e))
	t.shared.Notify()
}

// pruneLog always keeps the last entry, from which the next gets its number.
func (t *tx) pruneLog(now time.Duration) {
	t.exec(`DELETE FROM changes WHERE number < coalesce((SELECT number FROM changes WHERE at >= $1 ORDER BY number LIMIT 1), $2)`,
		(now - logLife).Microseconds(), t.view.at.number)
}

// scrubLog takes an erased player's id out of the log.
func (t *tx) scrubLog(id PlayerID) {
	if t.shared != nil {
		t.exec(`UPDATE changes SET entry = replace(entry, $1, '0') WHERE entry LIKE $2`, id.String(), "%"+id.String()+"%")
	}
}
