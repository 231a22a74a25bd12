package rooms

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/skirmish/skirmish/bench/rooms/plaza"
	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
)

// duellists is how many players match, join and leave, over and over.
const duellists = 200

func (b *bench) matches(ctx context.Context) error {
	rows := [][]string{{"server", "CPU a match, ms", "matches a second"}}
	var cpu []float64
	for _, server := range []struct {
		name string
		run  func(context.Context) (window[[]int], error) // counts each player's matches
	}{{"colyseus", b.colyseusMatches}, {"skirmish", b.skirmishMatches}} {
		w, err := server.run(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", server.name, err)
		}
		matches := 0.0
		for player, played := range w.after {
			if played == w.before[player] { // their idle room would be charged to the others' matches
				return fmt.Errorf("%s: player %d is stuck, or the machine is busy", server.name, player)
			}
			matches += float64(played-w.before[player]) / 2
		}
		cpu = append(cpu, w.cpuMS/matches)
		rows = append(rows, []string{server.name, fmt.Sprintf("%.2f", w.cpuMS/matches), fmt.Sprintf("%.0f", matches/w.elapsed.Seconds())})
		b.Figure("cpu_ms_per_match_"+server.name, w.cpuMS/matches)
	}
	b.Ratio("cpu_per_match", cpu[1], cpu[0], 1.5)
	b.Table(fmt.Sprintf("Matching, joining and leaving a 1v1, with %d players", duellists), rows...)
	return nil
}

func (b *bench) colyseusMatches(ctx context.Context) (w window[[]int], _ error) {
	server, url, err := startColyseus(ctx)
	if err != nil {
		return w, err
	}
	defer server.stop()
	load, err := startScript(ctx, "matches.mjs", url, strconv.Itoa(duellists))
	if err != nil {
		return w, err
	}
	defer load.stop()
	return measure(b.window, func() ([]int, error) { return ask[[]int](load) }, b.wait, server.cmd.Process.Pid)
}

// skirmishMatches has the lobby and the node in one process, as Colyseus has.
func (b *bench) skirmishMatches(ctx context.Context) (w window[[]int], _ error) {
	base, err := b.configure("matches", plaza.Game.Name(), 2)
	if err != nil {
		return w, err
	}
	server, err := b.binary.Serve(ctx, base+".log", "serve", "--config", base+".yaml", "--data", base)
	if err != nil {
		return w, err
	}
	defer server.Stop()
	var played [duellists]atomic.Int32
	load := startTroop(ctx, duellists, client.Options{Lobby: server.Players}, func(ctx context.Context, number int, c *client.Client) error {
		for {
			if err := duel(ctx, c); err != nil {
				return err
			}
			played[number].Add(1)
		}
	})
	defer load.stop()
	return measure(b.window, func() (counts []int, _ error) {
		for i := range played {
			counts = append(counts, int(played[i].Load()))
		}
		return counts, load.err()
	}, b.watch(server, "matches"), server.PID())
}

// duel is one player's match, up to its rated result. Seat 0 surrenders on seeing the other.
func duel(ctx context.Context, c *client.Client) error {
	room, err := c.Play(ctx, ticket)
	if err != nil {
		return err
	}
	defer room.Close()
	session, err := client.NewStateSession(room, plaza.Game)
	if err != nil {
		return err
	}
	if session.Seat == 0 {
		for scene := range session.Updates(ctx, tick/4) {
			if count[plaza.Walker](scene) == 2 {
				break
			}
		}
		err = room.Surrender(ctx)
	}
	result, resultErr := room.Result(ctx)
	status, countErr := room.Counted(ctx)
	if err = errors.Join(err, resultErr, countErr); err == nil && (result.Outcome != game.Finished || status.Cause != "finished") {
		err = fmt.Errorf("a match ended as %v, and counted as %s", result.Outcome, status.Cause)
	}
	return err
}
