// Package lobby measures the stock binary's lobby over real HTTP, on SQLite and on PostgreSQL
// with every commit synced, beside what bare synced commits achieve on the same disk. It also
// measures the memory of waiting long polls, and leaderboards and match history among a million players.
package lobby

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

const (
	warmUp   = 2 * time.Second
	duration = 8 * time.Second
	// writesPerMatch are two tickets, the reservation, the attempt, the activation and the result.
	writesPerMatch = 6
)

var crowds = []int{20, 200, 1000}

// Run is the benchmark. With BENCH_PROFILE=FILE it also saves CPU profiles of the lobby under the largest crowd.
func Run(r *report.Report) error {
	dir, err := os.MkdirTemp("", "skirmish-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := stock.Build(dir)
	if err != nil {
		return err
	}
	all, stop, err := databases(dir)
	if err != nil {
		return err
	}
	defer stop()
	if err := matches(r, binary, dir, all); err != nil {
		return err
	}
	if err := polls(r, binary, dir, all[:min(2, len(all))]); err != nil {
		return err
	}
	return ranks(r, dir)
}

// matches takes SQLite first.
func matches(r *report.Report, binary stock.Binary, dir string, in []database) error {
	commits, err := bareCommits(filepath.Join(dir, "bare.db"))
	if err != nil {
		return err
	}
	baseline := commits / writesPerMatch

	rows := [][]string{{"store", "round trip", "players", "matches/s", "over SQLite", "p50", "p99", "lobby CPU a match", "commits a match"}}
	onSQLite := map[int]float64{}
	for i, d := range in {
		trip, err := d.roundTrip()
		if err != nil {
			return err
		}
		var m measured
		for _, players := range crowds {
			fmt.Fprintf(os.Stderr, "%d players, %s\n", players, d.name)
			if m, err = measure(binary, dir, d, players); err != nil {
				return fmt.Errorf("%d players on %s: %w", players, d.name, err)
			}
			if i == 0 {
				onSQLite[players] = m.perSecond
			} else {
				r.Figure(fmt.Sprintf("%smatches_vs_sqlite_%d_players", d.prefix, players), m.perSecond/onSQLite[players])
			}
			rows = append(rows, []string{
				d.name, fmt.Sprintf("%.2f ms", trip), fmt.Sprint(players), fmt.Sprintf("%.0f", m.perSecond), fmt.Sprintf("%.2f", m.perSecond/onSQLite[players]),
				fmt.Sprintf("%.0f ms", m.p50), fmt.Sprintf("%.0f ms", m.p99), fmt.Sprintf("%.2f ms", m.cpu), fmt.Sprintf("%.2f", m.commits),
			})
			r.Figure(fmt.Sprintf("%sp50_ms_%d_players", d.prefix, players), m.p50)
			r.Figure(fmt.Sprintf("%sp99_ms_%d_players", d.prefix, players), m.p99)
		}
		r.Figure(d.prefix+"matches_per_second", m.perSecond)
		r.Figure(d.prefix+"cpu_ms_per_match", m.cpu)
	}
	best := onSQLite[slices.Max(crowds)]
	r.Table("Durable 1v1 matches, and the time from enqueue to matched", rows...)
	r.Table("Baseline: one row a commit on SQLite, no HTTP",
		[]string{"commits/s", fmt.Sprintf("matches/s at %d commits each", writesPerMatch), "the largest crowd over it"},
		[]string{fmt.Sprintf("%.0f", commits), fmt.Sprintf("%.0f", baseline), fmt.Sprintf("%.2f", best/baseline)})
	r.Figure("matches_vs_bare_commits", best/baseline)
	return nil
}

type measured struct {
	perSecond, commits float64
	p50, p99, cpu      float64 // milliseconds
}

func measure(binary stock.Binary, dir string, d database, players int) (measured, error) {
	ctx, stop := context.WithTimeout(context.Background(), 10*duration)
	defer stop()
	server, err := startLobby(ctx, binary, dir, d)
	if err != nil {
		return measured{}, err
	}
	defer server.stop()
	crowd, err := startCrowd(ctx, server, players)
	if err != nil {
		return measured{}, err
	}
	time.Sleep(warmUp)

	const cpu, commits, finished = "process_cpu_seconds_total", "skirmish_lobby_commit_seconds_count", `skirmish_lobby_results_total{outcome="finished"}`
	before, beforeErr := server.Metrics(cpu, commits, finished)
	start := time.Now()
	crowd.takeWaits()
	profile := os.Getenv("BENCH_PROFILE")
	if profile != "" {
		profile = filepath.Join(filepath.Dir(profile), d.prefix+filepath.Base(profile))
	}
	profileErr := server.profileOrWait(profile, duration)
	waits := crowd.takeWaits()
	after, afterErr := server.Metrics(cpu, commits, finished)
	elapsed := time.Since(start)
	if err := errors.Join(beforeErr, profileErr, afterErr, crowd.stop()); err != nil {
		return measured{}, err
	}
	matches := after[finished] - before[finished]
	if matches == 0 || len(waits) == 0 {
		return measured{}, errors.New("no match finished")
	}
	slices.Sort(waits)
	return measured{
		perSecond: matches / elapsed.Seconds(),
		commits:   (after[commits] - before[commits]) / matches,
		cpu:       (after[cpu] - before[cpu]) / matches * 1000,
		p50:       waits[len(waits)/2].Seconds() * 1000,
		p99:       waits[len(waits)*99/100].Seconds() * 1000,
	}, nil
}

// bareCommits returns how many synced one-row transactions a second SQLite manages with the lobby's settings.
func bareCommits(path string) (float64, error) {
	db, err := sqlite.Open(path)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.Writer.Exec(`CREATE TABLE bare (n INTEGER PRIMARY KEY)`)
	start, n := time.Now(), 0
	for ; err == nil && time.Since(start) < warmUp; n++ {
		err = db.Writer.Exec(`INSERT INTO bare VALUES ($1)`, n)
	}
	return float64(n) / time.Since(start).Seconds(), err
}
