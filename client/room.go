package client

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// MaxInput is the most bytes that one Send takes.
const MaxInput = 1024

// Room is a seat in a running match, or a spectator's place. It is safe for concurrent use.
// A game in Go hands it to [NewSession] or [NewStateSession]; any other reads its frames as bytes.
//
// When its connection drops it reconnects. In lockstep it then fetches the frames that it missed and
// sends again the inputs that the node missed, so each arrives exactly once. It also follows
// its match to a node that has restarted or taken over: see [Room.Pause] and [Room.Poll].
type Room struct {
	client   *Client
	seat     protocol.Room // as it was at first
	revision int64         // of the status that showed the seat
	// spectator is the name on the pass, if the room is only watched.
	spectator string
	began     time.Time

	// These are set by the first connection.
	match      Match
	start      wire.Start
	welcome    wire.Welcome
	schema     []byte
	firstLossy bool

	// life ends, with the reason as its cause, when no more frames will come.
	life context.Context
	end  context.CancelCauseFunc
	// stopped is closed when the last connection is.
	stopped chan struct{}

	readable, writable, drained signal
	chat                        chan ChatLine

	// These are for the one goroutine that connects and reads.
	tried   context.Context // the attempt of the latest connection
	epoch   uint32
	luggage wire.Luggage

	mu sync.Mutex
	whereabouts
	link        link // the latest
	connected   bool
	resumes     int
	hold        wire.Hold
	holdUntil   time.Time
	guest       socket    // the connection that waits for its Welcome while the room holds still
	flowedAt    time.Time // when this connection last brought a frame or an update
	ledger      playout.Ledger
	unsaid      [][]byte // lines of chat
	surrendered bool
	ending      bool // the latest connection brought the result
	result      game.Result

	// These are for state sync.
	deliveries []delivery
	steering   [][]byte // steers and commands, for the connection that links counts
	links      int
	updates    int
	served     int // connections so far; only the room's own goroutine uses it
}

// signal wakes one waiter, now or when it next waits.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newRoom(c *Client, seat protocol.Room, revision int64) *Room {
	r := &Room{client: c, seat: seat, revision: revision, began: time.Now(), stopped: make(chan struct{})}
	r.readable, r.writable, r.drained = make(signal, 1), make(signal, 1), make(signal, 1)
	r.chat = make(chan ChatLine, maxUnreadChat)
	r.life, r.end = context.WithCancelCause(context.Background())
	r.word, r.news, r.doubt = word{revision: revision, door: door{seat.Key, seat.Entry}}, make(signal, 1), make(signal, 1)
	r.attempt, r.abandon = context.WithCancel(context.Background())
	return r
}

// Match returns the seed and the seats.
func (r *Room) Match() Match {
	match := r.match
	match.Seats = slices.Clone(match.Seats)
	return match
}

// Surrender leaves the match as a loser, and returns once the node has agreed.
// The player may queue again at once, even if the others play on.
func (r *Room) Surrender(ctx context.Context) error {
	err := r.submit(func() error {
		r.surrendered = true
		return nil
	})
	r.leaveHold()
	if !errors.Is(err, ErrSpectator) { // if the room has ended, Result says how
		_, err = r.Result(ctx)
	}
	return err
}

// submit changes what there is to send, unless the room has ended.
func (r *Room) submit(change func() error) error {
	if r.spectator != "" {
		return ErrSpectator
	}
	if r.life.Err() != nil {
		return context.Cause(r.life)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.writable.raise()
	return change()
}

// Done is closed when no more frames will arrive. Some may still be unread.
func (r *Room) Done() <-chan struct{} { return r.life.Done() }

// Result waits for the end of the match.
func (r *Room) Result(ctx context.Context) (game.Result, error) {
	select {
	case <-r.life.Done():
	case <-ctx.Done():
		if r.life.Err() == nil {
			return game.Result{}, ctx.Err()
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := ignoreOver(context.Cause(r.life)); err != nil {
		return game.Result{}, err
	}
	return r.result, nil
}

// Counted waits until the lobby has freed the player from this room. After a
// finished match, [Client.Me] then shows the new rating. The status's Cause says
// how the lobby saw the end. If the result was lost with its node, Counted brings the match's ending to the next.
func (r *Room) Counted(ctx context.Context) (Status, error) {
	for since := r.revision; ; {
		status, err := r.client.insist(ctx, func() (Status, error) { return r.client.WaitStatus(ctx, since) })
		if err != nil || status.RoomID != r.seat.ID {
			return status, err
		}
		r.client.offerEnding(ctx, status)
		since = status.Revision
	}
}

// Close sends what is queued, for up to a second, and disconnects without giving
// up the seat. If the match goes on, the player forfeits unless they have voted or
// return in time through Play.
func (r *Room) Close() {
	r.end(ErrClosed)
	<-r.stopped
}

func ignoreOver(err error) error {
	if errors.Is(err, ErrOver) {
		return nil
	}
	return err
}
