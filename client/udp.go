package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

const (
	// udpInbox is how many messages wait for the room's reader. Beyond it, rudp holds them.
	udpInbox = 256
	// udpKeepAlive is short because frames that stop often mean a new address, which
	// the node learns of only when the client sends. While they flow it costs nothing.
	udpKeepAlive = 250 * time.Millisecond
	// udpDrain is how long a full send buffer is given to empty, as while a long offer goes out.
	udpDrain = 5 * time.Millisecond
)

type udpSocket struct {
	conn   *rudp.Conn
	port   net.PacketConn
	inbox  chan []byte
	heard  atomic.Bool // whether the node has answered the Join
	closed chan struct{}
	once   sync.Once
}

func listenUDP() (net.PacketConn, error) { return net.ListenUDP("udp", nil) }

func dialUDP(ctx context.Context, listen func() (net.PacketConn, error), address string, join wire.Join, patience time.Duration) (_ socket, err error) {
	s := &udpSocket{inbox: make(chan []byte, udpInbox), closed: make(chan struct{})}
	if s.port, err = listen(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.conn, err = rudp.Dial(ctx, address, rudp.DialConfig{
		Config:   rudp.Config{ReceiveBuffer: wire.ToPlayerBuffer, Timeout: silenceLimit, KeepAlive: udpKeepAlive, CloseTimeout: leaveGrace},
		Identity: join.Identity().String(),
		Key:      join.Key,
		Handler:  rudp.Handler{Message: s.receive},
		Socket:   s.port,
	})
	if errors.Is(err, rudp.ErrNoAnswer) { // its deadline must not pass for the caller's
		return nil, fmt.Errorf("%w from %s", errSilent, address)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *udpSocket) receive(_ *rudp.Conn, _ rudp.Channel, message []byte) bool {
	s.heard.Store(true)
	select {
	case s.inbox <- message:
		return true
	default:
		return false
	}
}

func (s *udpSocket) read() ([]byte, error) {
	select {
	case message := <-s.inbox:
		return message, nil
	case <-s.closed:
		return nil, net.ErrClosed
	case <-s.conn.Done():
	}
	switch err := s.conn.Err(); {
	case len(s.inbox) > 0:
		return <-s.inbox, nil
	case errors.Is(err, rudp.ErrTimeout):
		return nil, fmt.Errorf("%w for %v", errSilent, silenceLimit)
	default:
		return nil, err
	}
}

func (s *udpSocket) write(message []byte) error {
	channel := wire.ChannelOf[rudp.Channel](message)
	err := s.conn.Send(channel, message)
	for errors.Is(err, rudp.ErrBackPressure) { // until the node reads on, or the connection ends
		time.Sleep(udpDrain)
		err = s.conn.Send(channel, message)
	}
	if err != nil && !errors.Is(err, rudp.ErrClosed) {
		s.close() // the next connection sends it again
	}
	return err
}

func (s *udpSocket) rtt() time.Duration { return s.conn.Stats().RTT }

func (s *udpSocket) finish() {
	s.conn.Close("")
	select {
	case <-s.conn.Done():
	case <-s.closed:
	}
}

func (s *udpSocket) close() {
	s.once.Do(func() {
		close(s.closed)
		if s.heard.Load() {
			s.conn.Close("")
		} else { // a Join that was still being resent could take the seat from the next connection
			_ = s.port.Close()
		}
	})
}
