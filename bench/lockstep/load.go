package lockstep

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/client"
)

const (
	players = 500
	// window ends before the quickest bots have finished their duel.
	window = 5 * time.Second
)

// cost is for one player: CPU in ms a second and memory in KiB. A room's tick is in µs.
type cost struct{ cpu, memory, tick float64 }

// load seats the players in duels on a fresh node, and watches that process alone.
func load(binary stock.Binary, base, game string, transport client.Transport) (cost, error) {
	const (
		seated, cpu, rss = "skirmish_node_players", "process_cpu_seconds_total", "process_resident_memory_bytes"
		tickTime, ticks  = "skirmish_node_tick_seconds_sum", "skirmish_node_tick_seconds_count"
	)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	lobby, err := binary.Lobby(ctx, base, game)
	if err != nil {
		return cost{}, err
	}
	defer lobby.Stop()
	node, err := binary.Serve(ctx, base+".node.log", "node", "--lobby", lobby.Admin, "--id", "n", "--data", base)
	if err != nil {
		return cost{}, err
	}
	defer node.Stop()
	idle, err := node.Metrics(seated, cpu, rss, tickTime, ticks)
	if err != nil {
		return cost{}, err
	}
	bots, err := binary.Start(ctx, base+".bots.log",
		"bots", "--lobby", lobby.Players, "--queue", "q", "--players", strconv.Itoa(players), "--transport", string(transport), "--frames", "900")
	if err != nil {
		return cost{}, err
	}
	defer bots.Stop()

	before := idle
	for before[seated] < players {
		time.Sleep(100 * time.Millisecond)
		if before, err = node.Metrics(); err != nil {
			return cost{}, fmt.Errorf("waiting for %d players: %w", players, err)
		}
	}
	began := time.Now()
	time.Sleep(window)
	after, err := node.Metrics()
	if err != nil || after[seated] < players*0.99 {
		return cost{}, errors.Join(err, fmt.Errorf("only %.0f players stayed to the end of the measurement", after[seated]))
	}
	grown := func(name string) float64 { return after[name] - before[name] }
	return cost{
		cpu:    1000 * grown(cpu) / time.Since(began).Seconds() / players,
		memory: (after[rss] - idle[rss]) / 1024 / players,
		tick:   1e6 * grown(tickTime) / grown(ticks),
	}, nil
}
