// Package replay is the file that records a match, as docs/replays.md specifies it,
// and the check that runs one again. Storing and sending files is left to others.
package replay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Version is the version of the file's format.
const Version = 1

const (
	magic      = "SKIRMISH"
	headerSize = len(magic) + 2 + 4 + 4
	// maxContent bounds what a small file may unpack to. It is over 17 hours of a seat's full allowance.
	maxContent = 256 << 20
	maxFrames  = gamedef.MaxFrameRate * int(gamedef.MaxMatchLength/time.Second)
)

var order = binary.BigEndian

// Replay is a whole match.
type Replay struct {
	Info  Info
	Start wire.Start
	// Frames holds each frame as it was sent, from the first.
	Frames [][]byte
	// Checksums holds, by rising frame, the node's own or those that a majority agreed on.
	Checksums []wire.Checksum
	// Schema and Stream take the place of those two in state sync. Stream holds its updates and events.
	Schema []byte
	Stream [][]byte
	End    wire.End
}

// Info says where a match was played. No simulation depends on it.
type Info struct {
	RoomID       string    `json:"room_id"`
	AllocationID string    `json:"allocation_id"`
	Queue        string    `json:"queue"`
	EndedAt      time.Time `json:"ended_at,omitzero"`
}

// Frame returns a frame by its number.
func (r *Replay) Frame(number int) wire.Frame {
	message, _ := wire.Decode(r.Frames[number-1]) // a node wrote it, or Decode checked it
	return message.(wire.Frame)
}

// compressors are kept, since each holds most of a megabyte.
var compressors = sync.Pool{New: func() any { return &compressor{gzip: gzip.NewWriter(nil)} }}

// compressor holds its output itself, so that it can let go of a file without a second
// Reset. Clearing its tables is most of what a short match's replay costs.
type compressor struct {
	gzip *gzip.Writer
	file bytes.Buffer
}

// Encode returns the file. It fails only for a match that is too large.
func (r *Replay) Encode() ([]byte, error) { return r.encode(maxContent, protocol.MaxReplay) }

func (r *Replay) encode(maxContent, maxFile int) ([]byte, error) {
	c := compressors.Get().(*compressor)
	defer func() {
		c.file = bytes.Buffer{}
		compressors.Put(c)
	}()
	file := &c.file
	file.Write(make([]byte, headerSize))
	c.gzip.Reset(file)

	// Writing to memory cannot fail.
	content, size := bufio.NewWriter(c.gzip), 0
	record := func(b []byte) {
		_, _ = content.Write(order.AppendUint32(content.AvailableBuffer(), uint32(len(b))))
		_, _ = content.Write(b)
		size += 4 + len(b)
	}
	info, _ := json.Marshal(r.Info)
	record(info)
	record(r.Start.Append(nil))
	if r.Schema != nil {
		record(wire.Schema{JSON: r.Schema}.Append(nil))
	}
	for _, message := range slices.Concat(r.Frames, r.Stream) {
		if record(message); size > maxContent {
			break
		}
	}
	var scratch []byte
	for _, checksum := range r.Checksums {
		scratch = checksum.Append(scratch[:0])
		record(scratch)
	}
	record(r.End.Append(nil))
	_, _ = content.Flush(), c.gzip.Close()

	if size > maxContent || file.Len() > maxFile {
		return nil, fmt.Errorf("the match is too large for a replay, which holds %d MiB, or %d MiB once compressed", maxContent>>20, maxFile>>20)
	}
	return seal(file.Bytes()), nil
}

// seal fills in the header of a file.
func seal(file []byte) []byte {
	body := file[headerSize:]
	header := order.AppendUint16(append(file[:0], magic...), Version)
	order.AppendUint32(order.AppendUint32(header, uint32(len(body))), crc32.ChecksumIEEE(body))
	return file
}

// Check reports whether a file is a whole and undamaged replay, without unpacking it.
func Check(file []byte) error {
	switch start := string(file[:min(len(file), len(magic))]); {
	case len(file) == 0:
		return errors.New("the file is empty")
	case start != magic[:len(start)]:
		return fmt.Errorf("the file is not a replay: it does not start with %q", magic)
	case len(file) < headerSize:
		return fmt.Errorf("the replay is truncated: it has %d bytes, fewer than its header", len(file))
	}
	header, body := file[len(magic):], file[headerSize:]
	version, size, sum := order.Uint16(header), int64(order.Uint32(header[2:])), order.Uint32(header[6:])
	switch {
	case version != Version:
		return fmt.Errorf("the replay has format version %d; this program reads version %d", version, Version)
	case int64(len(body)) < size:
		return fmt.Errorf("the replay is truncated: it has %d of its %d bytes", len(file), size+int64(headerSize))
	case int64(len(body)) > size:
		return fmt.Errorf("the replay is damaged: %d bytes follow its end", int64(len(body))-size)
	case crc32.ChecksumIEEE(body) != sum:
		return errors.New("the replay is damaged: its content does not match its checksum")
	}
	return nil
}

// Decode reads a file.
func Decode(file []byte) (*Replay, error) {
	if err := Check(file); err != nil {
		return nil, err
	}
	r := &Replay{}
	content, err := unpack(file[headerSize:])
	if err == nil {
		err = r.parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("the replay is damaged: %w", err)
	}
	return r, nil
}

func unpack(body []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(reader, maxContent+1))
	if len(content) > maxContent {
		return nil, fmt.Errorf("it unpacks to over %d MiB", maxContent>>20)
	}
	return content, err
}

func (r *Replay) parse(content []byte) error {
	for index := 0; r.End.Outcome == 0; index++ {
		if len(content) < 4 || int64(order.Uint32(content)) > int64(len(content)-4) {
			return errors.New("its records stop before the end of the match")
		}
		size := 4 + int(order.Uint32(content))
		if err := r.add(index, content[4:size:size]); err != nil {
			return fmt.Errorf("record %d: %w", index+1, err)
		}
		content = content[size:]
	}
	if len(content) > 0 {
		return errors.New("records follow the end of the match")
	}
	return nil
}

func (r *Replay) add(index int, record []byte) error {
	if index == 0 {
		return json.Unmarshal(record, &r.Info)
	}
	message, err := wire.Decode(record)
	if err != nil {
		return err
	}
	if _, isStart := message.(wire.Start); isStart != (index == 1) {
		return errors.New("the start of the match is out of place")
	}
	switch m := message.(type) {
	case wire.Start:
		if r.Start = m; m.FrameRate == 0 || len(m.Seats) == 0 {
			return errors.New("the match has no frame rate or no seats")
		}
	case wire.Frame:
		if r.Frames = append(r.Frames, record); int(m.Number) != len(r.Frames) || len(r.Frames) > maxFrames {
			return fmt.Errorf("frame %d follows frame %d, of %d at most", m.Number, len(r.Frames)-1, maxFrames)
		}
	case wire.Checksum:
		if n := len(r.Checksums); m.Frame == 0 || int64(m.Frame) > int64(len(r.Frames)) || n > 0 && m.Frame <= r.Checksums[n-1].Frame {
			return fmt.Errorf("the checksum of frame %d is out of place", m.Frame)
		}
		r.Checksums = append(r.Checksums, m)
	case wire.Schema:
		r.Schema = m.JSON
	case wire.Update, wire.Announcement, wire.Replacement:
		if r.Stream = append(r.Stream, record); len(r.Stream) > maxFrames {
			return fmt.Errorf("the stream has over %d messages", maxFrames)
		}
	case wire.End:
		r.End = m
	}
	return nil
}
