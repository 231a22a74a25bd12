package journal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func flush(t fataler, j *Journal) {
	t.Helper()
	j.disk.tidyAt = time.Time{}
	_, _, err := j.Flush()
	must(t, err)
}

func words(text string) [][]byte { return bytes.Fields([]byte(text)) }

func describe(rooms []Room) string {
	var lines []string
	for _, r := range rooms {
		lines = append(lines, fmt.Sprintf("%s %s %s %s", r.ID, r.Head, r.Pieces, r.State))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func folderSize(dir string) (size int64) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		info, _ := file.Info()
		size += info.Size()
	}
	return size
}

func TestACrashLeavesEveryRoomAsOfTheLastFlush(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := filepath.Join(root, "journal")
		must(t, os.RemoveAll(dir))
		j, _, _ := Open(dir)
		rooms, flushed := map[string]Room{}, map[string]Room{}
		for step := range rapid.IntRange(1, 20).Draw(t, "steps") {
			j.disk.segmentSize = 64
			id, text := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "room"), fmt.Append(nil, step)
			r, exists := rooms[id]
			switch action := rapid.IntRange(0, 11).Draw(t, "action"); {
			case action == 0:
				j.disk.closeSegment()
				var found []Room
				var faults []error
				j, found, faults = Open(dir)
				if rooms = maps.Clone(flushed); describe(found) != describe(slices.Collect(maps.Values(rooms))) || faults != nil {
					t.Fatalf("found %s and %v, want %v", describe(found), faults, rooms)
				}
			case action <= 2:
				flush(t, j)
				flushed = maps.Clone(rooms)
			case !exists:
				rooms[id] = Room{ID: id, Head: text}
				must(t, j.Add(rooms[id]))
			case action == 3:
				j.Remove(id)
				delete(rooms, id)
			case action == 4:
				r.Head = text
				j.SetHead(id, text)
				rooms[id] = r
			default:
				from := max(0, len(r.Pieces)-rapid.SampledFrom([]int{0, 0, 0, 1, 3}).Draw(t, "replaced"))
				r.Pieces, r.State = append(slices.Clone(r.Pieces[:from]), text, text), text
				must(t, j.Put(id, from, r.Pieces[from:], text))
				rooms[id] = r
			}
		}
		must(t, j.Close())
		if _, found, _ := Open(dir); describe(found) != describe(slices.Collect(maps.Values(rooms))) {
			t.Fatalf("found %s, want %v", describe(found), rooms)
		}
	})
}

func TestALongRoomDoesNotHoldOnToThoseThatEnded(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "journal")
	j, _, _ := Open(dir)
	j.disk.segmentSize = 2000
	must(t, j.Add(Room{ID: "long"}))
	for i := range 20 {
		must(t, j.Put("long", i, words(fmt.Sprint(i)), nil))
		must(t, j.Add(Room{ID: "short", Pieces: [][]byte{make([]byte, 1000)}}))
		flush(t, j)
	}
	if _, found, _ := Open(dir); folderSize(dir) > 5000 || string(bytes.Join(found[0].Pieces, nil)) != "012345678910111213141516171819" {
		t.Fatalf("%d bytes hold %s", folderSize(dir), found[0].Pieces)
	}
	j.Remove("long")
	j.Remove("short")
	flush(t, j)
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("with no room left, the folder gives %v", err)
	}
}

// sample writes two rooms, and returns the manifest and the segment before and after one more piece.
func sample(t fataler, dir string) (manifest, segment, longer []byte) {
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return content
	}
	j, _, _ := Open(dir)
	must(t, j.Add(Room{"a", []byte("h"), []byte("s"), words("one two")}))
	must(t, j.Add(Room{"b", []byte("i"), []byte("t"), words("three")}))
	flush(t, j)
	manifest, segment = read(manifestName), read("pieces-1")
	must(t, j.Put("a", 2, words("four"), []byte("u")))
	must(t, j.Close())
	return manifest, segment, read("pieces-1")
}

const sampled = "a h [one two] s; b i [three] t"

func openWith(t fataler, dir string, manifest, segment []byte) (rooms string, faults []error) {
	must(t, os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "pieces-1"), segment, 0o600))
	_, found, faults := Open(dir)
	return describe(found), faults
}

