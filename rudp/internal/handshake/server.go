package handshake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"net/netip"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// cookieLife outlasts a client's use of a cookie, on the slowest link.
	cookieLife = 10 * time.Second
	// maxSpent bounds the cookies remembered from one cookieLife: 13,000 connections a second.
	maxSpent = 1 << 17
	// maxPerIdentity keeps the holder of one key from using those up.
	maxPerIdentity = 1024

	cookieTimeAt = len(wire.Nonce{})
	cookieMACAt  = cookieTimeAt + 8
)

// Host is what a Server needs from the listener.
type Host interface {
	// Secret returns the pre-shared key of an identity.
	Secret(identity string) (secret string, ok bool)
	// NewID returns an unused connection id, unless there is no room.
	NewID(identity string) (id uint32, ok bool)
}

// Server is the listening side. It remembers a client only once that client
// has proved both its address and its key.
type Server struct {
	host   Host
	random io.Reader
	buffer uint32
	macKey [32]byte

	// A cookie makes one connection. Its Accept is remembered until the cookie has expired,
	// for between one and two cookieLifes, so that a replay can neither make a twin nor reuse its keys.
	spent, spentBefore map[wire.Nonce][]byte
	opened             map[string]int // by identity, since rotatedAt
	rotatedAt          time.Duration
}

// NewServer returns a server that announces a receive buffer of that many bytes.
func NewServer(host Host, buffer uint32, random io.Reader) *Server {
	s := &Server{host: host, random: random, buffer: buffer, spent: map[wire.Nonce][]byte{}, opened: map[string]int{}}
	Fill(random, s.macKey[:])
	return s
}

// Receive takes a Hello or a Connect. The reply is never longer than p, and nil if p is to be dropped.
func (s *Server) Receive(now time.Duration, from netip.AddrPort, p []byte) (reply []byte, opened *Result) {
	if version, client, ok := wire.ParseHello(p); ok {
		if version != wire.Version {
			return wire.Refuse(client, wire.RefusedVersion), nil
		}
		return s.cookieReply(now, from, client), nil
	}
	c, ok := wire.ParseConnect(p)
	if !ok {
		return nil, nil
	}
	age := now - time.Duration(binary.BigEndian.Uint64(c.Cookie[cookieTimeAt:]))
	if !hmac.Equal(c.Cookie[cookieMACAt:], s.mac(from, c.Client, c.Cookie)) || age >= cookieLife {
		// The client may have moved, or this server restarted. The Connect serves as a new Hello.
		return s.cookieReply(now, from, wire.NextNonce(p)), nil
	}
	if accept := s.answered(now, c.Cookie.Nonce()); accept != nil {
		return accept, nil
	}
	secret, known := s.host.Secret(c.Identity)
	open, seal := wire.Keys(secret, c.Identity, c.Client, c.Cookie.Nonce())
	if !wire.VerifyConnect(p, open) || !known || secret == "" {
		return wire.Refuse(c.Client, wire.RefusedKey), nil
	}
	id, ok := s.host.NewID(c.Identity)
	if !ok || len(s.spent) >= maxSpent || s.opened[c.Identity] >= maxPerIdentity {
		return wire.Refuse(c.Client, wire.RefusedFull), nil
	}
	reply = wire.Accept{ID: id, Buffer: s.buffer}.Seal(seal)
	s.spent[c.Cookie.Nonce()] = reply
	s.opened[c.Identity]++
	return reply, &Result{ID: id, Identity: c.Identity, Seal: seal, Open: open, PeerBuffer: c.Buffer, RTT: age}
}

func (s *Server) cookieReply(now time.Duration, to netip.AddrPort, client wire.Nonce) []byte {
	var cookie wire.Cookie
	Fill(s.random, cookie[:cookieTimeAt])
	binary.BigEndian.PutUint64(cookie[cookieTimeAt:], uint64(now))
	copy(cookie[cookieMACAt:], s.mac(to, client, cookie))
	return wire.CookieReply(client, cookie)
}

// answered returns the Accept that a cookie has earned already, if any.
func (s *Server) answered(now time.Duration, server wire.Nonce) []byte {
	if now-s.rotatedAt >= cookieLife {
		s.spent, s.spentBefore, s.rotatedAt = map[wire.Nonce][]byte{}, s.spent, now
		s.opened = map[string]int{}
	}
	if accept := s.spent[server]; accept != nil {
		return accept
	}
	return s.spentBefore[server]
}

func (s *Server) mac(from netip.AddrPort, client wire.Nonce, cookie wire.Cookie) []byte {
	h := hmac.New(sha256.New, s.macKey[:])
	h.Write(from.AppendTo(append(client[:], cookie[:cookieMACAt]...)))
	return h.Sum(nil)[:len(cookie)-cookieMACAt]
}
