package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/certs/certstest"
)

// running is a command that serves, in this process.
type running struct {
	t              *testing.T
	players, admin string // addresses

	mu     sync.Mutex
	log    strings.Builder
	exited atomic.Bool
}

var relayOnly = []game.Definition{game.Relay("relay")}

func startCommand(t *testing.T, args ...string) *running {
	r := &running{t: t}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan int)
	args = append(args, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
	go func() {
		code := Run(ctx, "skirmish", args, Streams{Out: r, Err: r}, relayOnly)
		r.exited.Store(true)
		ended <- code
	}()
	t.Cleanup(func() {
		if stop(); <-ended != 0 || t.Failed() {
			t.Errorf("%s logged:\n%s", args[0], &r.log)
		}
	})
	found := r.await(`players\W+([\d.:]+)\W+admin\W+([\d.:]+)`)
	r.players, r.admin = found[1], found[2]
	return r
}

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

// await returns the match of a pattern in the log, once there is one.
func (r *running) await(pattern string) (found []string) {
	r.t.Helper()
	expression := regexp.MustCompile(pattern)
	eventually(r.t, pattern, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		found = expression.FindStringSubmatch(r.log.String())
		return found != nil || r.exited.Load()
	})
	if found == nil {
		r.t.Fatal("the command has exited")
	}
	return found
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for tick, deadline := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("not within a minute: %s", what)
		}
	}
}

// fetch returns the status and the body, or the error, for a client that believes one authority.
func fetch(authority *certstest.Authority, url, token string) string {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority.PEM)
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func runCommand(t *testing.T, args ...string) (output string, code int) {
	r := &running{}
	code = Run(t.Context(), "skirmish", args, Streams{Out: r, Err: r}, relayOnly)
	return r.log.String(), code
}

func hurryWatching(t *testing.T) {
	usual := watchEvery
	watchEvery = 10 * time.Millisecond
	t.Cleanup(func() { watchEvery = usual })
}

func TestCertificatesAndSecretsAreReplacedInARunningCluster(t *testing.T) {
	hurryWatching(t)
	t.Setenv(adminToken.variable, "an admin token for tests")
	const oldSecret, newSecret = "the-old-secret-of-the-nodes", "the-new-secret-of-the-nodes"
	before, after := certstest.NewAuthority(t), certstest.NewAuthority(t)
	chain, key := before.Issue("127.0.0.1")
	certFile, keyFile := certstest.NewFile(t, chain), certstest.NewFile(t, key)
	authorities, secrets := certstest.NewFile(t, before.PEM), certstest.NewFile(t, []byte(oldSecret))
	start := func(args ...string) *running {
		return startCommand(t, append(args, "--tls-cert", certFile.Path, "--tls-key", keyFile.Path, "--tls-ca", authorities.Path, "--node-secret-file", secrets.Path)...)
	}
	// Beside the lobby, its clients are told of one that is stopping and one that hangs up.
	stopping := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer stopping.Close()
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer gone.Close()
	others := stopping.URL + "," + gone.URL + ",https://"

	config := certstest.NewFile(t, []byte("queues: [{name: relay, game: relay}]"))
	lobby := start("lobby", "--config", config.Path, "--db", filepath.Join(t.TempDir(), "db"))
	first := start("node", "--lobby", others+lobby.admin, "--id", "first", "--data", t.TempDir(), "--max-rooms", "1")
	first.await("the lobby accepts this node")
	answers := func(server *running, authority *certstest.Authority, path, token, want string) {
		t.Helper()
		eventually(t, path+" answers "+want, func() bool { return strings.Contains(fetch(authority, "https://"+server.admin+path, token), want) })
	}

	secrets.Write([]byte(oldSecret + "\r\n" + newSecret + "\r\n\r\n"))
	answers(first, before, "/v1/capacity", newSecret, "200 ")
	answers(first, before, "/v1/capacity", oldSecret, "200 ")
	secrets.Write([]byte(newSecret))
	answers(first, before, "/v1/capacity", oldSecret, "401 ")
	secrets.Write([]byte("too-short"))
	answers(first, before, "/metrics", "", `skirmish_file_unusable{flag="node-secret-file"} 1`)
	answers(first, before, "/v1/capacity", newSecret, "200 ")
	secrets.Write([]byte(newSecret))

	authorities.Write(after.PEM)
	chain, key = after.Issue("127.0.0.1")
	certFile.Write(chain)
	answers(lobby, before, "/metrics", "", `skirmish_file_unusable{flag="tls-cert"} 1`)
	keyFile.Write(key)
	for _, server := range []*running{lobby, first} {
		answers(server, after, "/metrics", "", `skirmish_file_unusable{flag="tls-cert"} 0`)
	}

	// A new node makes the lobby open new connections, with what it has read since its start.
	start("node", "--lobby", "https://"+lobby.admin, "--id", "second", "--data", t.TempDir())
	answers(lobby, after, "/metrics", "", "skirmish_lobby_free_rooms 1001")
	bots := []string{"bots", "--lobby", others + lobby.players, "--players", "4", "--frames", "3", "--transport", "websocket", "--json"}
	if output, code := runCommand(t, append(bots, "--tls-ca", authorities.Path)...); code != 0 || !strings.Contains(output, `"rooms_finished":2`) {
		t.Errorf("the bots exited with %d: %s", code, output)
	}
	if output, code := runCommand(t, bots...); code != 1 || !strings.Contains(output, "certificate") {
		t.Errorf("bots that lack the authority exited with %d: %s", code, output)
	}
}

