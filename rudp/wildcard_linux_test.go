package rudp_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp"
)

// firewall, like a NAT, lets in only what comes from the address that was dialled.
type firewall struct {
	net.PacketConn
	dialled netip.AddrPort
}

func (f firewall) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		if n, from, err := f.PacketConn.ReadFrom(p); err != nil || from.String() == f.dialled.String() {
			return n, from, err
		}
	}
}

func TestAWildcardListenerRepliesFromTheAddressDialled(t *testing.T) {
	for _, c := range []struct{ network, client, server string }{
		{"udp4", "127.0.0.1:0", "127.0.0.2"},
		{"udp", "127.0.0.1:0", "127.0.0.2"},
		{"udp", "[::1]:0", "::1"},
	} {
		t.Run(c.network+" "+c.server, func(t *testing.T) {
			first, err := net.ListenPacket("udp", c.client)
			if err != nil {
				t.Skip("no such loopback:", err)
			}
			s := listen(t, must(net.ListenPacket(c.network, ":0")), 0)
			address := netip.AddrPortFrom(netip.MustParseAddr(c.server), s.Addr().(*net.UDPAddr).AddrPort().Port())
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			client := newPeer(nil)
			client.Conn, err = rudp.Dial(ctx, address.String(), rudp.DialConfig{Key: "key of ", Handler: client.handler(), Socket: firewall{first, address}})
			if err != nil {
				t.Fatal(err)
			}
			accepted := <-s.accepted
			exchange(t, client, accepted, "hello")
			must(0, client.Rebind(firewall{must(net.ListenPacket("udp", c.client)), address}))
			exchange(t, client, accepted, "moved")
			accepted.Close("bye")
			<-client.Done()
			if _, ok := errors.AsType[*rudp.CloseError](client.Err()); !ok {
				t.Errorf("the client ended with %v", client.Err())
			}
		})
	}
}
