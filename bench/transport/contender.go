package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/xtaci/kcp-go/v5"

	"github.com/skirmish/skirmish/rudp"
)

// messageSize is the payload of every message.
const messageSize = 64

type (
	send    func(message []byte) error
	receive func(message []byte)
)

// contender is a transport, reduced to sending and receiving whole messages. The caller closes the sockets.
type contender interface {
	// serve calls accept for each connection, at the latest before its first message.
	serve(socket net.PacketConn, accept func(send) receive) (stop func(), err error)
	dial(ctx context.Context, socket net.PacketConn, server net.Addr, on receive) (_ send, stop func(), err error)
}

// The contenders, by the names that the tables show.
const (
	ours      = "rudp"
	oursPlain = "rudp-reliable"
	kcpFast   = "kcp"
	kcpDup    = "kcp-dup"
	quicGo    = "quic"
	plainUDP  = "udp"
)

var contenders = map[string]contender{
	ours:      rudpOn{rudp.Redundant},
	oursPlain: rudpOn{rudp.Reliable},
	kcpFast:   kcpWith{dup: 0},
	kcpDup:    kcpWith{dup: 1},
	quicGo:    &quicStreams{},
	plainUDP:  bareUDP{},
}

// readMessages cuts a stream into messages until it ends.
func readMessages(stream io.Reader, on receive) {
	message := make([]byte, messageSize)
	for {
		if _, err := io.ReadFull(stream, message); err != nil {
			return
		}
		on(message)
	}
}

func writeTo(stream io.Writer) send {
	return func(message []byte) error {
		_, err := stream.Write(message)
		return err
	}
}

type rudpOn struct{ channel rudp.Channel }

const sharedKey = "a key for the benchmark"

// quickClose keeps the end of a row short. It plays no part before.
var quickClose = rudp.Config{CloseTimeout: time.Millisecond}

func (r rudpOn) sender(c *rudp.Conn) send {
	return func(message []byte) error { return c.Send(r.channel, message) }
}

func handler(on receive) rudp.Handler {
	return rudp.Handler{Message: func(_ *rudp.Conn, _ rudp.Channel, message []byte) bool {
		on(message)
		return true
	}}
}

func (r rudpOn) serve(socket net.PacketConn, accept func(send) receive) (func(), error) {
	l, err := rudp.Listen(socket, rudp.ListenConfig{
		Config: quickClose,
		Key:    func(string) (string, bool) { return sharedKey, true },
		Accept: func(c *rudp.Conn) rudp.Handler { return handler(accept(r.sender(c))) },
	})
	return func() { _, _ = socket.Close(), l.Close() }, err
}

func (r rudpOn) dial(ctx context.Context, socket net.PacketConn, server net.Addr, on receive) (send, func(), error) {
	c, err := rudp.Dial(ctx, server.String(), rudp.DialConfig{
		Config: quickClose, Identity: socket.LocalAddr().String(), Key: sharedKey, Handler: handler(on), Socket: socket,
	})
	return r.sender(c), func() { c.Close("") }, err
}

// kcpWith is kcp-go at SetNoDelay(1, 10, 2, 1), with neither encryption nor error correction.
type kcpWith struct{ dup int }

func (k kcpWith) tune(s *kcp.UDPSession) {
	s.SetNoDelay(1, 10, 2, 1)
	s.SetDUP(k.dup)
}

func (k kcpWith) serve(socket net.PacketConn, accept func(send) receive) (func(), error) {
	l, err := kcp.ServeConn(nil, 0, 0, socket)
	if err != nil {
		return nil, err
	}
	go func() {
		for s, err := l.AcceptKCP(); err == nil; s, err = l.AcceptKCP() {
			defer s.Close()
			k.tune(s)
			go readMessages(s, accept(writeTo(s)))
		}
	}()
	return func() { _ = l.Close() }, nil
}

func (k kcpWith) dial(_ context.Context, socket net.PacketConn, server net.Addr, on receive) (send, func(), error) {
	s, err := kcp.NewConn2(server, nil, 0, 0, socket)
	if err != nil {
		return nil, nil, err
	}
	k.tune(s)
	go readMessages(s, on)
	return writeTo(s), func() { _ = s.Close() }, nil
}

// quicStreams is quic-go with its defaults and one stream a connection.
type quicStreams struct{ roots *x509.CertPool }

const quicName = "bench.test"

func (q *quicStreams) certificate() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{DNSNames: []string{quicName}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return tls.Certificate{}, err
	}
	parsed, err := x509.ParseCertificate(der)
	if err != nil {
		return tls.Certificate{}, err
	}
	q.roots = x509.NewCertPool()
	q.roots.AddCert(parsed)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, nil
}

func (q *quicStreams) serve(socket net.PacketConn, accept func(send) receive) (func(), error) {
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true") // a socket in memory has ample room
	certificate, err := q.certificate()
	if err != nil {
		return nil, err
	}
	l, err := quic.Listen(socket, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{quicName}}, nil)
	if err != nil {
		return nil, err
	}
	go func() {
		ctx := context.Background()
		for c, err := l.Accept(ctx); err == nil; c, err = l.Accept(ctx) {
			go func() {
				if stream, err := c.AcceptStream(ctx); err == nil {
					readMessages(stream, accept(writeTo(stream)))
				}
			}()
		}
	}()
	return func() { _ = l.Close() }, nil
}

func (q *quicStreams) dial(ctx context.Context, socket net.PacketConn, server net.Addr, on receive) (send, func(), error) {
	c, err := quic.Dial(ctx, socket, server, &tls.Config{RootCAs: q.roots, ServerName: quicName, NextProtos: []string{quicName}}, nil)
	if err != nil {
		return nil, nil, err
	}
	stream, err := c.OpenStreamSync(ctx)
	if err != nil {
		return nil, nil, err
	}
	go readMessages(stream, on)
	return writeTo(stream), func() { _ = c.CloseWithError(0, "") }, nil
}

// bareUDP is the floor: one read and one write for each datagram, and no connections.
type bareUDP struct{}

func (bareUDP) serve(socket net.PacketConn, accept func(send) receive) (func(), error) {
	udp := socket.(*net.UDPConn)
	var from netip.AddrPort
	on := accept(func(message []byte) error {
		_, err := udp.WriteToUDPAddrPort(message, from)
		return err
	})
	go func() {
		buf := make([]byte, 1500)
		for {
			n, addr, err := udp.ReadFromUDPAddrPort(buf)
			if err != nil {
				return
			}
			from = addr
			on(buf[:n])
		}
	}()
	return func() {}, nil
}

func (bareUDP) dial(_ context.Context, socket net.PacketConn, server net.Addr, on receive) (send, func(), error) {
	go readMessages(socket.(*net.UDPConn), on)
	return func(message []byte) error {
		_, err := socket.WriteTo(message, server)
		return err
	}, func() {}, nil
}
