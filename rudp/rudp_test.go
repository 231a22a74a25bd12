package rudp_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/rudp"
	"github.com/skirmish/skirmish/rudp/badlink"
)

const (
	ms         = time.Millisecond
	serverAddr = "192.0.2.1:7400"
	clientAddr = "198.51.100.1:5000"
)

var mobile = badlink.Profile{Latency: 30 * ms, Jitter: 5 * ms}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func keyOf(identity string) (string, bool) { return "key of " + identity, identity != "nobody" }

// peer is a connection whose messages go to a bounded inbox, as a room's do.
type peer struct {
	*rudp.Conn
	inbox chan string
}

func newPeer(c *rudp.Conn) *peer { return &peer{c, make(chan string, 4)} }

func (p *peer) handler() rudp.Handler {
	return rudp.Handler{Message: func(_ *rudp.Conn, _ rudp.Channel, data []byte) bool {
		select {
		case p.inbox <- string(data):
			return true
		default:
			return false
		}
	}}
}

func (p *peer) send(t *testing.T, message string) {
	t.Helper()
	if err := p.Send(rudp.Redundant, []byte(message)); err != nil {
		t.Fatal(err)
	}
}

func (p *peer) expect(t *testing.T, want string) {
	t.Helper()
	select {
	case got := <-p.inbox:
		if got != want {
			t.Fatalf("got %.40q, want %.40q", got, want)
		}
	case <-time.After(time.Minute):
		t.Fatalf("%.40q never came; error %v", want, p.Err())
	}
}

func exchange(t *testing.T, a, b *peer, message string) {
	t.Helper()
	a.send(t, message)
	b.expect(t, message)
	b.send(t, message)
	a.expect(t, message)
}

type server struct {
	*rudp.Listener
	accepted chan *peer
}

func listen(t *testing.T, socket net.PacketConn, maxConns int) *server {
	s := &server{accepted: make(chan *peer, 100)}
	s.Listener = must(rudp.Listen(socket, rudp.ListenConfig{Key: keyOf, MaxConns: maxConns, Accept: func(c *rudp.Conn) rudp.Handler {
		p := newPeer(c)
		s.accepted <- p
		return p.handler()
	}}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *server) dial(t *testing.T, identity string, socket net.PacketConn) (client, accepted *peer) {
	t.Helper()
	client = newPeer(nil)
	key, _ := keyOf(identity)
	client.Conn = must(rudp.Dial(t.Context(), s.Addr().String(), rudp.DialConfig{
		Identity: identity, Key: key, Handler: client.handler(), Socket: socket,
	}))
	t.Cleanup(func() {
		client.Close("")
		<-client.Done()
	})
	if accepted = <-s.accepted; accepted.Identity() != identity {
		t.Fatalf("%q was accepted as %q", identity, accepted.Identity())
	}
	return client, accepted
}

// world is a network in virtual time. Its test fails if it leaves a goroutine behind.
type world struct{ badlink.Network }

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Second) }) // for the links to empty
		test(t, &world{})
	})
}

func (w *world) at(address string) net.PacketConn { return must(w.Listen(address)) }

func (w *world) behind(profile badlink.Profile, address string) *badlink.Conn {
	return badlink.Wrap(w.at(address), profile, 1)
}

