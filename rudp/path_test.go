package rudp_test

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp"
	"github.com/skirmish/skirmish/rudp/badlink"
)

// filter writes only the datagrams that pass.
type filter struct {
	net.PacketConn
	pass func([]byte) bool
}

func (f filter) WriteTo(p []byte, to net.Addr) (int, error) {
	if !f.pass(p) {
		return len(p), nil
	}
	return f.PacketConn.WriteTo(p, to)
}

func TestAnAddressChangeDuringTheHandshakeCostsARetry(t *testing.T) {
	for at := 5 * ms; at < 120*ms; at += 10 * ms {
		inWorld(t, func(t *testing.T, w *world) {
			s, link := listen(t, w.behind(badlink.Profile{Latency: 30 * ms}, serverAddr), 1), w.behind(badlink.Profile{}, clientAddr)
			if at%(20*ms) > 10*ms { // the change falls between Cookie and Connect only if the delay is on the client's side
				link.SetProfile(badlink.Profile{Latency: 10 * ms})
			}
			time.AfterFunc(at, func() { must(0, link.Rebind(w.at("203.0.113.1:1"))) })
			start := time.Now()
			client, accepted := s.dial(t, "a", link)
			if took := time.Since(start); took > 450*ms {
				t.Errorf("with a change at %v, connecting took %v", at, took)
			}
			exchange(t, client, accepted, "hello")
		})
	}
}

func TestAPathThatDropsLargeDatagramsEndsBothEnds(t *testing.T) {
	for _, narrow := range []int{0, 1} {
		for _, sizes := range [][]int{{500_000}, {1100}, {350, 350, 350}} {
			inWorld(t, func(t *testing.T, w *world) {
				sockets := []net.PacketConn{w.behind(badlink.Profile{Latency: 30 * ms, Loss: 0.05}, clientAddr), w.at(serverAddr)}
				sockets[narrow] = filter{sockets[narrow], func(p []byte) bool { return len(p) <= 1000 }}
				client, accepted := listen(t, sockets[1], 0).dial(t, "a", sockets[0])
				exchange(t, client, accepted, "small")
				var batch rudp.Batch
				for _, size := range sizes {
					must(0, batch.Send([]*peer{client, accepted}[narrow].Conn, rudp.Reliable, make([]byte, size)))
				}
				batch.Flush()
				time.Sleep(10 * time.Second)
				for _, err := range []error{client.Err(), accepted.Err()} {
					if !errors.Is(err, rudp.ErrNarrowPath) || !errors.Is(err, rudp.ErrTimeout) {
						t.Errorf("end %d sent %v bytes, and the error is %v", narrow, sizes, err)
					}
				}
			})
		}
	}
}

func TestAnEmptyHostIsTheLocalOne(t *testing.T) {
	s := listen(t, must(net.ListenPacket("udp", "127.0.0.1:0")), 0)
	c, err := rudp.Dial(t.Context(), fmt.Sprint(":", s.Addr().(*net.UDPAddr).Port), rudp.DialConfig{Key: "key of "})
	if err != nil {
		t.Fatal(err)
	}
	c.Close("")
	<-c.Done()
}
