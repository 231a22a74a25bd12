package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func TestABackupOfABusyStoreHoldsAllThatWasAcknowledged(t *testing.T) {
	path := newPath(t)
	s := newStore(mustOpen(t, path))
	var acknowledged atomic.Int64
	write := func() {
		id, loginErr := s.Login(context.Background(), fmt.Append(nil, acknowledged.Load()))
		_, err := s.SetRating(context.Background(), id, "q", 1600, "")
		if err := errors.Join(loginErr, err); err != nil {
			t.Error(err)
		}
		acknowledged.Add(1)
	}
	write()
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writing.Go(func() {
		for ctx.Err() == nil {
			write()
		}
	})
	folder := filepath.Join(t.TempDir(), "new folder")
	for i := range 3 {
		want, to := acknowledged.Load(), filepath.Join(folder, fmt.Sprintf("it's 100%% #%d.db", i))
		size, err := Backup(path, to)
		info, statErr := os.Stat(to)
		if files, _ := os.ReadDir(folder); err != nil || statErr != nil || len(files) != 1 || info.Size() != size || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Fatalf("%v, %v; the folder has %v", err, statErr, files)
		}
		restored := mustOpen(t, to)
		if census, err := store.Audit(restored.Readers[0], func(finding string) { t.Error(finding) }); err != nil || int64(census.Ratings) < want {
			t.Errorf("it has %+v, want %d ratings or more: %v", census, want, err)
		}
		if err := errors.Join(restored.Close(), os.RemoveAll(folder)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestABackupReplacesNothing(t *testing.T) {
	path, besideALog := newPath(t), newPath(t)
	mustOpen(t, path)
	if err := os.WriteFile(besideALog+"-wal", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for to, want := range map[string]string{path: "skirmish.db exists", besideALog: "skirmish.db-wal exists", t.TempDir(): "is a folder", t.TempDir() + "/new/": "is a folder"} {
		if _, err := Backup(path, to); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnIdleReaderAndALobbyExcludeEachOther(t *testing.T) {
	path := newPath(t)
	lobby := mustOpen(t, path)
	if _, err := OpenIdle(path); !errors.Is(err, ErrInUse) {
		t.Errorf("beside a lobby: %v", err)
	}
	_ = lobby.Close()
	reader, err := OpenIdle(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Errorf("beside the reader: %v", err)
	}
}