func TestATornLastRecordCostsNothingThatWasFlushed(t *testing.T) {
	dir := t.TempDir()
	manifest, segment, longer := sample(t, dir)
	must(t, os.WriteFile(filepath.Join(dir, manifestName+".new"), manifest[:30], 0o600))
	for cut := len(segment) + 1; cut < len(longer); cut++ {
		for _, torn := range [][]byte{longer[:cut], slices.Concat(longer[:cut], make([]byte, 4096))} {
			if rooms, faults := openWith(t, dir, manifest, torn); rooms != sampled || len(faults) != 1 {
				t.Fatalf("cut at %d: %s, %v", cut, rooms, faults)
			}
		}
	}
	j, _, _ := Open(dir)
	must(t, j.Put("a", 2, words("five"), []byte("v")))
	must(t, j.Close())
	if _, found, _ := Open(dir); describe(found) != "a h [one two five] v; b i [three] t" {
		t.Fatalf("after going on: %s", describe(found))
	}
}

func TestDamageDropsRoomsAndNeverChangesOne(t *testing.T) {
	dir := t.TempDir()
	manifest, segment, _ := sample(t, dir)
	for _, file := range [][]byte{manifest, segment} {
		for i := range file {
			file[i] ^= 0x10
			if rooms, faults := openWith(t, dir, manifest, segment); rooms == sampled || !strings.Contains(sampled, rooms) || faults == nil {
				t.Fatalf("with byte %d changed: %s, %v", i, rooms, faults)
			}
			file[i] ^= 0x10
		}
	}
	later := bytes.Replace(manifest, []byte("JOURNAL 1"), []byte("JOURNAL 2"), 1)
	if rooms, faults := openWith(t, dir, later, segment); rooms != "" || !strings.Contains(fmt.Sprint(faults), "JOURNAL 1") {
		t.Fatalf("another version gave %s, %v", rooms, faults)
	}
}

func TestAFailedWriteLeavesNoStalePast(t *testing.T) {
	dir := t.TempDir()
	sample(t, dir)
	j, _, _ := Open(dir)
	must(t, os.Mkdir(filepath.Join(dir, manifestName+".new"), 0o700))
	must(t, j.Put("a", 3, words("five"), nil))
	if _, _, err := j.Flush(); err == nil {
		t.Fatal("the write did not fail")
	}
	if _, found, _ := Open(dir); found != nil {
		t.Fatalf("a restart would rebuild %s", describe(found))
	}
	must(t, j.Put("a", 4, words("six"), nil))
	must(t, j.Add(Room{ID: "c", Pieces: words("new")}))
	must(t, j.Close())
	if _, found, _ := Open(dir); describe(found) != "c  [new] " {
		t.Fatalf("afterwards it has %s", describe(found))
	}
}

func TestASlowDiskCostsBoundedMemory(t *testing.T) {
	j, _, _ := Open(filepath.Join(t.TempDir(), "journal"))
	must(t, j.Add(Room{ID: "small", Pieces: words("one")}))
	large := Room{ID: "large", Pieces: slices.Repeat([][]byte{make([]byte, 1<<20)}, MaxBacklog>>20)}
	if err := j.Add(large); !errors.Is(err, ErrBacklog) || j.Len() != 1 || j.backlog != 3 {
		t.Fatalf("%v, with %d rooms and %d bytes left", err, j.Len(), j.backlog)
	}
}

// FuzzRead also gives the bytes a right checksum, so that it reaches what is inside a record.
func FuzzRead(f *testing.F) {
	manifest, segment, _ := sample(f, f.TempDir())
	f.Add(manifest, segment)
	f.Add(summary{room: "a", pieces: 1}.append(nil), piece{room: "a"}.append(nil))
	f.Fuzz(func(t *testing.T, manifest, segment []byte) {
		l := loader{rooms: map[string]*loaded{}}
		files := func(b []byte) [][]byte {
			return [][]byte{b, appendRecord([]byte(signature), func(file []byte) []byte { return append(file, b...) })}
		}
		for _, file := range files(manifest) {
			_ = scan(file, l.takeSummary)
		}
		for _, file := range files(segment) {
			_ = scan(file, func(body []byte, _ int) { l.takePiece(body, place{}) })
		}
		for id, r := range l.rooms {
			if len(r.found) > r.pieces {
				t.Fatalf("room %q has %d of %d pieces", id, len(r.found), r.pieces)
			}
		}
	})
}
