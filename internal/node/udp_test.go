package node

import (
	"errors"
	"log/slog"
	"net"
	"testing"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

// dialUDP connects as whoever would send join, with that pre-shared key.
func (r *rig) dialUDP(join wire.Join, key string, socket net.PacketConn) (*player, error) {
	p := &player{t: r.t, inbox: make(chan []byte, 1<<14)}
	var err error
	p.udp, err = rudp.Dial(r.t.Context(), r.options.UDP.LocalAddr().String(), rudp.DialConfig{
		Identity: join.Identity().String(), Key: key, Socket: socket,
		Handler: rudp.Handler{
			Message: func(_ *rudp.Conn, channel rudp.Channel, data []byte) bool {
				if channel != wire.ChannelOf[rudp.Channel](data) {
					r.t.Errorf("%x came on channel %d", data, channel)
				}
				p.inbox <- data
				return true
			},
			Closed: func(*rudp.Conn, error) { close(p.inbox) },
		},
	})
	if err == nil {
		r.t.Cleanup(func() { p.udp.Close("") })
	}
	return p, err
}

func seatOf(room string, seat int) wire.Join {
	return wire.Join{Room: room, Seat: seat, Key: key(room, seat)}
}

func (r *rig) joinUDP(join wire.Join, socket net.PacketConn) *player {
	r.t.Helper()
	p, err := r.dialUDP(join, join.Key, socket)
	equal(r.t, err, nil)
	return p.send(join)
}

func loopbackUDP(t *testing.T) net.PacketConn {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	equal(t, err, nil)
	return socket
}

func TestAStrangerCannotEnterOverUDP(t *testing.T) {
	r := start(t)
	witness := r.match("r", 0, 1)[0]
	for _, c := range []struct {
		as  wire.Join
		key string
	}{
		{seatOf("r", 0), "a guess"},
		{seatOf("r", 0), key("r", 1)},
		{wire.Join{Room: "r", Key: key("r", 1)}, key("r", 1)},
		{seatOf("r", 2), key("r", 2)},
		{seatOf("r", -1), key("r", 0)},
		{seatOf("none", 0), key("r", 0)},
	} {
		if _, err := r.dialUDP(c.as, c.key, nil); !errors.Is(err, rudp.ErrRefused) {
			t.Errorf("%v: %v", c.as.Identity(), err)
		}
	}
	equal(t, r.metric("udp_refused_handshakes_total") >= 6, true)
	impostor, _ := r.dialUDP(seatOf("r", 1), key("r", 1), nil)
	equal(t, await[wire.Refusal](impostor.send(seatOf("r", 0))).Code, wire.Denied)
	witness.send(wire.Input{}).awaitEvent(wire.EventInput)
}

func TestABadMessageOverUDPCostsOnlyItsConnection(t *testing.T) {
	r := start(t)
	witness := r.match("r", 0, 1)[1]
	for _, bad := range []wire.Message{wire.Unknown{}, wire.Unknown{0x7f}, wire.Say{Text: string(make([]byte, 2000))}, seatOf("r", 0)} {
		p := r.joinUDP(seatOf("r", 0), nil)
		await[wire.Welcome](p)
		equal(t, await[wire.Refusal](p.send(bad)).Code, wire.Malformed)
	}
	p := r.joinUDP(seatOf("r", 0), nil)
	equal(t, p.udp.Send(rudp.Unreliable, wire.Input{}.Append(nil)), nil)
	equal(t, await[wire.Refusal](p).Reason, "a message of type 02 belongs on channel 16, not 48")
	witness.send(wire.Input{}).awaitEvent(wire.EventInput)
}

func TestTakeoverAcrossTransports(t *testing.T) {
	r := start(t)
	first := r.match("r", 0, 1)[0]
	frames := first.send(wire.Input{}).awaitEvent(wire.EventInput)

	second := r.joinUDP(seatOf("r", 0), nil)
	equal(t, await[wire.Refusal](first).Code, wire.Replaced)
	equal(t, await[wire.Welcome](second).Inputs, uint32(1))
	equal(t, second.awaitEvent(wire.EventInput), frames)
	for range 100 { // more than the room's inbox holds
		second.send(wire.Input{})
	}
	for inputs := 0; inputs < 100; {
		inputs += len(await[wire.Frame](second).Events)
	}
	equal(t, r.metric("connections", "udp"), 1.0)

	third := r.join("r", 0, 0)
	equal(t, await[wire.Refusal](second).Code, wire.Replaced)
	equal(t, await[wire.Welcome](third).Inputs, uint32(101))
	r.fake.await(t, "the UDP connection to go", func() bool {
		return r.metric("connections", "udp") == 0 && r.metric("connections", "websocket") >= 2
	})
}

// aged is a match that starts with more frames than a connection takes at once.
type aged struct{ room.Match }

const agedFrames = 10_000

func (a aged) Start() {
	a.Match.Start()
	for range agedFrames {
		a.Tick()
	}
}

func TestALongCatchUpOverUDPArrivesWholeAndChatOvertakesIt(t *testing.T) {
	t.Parallel()
	r := prepare(t, newFakeLobby(t))
	r.newMatch = func(spec gamedef.Spec, create protocol.Create, log *slog.Logger) room.Match {
		return aged{newMatch(spec, create, log)}
	}
	r.run().match("r", 0, 1)
	p := r.joinUDP(seatOf("r", 0), nil)
	await[wire.Welcome](p)
	p.send(wire.Say{Text: "back"})
	heard := false
	for held := uint32(0); held < agedFrames; {
		message, err := p.next()
		equal(t, err, nil)
		switch message := message.(type) {
		case wire.Frame:
			held++
			equal(t, message.Number, held)
		case wire.Chat:
			heard = true
		}
	}
	equal(t, heard, true)
}

// echoing sends each data packet twice, and once more cut short.
type echoing struct{ net.PacketConn }

func (e echoing) WriteTo(p []byte, to net.Addr) (int, error) {
	_, _ = e.PacketConn.WriteTo(p, to)
	_, _ = e.PacketConn.WriteTo(p[:len(p)-1], to)
	return e.PacketConn.WriteTo(p, to)
}

func TestDroppedPacketsAreCountedAndChangeNothing(t *testing.T) {
	r := start(t)
	witness := r.match("r", 0, 1)[1]
	p := r.joinUDP(seatOf("r", 0), echoing{loopbackUDP(t)}).send(wire.Input{Data: []byte("once")})
	frames := witness.awaitEvent(wire.EventInput)
	equal(t, frames[len(frames)-1].Events, []wire.Event{{Kind: wire.EventInput, Data: []byte("once")}})
	r.fake.await(t, "the counts", func() bool {
		return r.metric("udp_dropped_packets_total", "forged") > 0 && r.metric("udp_dropped_packets_total", "replayed") > 0
	})
	p.udp.Close("")
	witness.awaitEvent(wire.EventAway)
}
