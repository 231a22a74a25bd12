// Package wire owns the bytes of rudp: packet layouts, frames and keys, as
// docs/rudp-protocol.md specifies them. It keeps no connection state.
package wire

import "encoding/binary"

// Type is a datagram's first byte.
type Type byte

// The packet types, the handshake's in the order they are sent.
const (
	TypeHello Type = iota + 1
	TypeCookie
	TypeConnect
	TypeAccept
	TypeRefuse
	TypeData
	TypeReset
)

const (
	// Version is the protocol version that a Hello names.
	Version = 1
	// MaxDatagram fits the smallest IPv6 MTU with room for a tunnel.
	MaxDatagram = 1200
	// MaxPacketNumber ends a connection before one AES-GCM key has sealed too much.
	MaxPacketNumber = 1<<32 - 1
	// MaxIdentity is what its length byte can say.
	MaxIdentity = 255
	// MinBuffer is the smallest receive buffer that an end may announce.
	MinBuffer = 16 << 10
	// HelloSize is above the size of every answer, so that a Hello amplifies nothing.
	HelloSize = 64
	// TagSize is the length of an AES-GCM tag.
	TagSize = 16

	magic = "rudp"
)

type (
	// Nonce is one side's random contribution to a connection's keys.
	Nonce [16]byte
	// Cookie proves that a client receives at its address. It starts with the server's nonce.
	Cookie [40]byte
	// Token is a value that only someone who saw a certain packet knows.
	Token [8]byte
)

// Nonce returns the server's nonce.
func (c Cookie) Nonce() Nonce { return Nonce(c[:]) }

// Refusal says why a server will not connect.
type Refusal byte

// The refusals. An unknown identity and a wrong key look alike, so that identities cannot be probed.
const (
	RefusedKey Refusal = iota + 1
	RefusedFull
	RefusedVersion
)

// TypeOf returns a datagram's type, or zero if it is empty or too large.
func TypeOf(p []byte) Type {
	if len(p) == 0 || len(p) > MaxDatagram {
		return 0
	}
	return Type(p[0])
}

// Hello returns the packet that asks for a cookie.
func Hello(client Nonce) []byte {
	p := append(make([]byte, 0, HelloSize), byte(TypeHello))
	p = append(append(p, magic...), Version)
	return append(p, client[:]...)[:HelloSize]
}

// ParseHello reads a Hello of any version.
func ParseHello(p []byte) (version byte, client Nonce, ok bool) {
	if TypeOf(p) != TypeHello || len(p) < HelloSize || string(p[1:5]) != magic {
		return 0, Nonce{}, false
	}
	return p[5], Nonce(p[6:]), true
}

// CookieReply returns the answer to a Hello.
func CookieReply(client Nonce, cookie Cookie) []byte {
	return append(append([]byte{byte(TypeCookie)}, client[:]...), cookie[:]...)
}

// ParseCookieReply reads the answer to a Hello.
func ParseCookieReply(p []byte) (client Nonce, cookie Cookie, ok bool) {
	if TypeOf(p) != TypeCookie || len(p) != 1+len(client)+len(cookie) {
		return client, cookie, false
	}
	return Nonce(p[1:]), Cookie(p[1+len(client):]), true
}

// Connect returns a cookie and proves that the client holds the key.
type Connect struct {
	Client   Nonce
	Cookie   Cookie
	Buffer   uint32
	Identity string
}

const connectFixed = 1 + len(Nonce{}) + len(Cookie{}) + 4 + 1

// Seal returns the packet, all of it readable and all of it authenticated.
func (c Connect) Seal(key *Key) []byte {
	p := append(append([]byte{byte(TypeConnect)}, c.Client[:]...), c.Cookie[:]...)
	p = binary.BigEndian.AppendUint32(p, c.Buffer)
	p = append(append(p, byte(len(c.Identity))), c.Identity...)
	return key.Seal(p, len(p), 0)
}

