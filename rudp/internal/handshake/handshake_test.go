package handshake

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

var (
	home      = netip.MustParseAddrPort("198.51.100.1:5000")
	elsewhere = netip.MustParseAddrPort("198.51.100.1:5001")
)

type oneSeat struct{ full bool }

func (oneSeat) Secret(identity string) (string, bool) { return "secret", identity == "seat" }
func (h oneSeat) NewID(string) (uint32, bool)         { return 7, !h.full }

func random(seed byte) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{seed}) }

func newServer(host Host) *Server { return NewServer(host, wire.MinBuffer, random(1)) }

func newClient(identity, secret string) *Client {
	return &Client{Identity: identity, Secret: secret, Buffer: 2 * wire.MinBuffer, Random: random(2)}
}

// connect takes a client as far as its Connect.
func connect(t testing.TB, now time.Duration, c *Client, s *Server) []byte {
	t.Helper()
	cookie, _ := s.Receive(now, home, c.Packet(now))
	if !c.Receive(now, cookie).Progress {
		t.Fatal("the cookie was ignored")
	}
	return c.Packet(now)
}

func TestBothSidesAgree(t *testing.T) {
	c, s := newClient("seat", "secret"), newServer(oneSeat{})
	p := connect(t, 0, c, s)
	if len(s.spent) != 0 || bytes.Contains(p, []byte("secret")) {
		t.Error("a Hello made state, or the key travelled")
	}
	accept, server := s.Receive(0, home, p)
	client := c.Receive(0, bytes.Clone(accept)).Result
	if client.ID != 7 || server.Identity != "seat" || client.PeerBuffer != wire.MinBuffer || server.PeerBuffer != 2*wire.MinBuffer {
		t.Fatalf("client %+v, server %+v", client, server)
	}
	if _, ok := server.Open.Open(client.Seal.Seal([]byte("hi"), 0, 1), 0, 1); !ok {
		t.Error("the keys differ")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		identity, secret string
		full             bool
		want             wire.Refusal
	}{
		{"seat", "wrong", false, wire.RefusedKey},
		{"nobody", "secret", false, wire.RefusedKey},
		{"seat", "secret", true, wire.RefusedFull},
	} {
		client, s := newClient(c.identity, c.secret), newServer(oneSeat{c.full})
		reply, opened := s.Receive(0, home, connect(t, 0, client, s))
		if got := client.Receive(0, reply).Refusal; got != c.want || opened != nil || len(s.spent) != 0 {
			t.Errorf("%+v: refusal %d, opened %v", c, got, opened)
		}
	}
	client := newClient("seat", "secret")
	hello := client.Packet(0)
	hello[5]++
	reply, _ := newServer(oneSeat{}).Receive(0, home, hello)
	if client.Receive(0, reply).Refusal != wire.RefusedVersion {
		t.Error("another version was not refused")
	}
}

func TestAStrangerCannotAnswerForTheServer(t *testing.T) {
	c := newClient("seat", "secret")
	c.Packet(0)
	_, otherKey := wire.Keys("other", "seat", c.nonce, wire.Nonce{})
	forged := [][]byte{wire.Refuse(wire.Nonce{}, wire.RefusedKey), wire.CookieReply(wire.Nonce{}, wire.Cookie{})}
	for range 2 {
		for _, p := range forged {
			if step := c.Receive(0, p); step != (Step{}) {
				t.Errorf("%x caused %+v", p, step)
			}
		}
		c.Receive(0, wire.CookieReply(c.nonce, wire.Cookie{}))
		forged = append(forged, wire.CookieReply(c.nonce, wire.Cookie{39: 1}), wire.Accept{Buffer: wire.MinBuffer}.Seal(otherKey))
	}
}

func TestAReplayedConnectNeverOpensASecondConnection(t *testing.T) {
	for start := time.Duration(0); start < 2*cookieLife; start += cookieLife / 4 {
		s := newServer(oneSeat{})
		p := connect(t, start, newClient("seat", "secret"), s)
		if reply, opened := s.Receive(start, elsewhere, p); opened != nil || wire.TypeOf(reply) != wire.TypeCookie {
			t.Fatal("the cookie worked from another address")
		}
		if reply, opened := NewServer(oneSeat{}, wire.MinBuffer, random(9)).Receive(start, home, p); opened != nil || wire.TypeOf(reply) != wire.TypeCookie {
			t.Fatal("the cookie worked after a restart")
		}
		accept, _ := s.Receive(start, home, p)
		for age := time.Duration(0); age < 4*cookieLife; age += time.Second {
			reply, opened := s.Receive(start+age, home, p)
			if opened != nil || age < cookieLife != bytes.Equal(reply, accept) || age >= cookieLife && wire.TypeOf(reply) != wire.TypeCookie {
				t.Fatalf("from %v, after %v: reply %x, opened %v", start, age, reply, opened)
			}
		}
	}
}

func TestAReplayedHelloOrCookieGivesOtherKeys(t *testing.T) {
	c, s := newClient("seat", "secret"), newServer(oneSeat{})
	hello := c.Packet(0)
	first, _ := s.Receive(0, home, hello)
	second, _ := s.Receive(0, home, hello)
	_, a, _ := wire.ParseCookieReply(first)
	_, b, _ := wire.ParseCookieReply(second)
	if a.Nonce() == b.Nonce() {
		t.Error("the server used a nonce twice")
	}
	c.Receive(0, first)
	if again := c.Packet(restartAfter); wire.TypeOf(again) != wire.TypeHello || bytes.Equal(again, hello) || c.Receive(0, first).Progress {
		t.Error("the client started over with its old nonce")
	}
}

func TestARenewedCookieNeverRepeatsAKeyOrFloods(t *testing.T) {
	c := newClient("seat", "secret")
	p := connect(t, 0, c, newServer(oneSeat{}))
	nonces := map[wire.Nonce]bool{c.nonce: true}
	for i := range maxRenewals + 1 {
		renewal := wire.CookieReply(wire.NextNonce(p), wire.Cookie{39: byte(i)}) // always the same server nonce
		if c.Receive(0, renewal).Progress != (i < maxRenewals) || c.Receive(0, renewal).Progress {
			t.Fatalf("renewal %d", i)
		}
		p, nonces[c.nonce] = c.Packet(0), true
	}
	if len(nonces) != maxRenewals+1 {
		t.Errorf("%d Connects had %d nonces", maxRenewals+1, len(nonces))
	}
}

func TestOneIdentityCannotUseUpTheServer(t *testing.T) {
	s := newServer(oneSeat{})
	opens := func(now time.Duration) bool {
		_, opened := s.Receive(now, home, connect(t, now, newClient("seat", "secret"), s))
		return opened != nil
	}
	for i := range maxPerIdentity + 1 {
		if opens(0) != (i < maxPerIdentity) {
			t.Fatalf("connection %d", i)
		}
	}
	if !opens(cookieLife) {
		t.Error("the identity stayed shut out")
	}
}

func FuzzServerNeverAmplifiesOrAdmits(f *testing.F) {
	c := newClient("seat", "wrong")
	f.Add(c.Packet(0))
	f.Add(connect(f, 0, c, newServer(oneSeat{})))
	f.Fuzz(func(t *testing.T, p []byte) {
		s := newServer(oneSeat{})
		if reply, opened := s.Receive(0, home, p); len(reply) > len(p) || opened != nil || len(s.spent) > 0 {
			t.Fatalf("reply %x, opened %v", reply, opened)
		}
		c := newClient("seat", "secret")
		connect(t, 0, c, s)
		if c.Receive(0, p).Result != nil {
			t.Fatal("the client connected")
		}
	})
}
