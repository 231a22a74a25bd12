package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Open reads the journal in a folder, which need not exist, and changes nothing there. It returns the rooms
// that are whole, and what it had to pass over. No fault stops it, since the lobby has the rooms too.
func Open(dir string) (j *Journal, rooms []Room, faults []error) {
	j = &Journal{rooms: map[string]*entry{}, disk: disk{
		dir: dir, segmentSize: defaultSegmentSize, sizes: map[uint32]int{}, buffer: bufio.NewWriterSize(nil, writeBuffer),
	}}
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil, nil
	}
	j.disk.used, j.changed = true, true
	l := loader{rooms: map[string]*loaded{}}
	l.note(err)
	l.read(filepath.Join(dir, manifestName), l.takeSummary)
	var segments []uint32
	for _, file := range files {
		var segment uint32
		if _, err := fmt.Sscanf(file.Name(), segmentName, &segment); err == nil && filepath.Base(j.disk.path(segment)) == file.Name() {
			segments = append(segments, segment)
		}
	}
	slices.Sort(segments) // of two records of one piece, the later counts
	for _, segment := range segments {
		j.disk.last = segment
		j.disk.sizes[segment] = l.read(j.disk.path(segment), func(body []byte, offset int) {
			l.takePiece(body, place{segment, uint32(offset), uint32(recordHeader + len(body))})
		})
	}
	for id, r := range l.rooms {
		if len(r.found) < r.pieces {
			l.note(fmt.Errorf("allocation %s has %d of its %d pieces", id, len(r.found), r.pieces))
			continue
		}
		room, e := Room{ID: id, Head: r.head, State: r.state}, &entry{summary: r.summary}
		for i := range r.pieces {
			room.Pieces, e.places = append(room.Pieces, r.found[i].data), append(e.places, r.found[i].place)
		}
		rooms, j.rooms[id] = append(rooms, room), e
	}
	slices.SortFunc(rooms, func(a, b Room) int { return strings.Compare(a.ID, b.ID) })
	return j, rooms, l.faults
}

type loader struct {
	rooms  map[string]*loaded
	faults []error
}

type loaded struct {
	summary
	found map[int]placed
}

type placed struct {
	data  []byte
	place place
}

func (l *loader) note(err error) {
	if err != nil {
		l.faults = append(l.faults, err)
	}
}

// read scans a file, and returns its size.
func (l *loader) read(path string, each func(body []byte, offset int)) (size int) {
	content, err := os.ReadFile(path)
	if err == nil {
		if err = scan(content, each); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		l.note(err)
	}
	return len(content)
}

func (l *loader) takeSummary(body []byte, _ int) {
	if s, ok := readSummary(bytes.Clone(body)); ok {
		l.rooms[s.room] = &loaded{s, map[int]placed{}}
	}
}

func (l *loader) takePiece(body []byte, at place) {
	p, ok := readPiece(body)
	if r := l.rooms[p.room]; ok && r != nil && p.index >= 0 && p.index < r.pieces {
		r.found[p.index] = placed{bytes.Clone(p.data), at}
	}
}