// ParseConnect reads a Connect, which VerifyConnect has yet to authenticate.
func ParseConnect(p []byte) (Connect, bool) {
	if TypeOf(p) != TypeConnect || len(p) < connectFixed || len(p) != connectFixed+int(p[connectFixed-1])+TagSize {
		return Connect{}, false
	}
	c := Connect{
		Client:   Nonce(p[1:]),
		Cookie:   Cookie(p[1+len(Nonce{}):]),
		Buffer:   binary.BigEndian.Uint32(p[connectFixed-5:]),
		Identity: string(p[connectFixed : len(p)-TagSize]),
	}
	return c, c.Buffer >= MinBuffer
}

// VerifyConnect reports whether a packet that ParseConnect read was sealed with key.
func VerifyConnect(p []byte, key *Key) bool {
	_, ok := key.Open(p, len(p)-TagSize, 0)
	return ok
}

// NextNonce returns the client nonce that follows a Connect whose cookie was void: its tag.
// So the next Connect has other keys, whatever cookie the client is given.
func NextNonce(connect []byte) Nonce { return Nonce(connect[len(connect)-TagSize:]) }

// Accept names the new connection and proves that the server holds the key.
type Accept struct{ ID, Buffer uint32 }

// Seal returns the packet.
func (a Accept) Seal(key *Key) []byte {
	p := binary.BigEndian.AppendUint32([]byte{byte(TypeAccept)}, a.ID)
	return key.Seal(binary.BigEndian.AppendUint32(p, a.Buffer), 1, 0)
}

// OpenAccept authenticates and reads an Accept, overwriting p.
func OpenAccept(p []byte, key *Key) (Accept, bool) {
	if TypeOf(p) != TypeAccept {
		return Accept{}, false
	}
	body, ok := key.Open(p, 1, 0)
	if !ok || len(body) != 8 {
		return Accept{}, false
	}
	a := Accept{ID: binary.BigEndian.Uint32(body), Buffer: binary.BigEndian.Uint32(body[4:])}
	return a, a.Buffer >= MinBuffer
}

// Refuse returns the packet that turns a client away.
func Refuse(client Nonce, why Refusal) []byte {
	return append(append([]byte{byte(TypeRefuse)}, client[:]...), byte(why))
}

// ParseRefuse reads a Refuse.
func ParseRefuse(p []byte) (client Nonce, why Refusal, ok bool) {
	if TypeOf(p) != TypeRefuse || len(p) != 2+len(client) {
		return client, 0, false
	}
	return Nonce(p[1:]), Refusal(p[len(p)-1]), true
}

// Header is the readable start of a Data packet.
type Header struct {
	ID     uint32
	Number uint64
}

// Append adds the header to p.
func (h Header) Append(p []byte) []byte {
	p = binary.BigEndian.AppendUint32(append(p, byte(TypeData)), h.ID)
	return binary.AppendUvarint(p, h.Number)
}

// ParseHeader reads the header of a Data packet and returns its size.
func ParseHeader(p []byte) (h Header, size int, ok bool) {
	if TypeOf(p) != TypeData || len(p) < 5 {
		return h, 0, false
	}
	r := reader{rest: p[5:]}
	h = Header{ID: binary.BigEndian.Uint32(p[1:]), Number: r.varint()}
	ok = !r.failed && len(r.rest) >= TagSize && h.Number > 0 && h.Number <= MaxPacketNumber
	return h, len(p) - len(r.rest), ok
}

// TokenOf returns the end of a Data packet's tag, which a stranger cannot guess.
func TokenOf(p []byte) Token { return Token(p[len(p)-len(Token{}):]) }

// Reset returns the answer to a Data packet for a connection that the server does not know.
func Reset(id uint32, echo Token) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{byte(TypeReset)}, id), echo[:]...)
}

// ParseReset reads a Reset.
func ParseReset(p []byte) (id uint32, echo Token, ok bool) {
	if TypeOf(p) != TypeReset || len(p) != 5+len(echo) {
		return 0, echo, false
	}
	return binary.BigEndian.Uint32(p[1:]), Token(p[5:]), true
}
