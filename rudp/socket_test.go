package rudp_test

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

// faulty fails a number of reads, as a socket that reports ICMP errors does, and has an error of its own for being closed.
type faulty struct {
	net.PacketConn
	failures, reads atomic.Int64
}

func (f *faulty) ReadFrom(p []byte) (int, net.Addr, error) {
	f.reads.Add(1)
	if f.failures.Load() > 0 {
		f.failures.Add(-1)
		return 0, nil, errors.New("connection reset")
	}
	n, from, err := f.PacketConn.ReadFrom(p)
	if err != nil {
		err = io.ErrClosedPipe
	}
	return n, from, err
}

func TestReadErrorsDoNotHoldUpAListener(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		socket := &faulty{PacketConn: w.at(serverAddr)}
		client, accepted := listen(t, socket, 0).dial(t, "a", w.at(clientAddr))
		socket.failures.Store(100) // one for each client that has gone
		start := time.Now()
		exchange(t, client, accepted, "before")
		if exchange(t, client, accepted, "after"); time.Since(start) > 50*ms {
			t.Errorf("the errors cost %v", time.Since(start))
		}
	})
}

func TestRebindStopsReadingTheOldSocket(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		old := &faulty{PacketConn: w.at(clientAddr)}
		client, accepted := listen(t, w.at(serverAddr), 0).dial(t, "a", old)
		must(0, client.Rebind(w.at("203.0.113.1:1")))
		exchange(t, client, accepted, "moved")
		reads := old.reads.Load()
		if time.Sleep(time.Second); old.reads.Load() > reads+1 {
			t.Errorf("it was read %d times more", old.reads.Load()-reads)
		}
	})
}

func TestADeadlineLeftOnASocketIsCleared(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		socket := w.at(clientAddr)
		must(0, socket.SetDeadline(time.Now().Add(time.Second)))
		client, accepted := listen(t, w.at(serverAddr), 0).dial(t, "a", socket)
		time.Sleep(2 * time.Second)
		exchange(t, client, accepted, "later")
	})
}
