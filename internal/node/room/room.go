// Package room hosts one match on one goroutine. It seats connections, passes
// their messages to the match, sends what the match has for them and carries their
// chat. It saves the match as it goes, and holds still while one is resumed. The rules are
// the Match's, the sockets the transports', the lobby the Host's and the disk the Keeper's.
package room

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/kit/loop"
	"github.com/skirmish/skirmish/kit/wordfilter"
	"github.com/skirmish/skirmish/rudp"
)

const (
	// inboxSize absorbs a burst. When it is full, connections wait their turn.
	inboxSize = 32
	// Linger is how long an ended match is kept for players who have not been sent
	// its last frames and its result.
	Linger = 15 * time.Second
	// NoSeat is the seat of a spectator's connection.
	NoSeat = -1
)

// Conn is a player's connection on any transport: reliable, ordered and made of
// whole messages, though chat may overtake the rest and what is perishable may be lost. No method may block.
type Conn interface {
	// Send queues a copy of a message. It reports false if the
	// queue is full or the connection closed. The message may wait for the batch's
	// Flush, so that all the seats share a system call.
	Send(batch *rudp.Batch, message []byte) bool
	// Close sends what is queued, then last unless that is nil, and disconnects.
	Close(last []byte)
	// Heard is a count that rises with each sign of life from the player.
	Heard() uint64
}

// Match is the rules of one kind of game. An error is a wire.Refusal, and costs
// the player that connection.
type Match interface {
	Connect(join wire.Join) (wire.Welcome, error)
	Disconnect(seat int)
	Start()
	Receive(seat int, message wire.Message) error
	// Tick goes on after the end, for as long as spectators have yet to see it.
	Tick()
	// Feed sends a seat what it lacks and reports whether send took all of it.
	Feed(seat int, send func([]byte) bool) (caughtUp bool)
	// Watch returns the Feed of a spectator's new connection.
	Watch(join wire.Join) (feed func(send func([]byte) bool) (caughtUp bool), err error)
	// Forfeits lists the seats that were given up, in order. It only grows, also when one gets a new player.
	Forfeits() []int
	// End is nil while the match goes on.
	End() *wire.End
	// Record returns the match so far, and runs none of the game's code.
	Record() *replay.Replay
}

// Host is the node, as a room sees it. It is called on the room's goroutine.
type Host interface {
	// Connected reports whether the match may start.
	Connected(seat int) (start bool)
	Disconnected(seat int)
	Left(seat int)
	// Ended offers a result, and returns once it is safe. If the host has ended
	// the room already it reports false, and has called Close or is about to.
	// The record is nil for a match that never started.
	Ended(end wire.End, record *replay.Replay) (counts bool)
	Ticked(took time.Duration, overran bool)
}

// Config describes a room.
type Config struct {
	// Players holds each seat's player id, for the log.
	Players []string
	// Teams holds each seat's team.
	Teams []int
	// Bots lists the seats that no player ever has.
	Bots []int
	// Words masks chat. Nil masks nothing.
	Words    *wordfilter.Filter
	Interval time.Duration
	// Spectators is how many may watch at once, and Delay how far behind the Match keeps them.
	Spectators int
	Delay      time.Duration
	// NewMatch is called by the room, so that its panic too is contained.
	NewMatch func() Match
	Host     Host
	// Recruiter is nil unless leavers may be replaced.
	Recruiter Recruiter
	Logger    *slog.Logger

	// Ledger is nil unless the match is saved. Then the Match is Resumable, and there is a Keeper.
	Ledger *checkpoint.Ledger
	Keeper Keeper
	// Resumed makes the room hold still until Resume is called and the Awaited seats are back.
	Resumed bool
	Awaited []int
	// Turns, unless nil, is shared by rooms whose restore is costly. Its capacity is how many restore at once.
	Turns chan struct{}
}

// Room is one match and its connections. Its methods are safe for concurrent use.
type Room struct {
	config Config
	inbox  chan event
	mail   mail

	// closing ends when the host calls Close or Run returns.
	closing context.Context
	close   context.CancelCauseFunc
	// posting is read-held while an event is posted, so that Run can wait for
	// stragglers and leave no connection unanswered in the inbox.
	posting sync.RWMutex
	// The next tick picks these up.
	base     atomic.Pointer[checkpoint.Search]
	freezing atomic.Bool

	// The rest belongs to the room's goroutine.
	loop       *loop.Loop[event]
	match      Match
	seats      []seat
	speakers   []speaker // by seat
	spectators []spectator
	batch      rudp.Batch
	started    bool
	forfeits   int            // how many of the match's have been dealt with
	recruiting bool           // what the Recruiter was last told
	joinerKeys map[int]string // of the seats that have changed hands
	end        []byte         // the End message, once there is one
	saving     saving
	hold       *hold // nil unless the room stands still
	awaited    []int
}

// event is a connection's message. Without one, the connection is gone.
type event struct {
	seat    int
	conn    Conn
	message wire.Message
}

