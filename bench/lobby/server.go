package lobby

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/skirmish/skirmish/bench/stock"
)

// server is a lobby process with the default logging.
type server struct {
	*stock.Process
	client *http.Client
}

func startLobby(ctx context.Context, binary stock.Binary, base string) (*server, error) {
	// Ratings drift apart as matches are won. With the default window, the waits would measure that and not the lobby.
	if err := os.WriteFile(base+".yaml", []byte("queues: [{name: q, game: relay, window: {initial: 2000, max: 2000}}]"), 0o600); err != nil {
		return nil, err
	}
	process, err := binary.Serve(ctx, base+".log", "lobby", "--config", base+".yaml", "--db", base+".db")
	if err != nil {
		return nil, err
	}
	return &server{process, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000, DisableCompression: true}}}, nil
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
