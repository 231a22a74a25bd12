package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// leaveGrace is how long a player who goes tries to get their last messages out.
	leaveGrace = time.Second
)

// link is one connection of a room to its node.
type link struct {
	socket
	transport Transport
	welcome   wire.Welcome
	// restored says that the welcome began a new epoch.
	restored bool
}

// enter connects and waits for the match to start. Then the room runs by itself.
func (r *Room) enter(ctx context.Context) error {
	l, err := r.connect(ctx)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() {
		if l.welcome.Started || r.spectator != "" {
			l.close()
			return
		}
		time.AfterFunc(leaveGrace, l.close)
		_ = l.write(wire.Leave{}.Append(nil)) // it spares the others the join deadline
	})
	g, err := r.awaitStart(l)
	if !stop() {
		for err == nil { // the match started just now: see the leave through
			_, err = r.read(l.socket)
		}
		err = ctx.Err()
	}
	if err != nil {
		r.drop(l)
		return err
	}
	r.start, r.schema, r.welcome, r.epoch = g.start, g.schema, l.welcome, l.welcome.Epoch
	r.match, r.ledger = newMatch(r.seat, r.start), playout.NewLedger(r.seat.Seat, l.welcome, g.snapshot)
	r.ledger.Hold(r.hold.Still)
	if r.epoch != 0 {
		r.resumes++
	}
	r.links, r.firstLossy = 1, l.transport == UDP
	r.use(l)
	go r.run(l)
	return nil
}

// greeting is what a connection brings between its Welcome and the flow of the match.
type greeting struct {
	snapshot wire.Snapshot
	schema   []byte
	start    wire.Start
}

// awaitStart reads up to the Start.
func (r *Room) awaitStart(l link) (g greeting, _ error) {
	defer context.AfterFunc(r.tried, l.close)()
	for {
		message, err := r.read(l.socket)
		if err != nil {
			return g, err
		}
		switch m := message.(type) {
		case wire.Snapshot:
			g.snapshot = m
		case wire.Schema:
			g.schema = m.JSON
		case wire.Start:
			seated := r.spectator != "" || r.seat.Seat >= 0 && r.seat.Seat < len(m.Seats)
			if !seated || m.Mode < wire.Relay || m.Mode > wire.StateSync || m.FrameRate == 0 {
				return g, roomError(wire.Refusef(wire.BadVersion, "this client cannot play seat %d of %d in mode %d", r.seat.Seat, len(m.Seats), m.Mode))
			}
			g.start = m
			return g, nil
		}
	}
}

// use makes a link the room's.
func (r *Room) use(l link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.link, r.connected = l, true
}

// drop closes a link, and forgets what held for it alone.
func (r *Room) drop(l link) {
	l.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.connected = false
	r.holdStill(wire.Hold{})
}

// read returns the next message that does not end the connection.
func (r *Room) read(s socket) (wire.Message, error) {
	data, err := s.read()
	if err != nil {
		return nil, fmt.Errorf("the connection to room %s dropped: %w", r.seat.ID, err)
	}
	message, err := wire.Decode(data)
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		message = refusal
	}
	switch message := message.(type) {
	case wire.Refusal:
		return nil, roomError(message)
	case wire.Chat:
		r.hear(ChatLine{Seat: message.Seat, To: Audience(message.To), Text: message.Text})
	case wire.ChatRefusal:
		r.hear(ChatLine{Seat: r.seat.Seat, Refused: chatError(message)})
	case wire.Carry:
		r.luggage.Keep(message)
	case wire.Forget:
		r.luggage.Forget(message.Through)
	case wire.Recall:
		for _, offer := range r.luggage.Offers() {
			if s.write(offer.Append(nil)) != nil { // the next read finds out why
				break
			}
		}
	case wire.Hold:
		r.mu.Lock()
		if r.holdStill(message); message.Still && !r.connected {
			r.guest = s
		}
		r.mu.Unlock()
		r.leaveHold()
	case wire.End:
		r.mu.Lock()
		r.result, r.ending = playout.Result(message), true
		r.mu.Unlock()
		return nil, ErrOver
	}
	return message, nil
}

// expect skips to the next message of one type.
func expect[M wire.Message](r *Room, s socket) (M, error) {
	for {
		message, err := r.read(s)
		if m, ok := message.(M); ok || err != nil {
			return m, err
		}
	}
}

// run keeps the room connected until it ends.
func (r *Room) run(l link) {
	defer close(r.stopped)
	defer close(r.chat)
	var err error
	for err == nil {
		l, err = r.reconnect(r.serve(l))
	}
	if r.spectator == "" && (errors.Is(err, ErrOver) || errors.Is(err, ErrRoomGone)) {
		r.part()
	}
	r.end(err)
}

// serve carries messages both ways and returns why it had to stop.
func (r *Room) serve(l link) error {
	ctx, cancel := context.WithCancel(r.life)
	written := make(chan struct{})
	go func() {
		defer close(written)
		r.write(ctx, l)
	}()
	stop := context.AfterFunc(r.life, func() { time.AfterFunc(leaveGrace, l.close) })
	defer context.AfterFunc(r.tried, l.close)()
	defer func() {
		stop()
		r.drop(l)
		cancel()
		<-written
	}()
	if r.match.Mode == StateSync {
		return r.serveState(l)
	}
	for {
		frame, err := expect[wire.Frame](r, l.socket)
		if err == nil {
			err = r.accept(frame)
		}
		if err != nil {
			return err
		}
	}
}

// accept queues a frame for the game.
func (r *Room) accept(frame wire.Frame) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flowedAt = time.Now()
	if err := r.ledger.Receive(frame, r.flowedAt.Sub(r.began)); err != nil {
		return roomError(wire.Refusef(wire.Malformed, "%v", err))
	}
	r.readable.raise()
	r.awaitReader(r.ledger.Unread)
	return nil
}

// awaitReader waits while too much is unread. The caller holds mu.
func (r *Room) awaitReader(unread func() int) {
	for unread() >= playout.MaxUnread && r.life.Err() == nil {
		r.mu.Unlock()
		select {
		case <-r.drained:
		case <-r.life.Done():
		}
		r.mu.Lock()
	}
}

// write sends whatever the node lacks, from where its Welcome says that it stands.
// After a failure it just stops: reading finds out why.
func (r *Room) write(ctx context.Context, l link) {
	told, left := playout.Told{Inputs: l.welcome.Inputs}, false
	var batch [][]byte
	for {
		last := ctx.Err() != nil
		r.mu.Lock()
		batch, r.unsaid = append(r.ledger.Untold(batch[:0], &told), r.unsaid...), nil
		batch, r.steering = append(batch, r.steering...), r.steering[:0]
		if r.surrendered && !left {
			batch, left = append(batch, wire.Leave{}.Append(nil)), true
		}
		r.mu.Unlock()
		for _, message := range batch {
			if l.write(message) != nil {
				return
			}
		}
		if last {
			l.finish()
			return
		}
		select {
		case <-r.writable:
		case <-ctx.Done():
		}
	}
}
