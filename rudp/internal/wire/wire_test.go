package wire

import (
	"bytes"
	"encoding/hex"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

func counting(first byte, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = first + byte(i)
	}
	return b
}

// vectors computes the examples of docs/rudp-protocol.md from the inputs stated there.
func vectors() map[string][]byte {
	const secret, identity, id = "correct horse battery staple", "seat-1", 0xa1b2c3d4
	client, cookie := Nonce(counting(0x00, 16)), Cookie(counting(0x10, 40))
	keys := KeyBytes(secret, identity, client, cookie.Nonce())
	fromClient, fromServer := Keys(secret, identity, client, cookie.Nonce())
	v := map[string][]byte{
		"client_key": keys[:keySize], "server_key": keys[keySize:],
		"hello":   Hello(client),
		"cookie":  CookieReply(client, cookie),
		"connect": Connect{client, cookie, 1 << 20, identity}.Seal(fromClient),
		"accept":  Accept{id, 1 << 16}.Seal(fromServer),
		"refuse":  Refuse(client, RefusedKey),
	}
	data := func(name string, key *Key, number uint64, frames ...Frame) {
		var body []byte
		for _, f := range frames {
			body = f.Append(body)
		}
		header := Header{id, number}.Append(nil)
		v[name+"_frames"], v[name] = body, key.Seal(append(header, body...), len(header), number)
	}
	padding := make([]Frame, 7)
	data("data1", fromClient, 1, append([]Frame{{Kind: KindPing}, {Kind: KindPiece, Channel: Redundant, Data: []byte("hi")}}, padding...)...)
	data("data2", fromServer, 300,
		Frame{Kind: KindAck, Number: 200, Delay: 12, Data: []byte{0xfd, 0x01}},
		Frame{Kind: KindPiece, Channel: Reliable + 2, Split: true, Number: 16384, Data: []byte("ab")},
		Frame{Kind: KindPiece, Channel: Latest + 1, Split: true, Number: 5, Part: 1, Parts: 2, Data: []byte("c")})
	data("data3", fromClient, 2,
		Frame{Kind: KindResponse, Data: counting(0xf0, 8)}, Frame{Kind: KindClose, Data: []byte("bye")}, Frame{Kind: KindPadding})
	v["reset"] = Reset(id, TokenOf(v["data1"]))
	return v
}

func TestTheSpecificationsVectors(t *testing.T) {
	page, err := os.ReadFile("../../../docs/rudp-protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	want, printed := map[string]string{}, map[string]string{}
	for name, b := range vectors() {
		want[name] = hex.EncodeToString(b)
	}
	for _, m := range regexp.MustCompile(`(?m)^(\w+) +=((?:\s+[0-9a-f]{2,}\b)+)$`).FindAllStringSubmatch(string(page), -1) {
		printed[m[1]] = strings.Join(strings.Fields(m[2]), "")
	}
	if !maps.Equal(printed, want) {
		t.Errorf("the page has\n%v\nand the code gives\n%v", printed, want)
	}
}

func TestAckNamesItsPackets(t *testing.T) {
	ack, _, _ := ParseFrame(vectors()["data2_frames"])
	for number := range uint64(300) {
		if want := number >= 191 && number <= 200 && number != 198; ack.Acks(number) != want {
			t.Errorf("packet %d: want %v", number, want)
		}
	}
}

func TestMalformedFrames(t *testing.T) {
	for name, p := range map[string]string{
		"empty":          "",
		"unknown kind":   "\x05",
		"short data":     "\x80\x00\x02a",
		"padded varint":  "\x80\x80\x00\x00",
		"long varint":    "\x80\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00",
		"part too high":  "\xf0\x00\x02\x02\x00",
		"too many parts": "\xf0\x00\x00\x11\x00",
		"large piece":    "\x80\x00\xe1\x08" + strings.Repeat("a", MaxPiece+1),
		"short ack":      "\x22\x01\x00\xff",
		"short token":    "\x031234567",
	} {
		if f, _, ok := ParseFrame([]byte(p)); ok {
			t.Errorf("%s: read as %+v", name, f)
		}
	}
}

// FuzzParsers checks that whatever is read is written back as the same bytes.
func FuzzParsers(f *testing.F) {
	for _, p := range vectors() {
		f.Add(p)
	}
	_, key := Keys("another key", "", Nonce{}, Nonce{})
	f.Fuzz(func(t *testing.T, p []byte) {
		same := func(ok bool, again func() []byte, size int) {
			if ok && !bytes.Equal(again()[:size], p[:size]) {
				t.Fatalf("%x was written back as %x", p, again())
			}
		}
		frame, rest, ok := ParseFrame(p)
		same(ok, func() []byte { return frame.Append(nil) }, len(p)-len(rest))
		if ok && frame.Kind == KindPiece && frame.PieceSize() != len(p)-len(rest) {
			t.Fatalf("%+v claims %d bytes", frame, frame.PieceSize())
		}
		header, size, ok := ParseHeader(p)
		same(ok, func() []byte { return header.Append(nil) }, size)
		version, client, ok := ParseHello(p)
		same(ok && version == Version, func() []byte { return Hello(client) }, 6+len(client))
		client, cookie, ok := ParseCookieReply(p)
		same(ok, func() []byte { return CookieReply(client, cookie) }, len(p))
		connect, ok := ParseConnect(p)
		same(ok, func() []byte { return connect.Seal(key) }, len(p)-TagSize)
		client, why, ok := ParseRefuse(p)
		same(ok, func() []byte { return Refuse(client, why) }, len(p))
		id, echo, ok := ParseReset(p)
		same(ok, func() []byte { return Reset(id, echo) }, len(p))
		if _, ok := OpenAccept(bytes.Clone(p), key); ok {
			t.Fatal("an Accept opened under another key")
		}
	})
}
