package wire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skirmish/skirmish/rudp"
)

var vectors = map[string]Message{
	"join":     Join{Seat: 1, Frames: 300, Room: "r7", Key: "key"},
	"restart":  Join{Seat: 1, Snapshot: true, Room: "r7", Key: "key"},
	"watch":    Join{Room: "r7", Key: "key", Spectator: "c"},
	"rejoin":   Join{Seat: 1, Frames: 300, Room: "r7", Key: "key", Epoch: 2, Carries: true},
	"go back":  Welcome{Started: true, Inputs: 250, Frames: 290, Epoch: 3, Keep: 290},
	"hold":     Hold{Still: true, Awaited: []int{1}, WaitMS: 750},
	"play on":  Hold{},
	"carry":    Carry{Serial: 258, State: true, Data: []byte{0xca, 0xfe}},
	"forget":   Forget{Through: 258},
	"recall":   Recall{},
	"offer":    Offer{Data: []byte{0, 0, 0, 2, 0xca, 0xfe}},
	"checksum": Checksum{Frame: 15, Sum: 0xdeadbeef},
	"snapshot": Snapshot{Frame: 300, Inputs: []uint32{2, 7}, State: []byte{0xca, 0xfe}},
	"input":    Input{Data: []byte{0xca, 0xfe}},
	"vote":     Vote{Ranks: []int{2, 1}},
	"ping":     Ping{Token: 258},
	"pong":     Pong{Token: 258},
	"leave":    Leave{},
	"welcome":  Welcome{Started: true, Inputs: 258, Frames: 300},
	"start": Start{Mode: Relay, FrameRate: 15, ChecksumEvery: 30, Game: "g", LogicVersion: 3, Seed: 1<<64 - 2, Settings: []byte("{}"), Seats: []Seat{
		{Team: 0, HeroID: 7, Rating: 1500, PlayerID: "a", Name: "é", Profile: []byte("[1]"), Data: []byte("2"), Role: "r"},
		{Team: 1, HeroID: 9, Rating: 1516.5, PlayerID: "b", Bot: true}}},
	"empty frame":  Frame{Number: 1},
	"frame":        Frame{Number: 2, Events: []Event{{Kind: EventInput, Data: []byte{0xca, 0xfe}}, {Kind: EventAway, Seat: 1}}},
	"end":          End{Outcome: Finished, Ranks: []int{1, 2}, Seats: []int{1}, Flags: []Flag{{Seat: 1, Offence: Desync, Frame: 45}}, Reason: "ok", Data: []json.RawMessage{[]byte("7"), nil}},
	"refusal":      Refusal{Code: Denied, Reason: "no"},
	"say":          Say{To: ToTeam, Text: "gg"},
	"chat":         Chat{Seat: 2, To: ToAll, Text: "é*"},
	"chat refusal": ChatRefusal{Code: ChatTooFast, WaitMS: 750, Reason: "no"},
	"steer":        Steer{Data: []byte{0xca, 0xfe}},
	"command":      Command{Kind: 2, After: 258, Seen: 300*256 + 128, Data: []byte{0xca, 0xfe}},
	"schema":       Schema{JSON: []byte("{}")},
	"update":       Update{Data: []byte{0xca, 0xfe}},
	"record":       Update{Sure: true, Data: []byte{0xca, 0xfe}},
	"announcement": Announcement{Tick: 300, Kind: 2, Data: []byte{0xca, 0xfe}},
	"replacement":  Replacement{Tick: 9, Seat: 2, Player: Seat{PlayerID: "7", Team: 1, HeroID: 3, Rating: 1500, Name: "Ada"}},
	"reply":        Reply{Verdict: Rejected, Reason: "no"},
}

