package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// colyseusDir starts with an underscore, which hides its node_modules from Go's tools.
const colyseusDir = "rooms/_colyseus"

// installColyseus does nothing if what is installed is newer than the lock file.
func installColyseus() error {
	lock, err := os.Stat(filepath.Join(colyseusDir, "package-lock.json"))
	if err != nil {
		return err
	}
	if done, err := os.Stat(filepath.Join(colyseusDir, "node_modules", ".package-lock.json")); err == nil && !done.ModTime().Before(lock.ModTime()) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "installing Colyseus")
	cmd := exec.Command("npm", "ci", "--no-audit", "--no-fund")
	cmd.Dir = colyseusDir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("installing Colyseus, which takes Node.js 20.10 or later: %w\n%s", err, out)
	}
	return nil
}

// script is a program of colyseusDir that prints JSON.
type script struct {
	cmd     *exec.Cmd
	asks    io.Writer
	answers *json.Decoder
}

func startScript(ctx context.Context, args ...string) (*script, error) {
	cmd := exec.CommandContext(ctx, "node", append([]string{"--experimental-websocket", "--no-warnings"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = colyseusDir, append(os.Environ(), "NODE_ENV=production"), os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &script{cmd, in, json.NewDecoder(out)}, cmd.Start()
}

// startColyseus returns the server once it listens.
func startColyseus(ctx context.Context) (server *script, url string, err error) {
	if server, err = startScript(ctx, "server.mjs"); err != nil {
		return nil, "", err
	}
	if url, err = read[string](server); err != nil {
		server.stop()
	}
	return server, url, err
}

func read[T any](s *script) (value T, err error) {
	if err = s.answers.Decode(&value); err != nil {
		err = fmt.Errorf("%v gave no answer: %w", s.cmd.Args, err)
	}
	return value, err
}

// ask gets the latest counts from a script that makes load.
func ask[T any](s *script) (T, error) {
	_, _ = io.WriteString(s.asks, "\n") // if it has ended, read says so
	return read[T](s)
}

func (s *script) stop() { _, _ = s.cmd.Process.Kill(), s.cmd.Wait() }
