package wire

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
)

const keySize = 16

// Key seals or opens the packets of one direction of one connection. It is not safe for concurrent use.
type Key struct {
	aead  cipher.AEAD
	nonce [12]byte // kept here so that it is not allocated for each packet
}

// KeyBytes returns the client's sending key followed by the server's.
func KeyBytes(secret, identity string, client, server Nonce) []byte {
	return must(hkdf.Key(sha256.New, []byte(secret), append(client[:], server[:]...), "rudp1 "+identity, 2*keySize))
}

// Keys returns the keys that the client and the server send with.
func Keys(secret, identity string, client, server Nonce) (fromClient, fromServer *Key) {
	b := KeyBytes(secret, identity, client, server)
	return newKey(b[:keySize]), newKey(b[keySize:])
}

func newKey(b []byte) *Key {
	return &Key{aead: must(cipher.NewGCM(must(aes.NewCipher(b))))}
}

// must is for calls that fail only on sizes, which are constants here.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Seal encrypts p after its header, in place, and appends the tag. No number may be used twice.
func (k *Key) Seal(p []byte, header int, number uint64) []byte {
	binary.BigEndian.PutUint64(k.nonce[4:], number)
	return k.aead.Seal(p[:header], k.nonce[:], p[header:], p[:header])
}

// Open authenticates p and returns what follows its header, decrypted in place.
func (k *Key) Open(p []byte, header int, number uint64) ([]byte, bool) {
	binary.BigEndian.PutUint64(k.nonce[4:], number)
	body, err := k.aead.Open(p[header:header], k.nonce[:], p[header:], p[:header])
	return body, err == nil
}
