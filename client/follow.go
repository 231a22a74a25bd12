package client

import (
	"context"
	"errors"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// followWait is the length of a long poll during a match, in which news is rare.
	followWait = 30 * time.Second
	// passEvery is how often a spectator, who has no status to watch, asks where the match is.
	passEvery = 5 * time.Second
	// askRest is the least time between two questions to the lobby by a room that is in doubt.
	askRest = 2 * time.Second
	// countPatience is how long a node's End waits for the lobby before the room asks whether that is
	// there at all, and countLimit how long it waits for one that is: four times the usual lease.
	countPatience = 500 * time.Millisecond
	countLimit    = time.Minute
)

// errMoved ends a connection to an attempt that no longer counts.
var errMoved = errors.New("the match is moving to another node")

// door is the way into one attempt to host a match.
type door struct {
	key string
	protocol.Entry
}

// word is what the lobby says of a match.
type word struct {
	revision int64
	// door is the zero value while the match is between two attempts.
	door door
	over bool
	// void is why the match is void, and byNode whether its node said so too.
	void   string
	byNode bool
}

// whereabouts is the part of a Room that follows the lobby, which alone knows which attempt counts.
type whereabouts struct {
	word word
	// attempt ends when the lobby no longer stands by the door of its last word.
	attempt context.Context
	abandon context.CancelFunc
	// unheard says that the last question got no answer, and refused that none will.
	unheard, refused bool
	news, doubt      signal
}

// follow keeps up with the lobby's word for as long as the room lives.
func (r *Room) follow() {
	go r.askInDoubt()
	if r.spectator == "" {
		go r.watchStatus()
	}
}

func (r *Room) watchStatus() {
	retries := r.client.backoff()
	for since := r.revision; ; {
		status, err := r.client.waitStatus(r.life, since, followWait)
		switch {
		case !r.heed(r.wordOf(status), err):
			return
		case err == nil:
			since, retries = status.Revision, r.client.backoff()
		case retries.wait(r.life, err) != nil:
			return
		default:
			since = 0 // which is answered at once, and so shows that the lobby is back
		}
	}
}

// askInDoubt also finds out a lobby that hangs, which a long poll takes long to.
func (r *Room) askInDoubt() {
	for {
		var routine <-chan time.Time
		if r.spectator != "" {
			routine = time.After(passEvery - askRest)
		}
		select {
		case <-r.doubt:
		case <-routine:
		case <-r.life.Done():
			return
		}
		if !r.heed(r.ask()) {
			return
		}
		select {
		case <-time.After(askRest):
		case <-r.life.Done():
		}
	}
}

func (r *Room) ask() (word, error) {
	// The call goes on meanwhile, since it may move on to another lobby.
	defer time.AfterFunc(maxRetry, func() { r.heed(word{}, context.DeadlineExceeded) }).Stop()
	if r.spectator == "" {
		status, err := r.client.Status(r.life)
		return r.wordOf(status), err
	}
	pass, err := r.client.pass(r.life, r.seat.ID)
	switch refusal, ok := errors.AsType[*Error](err); {
	case ok && refusal.Code == "resuming":
		return word{}, nil
	case ok && refusal.Code == "room_void":
		return word{over: true, void: refusal.Detail, byNode: true}, nil // the delayed frames may still be coming
	case ok && !passing(err):
		return word{over: true}, nil
	}
	return word{door: door{pass.Key, pass.Entry}}, err
}

func (r *Room) wordOf(status Status) word {
	w := word{revision: status.Revision}
	switch {
	case status.RoomID != r.seat.ID:
		w.over, w.void, w.byNode = true, status.Void, status.Cause == "void"
	case status.seat != nil:
		w.door = door{status.seat.Key, status.seat.Entry}
	}
	return w
}

// heed takes the lobby's answer, and reports whether there can be more news.
func (r *Room) heed(w word, err error) (more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() != nil || r.word.over {
		return false
	}
	if r.unheard = err != nil; r.unheard {
		r.refused = !passing(err)
		r.news.raise()
		return !r.refused
	}
	if w.revision < r.word.revision {
		return true
	}
	// A node that ended the match by itself is left to say how.
	if w.over && w.void != "" && !w.byNode || !w.over && w.door != r.word.door {
		r.abandon()
		r.attempt, r.abandon = context.WithCancel(context.Background())
	}
	if w.over {
		w.door = r.word.door
	}
	if w != r.word {
		r.word = w
		r.news.raise()
	}
	return !w.over
}

// latest returns a copy of what is known.
func (r *Room) latest() whereabouts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.whereabouts
}

// awaitCount holds back a node's End while the lobby may yet overrule it: a node that is cut
// off from the lobby plays on, and its result is refused.
func (r *Room) awaitCount(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, countLimit)
	defer cancel()
	if r.spectator != "" {
		r.doubt.raise()
	}
	for w := r.latest(); !w.word.over && !w.unheard && r.tried.Err() == nil && ctx.Err() == nil; w = r.latest() {
		select {
		case <-r.news:
		case <-time.After(countPatience):
			r.doubt.raise()
		case <-ctx.Done():
		}
	}
}
