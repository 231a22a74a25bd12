package client

import (
	"net"
	"testing"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

func TestAnOfferLargerThanTheBuffersArrivesOverUDP(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	loopback := func() (net.PacketConn, error) { return net.ListenPacket("udp", "127.0.0.1:0") }
	port, err := loopback()
	must(err)
	var offered wire.Offered
	arrived := make(chan [][]byte, 1)
	handler := rudp.Handler{Message: func(_ *rudp.Conn, _ rudp.Channel, data []byte) bool {
		message, _ := wire.Decode(data)
		if pieces, done, _ := offered.Add(message.(wire.Offer)); done {
			arrived <- pieces
		}
		return true
	}}
	listener, err := rudp.Listen(port, rudp.ListenConfig{
		Config: rudp.Config{ReceiveBuffer: wire.ToRoomBuffer},
		Key:    func(string) (string, bool) { return "key", true },
		Accept: func(*rudp.Conn) rudp.Handler { return handler },
	})
	must(err)
	defer listener.Close()
	s, err := dialUDP(t.Context(), loopback, port.LocalAddr().String(), wire.Join{Key: "key"}, callTimeout)
	must(err)
	defer s.finish()

	var luggage wire.Luggage
	luggage.Keep(wire.Carry{State: true, Data: make([]byte, wire.MaxPiece)})
	for _, offer := range luggage.Offers() {
		must(s.write(offer.Append(nil)))
	}
	if pieces := <-arrived; len(pieces) != 1 || len(pieces[0]) != wire.MaxPiece {
		t.Errorf("%d pieces arrived", len(pieces))
	}
}
