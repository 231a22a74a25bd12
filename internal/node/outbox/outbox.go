// Package outbox keeps a node's undelivered results on disk.
//
// It is one file of checksummed lines, each adding or removing a result. Results
// that arrive together share one sync. Removals are not synced, since delivering
// a result twice is harmless.
package outbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/node/durable"
)

// compactAfter is how many bytes of dead lines the file may hold: some thousands of results.
const compactAfter = 1 << 20

// record is one line.
type record struct {
	Add    *admission.Report `json:"add,omitempty"`
	Remove string            `json:"remove,omitempty"`
}

// Outbox is safe for concurrent use.
type Outbox struct {
	path string

	mu        sync.Mutex
	lines     map[string][]byte // of the results held, by allocation id
	live      int               // their size
	unwritten []byte
	unsynced  bool // whether unwritten adds a result

	disk sync.Mutex // held through a write; taken before mu
	file *os.File   // nil if the file must be written anew
	size int
}

// Open reads the outbox at path. It returns the results in it, and how many
// damaged lines it passed over, as a crash during a write leaves one. It leaves
// the file as it is: the first Flush writes it anew.
func Open(path string) (o *Outbox, reports []admission.Report, damaged int, err error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, 0, fmt.Errorf("read the outbox: %w", err)
	}
	held := map[string]admission.Report{}
	for line := range bytes.Lines(content) {
		switch r, ok := decode(line); {
		case !ok:
			damaged++
		case r.Add != nil:
			held[r.Add.Result.AllocationID] = *r.Add
		default:
			delete(held, r.Remove)
		}
	}
	o = &Outbox{path: path, lines: map[string][]byte{}}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		reports = append(reports, held[id])
		o.hold(held[id])
	}
	return o, reports, damaged, nil
}

// Add returns once the results are on disk. After an error they are still held,
// and each later Add or Flush tries to store them again.
func (o *Outbox) Add(reports ...admission.Report) error {
	for _, report := range reports {
		o.hold(report)
	}
	return o.Flush()
}

func (o *Outbox) hold(report admission.Report) {
	id, line := report.Result.AllocationID, encode(record{Add: &report})
	o.mu.Lock()
	defer o.mu.Unlock()
	o.live += len(line) - len(o.lines[id])
	o.lines[id] = line
	o.unwritten, o.unsynced = append(o.unwritten, line...), true
}

// Remove forgets a result. The next Add or Flush tells the disk.
func (o *Outbox) Remove(allocationID string) {
	line := encode(record{Remove: allocationID})
	o.mu.Lock()
	defer o.mu.Unlock()
	o.live -= len(o.lines[allocationID])
	delete(o.lines, allocationID)
	o.unwritten = append(o.unwritten, line...)
}

// Flush brings the file up to date.
func (o *Outbox) Flush() error {
	o.disk.Lock()
	defer o.disk.Unlock()

	o.mu.Lock()
	content, unsynced := o.unwritten, o.unsynced
	o.unwritten, o.unsynced = nil, false
	anew := o.file == nil || o.size > 2*o.live+compactAfter
	if anew {
		content = bytes.Join(slices.Collect(maps.Values(o.lines)), nil)
	}
	o.mu.Unlock()

	var err error
	if anew {
		err = o.rewrite(content)
	} else if len(content) > 0 {
		err = o.append(content, unsynced)
	}
	if err != nil {
		o.closeFile() // its tail is unknown now
		return fmt.Errorf("write the outbox: %w", err)
	}
	return nil
}

func (o *Outbox) append(content []byte, sync bool) error {
	o.size += len(content)
	if _, err := o.file.Write(content); err != nil || !sync {
		return err
	}
	return o.file.Sync()
}

func (o *Outbox) rewrite(content []byte) (err error) {
	o.closeFile()
	if err := durable.WriteFile(o.path, content); err != nil {
		return err
	}
	o.size = len(content)
	o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (o *Outbox) closeFile() {
	if o.file != nil {
		_ = o.file.Close() // whatever mattered was synced
		o.file = nil
	}
}

// Close flushes and closes the file.
func (o *Outbox) Close() error {
	err := o.Flush()
	o.disk.Lock()
	defer o.disk.Unlock()
	o.closeFile()
	return err
}

func encode(r record) []byte {
	body, _ := json.Marshal(r) // strings and integers always encode
	return fmt.Appendf(nil, "%08x %s\n", crc32.ChecksumIEEE(body), body)
}

func decode(line []byte) (r record, ok bool) {
	sum, body, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
	ok = string(sum) == fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) && json.Unmarshal(body, &r) == nil
	return r, ok
}
