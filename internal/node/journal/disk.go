package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/node/durable"
)

const (
	manifestName = "rooms"
	segmentName  = "pieces-%d"
	// defaultSegmentSize bounds what one Flush copies in order to free a segment.
	defaultSegmentSize = 16 << 20
	// tidyEvery is how often segments are checked for the pieces of rooms that have ended.
	tidyEvery   = 5 * time.Second
	writeBuffer = 256 << 10
)

// place is where a piece's record is.
type place struct{ segment, offset, size uint32 }

// flushed is a room on its way to the disk.
type flushed struct {
	summary
	fresh  [][]byte
	places *[]place
}

// disk is the journal's folder.
type disk struct {
	dir         string
	segmentSize int
	sizes       map[uint32]int // of the segments
	last        uint32         // the number of the newest
	file        *os.File       // that one, unless it is full or of an earlier start
	tidyAt      time.Time
	used        bool // whether the folder may have files
	buffer      *bufio.Writer
	record      []byte
}

func (d *disk) path(segment uint32) string {
	return filepath.Join(d.dir, fmt.Sprintf(segmentName, segment))
}

func (d *disk) write(rooms []flushed) (bytes int, err error) {
	if len(rooms) == 0 {
		return 0, d.erase()
	}
	if !d.used {
		if err := errors.Join(os.MkdirAll(d.dir, 0o700), durable.SyncFolder(filepath.Dir(d.dir))); err != nil {
			return 0, err
		}
		d.used = true
	}
	for _, r := range rooms {
		*r.places = (*r.places)[:r.pieces-len(r.fresh)]
	}
	moved, spent := d.tidy(rooms)
	if bytes, err = d.appendPieces(rooms, moved); err != nil {
		return 0, err
	}
	err = durable.Write(filepath.Join(d.dir, manifestName), func(file io.Writer) error {
		d.buffer.Reset(file)
		_, _ = d.buffer.WriteString(signature) // Flush reports a failure
		for _, r := range rooms {
			bytes += d.put(r.append)
		}
		return d.buffer.Flush()
	})
	if err != nil {
		return 0, err
	}
	for _, segment := range spent {
		if err := os.Remove(d.path(segment)); err == nil || errors.Is(err, fs.ErrNotExist) {
			delete(d.sizes, segment)
		}
	}
	return bytes, nil
}

// put writes a record to the buffer, and returns its size.
func (d *disk) put(body func([]byte) []byte) (size int) {
	d.record = appendRecord(d.record[:0], body)
	_, _ = d.buffer.Write(d.record)
	return len(d.record)
}

// move is a record that is copied out of a segment.
type move struct {
	place  *place
	record []byte
}

// tidy picks the segments to delete: those that no room needs, and one that is mostly waste once its rest has moved.
func (d *disk) tidy(rooms []flushed) (moved []move, spent []uint32) {
	if time.Now().Before(d.tidyAt) {
		return nil, nil
	}
	live := map[uint32]int{}
	for _, r := range rooms {
		for _, p := range *r.places {
			live[p.segment] += int(p.size)
		}
	}
	for _, segment := range slices.Sorted(maps.Keys(d.sizes)) {
		switch {
		case segment == d.last && d.file != nil:
		case live[segment] == 0:
			spent = append(spent, segment)
		case moved == nil && 2*live[segment] < d.sizes[segment]:
			if moved = d.salvage(rooms, segment); moved != nil {
				spent = append(spent, segment)
			}
		}
	}
	if moved == nil {
		d.tidyAt = time.Now().Add(tidyEvery)
	}
	return moved, spent
}

// salvage returns the records of a segment that rooms need, or nil if it cannot be read.
func (d *disk) salvage(rooms []flushed, segment uint32) (moved []move) {
	content, err := os.ReadFile(d.path(segment))
	if err != nil || len(content) < d.sizes[segment] {
		return nil
	}
	for _, r := range rooms {
		for i, p := range *r.places {
			if p.segment == segment {
				moved = append(moved, move{&(*r.places)[i], content[p.offset : p.offset+p.size]})
			}
		}
	}
	return moved
}

func (d *disk) appendPieces(rooms []flushed, moved []move) (bytes int, err error) {
	if len(moved) == 0 && !slices.ContainsFunc(rooms, func(r flushed) bool { return len(r.fresh) > 0 }) {
		return 0, nil
	}
	if d.file == nil {
		d.last++
		if d.file, err = os.OpenFile(d.path(d.last), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return 0, err
		}
	}
	start := d.sizes[d.last]
	if d.buffer.Reset(d.file); start == 0 {
		bytes, _ = d.buffer.WriteString(signature)
	}
	next := func(size int) place {
		bytes += size
		return place{d.last, uint32(start + bytes - size), uint32(size)}
	}
	for _, m := range moved {
		_, _ = d.buffer.Write(m.record)
		*m.place = next(len(m.record))
	}
	for _, r := range rooms {
		for _, data := range r.fresh {
			*r.places = append(*r.places, next(d.put(piece{r.room, len(*r.places), data}.append)))
		}
	}
	d.sizes[d.last] += bytes
	if err = d.buffer.Flush(); err == nil {
		err = d.file.Sync()
	}
	if d.sizes[d.last] >= d.segmentSize {
		d.closeSegment()
	}
	return bytes, err
}

func (d *disk) closeSegment() {
	if d.file != nil {
		_ = d.file.Close() // whatever mattered was synced
		d.file = nil
	}
}

// erase deletes the folder, the manifest first.
func (d *disk) erase() error {
	if !d.used {
		return nil
	}
	d.closeSegment()
	clear(d.sizes)
	_ = os.Remove(filepath.Join(d.dir, manifestName)) // RemoveAll reports a failure
	if err := errors.Join(os.RemoveAll(d.dir), durable.SyncFolder(filepath.Dir(d.dir))); err != nil {
		return err
	}
	d.used = false
	return nil
}
