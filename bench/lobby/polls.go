package lobby

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	waitingPolls = 10_000
	// pollsAtOnce keeps new connections within the listener's backlog.
	pollsAtOnce = 250

	resident, openFiles = "process_resident_memory_bytes", "process_open_fds"
)

// polls measures the memory of a lobby in which many players wait, beside that of a server that only holds as many requests.
func polls(r *report.Report, binary stock.Binary, dir string, in []database) error {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	defer stop()
	rows := [][]string{{"server", "before", "with the polls", "a poll", "over baseline"}}
	var baseline float64
	add := func(name string, before, after float64) (each float64) {
		if each = (after - before) / waitingPolls; baseline == 0 {
			baseline = each
		}
		rows = append(rows, []string{
			name, fmt.Sprintf("%.0f MB", before/1e6), fmt.Sprintf("%.0f MB", after/1e6), fmt.Sprintf("%.1f kB", each/1e3), fmt.Sprintf("%.2f", each/baseline),
		})
		return each
	}
	before, after, err := pollHolder(ctx, filepath.Join(dir, "holder"))
	if err != nil {
		return fmt.Errorf("polls of net/http: %w", err)
	}
	add("net/http alone", before, after)
	for _, d := range in {
		fmt.Fprintf(os.Stderr, "%d polls, %s\n", waitingPolls, d.name)
		if before, after, err = pollLobby(ctx, binary, dir, d); err != nil {
			return fmt.Errorf("polls on %s: %w", d.name, err)
		}
		r.Figure(d.prefix+"mb_with_10k_polls", after/1e6)
		r.Figure(d.prefix+"poll_memory_vs_net_http", add("lobby on "+d.name, before, after)/baseline)
	}
	r.Table("Resident memory for 10,000 waiting long polls", rows...)
	return nil
}

func pollHolder(ctx context.Context, base string) (before, after float64, err error) {
	binary, err := stock.BuildMain(base, "./lobby/holder")
	if err != nil {
		return 0, 0, err
	}
	process, err := binary.Serve(ctx, base+".log", "holder")
	if err != nil {
		return 0, 0, err
	}
	s := newServer(process)
	defer s.stop()
	return s.hold(ctx, make([]string, waitingPolls), nil)
}

func pollLobby(ctx context.Context, binary stock.Binary, dir string, d database) (before, after float64, err error) {
	s, err := startLobby(ctx, binary, dir, d)
	if err != nil {
		return 0, 0, err
	}
	defer s.stop()
	tokens, err := s.login(ctx, waitingPolls)
	if err != nil {
		return 0, 0, err
	}
	return s.hold(ctx, tokens, func() error {
		_, err := s.call(ctx, http.MethodPut, s.Players+"/v1/me/ticket", tokens[0], protocol.Ticket{Queue: "q", HeroID: 1, LogicVersion: 1}, nil)
		return err
	})
}

// hold opens a poll for each new player, on a connection of its own. It fails if one ends early, or if wake ends none.
func (s *server) hold(ctx context.Context, tokens []string, wake func() error) (before, after float64, err error) {
	ctx, stop := context.WithTimeout(ctx, protocol.MaxWait)
	defer stop()
	s.client.CloseIdleConnections()
	time.Sleep(warmUp / 4)
	idle, err := s.Metrics(resident, openFiles)
	now, ended := idle, make(chan error, len(tokens))
	for opened := 0; err == nil && opened < len(tokens); {
		for _, token := range tokens[opened:][:pollsAtOnce] {
			go func() {
				_, err := s.call(ctx, http.MethodGet, fmt.Sprintf("%s/v1/me/status?since=1&wait=%s", s.Players, protocol.MaxWait), token, nil, nil)
				ended <- err
			}()
		}
		for opened += pollsAtOnce; err == nil && len(ended) == 0 && now[openFiles] < float64(opened); time.Sleep(20 * time.Millisecond) {
			now, err = s.Metrics(resident, openFiles)
		}
	}
	if time.Sleep(warmUp); err == nil {
		now, err = s.Metrics(resident)
	}
	if len(ended) > 0 {
		return 0, 0, errors.Join(fmt.Errorf("%d polls ended early", len(ended)), <-ended)
	}
	if err == nil && wake != nil {
		if err = wake(); err == nil {
			err = <-ended
		}
	}
	return idle[resident], now[resident], err
}
