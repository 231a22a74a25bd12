package store

import (
	"maps"
	"slices"
	"sync"
)

// maxRecent bounds each generation of each kind of row, at about 10 MB of players and 30 MB of duels.
const maxRecent = 32_768

// recent keeps the rows that were last committed. A match reads its room and its
// players some twenty times, and decoding them was the store's largest cost.
//
// It is sound while this store is the database's sole writer, or in a write that has caught up with
// the other lobbies. Otherwise it is nil, and keeps nothing.
type recent struct {
	mu      sync.Mutex
	players generations[PlayerID, Player]
	rooms   generations[string, Room]
}

func (c *recent) player(id PlayerID) (Player, bool) {
	if c == nil {
		return Player{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.players.get(id)
}

func (c *recent) room(id string) (Room, bool) {
	if c == nil {
		return Room{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	r, found := c.rooms.get(id)
	r.Seats, r.Attempts = slices.Clone(r.Seats), slices.Clone(r.Attempts) // the caller changes them in place
	return r, found
}

// keep takes in the rows of a transaction that has committed.
func (c *recent) keep(w written) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, p := range w.players {
		if p.ID == 0 { // erased
			c.players.remove(id)
		} else {
			c.players.put(id, p)
		}
	}
	for id, r := range w.rooms {
		if r.State.Live() {
			c.rooms.put(id, r)
		} else {
			c.rooms.remove(id) // retention may delete it
		}
	}
}

// forget is for a commit whose outcome is unknown.
func (c *recent) forget() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.players, c.rooms = generations[PlayerID, Player]{}, generations[string, Room]{}
}

// forgetPlayers drops those who may have been erased.
func (c *recent) forgetPlayers(doubtful func(PlayerID) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, players := range []map[PlayerID]Player{c.players.young, c.players.old} {
		maps.DeleteFunc(players, func(id PlayerID, _ Player) bool { return doubtful(id) })
	}
}

// written holds the rows that the open transaction has changed. For these, recent is behind.
type written struct {
	players map[PlayerID]Player
	rooms   map[string]Room
}

func newWritten() written { return written{map[PlayerID]Player{}, map[string]Room{}} }

// generations is a map that forgets what was put into it long ago.
type generations[K comparable, V any] struct{ young, old map[K]V }

func (g *generations[K, V]) get(key K) (V, bool) {
	value, found := g.young[key]
	if !found {
		value, found = g.old[key]
	}
	return value, found
}

func (g *generations[K, V]) put(key K, value V) {
	if g.young == nil || len(g.young) >= maxRecent {
		g.young, g.old = map[K]V{}, g.young
	}
	g.young[key] = value
}

func (g *generations[K, V]) remove(key K) {
	delete(g.young, key)
	delete(g.old, key)
}
