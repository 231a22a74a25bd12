package lockstep

import (
	"bufio"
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
	"sync"
	"time"

	"github.com/skirmish/skirmish/client"
)

const (
	players = 500
	secret  = "a-secret-for-the-benchmark"
	// window ends before the quickest bots have finished their duel.
	window = 5 * time.Second
)

// cost is for one player: CPU in ms a second and memory in KiB. A room's tick is in µs.
type cost struct{ cpu, memory, tick float64 }

// cluster is processes of the stock binary, which end with its context.
type cluster struct {
	ctx     context.Context
	binary  string
	running sync.WaitGroup
}

// addresses is a server's first line of log.
type addresses struct{ Players, Admin string }

func (c *cluster) start(args ...string) (stderr io.Reader, err error) {
	cmd := exec.CommandContext(c.ctx, c.binary, args...)
	cmd.Env = append(os.Environ(), "SKIRMISH_NODE_SECRET="+secret, "SKIRMISH_ADMIN_TOKEN="+secret)
	if stderr, err = cmd.StderrPipe(); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		c.running.Go(func() { _ = cmd.Wait() }) // it is killed
	}
	return stderr, err
}

func (c *cluster) serve(args ...string) (at addresses, err error) {
	log, err := c.start(append(args, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--log-format", "json")...)
	if err != nil {
		return at, err
	}
	if err := json.NewDecoder(log).Decode(&at); err != nil {
		return at, fmt.Errorf("the %s did not start: %w", args[0], err)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
	return at, nil
}

// load seats the players in duels on a fresh node, and watches that process alone.
func load(binary, dir, game string, transport client.Transport) (cost, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	c := &cluster{ctx: ctx, binary: binary}
	defer c.running.Wait()
	defer cancel()

	config := dir + ".yaml"
	if err := os.WriteFile(config, fmt.Appendf(nil, "queues: [{name: q, game: %s}]", game), 0o600); err != nil {
		return cost{}, err
	}
	lobby, err := c.serve("lobby", "--config", config, "--db", dir+".db")
	if err != nil {
		return cost{}, err
	}
	node, err := c.serve("node", "--lobby", "http://"+lobby.Admin, "--id", "n", "--data", filepath.Join(dir, "node"))
	if err != nil {
		return cost{}, err
	}
	idle, err := scrape(node.Admin)
	if err != nil {
		return cost{}, err
	}
	progress, err := c.start("bots", "--lobby", "http://"+lobby.Players, "--queue", "q", "--players", strconv.Itoa(players), "--transport", string(transport), "--frames", "900")
	if err != nil {
		return cost{}, err
	}
	go io.Copy(io.Discard, progress) //nolint:errcheck // it ends with the process

	var before sample
	for ; before.values["skirmish_node_players"] < players; time.Sleep(100 * time.Millisecond) {
		if before, err = scrape(node.Admin); err != nil {
			return cost{}, fmt.Errorf("waiting for %d players: %w", players, err)
		}
	}
	time.Sleep(time.Until(before.at.Add(window)))
	after, err := scrape(node.Admin)
	if seated := after.values["skirmish_node_players"]; err != nil || seated < players*0.99 {
		return cost{}, errors.Join(err, fmt.Errorf("only %.0f players stayed to the end of the measurement", seated))
	}
	grown := func(name string) float64 { return after.values[name] - before.values[name] }
	const rss = "process_resident_memory_bytes"
	return cost{
		cpu:    1000 * grown("process_cpu_seconds_total") / after.at.Sub(before.at).Seconds() / players,
		memory: (after.values[rss] - idle.values[rss]) / 1024 / players,
		tick:   1e6 * grown("skirmish_node_tick_seconds_sum") / grown("skirmish_node_tick_seconds_count"),
	}, nil
}

// sample is a process's metrics at one moment.
type sample struct {
	at     time.Time
	values map[string]float64
}

func scrape(address string) (sample, error) {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return sample{}, err
	}
	defer response.Body.Close()
	s, lines := sample{time.Now(), map[string]float64{}}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, value, _ := strings.Cut(lines.Text(), " ")
		s.values[name], _ = strconv.ParseFloat(value, 64) // comments come out as zero
	}
	return s, lines.Err()
}
