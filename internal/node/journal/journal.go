// Package journal keeps a node's running rooms on disk, with three syncs for all of them.
// It does not look inside what it keeps.
//
// A room is a head and a state, which are replaced, and pieces, which add up. All rooms' pieces are appended
// to numbered segments. The manifest lists the rooms, each with its head, its state and its number of
// pieces, and is replaced whole once the segments are synced. So a crash leaves each room as of one Flush.
package journal

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// MaxBacklog is the most bytes that wait for a slow disk. A room that would pass it is dropped.
const MaxBacklog = 256 << 20

// ErrBacklog is why such a room is dropped.
var ErrBacklog = fmt.Errorf("over %d MiB wait for the disk", MaxBacklog>>20)

// Room is what the journal has of one room.
type Room struct {
	ID          string
	Head, State []byte
	Pieces      [][]byte
}

// Journal is safe for concurrent use. Only Flush and Close touch the disk. It keeps the slices that it is given.
type Journal struct {
	mu      sync.Mutex
	rooms   map[string]*entry
	backlog int
	changed bool

	writing sync.Mutex // held through a Flush; taken before mu
	disk    disk
}

type entry struct {
	summary
	unwritten [][]byte // the last of its pieces
	places    []place  // of the others; they belong to Flush
}

// Add begins a room.
func (j *Journal) Add(room Room) error {
	j.Remove(room.ID)
	j.mu.Lock()
	j.rooms[room.ID] = &entry{summary: summary{room: room.ID, head: room.Head}}
	j.mu.Unlock()
	return j.Put(room.ID, 0, room.Pieces, room.State)
}

// Put replaces a room's state, and its pieces from one on. It does nothing for a room that the journal does not have.
func (j *Journal) Put(id string, from int, pieces [][]byte, state []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.rooms[id]
	if e == nil {
		return nil
	}
	kept := max(0, len(e.unwritten)-(e.pieces-from))
	j.backlog += size(pieces) - size(e.unwritten[kept:])
	e.unwritten, e.pieces, e.state = append(e.unwritten[:kept], pieces...), from+len(pieces), state
	if j.changed = true; j.backlog > MaxBacklog {
		j.remove(id)
		return ErrBacklog
	}
	return nil
}

// SetHead replaces a room's head.
func (j *Journal) SetHead(id string, head []byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e := j.rooms[id]; e != nil {
		e.head, j.changed = head, true
	}
}

// Remove forgets a room, and reports whether it had it. The next Flush tells the disk.
func (j *Journal) Remove(id string) (had bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.remove(id)
}

func (j *Journal) remove(id string) (had bool) {
	e := j.rooms[id]
	if e != nil {
		delete(j.rooms, id)
		j.backlog, j.changed = j.backlog-size(e.unwritten), true
	}
	return e != nil
}

// Len returns how many rooms it has.
func (j *Journal) Len() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.rooms)
}

// Flush returns once all that came before is on disk, and counts the pieces and bytes that it wrote.
// If the disk fails, the journal forgets every room and deletes its files: what they hold would soon be
// a stale past, and the space is better spent on results. Rooms that are added later are tried afresh.
func (j *Journal) Flush() (pieces, bytes int, err error) {
	j.writing.Lock()
	defer j.writing.Unlock()
	rooms, changed := j.take()
	if !changed {
		return 0, 0, nil
	}
	for _, r := range rooms {
		pieces += len(r.fresh)
	}
	if bytes, err = j.disk.write(rooms); err == nil {
		return pieces, bytes, nil
	}
	j.mu.Lock()
	clear(j.rooms)
	j.backlog, j.changed = 0, true
	j.mu.Unlock()
	if err := j.disk.erase(); err == nil || errors.Is(err, os.ErrNotExist) {
		j.mu.Lock()
		j.changed = len(j.rooms) > 0
		j.mu.Unlock()
	}
	return 0, 0, fmt.Errorf("write the journal: %w", err)
}

// take returns the rooms as they are now, with what is new in each.
func (j *Journal) take() (rooms []flushed, changed bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.changed {
		return nil, false
	}
	rooms = make([]flushed, 0, len(j.rooms))
	for _, e := range j.rooms {
		rooms = append(rooms, flushed{e.summary, e.unwritten, &e.places})
		e.unwritten = nil
	}
	j.backlog, j.changed = 0, false
	return rooms, true
}

// Close flushes. The rooms that are left stay on disk.
func (j *Journal) Close() error {
	_, _, err := j.Flush()
	j.writing.Lock()
	defer j.writing.Unlock()
	j.disk.closeSegment()
	return err
}

func size(pieces [][]byte) (bytes int) {
	for _, p := range pieces {
		bytes += len(p)
	}
	return bytes
}
