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
	// maxUnread is how many frames wait for the game before the room stops reading:
	// over an hour of them at the usual rate.
	maxUnread = 1 << 16
	// reconnectLimit is how long a room tries to get back. By then the player has forfeited
	// in any ordinary game.
	reconnectLimit = 5 * time.Minute
	// leaveGrace is how long a player who goes tries to get their last messages out.
	leaveGrace = time.Second
)

// link is one connection of a room to its node.
type link struct {
	socket
	transport Transport
	welcome   wire.Welcome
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
	err = r.awaitStart(l.socket)
	if !stop() {
		for err == nil { // the match started just now: see the leave through
			_, err = r.read(l.socket)
		}
		err = ctx.Err()
	}
	if err != nil {
		l.close()
		return err
	}
	r.match, r.first, r.welcome = newMatch(r.seat, r.start), l.welcome.Inputs, l.welcome
	if r.received = r.snapshot.Frame; r.spectator == "" && r.seat.Seat < len(r.snapshot.Inputs) {
		r.echoed = r.snapshot.Inputs[r.seat.Seat]
	}
	r.links, r.firstLossy = 1, l.transport == UDP
	go r.run(l)
	return nil
}

// awaitStart reads up to the Start, which a snapshot may come before.
func (r *Room) awaitStart(s socket) error {
	r.snapshot = wire.Snapshot{} // of an attempt that failed
	for {
		message, err := r.read(s)
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case wire.Snapshot:
			r.snapshot = m
		case wire.Schema:
			r.schema = m.JSON
		case wire.Start:
			seated := r.spectator != "" || r.seat.Seat >= 0 && r.seat.Seat < len(m.Seats)
			if !seated || m.Mode < wire.Relay || m.Mode > wire.StateSync || m.FrameRate == 0 {
				return roomError(wire.Refusef(wire.BadVersion, "this client cannot play seat %d of %d in mode %d", r.seat.Seat, len(m.Seats), m.Mode))
			}
			r.start = m
			return nil
		}
	}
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
		r.hear(Line{Seat: message.Seat, To: Audience(message.To), Text: message.Text})
	case wire.ChatRefusal:
		r.hear(Line{Seat: r.seat.Seat, Refused: chatError(message)})
	case wire.End:
		r.mu.Lock()
		r.result = playout.Result(message)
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
		r.client.spend(r.seat.Key)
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
	defer func() {
		stop()
		l.close()
		cancel()
		<-written
		r.mu.Lock()
		r.connected = false
		r.mu.Unlock()
	}()
	if r.match.StateSync {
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

// accept queues a frame for the game, and retires the inputs that it carries.
func (r *Room) accept(frame wire.Frame) error {
	if frame.Number != r.received+1 {
		return roomError(wire.Refusef(wire.Malformed, "the node sent frame %d after frame %d", frame.Number, r.received))
	}
	r.mu.Lock()
	r.received++
	for _, e := range frame.Events {
		if e.Kind != wire.EventInput || e.Seat != r.seat.Seat {
			continue
		}
		if r.echoed++; r.echoed > r.first && len(r.pending) > 0 {
			r.pending, r.first = r.pending[1:], r.first+1
		}
	}
	r.unread = append(r.unread, arrival{frame, time.Now()})
	r.readable.raise()
	r.awaitReader(func() int { return len(r.unread) })
	r.mu.Unlock()
	return nil
}

// awaitReader waits while too much is unread. The caller holds mu.
func (r *Room) awaitReader(unread func() int) {
	for unread() >= maxUnread && r.life.Err() == nil {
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
	next, checked, voted, left := l.welcome.Inputs, uint32(0), false, false
	var batch [][]byte
	for {
		last := ctx.Err() != nil
		r.mu.Lock()
		sent := min(max(next, r.first)-r.first, uint32(len(r.pending)))
		batch = append(batch[:0], r.pending[sent:]...)
		next = r.first + uint32(len(r.pending))
		batch, r.unsaid = append(batch, r.unsaid...), nil
		batch, r.steering = append(batch, r.steering...), r.steering[:0]
		for _, checksum := range r.checksums {
			if checksum.Frame > checked {
				batch, checked = append(batch, checksum.Append(nil)), checksum.Frame
			}
		}
		if r.vote != nil && !voted {
			batch, voted = append(batch, wire.Vote{Ranks: r.vote}.Append(nil)), true
		}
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

// reconnect returns a new link after one failed, or the error that ends the room.
func (r *Room) reconnect(err error) (l link, _ error) {
	ctx, cancel := context.WithTimeout(r.life, reconnectLimit)
	defer cancel()
	err = r.retry(ctx, err, func() (err error) {
		l, err = r.connect(ctx)
		return err
	})
	return l, err
}

// retry follows a failure with attempts to reach the room, until one works or none can.
func (r *Room) retry(ctx context.Context, err error, attempt func() error) error {
	retries := r.client.backoff()
	for attempts := 0; err != nil; attempts++ {
		if !passing(err) || errors.Is(err, ErrOver) {
			return err
		}
		if attempts > 0 && r.gone(ctx) {
			return ErrRoomGone
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
		err = attempt()
	}
	return nil
}

// gone asks the lobby, which alone knows whether a node is lost for good.
func (r *Room) gone(ctx context.Context) bool {
	if r.spectator != "" {
		ctx, cancel := context.WithTimeout(ctx, maxRetry)
		defer cancel()
		_, err := r.client.pass(ctx, r.seat.ID)
		return err != nil && !passing(err)
	}
	status, err := r.client.glance(ctx)
	return err == nil && !status.holds(r.seat.Key)
}
