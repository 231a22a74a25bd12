package pgtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ErrMissing means that this machine cannot run a server.
var ErrMissing = errors.New("PostgreSQL's initdb is neither on PATH nor in /usr/lib/postgresql")

// nobody runs the server for root, whom PostgreSQL refuses.
const nobody = 65534

// hosts trusts whoever can reach the socket, except that the user guarded needs a password.
const hosts = "local all guarded scram-sha-256\nlocal all all trust\n"

func findPrograms() (string, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	for _, path := range slices.Backward(found) {
		if path, err := filepath.EvalSymlinks(path); err == nil && supported {
			return filepath.Dir(path), nil
		}
	}
	return "", ErrMissing
}

// initialize makes the data folder. initdb takes a second, so its work is kept in the user's cache.
func (s *Server) initialize() error {
	cached := s.cachePath()
	if cached == "" || os.CopyFS(s.data(), os.DirFS(cached)) != nil {
		if err := s.initdb(); err != nil {
			return err
		}
		s.keep(cached)
	}
	return errors.Join(os.WriteFile(filepath.Join(s.data(), "pg_hba.conf"), []byte(hosts), 0o600), os.Chmod(s.data(), 0o700), s.handOver())
}

func (s *Server) initdb() error {
	if err := errors.Join(os.RemoveAll(s.data()), s.handOver()); err != nil {
		return err
	}
	out, err := s.command("initdb", "-D", s.data(), "-U", "skirmish", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return nil
}

// cachePath is empty if there is no cache.
func (s *Server) cachePath() string {
	cache, err := os.UserCacheDir()
	program, statErr := os.Stat(filepath.Join(s.bin, "postgres"))
	if err != nil || statErr != nil {
		return ""
	}
	return filepath.Join(cache, "skirmish-pgtest", fmt.Sprint(program.Size(), "-", program.ModTime().Unix()))
}

// keep renames a whole copy into place, since several test programs may be at it.
func (s *Server) keep(cached string) {
	if cached == "" || os.MkdirAll(filepath.Dir(cached), 0o700) != nil {
		return
	}
	draft := cached + "-" + filepath.Base(s.dir)
	if os.CopyFS(draft, os.DirFS(s.data())) != nil || os.Rename(draft, cached) != nil {
		_ = os.RemoveAll(draft) // the next server runs initdb again
	}
}

func (s *Server) handOver() error {
	if os.Geteuid() != 0 {
		return nil
	}
	return filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	})
}
