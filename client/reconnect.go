package client

import (
	"context"
	"errors"
	"time"

	"github.com/skirmish/skirmish/game"
)

const (
	// maxRejoin is the longest wait between two attempts to reach a node. Others may be holding still for this player.
	maxRejoin = 500 * time.Millisecond
	// reconnectLimit is how long a room tries to get back. By then the player has forfeited
	// in any ordinary game.
	reconnectLimit = 5 * time.Minute
)

// errRefetch ends a connection that began from frames which the room has since dropped.
var errRefetch = errors.New("the match was restored to before the frames that this client holds")

// reconnect returns a new link after one failed, or the error that ends the room.
func (r *Room) reconnect(err error) (l link, _ error) {
	ctx, cancel := context.WithTimeout(r.life, reconnectLimit)
	defer cancel()
	err = r.retry(ctx, err, func() (err error) {
		l, err = r.comeBack(ctx)
		return err
	})
	return l, err
}

// comeBack makes one attempt to get back, and goes back with the match if that was restored.
func (r *Room) comeBack(ctx context.Context) (link, error) {
	l, err := r.connect(ctx)
	if err != nil {
		return l, err
	}
	defer context.AfterFunc(ctx, l.close)()
	if _, err = r.awaitStart(l); err == nil && l.welcome.Epoch != r.epoch {
		r.mu.Lock()
		if !r.ledger.GoBack(l.welcome) {
			err = errRefetch
		}
		r.resumes++
		r.mu.Unlock()
		r.epoch, l.restored = l.welcome.Epoch, true
		r.readable.raise()
	}
	if err != nil {
		r.drop(l)
		return l, err
	}
	r.use(l)
	return l, nil
}

// retry follows a failure with attempts to reach the room, until one works or none can.
func (r *Room) retry(ctx context.Context, err error, attempt func() error) error {
	retries := r.client.backoff()
	retries.limit, retries.wake = maxRejoin, r.news
	for attempts := 0; err != nil; attempts++ {
		// Whoever has left is out of the match, whichever node has it.
		if errors.Is(err, ErrOver) && r.result.Outcome != game.Left {
			r.awaitCount(ctx)
		}
		if final := r.judge(err, attempts > 0); final != nil {
			return final
		}
		if attempts > 0 || r.spectator != "" {
			r.doubt.raise()
		}
		if errors.Is(err, ErrOver) {
			err = errMoved
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
		err = attempt()
	}
	return nil
}

// judge weighs how a connection ended against the lobby's word. It returns what ends the room, or nil to try again.
func (r *Room) judge(err error, retried bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	ended, denied, word := errors.Is(err, ErrOver), errors.Is(err, ErrRoomGone), r.word
	switch {
	case ended && (r.result.Outcome == game.Left || r.result.Outcome == game.Void && word.byNode):
		return err
	case word.void != "":
		r.result = game.Result{Outcome: game.Void, Reason: word.void}
		return ErrOver
	case r.tried.Err() != nil: // that node no longer has a say
		r.ending = false
	case word.over && (retried || denied) && !ended:
		return ErrRoomGone
	case denied && !r.refused: // the node may have lost the room, which the lobby then gives to another
	case ended || !passing(err):
		return err
	}
	return nil
}
