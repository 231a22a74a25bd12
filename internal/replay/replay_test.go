package replay

import (
	"bytes"
	"compress/gzip"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func duel(t testing.TB) ([]byte, *Replay) {
	file, err := os.ReadFile("../../examples/tanks/testdata/duel.replay")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return file, r
}

func expect(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q in it", err, want)
	}
}

func TestEveryCutAndEveryChangedByteIsNoticed(t *testing.T) {
	file, _ := duel(t)
	for at := 1; at < len(file); at++ {
		_, err := Decode(file[:at])
		expect(t, err, "truncated")
		changed := slices.Clone(file)
		changed[at] ^= 0x10
		switch _, err = Decode(changed); {
		case at < len(magic):
			expect(t, err, "not a replay")
		case at < len(magic)+2:
			expect(t, err, "format version")
		case at < len(magic)+6:
			expect(t, err, "the replay is")
		default:
			expect(t, err, "damaged")
		}
	}
	expect(t, Check(nil), "empty")
	expect(t, Check(append(file, '\n')), "1 bytes follow")
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	halt := wire.Event{Kind: wire.EventInput, Data: []byte{0, 0, 1, 2, 0}}
	alter := func(r *Replay) {
		r.Frames[49] = wire.Frame{Number: 50, Events: append(r.Frame(50).Events, halt)}.Append(nil)
	}
	for want, edit := range map[string]func(*Replay){
		"frame 50 differs: the checksum": alter,
		"as far back as frame 46": func(r *Replay) {
			alter(r)
			r.Checksums = slices.DeleteFunc(r.Checksums, func(c wire.Checksum) bool { return c.Frame%15 != 0 })
		},
		"frame 1 differs":      func(r *Replay) { r.Start.Seed++ },
		"the game's ranks are": func(r *Replay) { slices.Reverse(r.End.Ranks) },
		"ranks are [], and":    func(r *Replay) { r.Frames, r.Checksums = r.Frames[:9], r.Checksums[:9] },
		"the game panicked":    func(r *Replay) { r.Start.Seats = r.Start.Seats[:1] },
		"the game ends here": func(r *Replay) {
			next := uint32(len(r.Frames) + 1)
			r.Frames, r.Checksums = append(r.Frames, wire.Frame{Number: next}.Append(nil)), append(r.Checksums, wire.Checksum{Frame: next})
		},
	} {
		_, r := duel(t)
		edit(r)
		_, err := r.Verify(gamedef.Of(tanks.Game))
		expect(t, err, want)
	}
}

func TestAMatchThatIsTooLargeHasNoReplay(t *testing.T) {
	file, r := duel(t)
	for _, limits := range [][2]int{{1000, 1 << 20}, {1 << 20, len(file) / 2}} {
		_, err := r.encode(limits[0], limits[1])
		expect(t, err, "too large")
	}
}

// The content is fuzzed, since the header's checksum would keep a fuzzer from ever reaching it.
func FuzzDecode(f *testing.F) {
	_, r := duel(f)
	r.Frames, r.Checksums = r.Frames[:3], r.Checksums[:3]
	short, _ := r.Encode()
	content, _ := unpack(short[headerSize:])
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		_, _ = Decode(content)
		file := bytes.NewBuffer(make([]byte, headerSize))
		compressor, _ := gzip.NewWriterLevel(file, gzip.NoCompression)
		_, _ = compressor.Write(content)
		_ = compressor.Close()
		r, err := Decode(seal(file.Bytes()))
		if err != nil {
			return
		}
		_, _ = r.Verify(gamedef.Of(tanks.Game))
		again, _ := r.Encode()
		if copied, err := Decode(again); err != nil || !reflect.DeepEqual(copied.Frames, r.Frames) || !reflect.DeepEqual(copied.End, r.End) {
			t.Fatalf("written again, it reads as %+v, %v", copied, err)
		}
	})
}
