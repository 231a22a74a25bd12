package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// These tests run real processes: the test binary starts itself again as the stock binary.
const (
	asMain     = "RUN_AS_SKIRMISH"
	adminToken = "an-admin-token-for-tests"
	nodeSecret = "a-node-secret-for-tests"
	patience   = 2 * time.Minute
)

var secrets = []string{"SKIRMISH_ADMIN_TOKEN=" + adminToken, "SKIRMISH_NODE_SECRET=" + nodeSecret}

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
	}
	// The tests mostly wait, so more run at once than there are cores. The command line is read later, and overrides this.
	_ = flag.Set("test.parallel", fmt.Sprint(max(10, runtime.GOMAXPROCS(0))))
	os.Exit(m.Run())
}

func command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append([]string{asMain + "=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}, env...)
	return cmd
}

// run runs a command to its end.
func run(ctx context.Context, env []string, args ...string) (stdout, stderr string, code int) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var out, errs bytes.Buffer
	cmd := command(ctx, env, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err.Error(), -1
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// server is a process that can be killed and started again on the same addresses.
type server struct {
	t              *testing.T
	name           string
	env, args      []string
	players, admin string // URLs
	logPath        string
	earlier        int // bytes of the log that are from before the last start
	cmd            *exec.Cmd
	ended          chan struct{}
}

func startServer(t *testing.T, name string, env []string, args ...string) *server {
	s := newServer(t, name, env, args...)
	s.start()
	s.awaitReady()
	return s
}

func newServer(t *testing.T, name string, env []string, args ...string) *server {
	players, admin := freeAddress(t), freeAddress(t)
	s := &server{
		t: t, name: name, env: env, args: append(args, "--listen", players, "--admin-listen", admin),
		players: "http://" + players, admin: "http://" + admin, logPath: filepath.Join(t.TempDir(), "log"),
	}
	t.Cleanup(func() {
		s.kill()
		log := s.log()
		if strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") || strings.Contains(log, adminToken) || strings.Contains(log, nodeSecret) {
			t.Errorf("%s logged a race, a panic or a secret", name)
		}
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", name, log[max(len(log)-6000, 0):])
		}
	})
	return s
}

func (s *server) start() {
	log, err := os.OpenFile(s.logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	s.earlier = len(s.log())
	cmd, ended := command(context.Background(), s.env, s.args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.cmd, s.ended = cmd, ended
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
}

func (s *server) kill() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		<-s.ended
	}
}

func (s *server) alive() bool {
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

func (s *server) awaitReady() {
	s.t.Helper()
	until(s.t, s.name+" is ready", func() bool {
		if !s.alive() {
			s.t.Fatalf("%s has exited: %v", s.name, s.cmd.ProcessState)
		}
		if !strings.Contains(s.log()[s.earlier:], "msg=listening") { // until then the port may be another program's
			return false
		}
		_, err := get(s.admin+"/readyz", "")
		return err == nil
	})
}

func (s *server) log() string {
	data, _ := os.ReadFile(s.logPath)
	return string(data)
}

// metric returns one sample, or -1.
func (s *server) metric(series string) float64 {
	page, _ := get(s.admin+"/metrics", "")
	value := -1.0
	if _, rest, found := strings.Cut(page, "\n"+series+" "); found {
		_, _ = fmt.Sscan(rest, &value)
	}
	return value
}

// cluster is a lobby and its nodes, each a process.
type cluster struct {
	db    string
	lobby *server
	nodes []*server
}

func startCluster(t *testing.T, config string, nodes int, nodeFlags ...string) *cluster {
	c := &cluster{db: filepath.Join(t.TempDir(), "lobby.db")}
	c.lobby = startServer(t, "lobby", secrets, "lobby", "--config", writeFile(t, config), "--db", c.db)
	for i := range nodes {
		id := fmt.Sprint("node", i)
		args := append([]string{"node", "--lobby", c.lobby.admin, "--id", id, "--data", t.TempDir()}, nodeFlags...)
		c.nodes = append(c.nodes, startServer(t, id, secrets, args...))
	}
	return c
}

// audit returns the summary of a clean audit.
func audit(t *testing.T, db string) string {
	t.Helper()
	stdout, stderr, code := run(t.Context(), nil, "audit", "--db", db)
	if code != 0 {
		t.Fatalf("the audit exited with %d:\n%s%s", code, stdout, stderr)
	}
	return stdout
}

// auditedRooms is how an audit counts the rooms that were played. It adds those rolled back, as when a loaded machine delays a create.
func auditedRooms(played int, lobbies ...*server) string {
	for _, l := range lobbies {
		played += strings.Count(l.log(), "room rolled_back")
	}
	return fmt.Sprintf(" %d rooms", played)
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "skirmish.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// freeAddress is below the ports that systems hand out, so no other socket takes it while its server is down.
func freeAddress(t *testing.T) string {
	for range 1000 {
		address := fmt.Sprint("127.0.0.1:", 20_000+rand.IntN(12_000))
		if _, taken := addresses.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

var addresses sync.Map

func get(url, token string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept-Encoding", "identity") // to compress the metrics costs more than to gather them
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return string(body), err
}

// until polls for what another process does, less often as time passes, so as not to slow a loaded machine further.
func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(start)/10, 250*time.Millisecond)) {
		if time.Since(start) > patience {
			t.Fatalf("not within %v: %s", patience, what)
		}
	}
}
