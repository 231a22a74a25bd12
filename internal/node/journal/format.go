package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/skirmish/skirmish/internal/node/saved"
)

// Each file is the signature and then records: a u32 size, a u32 CRC-32C and a body of that size.
const (
	magic        = "SKIRMISH JOURNAL "
	signature    = magic + "1\n"
	recordHeader = 8
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// appendRecord appends a record of what body appends.
func appendRecord(b []byte, body func([]byte) []byte) []byte {
	start := len(b)
	b = body(append(b, make([]byte, recordHeader)...))
	content := b[start+recordHeader:]
	binary.BigEndian.PutUint32(b[start:], uint32(len(content)))
	binary.BigEndian.PutUint32(b[start+4:], crc32.Checksum(content, castagnoli))
	return b
}

// scan calls each with the body and the place of every record. It passes over those that
// do not match their checksum and stops at one that is torn, and the error then says so.
func scan(file []byte, each func(body []byte, offset int)) (err error) {
	if !bytes.HasPrefix(file, []byte(signature)) {
		return fmt.Errorf("it does not start with %q", signature)
	}
	for offset := len(signature); offset < len(file); {
		rest := file[offset:]
		if len(rest) <= recordHeader || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-recordHeader) {
			return fmt.Errorf("the record at byte %d is torn", offset)
		}
		end := recordHeader + int(binary.BigEndian.Uint32(rest))
		switch body := rest[recordHeader:end:end]; {
		case len(body) == 0: // zeros, as a power cut can leave
			return fmt.Errorf("the record at byte %d is torn", offset)
		case crc32.Checksum(body, castagnoli) == binary.BigEndian.Uint32(rest[4:]):
			each(body, offset)
		case err == nil:
			err = fmt.Errorf("the record at byte %d is damaged", offset)
		}
		offset += end
	}
	return err
}

// piece is a record of a segment.
type piece struct {
	room  string
	index int
	data  []byte
}

func (p piece) append(b []byte) []byte {
	return append(saved.Int(saved.Bytes(b, p.room), p.index), p.data...)
}

func readPiece(body []byte) (piece, bool) {
	from := saved.NewReader(body)
	p := piece{string(from.Bytes()), from.Int(), from.Rest()}
	return p, from.Close() == nil
}

// summary is a record of the manifest.
type summary struct {
	room        string
	pieces      int
	head, state []byte
}

func (s summary) append(b []byte) []byte {
	return append(saved.Bytes(saved.Int(saved.Bytes(b, s.room), s.pieces), s.head), s.state...)
}

func readSummary(body []byte) (summary, bool) {
	from := saved.NewReader(body)
	s := summary{string(from.Bytes()), from.Int(), from.Bytes(), from.Rest()}
	return s, from.Close() == nil && s.pieces >= 0
}
