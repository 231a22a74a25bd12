// Package lobby measures the stock binary's lobby over real HTTP, on SQLite with
// every commit synced, beside what bare synced commits achieve on the same disk. It also
// measures leaderboards and match history among a million players.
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

// Run is the benchmark. With BENCH_PROFILE=FILE it also saves a CPU profile of the lobby under the largest crowd.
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
	commits, err := bareCommits(filepath.Join(dir, "bare.db"))
	if err != nil {
		return err
	}
	baseline := commits / writesPerMatch

	rows := [][]string{{"players", "matches/s", "over baseline", "p50", "p99", "lobby CPU a match", "commits a match"}}
	var m measured
	for _, players := range []int{20, 200, 1000} {
		fmt.Fprintf(os.Stderr, "%d players\n", players)
		if m, err = measure(binary, dir, players); err != nil {
			return fmt.Errorf("%d players: %w", players, err)
		}
		rows = append(rows, []string{
			fmt.Sprint(players), fmt.Sprintf("%.0f", m.perSecond), fmt.Sprintf("%.2f", m.perSecond/baseline),
			fmt.Sprintf("%.0f ms", m.p50), fmt.Sprintf("%.0f ms", m.p99), fmt.Sprintf("%.2f ms", m.cpu), fmt.Sprintf("%.2f", m.commits),
		})
		r.Figure(fmt.Sprintf("p50_ms_%d_players", players), m.p50)
		r.Figure(fmt.Sprintf("p99_ms_%d_players", players), m.p99)
	}
	r.Table("Durable 1v1 matches, and the time from enqueue to matched", rows...)
	r.Table("Baseline: one row a commit, no HTTP",
		[]string{"commits/s", fmt.Sprintf("matches/s at %d commits each", writesPerMatch)},
		[]string{fmt.Sprintf("%.0f", commits), fmt.Sprintf("%.0f", baseline)})
	r.Figure("matches_per_second", m.perSecond)
	r.Figure("matches_vs_bare_commits", m.perSecond/baseline)
	r.Figure("cpu_ms_per_match", m.cpu)
	return ranks(r, dir)
}

type measured struct {
	perSecond, commits float64
	p50, p99, cpu      float64 // milliseconds
}

func measure(binary stock.Binary, dir string, players int) (measured, error) {
	ctx, stop := context.WithTimeout(context.Background(), 10*duration)
	defer stop()
	server, err := startLobby(ctx, binary, filepath.Join(dir, fmt.Sprint(players)))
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
	profileErr := server.profileOrWait(os.Getenv("BENCH_PROFILE"), duration)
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
