package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/node"
)

// nodePart drains when it is told to stop. It stays ready meanwhile, since its players must still reach it.
func (p *process) nodePart(n *node.Node, s nodeSetup) part {
	return part{ready: n.Ready, run: func(ctx context.Context) error {
		running, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() {
			interrupted := errors.Is(context.Cause(ctx), errInterrupted)
			if interrupted && s.hasty {
				n.Void() // the next start may have other rules
				stop()
				return
			}
			if n.Drain(); interrupted {
				fmt.Fprintln(p.stderr, "Stopping once the running matches end. Press Ctrl-C again to stop at once.")
			}
		})()
		return n.Run(running)
	}}
}

// lobbyPart says that it is not ready for a while before it stops, so that a load balancer can turn away from it.
func (p *process) lobbyPart(l *lobby.Lobby, delay time.Duration) part {
	var stopping atomic.Bool
	return part{ready: func() bool { return !stopping.Load() && l.Ready() }, run: func(ctx context.Context) error {
		running, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() {
			stopping.Store(true)
			p.log.Info("the lobby is stopping", "delay", delay)
			time.AfterFunc(delay, stop)
		})()
		l.Run(running)
		return nil
	}}
}