func TestDialTellsRefusalFromSilence(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		dial := func(ctx context.Context, identity, key string) error {
			_, err := rudp.Dial(ctx, serverAddr, rudp.DialConfig{Identity: identity, Key: key, Socket: w.at(clientAddr)})
			return err
		}
		check := func(err, want error, text string) {
			t.Helper()
			if errors.Is(err, rudp.ErrWrongKey) == errors.Is(err, rudp.ErrServerFull) == errors.Is(err, rudp.ErrRefused) {
				t.Errorf("%v: a refusal has one cause, and nothing else has any", err)
			}
			if !errors.Is(err, want) || !strings.Contains(err.Error(), text) || errors.Is(err, rudp.ErrNoAnswer) != errors.Is(want, rudp.ErrNoAnswer) {
				t.Errorf("got %v, want %v with %q", err, want, text)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		check(dial(ctx, "a", "key of a"), rudp.ErrNoAnswer, serverAddr)
		check(dial(t.Context(), "a", "key of a"), rudp.ErrNoAnswer, serverAddr)
		ctx, cancel = context.WithCancel(t.Context())
		cancel()
		check(dial(ctx, "a", "key of a"), context.Canceled, "")

		s := listen(t, w.at(serverAddr), 1)
		check(dial(t.Context(), "a", "key of b"), rudp.ErrWrongKey, "wrong key")
		check(dial(t.Context(), "nobody", "key of nobody"), rudp.ErrRefused, "unknown identity")
		s.dial(t, strings.Repeat("x", 255), w.at("198.51.100.2:1"))
		check(dial(t.Context(), "a", "key of a"), rudp.ErrServerFull, "full")
		if got := s.Stats(); got.Conns != 1 || got.Accepted != 1 || got.Refused != 3 {
			t.Errorf("%+v", got)
		}
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	var w world
	for want, config := range map[string]rudp.DialConfig{
		"Key is empty": {},
		"Identity has 256 bytes, and the limit is 255": {Key: "k", Identity: strings.Repeat("x", 256)},
		"SendBuffer is 100, and must be from 16384":    {Key: "k", Config: rudp.Config{SendBuffer: 100}},
		"KeepAlive is 6s, and must be from 1ms to 5s":  {Key: "k", Config: rudp.Config{KeepAlive: 6 * time.Second}},
		"Timeout is -1s": {Key: "k", Config: rudp.Config{Timeout: -time.Second}},
		"missing port":   {Key: "k"},
	} {
		config.Socket = w.at(clientAddr) // free again only if Dial closed it
		if _, err := rudp.Dial(t.Context(), "192.0.2.1", config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := rudp.Listen(w.at(serverAddr), rudp.ListenConfig{Key: keyOf}); err == nil {
		t.Error("a listener started without Accept")
	}
}

func TestAFullInboxLosesNothingOnABadLinkWithAddressChanges(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		link := w.behind(badlink.Profile{Latency: 30 * ms, Jitter: 20 * ms, Loss: 0.2, Duplicate: 0.1}, clientAddr)
		client, accepted := listen(t, w.at(serverAddr), 0).dial(t, "a", link)
		for round := range 5 {
			for i := range 50 {
				client.send(t, fmt.Sprint(i))
				accepted.send(t, fmt.Sprint(-i))
				time.Sleep(5 * ms)
			}
			move := []func(net.PacketConn) error{link.Rebind, client.Rebind}[round/4]
			if err := move(w.at(fmt.Sprintf("203.0.113.%d:1", round))); err != nil {
				t.Fatal(err)
			}
			for i := range 50 {
				accepted.expect(t, fmt.Sprint(i))
				client.expect(t, fmt.Sprint(-i))
			}
		}
		exchange(t, client, accepted, "still here")
		if got := accepted.RemoteAddr().String(); got != "203.0.113.4:1" {
			t.Errorf("the server sends to %s", got)
		}
	})
}

func TestANewConnectionFromAnOldAddress(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		socket := w.at(clientAddr)
		crashed, old := s.dial(t, "a", socket)
		_ = socket.Close()
		if <-crashed.Done(); !errors.Is(crashed.Err(), net.ErrClosed) {
			t.Errorf("with its socket closed: %v", crashed.Err())
		}
		client, accepted := s.dial(t, "a", w.at(clientAddr))
		old.send(t, "for the old one")
		if <-old.Done(); !errors.Is(old.Err(), rudp.ErrTimeout) {
			t.Errorf("the old connection: %v", old.Err())
		}
		exchange(t, client, accepted, "for the new one")
	})
}

func TestAClientLearnsOfARestartPromptly(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		socket := w.at(serverAddr)
		client, _ := listen(t, socket, 0).dial(t, "a", w.behind(mobile, clientAddr))
		_ = socket.Close()
		restarted, start := listen(t, w.at(serverAddr), 0), time.Now()
		client.send(t, "anyone?")
		if <-client.Done(); !errors.Is(client.Err(), rudp.ErrReset) || time.Since(start) > time.Second || restarted.Stats().Unknown == 0 {
			t.Errorf("%v after %v", client.Err(), time.Since(start))
		}
	})
}

// recorder keeps what a socket writes.
type recorder struct {
	net.PacketConn
	sent chan []byte
}

func (r recorder) WriteTo(p []byte, to net.Addr) (int, error) {
	r.sent <- append([]byte(nil), p...)
	return r.PacketConn.WriteTo(p, to)
}

func TestAReplayedConversationChangesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		tape := recorder{w.at(clientAddr), make(chan []byte, 100)}
		client, accepted := s.dial(t, "a", tape)
		exchange(t, client, accepted, "pay")
		var recorded [][]byte
		for len(tape.sent) > 0 {
			recorded = append(recorded, <-tape.sent)
		}
		replay := func(from net.PacketConn) {
			for _, p := range append(recorded, nil, make([]byte, 1400)) {
				must(from.WriteTo(p, s.Addr()))
			}
			time.Sleep(100 * ms)
		}
		replay(tape.PacketConn)
		exchange(t, client, accepted, "undisturbed")
		if got := s.Stats(); got.Replayed != uint64(len(recorded)-1) || got.Forged != 2 { // a Hello is just answered
			t.Errorf("after %d replays: %+v", len(recorded), got)
		}
		client.Close("")
		<-client.Done()
		replay(w.at(clientAddr))
		if got := s.Stats(); got.Accepted != 1 || got.Conns != 0 || len(accepted.inbox) > 0 {
			t.Errorf("after the connection ended: %+v", got)
		}
	})
}

func TestClosedComesAfterTheLastMessage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		client, accepted := s.dial(t, "a", w.behind(mobile, clientAddr))
		for i := range 20 {
			accepted.send(t, fmt.Sprint(i))
		}
		if err := s.Close(); err != nil || client.Err() != nil {
			t.Fatalf("Close: %v; the client, with messages unread: %v", err, client.Err())
		}
		for i := range 20 {
			client.expect(t, fmt.Sprint(i))
		}
		<-client.Done()
		got, _ := errors.AsType[*rudp.CloseError](client.Err())
		if got == nil || *got != (rudp.CloseError{Reason: "listener closed", Remote: true}) {
			t.Errorf("the client ended with %v", client.Err())
		}
		if err := client.Send(rudp.Reliable, nil); !errors.Is(err, rudp.ErrClosed) {
			t.Errorf("Send at the end: %v", err)
		}
	})
}

func TestMessagesThatAreNeverTakenDoNotKeepAConnection(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		client, accepted := s.dial(t, "a", w.at(clientAddr))
		for range 20 {
			client.send(t, "unread")
		}
		client.Close("bye")
		if time.Sleep(11 * time.Second); accepted.Err() == nil || s.Stats().Conns != 0 {
			t.Error("the connection is still held")
		}
	})
}

func TestABatchSharesPacketsAndGetsReceipts(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var acked atomic.Uint64
		accepted := make(chan *rudp.Conn, 1)
		l := must(rudp.Listen(w.at(serverAddr), rudp.ListenConfig{Key: keyOf, MaxPerIdentity: 50, Accept: func(c *rudp.Conn) rudp.Handler {
			accepted <- c
			return rudp.Handler{Receipt: func(_ *rudp.Conn, tag uint64, ok bool) {
				if ok {
					acked.Add(tag)
				}
			}}
		}}))
		defer l.Close()
		conns := make([]*rudp.Conn, 50)
		for i := range conns {
			must(rudp.Dial(t.Context(), serverAddr, rudp.DialConfig{Key: "key of ", Socket: w.at(fmt.Sprint("198.51.100.1:", 1+i))}))
			conns[i] = <-accepted
		}
		time.Sleep(100 * ms)
		before := l.Stats().PacketsSent
		var batch rudp.Batch
		for _, c := range conns {
			must(0, batch.Send(c, rudp.Reliable, []byte("event")))
		}
		for _, c := range conns {
			must(0, batch.SendTracked(c, rudp.Unreliable, []byte("state"), 2))
		}
		batch.Flush()
		packets := l.Stats().PacketsSent - before
		if time.Sleep(100 * ms); packets != 50 || acked.Load() != 100 {
			t.Errorf("%d packets, and the tags acknowledged add up to %d", packets, acked.Load())
		}
	})
}

func TestRealSockets(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			socket, err := net.ListenPacket("udp", address)
			if err != nil {
				t.Skip("no such loopback:", err)
			}
			s := listen(t, socket, 0)
			var batch rudp.Batch
			var clients []*peer
			for i := range 40 {
				client, accepted := s.dial(t, fmt.Sprint(i), nil)
				clients = append(clients, client)
				must(0, batch.Send(accepted.Conn, rudp.Reliable, fmt.Append(nil, i)))
			}
			batch.Flush()
			for i, client := range clients {
				client.expect(t, fmt.Sprint(i))
			}

			client, accepted := s.dial(t, "mover", nil)
			exchange(t, client, accepted, strings.Repeat("large ", 50_000))
			moved := must(net.ListenPacket("udp", address))
			must(0, client.Rebind(badlink.Wrap(moved, badlink.Profile{Latency: ms, Loss: 0.1}, 1)))
			exchange(t, client, accepted, "moved")
			if got := accepted.RemoteAddr().String(); got != moved.LocalAddr().String() {
				t.Errorf("the server sends to %s, not %s", got, moved.LocalAddr())
			}
		})
	}
}
