package bots

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/rudp/badlink"
)

const (
	// MaxLatency leaves a handshake's two round trips well inside a client's patience.
	MaxLatency = time.Second
	// minRebind keeps the bots from using up the machine's ports.
	minRebind = 100 * time.Millisecond
)

// Network is how the bots reach rooms. All but Transport act on UDP, so
// any of them rules out WebSocket.
type Network struct {
	Transport client.Transport
	// Loss is the share of datagrams dropped, and Latency the delay added, in each direction.
	Loss    float64
	Latency time.Duration
	// Rebind is the time between a bot's moves to a new port. Zero is never.
	Rebind time.Duration
	// Disconnect is the mean time for which a bot keeps a connection. Zero is for good.
	Disconnect time.Duration
}

// ShortestRebind gives a node two round trips in which to validate each address.
func (n Network) ShortestRebind() time.Duration { return max(minRebind, 4*n.Latency) }

func (n Network) impaired() bool {
	return n.Loss > 0 || n.Latency > 0 || n.Rebind > 0 || n.Disconnect > 0
}

// Validate says why no match could be played on the network.
func (n Network) Validate() error {
	switch {
	case n.Transport != client.Auto && n.Transport != client.UDP && n.Transport != client.WebSocket:
		return fmt.Errorf("the transport is %q; it must be udp or websocket", n.Transport)
	case !(n.Loss >= 0 && n.Loss < 1):
		return fmt.Errorf("the loss is %.4g%%; it must be from 0 to under 100%%, written like 0.2 or 20%%", 100*n.Loss)
	case n.Latency < 0 || n.Latency > MaxLatency:
		return fmt.Errorf("the latency is %v; it must be from 0 to %v", n.Latency, MaxLatency)
	case n.Rebind != 0 && n.Rebind < n.ShortestRebind():
		return fmt.Errorf("the time between rebinds is %v; it must be at least %v, and four times the latency", n.Rebind, minRebind)
	case n.Disconnect != 0 && n.Disconnect < minRebind:
		return fmt.Errorf("the time between disconnects is %v; it must be at least %v", n.Disconnect, minRebind)
	case n.impaired() && n.Transport == client.WebSocket:
		return errors.New("loss, latency, rebinding and disconnects act on UDP, so they cannot go with the transport websocket")
	}
	return nil
}

// bot is a client on the network.
type bot struct {
	*client.Client
	ticket client.Ticket
	link   atomic.Pointer[badlink.Conn] // of its latest connection, if the network is impaired
}

func (n Network) newBot(options client.Options) (b *bot, err error) {
	b, options.Transport = &bot{}, n.Transport
	if n.impaired() {
		options.Transport = client.UDP // a fallback would escape what is being tested
		options.ListenUDP = func() (net.PacketConn, error) {
			socket, err := net.ListenUDP("udp", nil)
			if err != nil {
				return nil, err
			}
			link := badlink.Wrap(socket, badlink.Profile{Loss: n.Loss, Latency: n.Latency}, rand.Uint64())
			b.link.Store(link)
			return link, nil
		}
	}
	b.Client, err = client.New(options)
	return b, err
}

// roam moves a bot to a new port at each interval of its match, and tells moved.
func (b *bot) roam(room *client.Room, interval time.Duration, moved func()) {
	for tick := time.Tick(interval); ; {
		select {
		case <-room.Done():
			return
		case <-tick:
		}
		link := b.link.Load()
		if !room.Connection().Connected {
			continue // a handshake is tied to its address
		}
		if socket, err := net.ListenUDP("udp", nil); err == nil && link.Rebind(socket) == nil {
			moved()
		}
	}
}

// disturb cuts a bot's connection now and then, without a word to the node, and tells cut.
// With a restart to call, it does that instead every other time, on average.
func (b *bot) disturb(room *client.Room, mean time.Duration, cut, restart func()) {
	for {
		select {
		case <-room.Done():
			return
		case <-time.After(mean/2 + rand.N(mean)):
		}
		if !room.Connection().Connected {
			continue
		}
		if cut(); restart != nil && rand.N(2) == 0 {
			restart()
			return
		}
		link := b.link.Load()
		link.SetProfile(badlink.Profile{Loss: 1})
		_ = link.Close() // the client opens another
	}
}
