package room

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/node/saved"
)

const (
	// RestoreLimit is how long a game may take to restore a match. It allows for running a long one again.
	RestoreLimit = 2 * time.Minute
	// MaxTurn is how long one restore keeps the next waiting, since it may never end.
	MaxTurn = 10 * time.Second
)

// rebuilt is a match at the furthest point that a search has found.
type rebuilt struct {
	match Match
	chain checkpoint.Chain
	cover
	err error
}

// awaitRebuild runs the game's code on another goroutine, so that a game that hangs there holds neither its players nor a stopping node.
func (r *Room) awaitRebuild() rebuilt {
	search, done := r.hold.search, make(chan rebuilt, 1)
	found, err := search.Best()
	c, state, coverErr := uncover(search.State(), len(r.seats))
	if err := errors.Join(err, coverErr); err != nil {
		return rebuilt{err: err}
	}
	if turns := r.config.Turns; turns != nil {
		select {
		case turns <- struct{}{}:
		case <-r.closing.Done():
			return rebuilt{err: r.closing.Err()}
		}
		yield := sync.OnceFunc(func() { <-turns })
		defer yield()
		defer time.AfterFunc(MaxTurn, yield).Stop()
	}
	go func() { done <- r.config.rebuild(found, c, state) }()
	select {
	case b := <-done:
		return b
	case <-time.After(RestoreLimit):
		return rebuilt{err: fmt.Errorf("the game took more than %v", RestoreLimit)}
	case <-r.closing.Done():
		return rebuilt{err: r.closing.Err()}
	}
}

func (config *Config) rebuild(found checkpoint.Found, c cover, state []byte) (b rebuilt) {
	defer func() {
		if cause := recover(); cause != nil {
			config.Logger.Error("the game panicked", "panic", cause, "stack", string(debug.Stack()))
			b.err = fmt.Errorf("the game panicked: %v", cause)
		}
	}()
	b = rebuilt{match: config.NewMatch(), chain: found.Chain, cover: c}
	if found.State == nil {
		b.match.Start()
		return b
	}
	frames, err := b.match.(Resumable).Restore(found.Logs, state)
	if b.err = err; err == nil && c.forfeits > len(b.match.Forfeits()) {
		b.err = saved.ErrMalformed
	}
	epoch, _ := found.Reach()
	b.timeline = append(b.timeline, era{epoch, frames})
	return b
}
