package rudp

import (
	"encoding/binary"
	"errors"
	"math"
	"net"
	"sync"
	"sync/atomic"

	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/session"
	"github.com/skirmish/skirmish/rudp/internal/socket"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	defaultMaxConns = 1 << 16
	// defaultMaxPerIdentity leaves room for the connections that a client has left behind and that have yet to time out.
	defaultMaxPerIdentity = 4
	// socketBuffer rides out a pause of the reader with thousands of clients. The system may grant less.
	socketBuffer = 4 << 20
)

// ListenConfig says whom a listener admits. Like a Handler's, its functions
// are called one at a time and must not block.
type ListenConfig struct {
	Config
	// Key returns the pre-shared key of an identity, which anyone may have sent. An empty key admits nobody.
	Key func(identity string) (key string, ok bool)
	// Accept is given each connection whose client has proved that it holds the key,
	// before its first message. It may send on the connection, or close it with a reason.
	Accept func(*Conn) Handler
	// MaxConns is the number of connections beyond which clients are refused. Zero means 65,536.
	// An identity that has a connection is still admitted, in place of its oldest.
	MaxConns int
	// MaxPerIdentity is how many connections one identity may have. One more closes its oldest,
	// with the reason "replaced by a newer connection". Zero means 4.
	MaxPerIdentity int
}

// Listener serves many connections on one socket.
type Listener struct {
	end    *endpoint
	config ListenConfig
	close  func() error

	// Guarded by end.serving.
	handshakes *handshake.Server
	identities map[string][]*Conn // oldest first
	closing    bool

	conns                          atomic.Int64
	accepted, refused              atomic.Uint64
	packetsReceived, bytesReceived atomic.Uint64
	forged, replayed, unknown      atomic.Uint64
}

// Listen serves on conn, whose addresses are IP addresses with ports.
// Unless it fails, the listener owns conn from now on.
func Listen(conn net.PacketConn, config ListenConfig) (*Listener, error) {
	if conn == nil {
		return nil, errors.New("rudp: Listen needs a socket")
	}
	if config.Key == nil || config.Accept == nil {
		return nil, errors.New("rudp: ListenConfig needs both Key and Accept")
	}
	resolved, err := config.resolve(true)
	config.MaxConns = setting(&err, "MaxConns", config.MaxConns, defaultMaxConns, 1, math.MaxInt32)
	config.MaxPerIdentity = setting(&err, "MaxPerIdentity", config.MaxPerIdentity, defaultMaxPerIdentity, 1, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if udp, ok := conn.(*net.UDPConn); ok {
		_, _ = udp.SetReadBuffer(socketBuffer), udp.SetWriteBuffer(socketBuffer)
	}
	l := &Listener{end: newEndpoint(resolved), config: config, identities: map[string][]*Conn{}}
	l.handshakes = handshake.NewServer((*host)(l), uint32(resolved.ReceiveBuffer), resolved.Random)
	l.end.route, l.end.forget, l.close = l.route, l.forget, sync.OnceValue(l.shutDown)
	l.end.use(conn, socket.BatchSize)
	go l.end.watchAlarms()
	return l, nil
}

// Addr returns the address of the socket.
func (l *Listener) Addr() net.Addr { return l.end.port.Load().conn.LocalAddr() }

// Close refuses new clients, closes the connections that are still open with the reason
// "listener closed", waits until they are done and closes the socket. That takes at most
// CloseTimeout and 2 s. A Handler must not call it.
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() error {
	var closing []*Conn
	l.end.serve(func(*writer) {
		l.closing = true
		for _, c := range l.end.conns {
			closing = append(closing, c)
			l.end.touch(c, func(s *session.Session) { s.Close(l.end.now(), "listener closed") })
		}
	})
	for _, c := range closing {
		<-c.done
	}
	return l.end.stop()
}

// Stats returns the listener's current figures.
func (l *Listener) Stats() ListenerStats {
	return ListenerStats{
		Conns: int(l.conns.Load()), Accepted: l.accepted.Load(), Refused: l.refused.Load(),
		PacketsSent: l.end.packetsSent.Load(), BytesSent: l.end.bytesSent.Load(), WriteErrors: l.end.writeErrors.Load(),
		PacketsReceived: l.packetsReceived.Load(), BytesReceived: l.bytesReceived.Load(),
		Forged: l.forged.Load(), Replayed: l.replayed.Load(), Unknown: l.unknown.Load(),
	}
}

func (l *Listener) route(w *writer, d socket.Datagram) {
	l.packetsReceived.Add(1)
	l.bytesReceived.Add(uint64(len(d.Data)))
	header, _, ok := wire.ParseHeader(d.Data)
	if !ok {
		l.greet(w, d)
		return
	}
	c := l.end.conns[header.ID]
	if c == nil {
		l.unknown.Add(1)
		l.end.reply(w, wire.Reset(header.ID, wire.TokenOf(d.Data)), d)
		return
	}
	switch verdict := l.end.receive(c, d); {
	case verdict == session.Forged:
		l.forged.Add(1)
	case verdict == session.Replayed:
		l.replayed.Add(1)
	case !c.accepted && !c.replaced && !l.closing:
		// Not at the handshake: a Connect that was delayed until its client
		// had dialled again would pass for the newer connection.
		l.promote(c)
		l.accepted.Add(1)
		l.conns.Add(1)
		c.handler = l.config.Accept(c)
	}
}

func (l *Listener) greet(w *writer, d socket.Datagram) {
	reply, agreed := l.handshakes.Receive(l.end.now(), d.Addr, d.Data)
	switch kind := wire.TypeOf(reply); {
	case reply == nil:
		l.forged.Add(1)
		return
	case agreed != nil:
		l.enrol(l.end.open(agreed, d.Addr, d.Local))
	case kind == wire.TypeCookie && wire.TypeOf(d.Data) == wire.TypeConnect:
		l.forged.Add(1) // its cookie is void
	case kind == wire.TypeAccept:
		l.replayed.Add(1)
	case kind == wire.TypeRefuse:
		l.refused.Add(1)
	}
	l.end.reply(w, reply, d)
}

func (l *Listener) forget(c *Conn) {
	delete(l.end.conns, c.id)
	l.unlist(c)
	if c.accepted {
		l.conns.Add(-1)
	}
}

// host is the listener as the handshake sees it.
type host Listener

func (h *host) Secret(identity string) (string, bool) { return h.config.Key(identity) }

func (h *host) NewID(identity string) (uint32, bool) {
	for !h.closing && (len(h.end.conns) < h.config.MaxConns || len(h.identities[identity]) > 0) {
		var b [4]byte
		handshake.Fill(h.end.config.Random, b[:])
		if id := binary.BigEndian.Uint32(b[:]); h.end.conns[id] == nil {
			return id, true
		}
	}
	return 0, false
}
