// Package stock builds the stock binary and runs its commands as processes, for the
// benchmarks that measure it from outside.
package stock

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Secret is both the node secret and the admin token of every process.
const Secret = "a-secret-for-the-benchmark"

// Binary is the path of a built program.
type Binary string

// Build compiles the stock binary into dir.
func Build(dir string) (Binary, error) { return build(dir, "..", "./cmd/skirmish") }

// BuildMain compiles one of this module's programs, which calls skirmish.Main, into dir.
func BuildMain(dir, pkg string) (Binary, error) { return build(dir, ".", pkg) }

func build(dir, module, pkg string) (Binary, error) {
	path := filepath.Join(dir, "skirmish.exe")
	if out, err := exec.Command("go", "-C", module, "build", "-o", path, pkg).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binary: %w\n%s", err, out)
	}
	return Binary(path), nil
}

// Process is one running command.
type Process struct {
	// Players and Admin are the base URLs of a server's listeners.
	Players, Admin string

	cmd   *exec.Cmd
	ended chan struct{}
}

// Start runs a command until Stop or the end of ctx, with its log in a file.
func (b Binary) Start(ctx context.Context, logFile string, args ...string) (*Process, error) {
	log, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &Process{cmd: exec.CommandContext(ctx, string(b), args...), ended: make(chan struct{})}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), "SKIRMISH_NODE_SECRET="+Secret, "SKIRMISH_ADMIN_TOKEN="+Secret), log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // it is killed
	}()
	return p, nil
}

// Serve starts a server on free ports, which it learns from the first line of the log.
func (b Binary) Serve(ctx context.Context, logFile string, args ...string) (*Process, error) {
	p, err := b.Start(ctx, logFile, append(args, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--log-format", "json")...)
	if err != nil {
		return nil, err
	}
	for ended := false; ; {
		select {
		case <-p.ended:
			ended = true
		case <-time.After(10 * time.Millisecond):
		}
		var at struct{ Players, Admin string }
		switch log, _ := os.ReadFile(logFile); {
		case ended:
			return nil, fmt.Errorf("the %s did not start: %s", args[0], log)
		case json.NewDecoder(bytes.NewReader(log)).Decode(&at) == nil:
			p.Players, p.Admin = "http://"+at.Players, "http://"+at.Admin
			return p, nil
		}
	}
}

// Lobby starts a lobby with one queue of a game, named q. Its files are named after base.
func (b Binary) Lobby(ctx context.Context, base, game string) (*Process, error) {
	if err := os.WriteFile(base+".yaml", fmt.Appendf(nil, "queues: [{name: q, game: %s}]", game), 0o600); err != nil {
		return nil, err
	}
	return b.Serve(ctx, base+".log", "lobby", "--config", base+".yaml", "--db", base+".db")
}

// PID is the system's id for the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Profile saves a server's CPU profile over the next whole seconds.
func (p *Process) Profile(file string, d time.Duration) error {
	request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s/debug/pprof/profile?seconds=%.0f", p.Admin, d.Seconds()), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+Secret)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("no profile: %s", response.Status))
	}
	return os.WriteFile(file, profile, 0o600)
}

// Stop kills the process and waits for its end.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}

// Metrics reads a server's series, and fails if it lacks one of them.
func (p *Process) Metrics(series ...string) (map[string]float64, error) {
	response, err := http.Get(p.Admin + "/metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	values, lines := map[string]float64{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, text, _ := strings.Cut(lines.Text(), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			values[name] = value
		}
	}
	for _, name := range series {
		if _, ok := values[name]; !ok {
			return nil, fmt.Errorf("no metric %s", name)
		}
	}
	return values, lines.Err()
}
