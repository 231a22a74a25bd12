// Package checkpoint seals what a match saves, so that anyone may hold it and only a node can read
// or extend it. It follows what the lobby has of a match, and finds the furthest point to restore.
// It does no I/O, and leaves the content to the room.
//
// Each save makes one piece, which adds to those before, and one state, which replaces the last:
//
//	version u8, kind u8, epoch u32, index u32, nonce [12], ciphertext, tag [16]
//
// The index counts the pieces that come before. AES-GCM covers the header and the tag of
// the last of those, so nothing can be moved, left out or taken from another timeline.
package checkpoint

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
)

const (
	version    = 1
	headerSize = 10
	tagSize    = 16
	// Overhead is what sealing adds.
	Overhead = headerSize + 12 + tagSize
	keySize  = 32
)

type kind byte

const (
	pieceKind kind = iota + 1
	stateKind
	noteKind
)

// ErrDamaged is for sealed bytes that no node of this version wrote for this room.
var ErrDamaged = errors.New("it is damaged, or of another version")

// header is in the clear.
type header struct {
	kind  kind
	epoch uint32
	index int
}

// link is a piece's tag. Before the first piece it is zero.
type link [tagSize]byte

func linkOf(piece []byte) link { return link(piece[len(piece)-tagSize:]) }

// headerOf returns the zero header for what cannot be sealed bytes.
func headerOf(sealed []byte) header {
	if len(sealed) < Overhead || sealed[0] != version {
		return header{}
	}
	return header{kind(sealed[1]), binary.BigEndian.Uint32(sealed[2:]), int(binary.BigEndian.Uint32(sealed[6:]))}
}

// Key is one room's. It is safe for concurrent use.
type Key struct{ aead cipher.AEAD }

// NewKey takes the room_key and the room_id of a create.
func NewKey(roomKey, roomID string) (*Key, error) {
	secret, err := hex.DecodeString(roomKey)
	if err != nil || len(secret) != keySize {
		return nil, errors.New("room_key must be 64 hexadecimal digits")
	}
	// None of these fails at these sizes. Nonces are random, since two nodes may hold the key at once.
	derived, _ := hkdf.Expand(sha256.New, secret, "skirmish checkpoint "+roomID, keySize)
	block, _ := aes.NewCipher(derived)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead}, nil
}

func (k *Key) seal(h header, after link, content []byte) []byte {
	sealed := append(make([]byte, 0, Overhead+len(content)), version, byte(h.kind))
	sealed = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(sealed, h.epoch), uint32(h.index))
	return k.aead.Seal(sealed, nil, content, covered(sealed, after))
}

func (k *Key) open(sealed []byte, want kind, after link) (content []byte, ok bool) {
	if headerOf(sealed).kind != want {
		return nil, false
	}
	content, err := k.aead.Open(nil, nil, sealed[headerSize:], covered(sealed, after))
	return content, err == nil
}

func covered(sealed []byte, after link) []byte {
	return append(sealed[:headerSize:headerSize], after[:]...)
}

// SealNote seals what is no part of a chain.
func (k *Key) SealNote(content []byte) []byte { return k.seal(header{kind: noteKind}, link{}, content) }

// OpenNote is the reverse of SealNote.
func (k *Key) OpenNote(sealed []byte) ([]byte, error) {
	if content, ok := k.open(sealed, noteKind, link{}); ok {
		return content, nil
	}
	return nil, ErrDamaged
}

// Chain is a match as it is kept and sent: sealed.
type Chain struct {
	Pieces [][]byte
	State  []byte
}

// Reach returns the epoch of a chain's state, and how many pieces that needs.
func (c Chain) Reach() (epoch uint32, pieces int) {
	h := headerOf(c.State)
	return h.epoch, h.index
}

// serial orders pieces, and states, over the life of a room. A state has that of its last piece.
func serial(epoch uint32, pieces int) uint64 { return uint64(epoch)<<32 | uint64(pieces) }
