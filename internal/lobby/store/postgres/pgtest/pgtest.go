// Package pgtest runs throwaway PostgreSQL servers for tests and benchmarks.
// Each listens only on a Unix socket in a folder of its own.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// wait bounds a start or a stop. It is long, for loaded machines.
const wait = time.Minute

// Server is a PostgreSQL server with one superuser, skirmish. Its lifecycle is for one goroutine at a time.
type Server struct {
	bin, dir string
	settings []string
	process  *os.Process
	exited   chan struct{}
	schemas  atomic.Int64
}

// Start starts a server that ends with the test. Without PostgreSQL's
// programs it skips the test, or fails it if SKIRMISH_TEST_REQUIRE_TOOLS is set.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := New(Quick...)
	Require(t, err)
	t.Cleanup(s.Close)
	return s
}

// Require is Start's answer to an error of New.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("SKIRMISH_TEST_REQUIRE_TOOLS") == "" {
		t.Skipf("skipped: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Quick are the settings for tests. A crash of the server, unlike one of the machine, loses nothing without fsync.
var Quick = []string{"fsync=off", "shared_buffers=32MB", "wal_init_zero=off"}

// New starts a server with PostgreSQL's defaults but for the settings, each NAME=VALUE.
func New(settings ...string) (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pg") // a socket's path must be short
	if err != nil {
		return nil, err
	}
	s := &Server{bin: bin, dir: dir, settings: settings}
	if err = s.initialize(); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// URL is the address of a database that is empty at first.
func (s *Server) URL() string {
	return "postgres://skirmish@/postgres?sslmode=disable&port=5432&host=" + url.QueryEscape(s.dir)
}

// NewURL is the address of a new, empty schema.
func (s *Server) NewURL() (string, error) {
	schema := fmt.Sprint("store", s.schemas.Add(1))
	return s.URL() + "&search_path=" + schema, s.Exec("CREATE SCHEMA " + schema)
}

// Program is the path of one of PostgreSQL's programs, such as pg_dump.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

// Dial connects to the server's socket.
func (s *Server) Dial() (net.Conn, error) {
	return net.Dial("unix", filepath.Join(s.dir, ".s.PGSQL.5432"))
}

// Exec runs statements on a connection of their own.
func (s *Server) Exec(statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	pg, err := pgconn.Connect(ctx, s.URL())
	if err != nil {
		return err
	}
	defer pg.Close(ctx)
	return pg.Exec(ctx, statements).Close()
}

// Start starts a server that was stopped or crashed, and waits until it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{"-D", s.data(), "-k", s.dir, "-h", "", "-p", "5432"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd := s.command("postgres", args...)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // the log has the cause
		close(exited)
	}()
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		if err = s.Exec(""); err == nil {
			return nil
		}
		select {
		case <-exited:
			deadline = time.Time{}
		case <-time.After(10 * time.Millisecond):
		}
	}
	text, _ := os.ReadFile(log.Name())
	return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, text)
}

// Stop ends every session and shuts down cleanly.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server at once, so that its next start recovers from the log.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

// Close ends the server and deletes its files.
func (s *Server) Close() {
	s.Crash()
	_ = os.RemoveAll(s.dir) // it is in the temporary folder
}

func (s *Server) end(signal os.Signal) {
	if s.process == nil {
		return
	}
	_ = s.process.Signal(signal) // it may have ended
	select {
	case <-s.exited:
	case <-time.After(wait):
		_ = s.process.Kill()
	}
	s.process = nil
}

func (s *Server) data() string { return filepath.Join(s.dir, "data") }

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, unprivileged()
	return cmd
}
