package client

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// A ping is the best of some round trips, since a busy moment can only lengthen one.
	pingSamples = 5
	// pingTimeout is for all of them and the connection. A far region gets fewer.
	pingTimeout = 2 * time.Second
	// pingLife is how long tickets reuse a measurement.
	pingLife = time.Minute
)

// Rules is what a player needs to know of a queue.
type Rules struct {
	Teams, TeamSize, MaxParty int
	// Heroes is empty if any is allowed. UniqueHeroes allows none twice in a team.
	Heroes       []int
	UniqueHeroes bool
	// Roles is a team's composition.
	Roles   []Role
	Regions []string
	// ReadyCheck is the time to accept a room, or zero if nobody is asked.
	ReadyCheck time.Duration
	// Backfill says that a single player may be given a leaver's seat in a running match.
	Backfill bool
	// PrivateRooms says whether a player may open one.
	PrivateRooms bool
}

// Role is one part of a team's composition.
type Role struct {
	Name  string
	Count int
}

// Rules returns those of a queue.
func (c *Client) Rules(ctx context.Context, queue string) (Rules, error) {
	reply, err := c.rules(ctx, queue)
	rules := Rules{
		Teams: reply.Teams, TeamSize: reply.TeamSize, MaxParty: reply.MaxParty, Heroes: reply.Heroes, UniqueHeroes: reply.UniqueHeroes,
		ReadyCheck: time.Duration(reply.ReadyCheckMS) * time.Millisecond, Backfill: reply.Backfill, PrivateRooms: reply.PrivateRooms,
	}
	for _, role := range reply.Roles {
		rules.Roles = append(rules.Roles, Role(role))
	}
	for _, region := range reply.Regions {
		rules.Regions = append(rules.Regions, region.Name)
	}
	return rules, err
}

func (c *Client) rules(ctx context.Context, queue string) (reply protocol.QueueRules, err error) {
	err = c.call(ctx, request{method: http.MethodGet, path: "/v1/queues/" + url.PathEscape(queue)}, &reply)
	return reply, err
}

// MeasurePings times the way to each of a queue's regions, in two seconds at most. A region
// that has no node is left out, and one that does not answer gets a ping above any limit.
func (c *Client) MeasurePings(ctx context.Context, queue string) (map[string]time.Duration, error) {
	rules, err := c.rules(ctx, queue)
	if err != nil {
		return nil, err
	}
	var (
		mu        sync.Mutex
		measuring sync.WaitGroup
	)
	pings := map[string]time.Duration{}
	for _, region := range rules.Regions[:min(len(rules.Regions), protocol.MaxRegions)] {
		if region.Ping != "" {
			measuring.Go(func() {
				ping := c.ping(ctx, region.Ping)
				mu.Lock()
				defer mu.Unlock()
				pings[region.Name] = ping
			})
		}
	}
	measuring.Wait()
	return pings, ctx.Err()
}

func (c *Client) ping(ctx context.Context, address string) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	best := protocol.Unreachable * time.Millisecond
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: c.options.HTTPClient}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return best
	}
	defer conn.CloseNow() //nolint:errcheck // closed either way
	for i := range byte(pingSamples) {
		sent := time.Now()
		if conn.Write(ctx, websocket.MessageBinary, []byte{i}) != nil {
			break
		}
		if _, _, err := conn.Read(ctx); err != nil {
			break
		}
		best = min(best, time.Since(sent))
	}
	return best
}

// measurement is the latest of one queue's pings.
type measurement struct {
	queue string
	at    time.Time
	pings map[string]time.Duration
}

// recentPings measures, unless that was done lately.
func (c *Client) recentPings(ctx context.Context, queue string) (map[string]time.Duration, error) {
	c.mu.Lock()
	latest := c.measured
	c.mu.Unlock()
	if latest.queue == queue && time.Since(latest.at) < pingLife {
		return latest.pings, nil
	}
	pings, err := c.MeasurePings(ctx, queue)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && len(pings) > 0 {
		c.measured = measurement{queue, time.Now(), pings}
	}
	return pings, err
}
