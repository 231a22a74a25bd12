package rooms

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/bench/rooms/plaza"
	"github.com/skirmish/skirmish/client"
)

const (
	rooms, roomSize = 50, 10
	population      = rooms * roomSize
	// settle is how long a server is left alone before its memory counts as idle.
	settle = time.Second
)

// playerCost is CPU in ms a second and memory in KiB, for one player. The CPU includes the lobby's, which takes the checkpoints.
type playerCost struct {
	cpu, lobbyCPU, memory float64
	rates
}

func (b *bench) players(ctx context.Context) error {
	theirs, err := b.colyseusPlayers(ctx)
	if err != nil {
		return fmt.Errorf("colyseus: %w", err)
	}
	rows := [][]string{{"server", "CPU, ms a second", "RSS above idle, KiB", "inputs a second", "updates a second"}}
	add := func(name string, c playerCost) {
		rows = append(rows, []string{name, fmt.Sprintf("%.2f", c.cpu), fmt.Sprintf("%.0f", c.memory), fmt.Sprintf("%.1f", c.inputs), fmt.Sprintf("%.1f", c.updates)})
		b.Figure("cpu_ms_per_player_"+name, c.cpu)
		b.Figure("kib_per_player_"+name, c.memory)
	}
	add("colyseus", theirs)
	memory := 0.0
	for _, t := range []struct {
		transport client.Transport
		atMost    float64
	}{{client.UDP, 0.7}, {client.WebSocket, 1}} {
		name := string(t.transport)
		ours, err := b.skirmishPlayers(ctx, name, t.transport, true)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		add(name, ours)
		b.Ratio("cpu_per_player_"+name, ours.cpu, theirs.cpu, t.atMost)
		memory = max(memory, ours.memory)
	}
	b.Ratio("memory_per_player", memory, theirs.memory, 0.3)
	b.Table(fmt.Sprintf("The server's cost for each player, in %d rooms of %d", rooms, roomSize), rows...)
	return nil
}

func (b *bench) colyseusPlayers(ctx context.Context) (playerCost, error) {
	server, url, err := startColyseus(ctx)
	if err != nil {
		return playerCost{}, err
	}
	defer server.stop()
	idle, err := idleUsage(server.cmd.Process.Pid)
	if err != nil {
		return playerCost{}, err
	}
	load, err := startScript(ctx, "players.mjs", url, strconv.Itoa(population))
	if err != nil {
		return playerCost{}, err
	}
	defer load.stop()
	return b.costOfPlayers("colyseus", idle, func() ([]tally, error) { return ask[[]tally](load) }, b.wait, server.cmd.Process.Pid)
}

func (b *bench) skirmishPlayers(ctx context.Context, name string, transport client.Transport, resume bool) (playerCost, error) {
	c, err := b.startCluster(ctx, name, plaza.Game.Name(), roomSize, resume)
	if err != nil {
		return playerCost{}, err
	}
	defer c.stop()
	idle, err := idleUsage(c.node.PID())
	if err != nil {
		return playerCost{}, err
	}
	load := startCrowd(ctx, population, client.Options{Lobby: c.lobby.Players, Transport: transport}, plaza.Game)
	defer load.stop()
	saved := 0
	if resume {
		saved = rooms
	}
	return b.costOfPlayers(name, idle, load.read, saving(c.node, saved, b.watch(c.node, name)), c.node.PID(), c.lobby.PID())
}

func idleUsage(pid int) (usage, error) {
	time.Sleep(settle)
	return usageOf(pid)
}

func (b *bench) costOfPlayers(name string, idle usage, tallies func() ([]tally, error), wait func() error, pids ...int) (c playerCost, _ error) {
	w, err := measure(b.window/2, tallies, wait, pids...)
	if err != nil {
		return c, err
	}
	c.cpu, c.memory = w.cpuMS/w.elapsed.Seconds()/population, (w.residentKiB-idle.residentKiB)/population
	c.lobbyCPU = w.lobbyMS / w.elapsed.Seconds() / population
	if c.rates = b.ratesOf(name, w.before, w.after, w.elapsed); math.Abs(c.sees-roomSize) > 1e-6 {
		err = fmt.Errorf("the rooms are not full: a player sees %.2f", c.sees)
	}
	return c, err
}