func unhex(t *testing.T, s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestTheDocumentedVectors(t *testing.T) {
	page, err := os.ReadFile("../../../docs/room-protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| ([a-z ]+) \\|.*\\| `([0-9a-f ]+)` \\|\r?$").FindAllStringSubmatch(string(page), -1)
	if len(rows) != len(vectors) {
		t.Fatalf("the page has %d vectors, want %d", len(rows), len(vectors))
	}
	for _, row := range rows {
		message, documented := vectors[row[1]], unhex(t, row[2])
		if got := message.Append(nil); !bytes.Equal(got, documented) {
			t.Errorf("%s encodes as %x", row[1], got)
		}
		if got, err := Decode(documented); err != nil || !reflect.DeepEqual(got, message) {
			t.Errorf("%s decodes as %+v, %v", row[1], got, err)
		}
	}
}

func TestBadMessagesAreNamed(t *testing.T) {
	for input, want := range map[string]Refusal{
		"":                                      {Malformed, "ends inside a field"},
		"01":                                    {Malformed, "ends inside a field"},
		"01 02":                                 {BadVersion, "protocol 2; this node speaks 1"},
		"04 00":                                 {Malformed, "after the last field is 1"},
		"03 0101":                               {Malformed, "257, over the limit of 256"},
		"83 00000001 01 00 ffff 00":             {Malformed, "ends inside a field"},
		"02" + strings.Repeat("00", MaxInput+1): {Malformed, "1025, over the limit of 1024"},
	} {
		_, err := Decode(unhex(t, input))
		if got, _ := errors.AsType[Refusal](err); got.Code != want.Code || !strings.Contains(got.Reason, want.Reason) {
			t.Errorf("%.20s: got %+v, want %+v", input, got, want)
		}
	}
}

func TestALongReasonIsCutBetweenCharacters(t *testing.T) {
	m, err := Decode(Refusal{Reason: strings.Repeat("é", 200)}.Append(nil))
	if err != nil || len(m.(Refusal).Reason) != 254 || !utf8.ValidString(m.(Refusal).Reason) {
		t.Fatal(m, err)
	}
}

func TestOnlyPlainTextIsChat(t *testing.T) {
	for text, want := range map[string]string{
		"gg 好 👩\u200d🚀":                "<nil>",
		strings.Repeat("a", MaxChat):   "<nil>",
		strings.Repeat("a", MaxChat+1): "513 bytes; the limit is 512",
		" ":                            "blank",
		"\xff":                         "UTF-8",
		"a\n":                          "U+000A",
		"a\u009b":                      "U+009B",
		"a\u202e":                      "U+202E",
	} {
		if err := (Say{Text: text}).Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
	if (Say{To: 2, Text: "a"}).Check() == nil {
		t.Error("audience 2 passed")
	}
}

func TestTheDocumentedIdentity(t *testing.T) {
	page, err := os.ReadFile("../../../docs/room-protocol.md")
	if identity := vectors["join"].(Join).Identity().String(); !bytes.Contains(page, []byte("`"+identity+"`")) {
		t.Fatal(identity, err)
	}
}

func TestTheChannelsAreRudps(t *testing.T) {
	if ChannelOf[rudp.Channel](Say{}.Append(nil)) != rudp.Reliable || ChannelOf[rudp.Channel](Frame{}.Append(nil)) != rudp.Redundant {
		t.Fatal("chat is not on the reliable channel, or frames are not on the redundant one")
	}
	if ChannelOf[rudp.Channel](Steer{}.Append(nil)) != rudp.Unreliable || ChannelOf[rudp.Channel](Update{}.Append(nil)) != rudp.Unreliable {
		t.Fatal("steers or updates are not on the unreliable channel")
	}
}

func FuzzParseIdentity(f *testing.F) {
	f.Add("p/2c70e12b/1/a/room")
	f.Fuzz(func(t *testing.T, text string) {
		if identity, ok := ParseIdentity(text); ok && identity.String() != text {
			t.Fatalf("%q parses as %+v", text, identity)
		}
	})
}

// FuzzDecode checks that whatever decodes has exactly one encoding.
func FuzzDecode(f *testing.F) {
	for _, message := range vectors {
		f.Add(message.Append(nil))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if message, err := Decode(b); err == nil && !bytes.Equal(message.Append(nil), b) {
			t.Fatalf("%x decodes as %+v, which encodes as %x", b, message, message.Append(nil))
		}
	})
}
