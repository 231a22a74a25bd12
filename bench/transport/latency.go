package transport

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
)

const (
	tick = time.Second / 30
	// warmUp is played but not measured, so that every contender has learnt the round trip.
	warmUp = 45 * tick
	// setupLimit and drainLimit fail a row that would otherwise hang.
	setupLimit = 30 * time.Second
	drainLimit = 20 * time.Second
)

// latency is one row of the table.
type latency struct {
	p50, p99, p999 float64 // milliseconds from send to delivery
	bytes          float64 // offered to the link for each message, with IP and UDP headers
	messages       int
	cores          float64 // how busy the process was: near the machine's count, the row is not fair
}

// match is a row being played.
type match struct {
	start       time.Time
	from, until time.Duration // messages sent in between are measured

	mu     sync.Mutex
	ends   []send
	delays []time.Duration
}

func (m *match) join(s send) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ends = append(m.ends, s)
}

// receive takes a message, which holds the time at which it was sent if it is to be measured.
func (m *match) receive(message []byte) {
	if sentAt := time.Duration(binary.BigEndian.Uint64(message)); sentAt > 0 {
		delay := time.Since(m.start) - sentAt
		m.mu.Lock()
		defer m.mu.Unlock()
		m.delays = append(m.delays, delay)
	}
}

func (m *match) counts() (ends, delays int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.ends), len(m.delays)
}

// await polls a condition, and reports whether it came true in time.
func await(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for !done() && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
	return done()
}

// play sends a message every tick, the measured ones and then more, since a game would go on too.
func (m *match) play(ctx context.Context, s send, phase time.Duration) error {
	for due := m.from - warmUp + phase; ctx.Err() == nil; due += tick {
		time.Sleep(due - time.Since(m.start))
		message := make([]byte, messageSize)
		if due >= m.from && due < m.until {
			binary.BigEndian.PutUint64(message, uint64(time.Since(m.start)))
		}
		if err := s(message); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// measureLatency has both ends of each connection send over a link of its own, on the real clock.
func measureLatency(c contender, profile badlink.Profile, conns, messages int) (latency, error) {
	ctx, cancel := context.WithCancel(context.Background())
	var cleanUp cleanUps
	defer cleanUp.run()
	defer cancel()
	m := &match{start: time.Now()}
	links, err := m.connect(c, conns, &cleanUp)
	if err != nil {
		return latency{}, err
	}
	for _, link := range links {
		link.SetProfile(profile)
	}

	ticks := (messages + 2*conns - 1) / (2 * conns)
	m.from = time.Since(m.start) + warmUp
	m.until = m.from + time.Duration(ticks)*tick
	var failure atomic.Pointer[error]
	phases := rand.New(rand.NewPCG(1, 1))
	for _, s := range m.ends {
		phase := time.Duration(phases.Int64N(int64(tick)))
		go func() {
			if err := m.play(ctx, s, phase); err != nil {
				failure.Store(&err)
			}
		}()
	}
	bytesAt := func(at time.Duration) (bytes int, cpu time.Duration) {
		time.Sleep(at - time.Since(m.start))
		for _, link := range links {
			bytes += link.Traffic().Bytes
		}
		return bytes, cpuTime()
	}
	bytesBefore, cpuBefore := bytesAt(m.from)
	bytesAfter, cpuAfter := bytesAt(m.until)

	n := 2 * conns * ticks
	if !await(drainLimit, func() bool { _, arrived := m.counts(); return arrived == n }) {
		err := fmt.Errorf("not all %d messages arrived within %v", n, drainLimit)
		if sendErr := failure.Load(); sendErr != nil {
			err = fmt.Errorf("%w: %w", err, *sendErr)
		}
		return latency{}, err
	}
	slices.Sort(m.delays)
	at := func(q float64) float64 { return m.delays[int(q*float64(n))].Seconds() * 1000 }
	return latency{
		p50: at(0.5), p99: at(0.99), p999: at(0.999), messages: n,
		bytes: float64(bytesAfter-bytesBefore) / float64(n),
		cores: float64(cpuAfter-cpuBefore) / float64(m.until-m.from),
	}, nil
}

// connect opens the connections over links that do not lose yet, since handshakes are not what is measured.
func (m *match) connect(c contender, conns int, cleanUp *cleanUps) ([]*badlink.Conn, error) {
	var network badlink.Network
	server, err := network.Listen("192.0.2.1:7400")
	if err != nil {
		return nil, err
	}
	stop, err := c.serve(server, func(s send) receive {
		m.join(s)
		return m.receive
	})
	if err != nil {
		return nil, err
	}
	cleanUp.add(stop, server)

	ctx, cancel := context.WithTimeout(context.Background(), setupLimit)
	defer cancel()
	links, errs := make([]*badlink.Conn, conns), make([]error, conns)
	var dialling sync.WaitGroup
	for i := range conns {
		socket, err := network.Listen(fmt.Sprintf("198.51.100.1:%d", 1024+i))
		if err != nil {
			return nil, err
		}
		links[i] = badlink.Wrap(socket, mobile, uint64(i))
		dialling.Go(func() {
			time.Sleep(time.Duration(i) * 2 * time.Millisecond) // within every contender's accept queue
			s, stop, err := c.dial(ctx, links[i], server.LocalAddr(), m.receive)
			if err == nil {
				cleanUp.add(stop, links[i])
				m.join(s)
				err = s(make([]byte, messageSize)) // the peers' servers learn of a client from its first message
			}
			errs[i] = err
		})
	}
	dialling.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if !await(setupLimit, func() bool { ends, _ := m.counts(); return ends == 2*conns }) {
		return nil, fmt.Errorf("the server did not accept %d connections within %v", conns, setupLimit)
	}
	return links, nil
}

// cleanUps stops contenders and closes their sockets.
type cleanUps struct {
	mu    sync.Mutex
	steps []func()
}

func (c *cleanUps) add(stop func(), socket io.Closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps = append(c.steps, func() {
		stop()
		_ = socket.Close()
	})
}

func (c *cleanUps) run() {
	for _, step := range slices.Backward(c.steps) {
		step()
	}
}
