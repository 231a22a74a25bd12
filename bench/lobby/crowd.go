package lobby

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/internal/protocol"
)

// crowd is players who queue again the moment that they are idle, and a node whose matches take no time.
type crowd struct {
	server *server
	node   *node
	group  *errgroup.Group
	cancel context.CancelFunc

	mu    sync.Mutex
	waits []time.Duration
}

func startCrowd(ctx context.Context, s *server, players int) (*crowd, error) {
	tokens, err := s.login(ctx, players)
	if err != nil {
		return nil, err
	}
	c := &crowd{server: s, node: newNode(s)}
	ctx, c.cancel = context.WithCancel(ctx)
	c.group, ctx = errgroup.WithContext(ctx)
	c.group.Go(func() error { return c.node.run(ctx) })
	for _, token := range tokens {
		c.group.Go(func() (err error) {
			for err == nil {
				err = c.play(ctx, token)
			}
			return err
		})
	}
	return c, nil
}

// stop returns the first error that was not its own doing.
func (c *crowd) stop() error {
	c.cancel()
	if err := c.group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *crowd) play(ctx context.Context, token string) error {
	s, start := c.server, time.Now()
	var status protocol.Status
	_, err := s.call(ctx, http.MethodPut, s.Players+"/v1/me/ticket", token, protocol.Ticket{Queue: "q", HeroID: 1, LogicVersion: 1}, &status)
	for err == nil && status.State != protocol.Idle {
		url := fmt.Sprintf("%s/v1/me/status?since=%d", s.Players, status.Revision)
		status = protocol.Status{}
		if _, err = s.call(ctx, http.MethodGet, url, token, nil, &status); err == nil && status.Room != nil {
			c.mu.Lock()
			c.waits = append(c.waits, time.Since(start))
			c.mu.Unlock()
			err = c.node.join(ctx, status.Room.ID)
		}
	}
	return err
}

func (c *crowd) takeWaits() (waits []time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	waits, c.waits = c.waits, nil
	return waits
}
