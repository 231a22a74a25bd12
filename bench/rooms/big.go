package rooms

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/skirmish/skirmish/bench/rooms/plaza"
	"github.com/skirmish/skirmish/client"
)

const (
	bigRoomSize = 200
	tickSeries  = "skirmish_node_tick_seconds"
)

// reading is the crowd's counts and the node's metrics at one moment.
type reading struct {
	tallies []tally
	metrics map[string]float64
}

func (b *bench) big(ctx context.Context) error {
	c, err := b.startCluster(ctx, "big", plaza.Big.Name(), bigRoomSize, true)
	if err != nil {
		return err
	}
	defer c.stop()
	load := startCrowd(ctx, bigRoomSize, client.Options{Lobby: c.lobby.Players, Transport: client.UDP}, plaza.Big)
	defer load.stop()
	watch := b.watch(c.node, "big")
	w, err := measure(b.window/4, func() (reading, error) {
		tallies, err := load.read()
		metrics, metricsErr := c.node.Metrics(tickSeries+"_count", tickSeries+"_sum")
		return reading{tallies, metrics}, errors.Join(err, metricsErr)
	}, saving(c.node, 1, func() error { return errors.Join(watch(), b.wait()) }), c.node.PID()) // twice as long, for the sake of a rare event
	if err != nil {
		return err
	}
	mean := b.ratesOf("big", w.before.tallies, w.after.tallies, w.elapsed)
	if math.Abs(mean.sees/plaza.InSight-1) > 0.1 {
		return fmt.Errorf("a player sees %.0f entities, and not about %d", mean.sees, plaza.InSight)
	}
	grown := map[string]float64{}
	for series, value := range w.after.metrics {
		grown[strings.TrimPrefix(series, tickSeries)] = value - w.before.metrics[series]
	}
	meanMS, p99MS := 1000*grown["_sum"]/grown["_count"], 1000*upperBound(grown, 0.99)
	b.Table(fmt.Sprintf("One room of %d drifters and %d players", plaza.Drifters, bigRoomSize),
		[]string{"ticks", "mean, ms", "p99 is under, ms", "node's CPU a tick, ms", "entities in sight", "node's RSS, MiB"},
		[]string{
			fmt.Sprint(grown["_count"]), fmt.Sprintf("%.1f", meanMS), fmt.Sprintf("%.1f", p99MS),
			fmt.Sprintf("%.1f", w.cpuMS/grown["_count"]), fmt.Sprintf("%.0f", mean.sees), fmt.Sprintf("%.0f", w.residentKiB/1024),
		})
	b.Figure("big_room_mean_tick_ms", meanMS)
	b.Ratio("big_room_p99_over_tick", p99MS, float64(tick.Milliseconds()), 0.5)
	return nil
}

// upperBound is the upper edge of the bucket that holds a quantile, so it errs against the node.
func upperBound(histogram map[string]float64, quantile float64) float64 {
	bound := math.Inf(1)
	for series, count := range histogram {
		text, isBucket := strings.CutPrefix(series, `_bucket{le="`)
		if edge, err := strconv.ParseFloat(strings.TrimSuffix(text, `"}`), 64); isBucket && err == nil && count >= quantile*histogram["_count"] {
			bound = min(bound, edge)
		}
	}
	return bound
}
