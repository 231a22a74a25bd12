package lobby

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/internal/protocol"
)

// server is a lobby process with the default logging.
type server struct {
	*stock.Process
	client *http.Client
}

func startLobby(ctx context.Context, binary stock.Binary, dir string, d database) (*server, error) {
	base := filepath.Join(dir, "lobby")
	address, err := d.newStore()
	if err != nil {
		return nil, err
	}
	// Ratings drift apart as matches are won. With the default window, the waits would measure that and not the lobby.
	if err := os.WriteFile(base+".yaml", []byte("queues: [{name: q, game: relay, window: {initial: 2000, max: 2000}}]"), 0o600); err != nil {
		return nil, err
	}
	process, err := binary.Serve(ctx, base+".log", "lobby", "--config", base+".yaml", "--db", address)
	if err != nil {
		return nil, err
	}
	return newServer(process), nil
}

func newServer(process *stock.Process) *server {
	return &server{process, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000, DisableCompression: true}}}
}

// login returns the tokens of so many new players.
func (s *server) login(ctx context.Context, players int) ([]string, error) {
	tokens := make([]string, players)
	var group errgroup.Group
	group.SetLimit(32)
	for i := range tokens {
		group.Go(func() error {
			var session protocol.Session
			_, err := s.call(ctx, http.MethodPost, s.Players+"/v1/login", "", protocol.Login{DeviceID: fmt.Sprintf("%016d", i)}, &session)
			tokens[i] = session.Token
			return err
		})
	}
	return tokens, group.Wait()
}

func (s *server) stop() {
	s.Stop()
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

func (s *server) profileOrWait(path string, d time.Duration) error {
	if path == "" {
		time.Sleep(d)
		return nil
	}
	return s.Profile(path, d)
}
