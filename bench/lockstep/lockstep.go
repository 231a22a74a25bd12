// Package lockstep measures what a player costs a node, and how soon a restarted
// client is back in a long match.
package lockstep

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/client"
)

// Run is the benchmark. LOCKSTEP_PART=load or rejoin runs that half alone.
func Run(r *report.Report) (err error) {
	part := os.Getenv("LOCKSTEP_PART")
	if part != "rejoin" {
		err = reportLoad(r)
	}
	if part != "load" && err == nil {
		err = reportRejoin(r)
	}
	return err
}

func reportLoad(r *report.Report) error {
	dir, err := os.MkdirTemp("", "skirmish-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := stock.Build(dir)
	if err != nil {
		return err
	}
	rows := [][]string{{"game", "transport", "CPU, ms a second", "over relay", "RSS above idle, KiB", "over relay", "mean tick, µs"}}
	for _, transport := range []client.Transport{client.UDP, client.WebSocket} {
		var relay cost
		for _, game := range []string{"relay", "tanks"} {
			name := fmt.Sprint(game, "_", transport)
			fmt.Fprintln(os.Stderr, name)
			c, err := load(binary, filepath.Join(dir, name), game, transport)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if game == "relay" {
				relay = c
			}
			rows = append(rows, []string{
				game, string(transport), fmt.Sprintf("%.2f", c.cpu), fmt.Sprintf("%.2f", c.cpu/relay.cpu),
				fmt.Sprintf("%.0f", c.memory), fmt.Sprintf("%.2f", c.memory/relay.memory), fmt.Sprintf("%.0f", c.tick),
			})
			r.Figure("cpu_ms_per_player_"+name, c.cpu)
			r.Figure("kib_per_player_"+name, c.memory)
		}
	}
	r.Table(fmt.Sprintf("The node's cost for each of %d players", players), rows...)
	return nil
}

func reportRejoin(r *report.Report) error {
	rows := [][]string{{"link", "from frame 1, ms", "from a snapshot, ms", "snapshot over frame 1", "the other player's longest wait for a frame, ms"}}
	for _, l := range []link{
		{"udp", client.UDP, 0, 0},
		{"websocket", client.WebSocket, 0, 0},
		{"udp_150ms", client.UDP, 75 * time.Millisecond, 0},
		{"udp_150ms_5_percent_loss", client.UDP, 75 * time.Millisecond, 0.05},
	} {
		fmt.Fprintln(os.Stderr, "rejoining over", l.name)
		t, err := rejoins(l)
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		rows = append(rows, []string{
			l.name, fmt.Sprintf("%.0f", t.fromStart), fmt.Sprintf("%.0f", t.fromSnapshot),
			fmt.Sprintf("%.3f", t.fromSnapshot/t.fromStart), fmt.Sprintf("%.0f", t.longestGap),
		})
		r.Figure("rejoin_ms_from_frame_1_"+l.name, t.fromStart)
		r.Figure("rejoin_ms_from_snapshot_"+l.name, t.fromSnapshot)
	}
	r.Table("Rejoining a tanks match after 20 minutes", rows...)
	return nil
}