// closure is the cause with which a room's context ends: the players' last message.
type closure []byte

func (closure) Error() string { return "the room is closed" }

// New makes a room, which does nothing until Run.
func New(config Config) *Room {
	r := &Room{config: config, inbox: make(chan event, inboxSize), seats: make([]seat, len(config.Players))}
	r.speakers, r.mail.counts = make([]speaker, len(r.seats)), make([]int, len(r.seats))
	if config.Recruiter != nil {
		r.joinerKeys = map[int]string{}
	}
	for _, seat := range config.Bots {
		r.seats[seat].told = true
	}
	if config.Ledger != nil {
		r.saving = saving{on: true, epoch: config.Ledger.Epoch()}
	}
	if config.Resumed {
		r.hold, r.awaited = r.newHold(), slices.Clone(config.Awaited)
	}
	r.closing, r.close = context.WithCancelCause(context.Background())
	return r
}

// Post hands the room a message from a connection whose key has been checked,
// starting with its Join, or nil once the connection is gone. It waits while the
// inbox is full. A room that has closed closes the connection.
func (r *Room) Post(seat int, conn Conn, message wire.Message) {
	r.post(event{seat, conn, message}, r.closing.Done())
}

// Offer is Post that never waits. It reports false if the inbox is full.
func (r *Room) Offer(seat int, conn Conn, message wire.Message) (taken bool) {
	return r.post(event{seat, conn, message}, nil)
}

// post waits for space until giveUp is closed, or not at all if that is nil.
func (r *Room) post(e event, giveUp <-chan struct{}) (taken bool) {
	if _, steers := e.message.(wire.Steer); steers && e.seat != NoSeat {
		r.mail.put(e)
		return true
	}
	r.posting.RLock()
	defer r.posting.RUnlock()
	switch {
	case r.closing.Err() != nil:
	case giveUp == nil:
		select {
		case r.inbox <- e:
			return true
		default:
			return false
		}
	default:
		select {
		case r.inbox <- e:
			return true
		case <-giveUp:
		}
	}
	if _, joining := e.message.(wire.Join); joining { // the others are seated, and dismissed by Run
		e.conn.Close(r.lastMessage())
	}
	return true
}

// Close ends the room at once and tells its players why. It does not wait.
func (r *Room) Close(end wire.End) { r.close(closure(end.Append(nil))) }

// Move ends the room at once, and tells its players to look for the match anew.
func (r *Room) Move(reason string) {
	r.close(closure(wire.Refusal{Code: wire.Moved, Reason: reason}.Append(nil)))
}

// Stop ends a room that has its result already and only lingers.
func (r *Room) Stop() { r.close(closure(nil)) }

func (r *Room) lastMessage() []byte {
	var last closure
	errors.As(context.Cause(r.closing), &last)
	return last
}

// Run hosts the match until it is over and its players have been told, or until
// Close. A panic in the match voids this room and goes no further.
func (r *Room) Run() {
	defer r.dismiss()
	defer func() {
		if cause := recover(); cause != nil {
			r.config.Logger.Error("the game panicked", "panic", cause, "stack", string(debug.Stack()))
			if r.end == nil {
				r.conclude(wire.End{Outcome: wire.Void, Reason: "the game crashed"})
			}
		}
	}()
	var err error
	r.loop, err = loop.New(loop.Config[event]{
		Interval: r.config.Interval,
		Pacing:   loop.CatchUp,
		Tick:     r.tick,
		Inbox:    r.inbox,
		Input:    r.handle,
		Observe:  r.config.Host.Ticked,
	})
	if err != nil {
		panic(err) // the game's definition was validated
	}
	if !r.config.Resumed {
		r.match = r.config.NewMatch()
	}
	_ = r.loop.Run(r.closing) // either way of ending is orderly
}

// conclude offers the host a result. If another ending came first, it waits to hear which.
func (r *Room) conclude(end wire.End) (counts bool) {
	var record *replay.Replay
	if r.started {
		record = r.match.Record()
		record.End = end
	}
	if !r.config.Host.Ended(end, record) {
		<-r.closing.Done()
		return false
	}
	if end.Outcome == wire.Void { // often the game's own mistake, which the lobby's log does not name
		r.config.Logger.Info("the match is void", "reason", end.Reason)
	}
	r.end = end.Append(nil)
	return true
}

// dismiss closes every connection that is left, seated or still in the inbox.
func (r *Room) dismiss() {
	r.close(closure(r.end))
	last := r.end
	if last == nil {
		last = r.lastMessage()
	}
	for i := range r.seats {
		if r.unseat(i, last); r.hold != nil {
			r.turnAway(i, last)
		}
	}
	r.dismissSpectators(last, func(spectator) bool { return true })
	r.posting.Lock()
	defer r.posting.Unlock()
	for len(r.inbox) > 0 {
		(<-r.inbox).conn.Close(last)
	}
}