func TestServeCallsItselfWhateverItsCertificateNames(t *testing.T) {
	t.Setenv(nodeSecret.variable, "a secret of the nodes\nand a second one beside it")
	chain, key := certstest.NewAuthority(t).Issue("play.example")
	server := startCommand(t, "serve", "--data", t.TempDir(), "--tls-cert", certstest.NewFile(t, chain, key).Path)
	server.await("the lobby accepts this node")
	server.await(`does not name the address that this node hands out: set --advertise" address=wss://127.0.0.1`)
	for url, want := range map[string]string{
		"https://" + server.admin: "the lobby's certificate is refused", "http://" + server.admin: "must begin with https://",
	} {
		startCommand(t, "node", "--lobby", url, "--id", "other", "--data", t.TempDir(), "--drain-timeout", "0").await(want)
	}
}

func TestExposureFlagsThatCannotWork(t *testing.T) {
	chain, key := certstest.NewAuthority(t).Issue("host")
	lone, pair := certstest.NewFile(t, chain).Path, certstest.NewFile(t, chain, key).Path
	t.Setenv(nodeSecret.variable, "a secret of the nodes")
	for want, flags := range map[string][]string{
		"2 skirmish: --tls-key needs --tls-cert":             {"--tls-key", pair},
		"2 skirmish: --admin-tls-key needs --admin-tls-cert": {"--tls-cert", pair, "--admin-tls-key", pair},
		"contradict each other":                              {"--admin-tls-cert", pair, "--admin-plain"},
		"1 skirmish: --tls-cert: " + lone:                    {"--tls-cert", lone},
		"1 skirmish: --tls-ca: open":                         {"--tls-ca", lone + ".missing"},
		":1: a line holds one secret":                        {"--node-secret-file", certstest.NewFile(t, []byte("#replaced-every-spring\nthe-secret-of-the-nodes")).Path},
		":2: a line holds one secret":                        {"--node-secret-file", certstest.NewFile(t, []byte("\nthe-old-secret-of-the-nodes,the-new-secret-of-the-nodes")).Path},
		"has 0 secrets":                                      {"--node-secret-file", certstest.NewFile(t, []byte("\n")).Path},
	} {
		args := []string{"node", "--lobby", "http://127.0.0.1:1", "--id", "n", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"}
		if output, code := runCommand(t, append(args, flags...)...); !strings.Contains(fmt.Sprint(code, " ", output), want) {
			t.Errorf("%v exited with %d: %s", flags, code, output)
		}
	}
}
