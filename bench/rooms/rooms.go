// Package rooms measures state sync beside Colyseus: what a player and a match cost the
// server, what resuming adds, the bytes of a patch, and the tick of one very large room. It needs Linux and Node.js.
package rooms

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/bench/stock"
)

// bench is what the parts share.
type bench struct {
	*report.Report
	dir    string
	binary stock.Binary
	// window is how long each server is measured, after it has warmed up.
	window time.Duration
	// lagged says who did not keep up. It fails the run, but only after the figures are shown.
	lagged  error
	lagging sync.Mutex
}

var parts = []struct {
	name string
	run  func(*bench, context.Context) error
}{{"players", (*bench).players}, {"resume", (*bench).resume}, {"patch", (*bench).patch}, {"matches", (*bench).matches}, {"big", (*bench).big}}

// Run is the benchmark. ROOMS_PART=players, resume, patch, matches or big runs that part alone, and
// ROOMS_WINDOW=4s shortens each measurement. BENCH_PROFILE=PREFIX saves CPU profiles of Skirmish.
func Run(r *report.Report) (err error) {
	b := &bench{Report: r}
	if b.window, err = time.ParseDuration(cmp.Or(os.Getenv("ROOMS_WINDOW"), "12s")); err != nil || b.window < 2*time.Second {
		return fmt.Errorf("ROOMS_WINDOW is %q; it must be a duration of 2s or more", os.Getenv("ROOMS_WINDOW"))
	}
	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	only := os.Getenv("ROOMS_PART")
	if only != "" && !slices.Contains(names, only) {
		return fmt.Errorf("ROOMS_PART is %q; it must be one of %s", only, strings.Join(names, ", "))
	}
	if b.dir, err = os.MkdirTemp("", "skirmish-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.binary, err = stock.BuildMain(b.dir, "./rooms/server"); err != nil {
		return err
	}
	if err := installColyseus(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute+30*b.window)
	defer cancel()
	for _, part := range parts {
		if only != "" && only != part.name {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", part.name)
		if err := part.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return b.lagged
}

// configure writes a configuration with one queue of two teams, in which anyone fits anyone.
func (b *bench) configure(name, game string, seats int) (base string, _ error) {
	const queue = "queues: [{name: q, game: %s, team_size: %d, window: {initial: 2000, max: 2000}}]"
	base = filepath.Join(b.dir, name)
	return base, os.WriteFile(base+".yaml", fmt.Appendf(nil, queue, game, seats/2), 0o600)
}

// cluster is a lobby and a node, each in a process of its own.
type cluster struct{ lobby, node *stock.Process }

func (b *bench) startCluster(ctx context.Context, name, game string, seats int, resume bool) (c cluster, _ error) {
	base, err := b.configure(name, game, seats)
	if err != nil {
		return c, err
	}
	if c.lobby, err = b.binary.Serve(ctx, base+".log", "lobby", "--config", base+".yaml", "--db", base+".db"); err != nil {
		return c, err
	}
	if c.node, err = b.binary.Serve(ctx, base+".node.log", "node", "--lobby", c.lobby.Admin, "--id", "n", "--data", base, fmt.Sprint("--resume=", resume)); err != nil {
		c.lobby.Stop()
	}
	return c, err
}

func (c cluster) stop() {
	c.node.Stop()
	c.lobby.Stop()
}

// watch returns what lets one window pass, and profiles a process meanwhile if that was asked for.
func (b *bench) watch(p *stock.Process, name string) func() error {
	if prefix := os.Getenv("BENCH_PROFILE"); prefix != "" {
		return func() error { return p.Profile(prefix+name+".pprof", b.window) }
	}
	return b.wait
}

func (b *bench) wait() error {
	time.Sleep(b.window)
	return nil
}
