package rudp_test

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

func (w *world) port(n int) net.PacketConn { return w.at(fmt.Sprint("198.51.100.9:", 1+n)) }

func wantReplaced(t *testing.T, ends ...*peer) {
	t.Helper()
	for _, p := range ends {
		if got, _ := errors.AsType[*rudp.CloseError](p.Err()); got == nil || got.Reason != "replaced by a newer connection" {
			t.Fatalf("an old connection has the error %v", p.Err())
		}
	}
}

func TestAnIdentityKeepsItsNewestConnections(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		other, otherAccepted := s.dial(t, "b", w.at(clientAddr))
		var clients, accepted [20]*peer
		for i := range clients {
			clients[i], accepted[i] = s.dial(t, "a", w.port(i))
			for range 10 { // more than its handler takes
				clients[i].send(t, "unread")
			}
			if time.Sleep(ms); i >= 4 {
				wantReplaced(t, clients[i-4], accepted[i-4])
			}
		}
		if got := s.Stats().Conns; got != 5 || accepted[16].Err() != nil {
			t.Errorf("%d connections are open", got)
		}
		exchange(t, other, otherAccepted, "undisturbed")
	})
}

func TestAFullListenerLetsAnIdentityReconnect(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 2)
		other, otherAccepted := s.dial(t, "b", w.at(clientAddr))
		_, old := s.dial(t, "a", w.port(0))
		for i := range 5 {
			client, accepted := s.dial(t, "a", w.port(1+i))
			exchange(t, client, accepted, "back")
			time.Sleep(ms)
			wantReplaced(t, old)
			old = accepted
		}
		if exchange(t, other, otherAccepted, "undisturbed"); s.Stats().Conns != 2 {
			t.Errorf("%+v", s.Stats())
		}
	})
}

func TestHandshakesThatGoNoFurtherEndNoConnectionAndFillNoListener(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 6)
		client, accepted := s.dial(t, "a", w.at(clientAddr))
		for i := range 20 {
			socket := filter{w.port(i), func(p []byte) bool { return wire.TypeOf(p) != wire.TypeData }}
			must(rudp.Dial(t.Context(), serverAddr, rudp.DialConfig{Identity: "a", Key: "key of a", Socket: socket}))
			defer socket.Close()
		}
		exchange(t, client, accepted, "undisturbed")
		s.dial(t, "b", w.port(20))
	})
}
