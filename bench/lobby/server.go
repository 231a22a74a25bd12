package lobby

import (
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
	"strings"
	"time"
)

const secret = "a-secret-for-the-benchmark"

func build(dir string) (string, error) {
	binary := filepath.Join(dir, "skirmish.exe")
	if out, err := exec.Command("go", "-C", "..", "build", "-o", binary, "./cmd/skirmish").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binary: %w\n%s", err, out)
	}
	return binary, nil
}

// server is a lobby process with the default configuration and logging.
type server struct {
	cmd            *exec.Cmd
	players, admin string // URLs
	client         *http.Client
}

func startLobby(ctx context.Context, binary, base string) (*server, error) {
	if err := os.WriteFile(base+".yaml", []byte("queues: [{name: q, game: relay}]"), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(base + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := &server{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000, DisableCompression: true}}}
	s.cmd = exec.CommandContext(ctx, binary, "lobby", "--config", base+".yaml", "--db", base+".db",
		"--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--log-format", "json")
	s.cmd.Env, s.cmd.Stderr = append(os.Environ(), "SKIRMISH_NODE_SECRET="+secret, "SKIRMISH_ADMIN_TOKEN="+secret), log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		var listening struct{ Players, Admin string }
		first, _ := os.ReadFile(base + ".log")
		if json.NewDecoder(bytes.NewReader(first)).Decode(&listening) == nil {
			s.players, s.admin = "http://"+listening.Players, "http://"+listening.Admin
			return s, nil
		}
	}
	s.stop()
	return nil, errors.New("the lobby did not start")
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
	s.client.CloseIdleConnections()
}

// call sends JSON, and decodes the answer into out unless that is nil.
func (s *server) call(ctx context.Context, method, url, token string, in, out any) ([]byte, error) {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in) // plain structs
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch body, err = io.ReadAll(response.Body); {
	case err == nil && response.StatusCode != http.StatusOK:
		err = fmt.Errorf("%s %s: %s", method, url, body)
	case err == nil && out != nil:
		err = json.Unmarshal(body, out)
	}
	return body, err
}

func (s *server) metrics(ctx context.Context, series ...string) (map[string]float64, error) {
	page, err := s.call(ctx, http.MethodGet, s.admin+"/metrics", "", nil, nil)
	values := map[string]float64{}
	for _, name := range series {
		var value float64
		_, rest, _ := strings.Cut(string(page), "\n"+name+" ")
		if _, scanErr := fmt.Sscan(rest, &value); scanErr != nil {
			return nil, errors.Join(err, fmt.Errorf("no metric %s", name))
		}
		values[name] = value
	}
	return values, nil
}

func (s *server) profileOrWait(ctx context.Context, path string, d time.Duration) error {
	if path == "" {
		time.Sleep(d)
		return nil
	}
	profile, err := s.call(ctx, http.MethodGet, fmt.Sprintf("%s/debug/pprof/profile?seconds=%.0f", s.admin, d.Seconds()), secret, nil, nil)
	return errors.Join(err, os.WriteFile(path, profile, 0o600))
}
