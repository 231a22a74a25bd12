// Package store is the lobby's truth: players, rooms, nodes and ratings, behind
// a few operations that are each one transaction.
//
// The SQL here is portable. A database package, such as sqlite, supplies the
// connections and the schema, and must pass storetest.
//
// Whatever a write changed or read is published as Changes, in commit order.
// The lobby's caches follow that feed and nothing else.
package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Refusals. An operation that returns one of these did what its comment says and no more.
var (
	ErrUnknownPlayer   = errors.New("no such player")
	ErrUnknownRoom     = errors.New("no such room")
	ErrNoReplay        = errors.New("the room has no replay")
	ErrNotWatchable    = errors.New("the room cannot be watched")
	ErrRoomVoid        = errors.New("the match is void")
	ErrResuming        = errors.New("the match is moving to another node; try again")
	ErrInRoom          = errors.New("the player is in a room")
	ErrBanned          = errors.New("the player is banned")
	ErrRoomEnded       = errors.New("the room has ended")
	ErrBadCursor       = errors.New("the cursor is not one that this list gave out")
	ErrQueueFull       = errors.New("the queue is full")
	ErrNodeIDTaken     = errors.New("the node id is taken")
	ErrTooManyNodes    = errors.New("too many nodes")
	ErrStaleAllocation = errors.New("the allocation does not count")
	ErrInvalidResult   = errors.New("the result does not fit the room")
)

// ErrUnavailable wraps every failure of the database. A write that returns it
// may have been committed all the same.
var ErrUnavailable = errors.New("the store is unavailable")

// Changes is what one write tells the lobby once it is committed.
type Changes struct {
	// Players and Rooms were changed, or read for a cache that may be behind.
	Players []PlayerChange
	Rooms   []RoomChange
	Nodes   []Node
	// Missing are active rooms that their node's heartbeat did not list.
	Missing []Room
	// AllTickets says that Players holds every ticket there is.
	AllTickets bool
	// Swept says that Nodes holds every node, and Rooms every room that allocation or backfill has work for.
	Swept bool
	// Unknown stands for a commit that failed, or for commits that were missed, which may have changed anything.
	Unknown bool

	// The rest is set only where lobbies share a database.

	// Elsewhere marks the commits of other lobbies, several as one. A row that they changed twice shows only as it is now.
	Elsewhere bool
	// Leases is set if they have changed. LostLobbies names those whose lease this write found to have run out.
	Leases      *Leases
	LostLobbies []string
	// Seen has the polls that a lobby tells of. In a sweep, every lobby has told of those that matter up to Reported.
	Seen     []Sighting
	Reported time.Duration
	// nodesMoved says that a node has joined, stopped or begun to drain, which should not wait for the others' sweeps.
	nodesMoved bool
}

// PlayerChange is a player as stored, and their state before the write.
type PlayerChange struct {
	Player
	From protocol.State
}

// RoomChange is a room as stored, and its state before the write. From is empty for a new room.
type RoomChange struct {
	Room
	From RoomState
}

// Options are what a Store needs beside its database.
type Options struct {
	Retention config.Retention
	Resume    config.Resume
	// Queues returns the queues in force, which a reload may replace at any time.
	Queues func() []config.Queue
	Now    func() time.Time
	// Random yields ids, seeds and seat keys, so outside tests it must be
	// cryptographically strong. One goroutine uses it at a time.
	Random rand.Source
	// Publish gets each write's changes before that write returns. It must not call the store.
	Publish func(Changes)
	// Committed hears how long each commit took, and whether it failed.
	Committed func(took time.Duration, err error)
	// Retried hears of each transaction that runs again. It may be nil.
	Retried func()
	// Name and Witness are needed only where lobbies share a database. The name is for operators.
	Name    string
	Witness Witness
}

// Store is safe for concurrent use and starts no goroutine.
type Store struct {
	options Options
	readers chan Conn
	writer  writer
	recent  *recent
	peers   *peers // nil unless the database is shared
}

// New returns a store on a database whose schema is current.
func New(db Database, options Options) *Store {
	if options.Queues == nil {
		options.Queues = func() []config.Queue { return nil }
	}
	if options.Retried == nil {
		options.Retried = func() {}
	}
	s := &Store{options: options, readers: make(chan Conn, len(db.Readers)), writer: writer{conn: db.Writer, pipeline: db.Pipeline}}
	if db.SoleWriter || db.Shared != nil {
		s.recent = &recent{}
	}
	readers := db.Readers
	if db.Shared != nil && db.Writer != nil {
		s.peers = &peers{Shared: db.Shared, conn: readers[0], astray: true, view: view{leases: &Leases{}}}
		readers = readers[1:]
	}
	for _, conn := range readers {
		s.readers <- conn
	}
	return s
}

// read runs op on a reading connection. Each of its statements sees the latest commit.
func (s *Store) read(ctx context.Context, op func(*tx) error) error {
	select {
	case conn := <-s.readers:
		defer func() { s.readers <- conn }()
		t := &tx{conn: conn, options: &s.options}
		if s.peers == nil { // otherwise another lobby may have acknowledged something newer
			t.recent = s.recent
		}
		refusal := op(t)
		if t.err != nil {
			return unavailable(t.err)
		}
		return refusal
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

// snapshot is read for an op whose statements must all see one commit.
func (s *Store) snapshot(ctx context.Context, op func(*tx) error) error {
	return s.read(ctx, func(t *tx) error {
		t.recent, t.err = nil, t.conn.Begin()
		defer func() { _ = t.conn.Rollback() }() // nothing was written
		return op(t)
	})
}

func unavailable(cause error) error { return fmt.Errorf("%w: %w", ErrUnavailable, cause) }
