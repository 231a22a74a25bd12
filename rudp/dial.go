package rudp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/socket"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// clientBatch is small because a process may hold thousands of clients, each with its own read buffers.
const clientBatch = 4

// DialConfig says who a client is.
type DialConfig struct {
	Config
	// Identity tells the server which key to look up. It travels in the clear, and has at most 255 bytes.
	Identity string
	// Key is the pre-shared key, which never travels. Make it random, with 128 bits or more:
	// whoever records a handshake can try guesses against it.
	Key string
	// Handler may be called before Dial returns.
	Handler Handler
	// Socket is used instead of a new UDP socket. It is closed when the connection ends or Dial fails.
	Socket net.PacketConn
}

// Dial connects to a listener at host:port, in two round trips. It fails with ErrRefused if the
// server says no, and with ErrNoAnswer once ctx's deadline or Config.Timeout has passed.
// An empty host is the local one. ctx has no hold on the connection afterwards.
func Dial(ctx context.Context, address string, config DialConfig) (*Conn, error) {
	d, err := newDialer(ctx, address, config)
	if err != nil {
		if config.Socket != nil {
			_ = config.Socket.Close()
		}
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, d.end.config.Timeout)
	defer cancel()
	resend := time.NewTicker(handshake.ResendEvery)
	defer resend.Stop()
	for {
		d.end.serve(d.send)
		select {
		case <-resend.C:
			continue
		case <-ctx.Done():
			err = ctx.Err()
			if errors.Is(err, context.DeadlineExceeded) {
				err = fmt.Errorf("%w from %s: %w", ErrNoAnswer, address, err)
			}
			d.end.serve(func(*writer) { d.settle(nil, err) })
		case <-d.settled:
		}
		return d.conn, d.err
	}
}

// dialer routes a client's datagrams: to the handshake, and then to the connection.
type dialer struct {
	end     *endpoint
	server  netip.AddrPort
	handler Handler
	settled chan struct{}

	// Guarded by end.serving until settled is closed, and constant afterwards.
	handshake *handshake.Client
	conn      *Conn
	err       error
}

func newDialer(ctx context.Context, address string, config DialConfig) (*dialer, error) {
	resolved, err := config.resolve(false)
	switch {
	case err != nil:
		return nil, err
	case config.Key == "":
		return nil, errors.New("rudp: Key is empty")
	case len(config.Identity) > wire.MaxIdentity:
		return nil, fmt.Errorf("rudp: Identity has %d bytes, and the limit is %d", len(config.Identity), wire.MaxIdentity)
	}
	server, err := lookUp(ctx, address)
	if err == nil && config.Socket == nil {
		config.Socket, err = net.ListenUDP("udp", nil)
	}
	if err != nil {
		return nil, fmt.Errorf("rudp: dial %s: %w", address, err)
	}
	d := &dialer{end: newEndpoint(resolved), server: server, handler: config.Handler, settled: make(chan struct{})}
	d.handshake = &handshake.Client{
		Identity: config.Identity, Secret: config.Key, Buffer: uint32(resolved.ReceiveBuffer), Random: resolved.Random,
	}
	d.end.route, d.end.forget = d.route, func(*Conn) { _ = d.end.stop() }
	d.end.use(config.Socket, clientBatch)
	go d.end.watchAlarms()
	return d, nil
}

// lookUp resolves host:port. Like package net for UDP, it prefers IPv4, and takes no host for this one.
func lookUp(ctx context.Context, address string) (netip.AddrPort, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if literal, err := netip.ParseAddrPort(address); err == nil {
		return netip.AddrPortFrom(literal.Addr().Unmap(), literal.Port()), nil
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	first := max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))
	return netip.AddrPortFrom(ips[first].Unmap(), uint16(port)), nil
}

func (d *dialer) send(w *writer) {
	if d.handshake != nil {
		d.end.reply(w, d.handshake.Packet(d.end.now()), socket.Datagram{Addr: d.server})
	}
}

func (d *dialer) route(w *writer, datagram socket.Datagram) {
	if d.conn != nil {
		d.end.receive(d.conn, datagram)
	}
	if d.handshake == nil {
		return
	}
	switch step := d.handshake.Receive(d.end.now(), datagram.Data); {
	case step.Progress:
		d.send(w)
	case step.Refusal != 0:
		d.settle(nil, refusalError(step.Refusal))
	case step.Result != nil:
		c := d.end.open(step.Result, d.server, netip.Addr{})
		c.handler = d.handler
		d.settle(c, nil)
	}
}

// settle decides the dial, unless that has happened.
func (d *dialer) settle(c *Conn, err error) {
	if d.handshake == nil {
		return
	}
	d.handshake, d.conn, d.err = nil, c, err
	if err != nil {
		_ = d.end.stop()
	}
	close(d.settled)
}

// Rebind moves a client's connection to another socket, and closes the old one. Nothing reliable is lost.
// It is for a socket that is tied to a network which has gone: a mere change of address needs no call.
// Unless it fails, the connection owns conn from now on.
func (c *Conn) Rebind(conn net.PacketConn) error {
	if c.end.config.Server {
		return errors.New("rudp: only a client can rebind")
	}
	defer c.flushNow()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session.Err() != nil {
		return ErrClosed
	}
	c.end.use(conn, clientBatch)
	c.session.Moved(c.end.now())
	return nil
}
