package node

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skirmish/skirmish/internal/node/durable"
)

// The files in a node's data folder.
const (
	lockFile      = "node.lock"
	identityFile  = "node.json"
	outboxFile    = "outbox.log"
	replayFolder  = "replays"
	journalFolder = "journal"
)

// folder is a data folder that this process alone holds, and the identity in it.
type folder struct {
	Instance string `json:"instance"`
	Starts   int64  `json:"starts"`
	lock     *flock.Flock
}

// openFolder locks dir and counts one more start in it.
func openFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	f := &folder{lock: flock.New(filepath.Join(dir, lockFile))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return nil, fmt.Errorf("the data folder %s is in use by another node", dir)
	}
	if err := f.countStart(filepath.Join(dir, identityFile)); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) countStart(path string) error {
	switch content, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		f.Instance = rand.Text()
	case err != nil:
		return fmt.Errorf("read the node's identity: %w", err)
	case json.Unmarshal(content, f) != nil || f.Instance == "" || f.Starts < 1:
		return fmt.Errorf("%s is damaged; delete it to start as a new instance, which the lobby accepts once the old lease ends", path)
	}
	f.Starts++
	content, _ := json.Marshal(f) // a string and an integer always encode
	if err := durable.WriteFile(path, append(content, '\n')); err != nil {
		return fmt.Errorf("count this start: %w", err)
	}
	return nil
}

func (f *folder) held() bool   { return f.lock.Locked() }
func (f *folder) close() error { return f.lock.Close() }
