package rooms

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/client"
)

const (
	piecesSeries      = "skirmish_node_journal_pieces_total"
	checkpointsSeries = "skirmish_node_checkpoints_total"
	// A room saves twice a second, and the lobby gets that every two seconds. These leave room for the window's edges.
	leastPieces, leastCheckpoints = 1.5, 0.25
)

// faultSeries count the ways in which a node stops paying for resuming.
var faultSeries = []string{"skirmish_node_unsaved_total", "skirmish_node_journal_failures_total", "skirmish_node_checkpoint_failures_total"}

// resume measures the players over UDP, where they cost least and saving so weighs most. Both clusters
// run at once, since the machine's speed varies from one window to the next by more than saving costs.
func (b *bench) resume(ctx context.Context) error {
	rows := [][]string{{"journal and checkpoints", "CPU, ms a second", "of which the lobby's", "RSS above idle, KiB"}}
	total := map[string]float64{}
	for round, sides := range [][2]string{{"on", "off"}, {"off", "on"}} {
		var costs [2]playerCost
		var errs [2]error
		var both sync.WaitGroup
		for i, side := range sides {
			both.Go(func() { costs[i], errs[i] = b.skirmishPlayers(ctx, fmt.Sprint(side, round), client.UDP, side == "on") })
		}
		both.Wait()
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		for i, c := range costs {
			total[sides[i]] += c.cpu
			rows = append(rows, []string{sides[i], fmt.Sprintf("%.3f", c.cpu), fmt.Sprintf("%.3f", c.lobbyCPU), fmt.Sprintf("%.0f", c.memory)})
		}
	}
	b.Table(fmt.Sprintf("What resuming costs for each player, in %d rooms of %d", rooms, roomSize), rows...)
	b.Ratio("resume_cpu_overhead", total["on"], total["off"], 1.15)
	return nil
}

// saving wraps a wait, and fails unless the node saved that many rooms throughout, or else saved nothing.
func saving(node *stock.Process, rooms int, wait func() error) func() error {
	series := append([]string{piecesSeries, checkpointsSeries}, faultSeries...)
	return func() error {
		before, errBefore := node.Metrics(series...)
		began := time.Now()
		errWait := wait()
		roomSeconds := float64(rooms) * time.Since(began).Seconds()
		after, errAfter := node.Metrics(series...)
		if err := errors.Join(errBefore, errWait, errAfter); err != nil {
			return err
		}
		for _, name := range faultSeries {
			if after[name] > 0 {
				return fmt.Errorf("%s is %v", name, after[name])
			}
		}
		pieces, checkpoints := after[piecesSeries]-before[piecesSeries], after[checkpointsSeries]-before[checkpointsSeries]
		if pieces < leastPieces*roomSeconds || checkpoints < leastCheckpoints*roomSeconds || rooms == 0 && pieces+checkpoints > 0 {
			return fmt.Errorf("%d rooms were to be saved, and the journal took %v pieces and the lobby %v checkpoints", rooms, pieces, checkpoints)
		}
		return nil
	}
}
