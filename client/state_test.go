package client

import (
	"bytes"
	"testing"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func TestAStalledSocketKeepsEveryCommandAndTheNewestSteer(t *testing.T) {
	r := newRoom(nil, protocol.Room{}, 0)
	send := r.sender(r.links)
	for range maxUnsentSteers {
		send(wire.Command{})
	}
	for i := range byte(100) {
		send(wire.Steer{Data: []byte{i}})
	}
	if n := len(r.steering); n != maxUnsentSteers+1 || !bytes.Equal(r.steering[n-1], wire.Steer{Data: []byte{99}}.Append(nil)) {
		t.Errorf("these wait: %x", r.steering)
	}
}
