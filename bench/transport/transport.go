// Package transport measures rudp beside kcp-go and quic-go: latency and bytes over
// a bad link, and a server's CPU and memory on real sockets.
package transport

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/rudp/badlink"
)

const (
	defaultConns    = 100
	defaultMessages = 50_000
	// cappedRate is a third above the 3,720 bytes a second that the game needs over rudp with no repeats.
	cappedRate = 5000
	// The CPU of rudp and of plain UDP is measured in turns, since the machine's speed drifts.
	echoRounds = 3
	echoTicks  = 75
)

var mobile = badlink.Profile{Latency: 30 * time.Millisecond, Jitter: 5 * time.Millisecond}

var (
	everyone  = []string{ours, kcpFast, kcpDup, quicGo}
	bothModes = []string{ours, oursPlain}
	scenarios = []struct {
		name       string
		loss       float64
		burst      time.Duration
		rate       int
		contenders []string
	}{
		{name: "clean", contenders: everyone},
		{name: "loss5", loss: 0.05, contenders: everyone},
		{name: "loss10", loss: 0.1, contenders: everyone},
		{name: "loss20", loss: 0.2, contenders: everyone},
		{name: "burst10", loss: 0.1, burst: 50 * time.Millisecond, contenders: everyone},
		{name: "capped", rate: cappedRate, contenders: bothModes},
		{name: "capped_loss5", loss: 0.05, rate: cappedRate, contenders: bothModes},
	}
)

// ratios are ours over a peer's. Those without a target are published all the same.
var ratios = []struct {
	name, figure, peer string
	atMost             float64
}{
	{"p99_loss10_vs_kcp", "p99/loss10", kcpFast, 0.40},
	{"p99_loss10_vs_kcp_dup", "p99/loss10", kcpDup, 0.80},
	{"bytes_loss10_vs_kcp_dup", "bytes/loss10", kcpDup, 1.0},
	{"p99_loss10_vs_quic", "p99/loss10", quicGo, 0.40},
	{"p99_loss20_vs_kcp", "p99/loss20", kcpFast, 0.40},
	{"bytes_clean_vs_kcp", "bytes/clean", kcpFast, 0.80},
	{"cpu_vs_plain_udp", "cpu/echo", plainUDP, 1.5},
	{"memory_vs_kcp", "heap/echo", kcpFast, 0.30},
	{"p99_loss5_vs_kcp_dup", "p99/loss5", kcpDup, 0},
	{"bytes_loss10_vs_kcp", "bytes/loss10", kcpFast, 0},
	{"p99_burst10_vs_kcp_dup", "p99/burst10", kcpDup, 0},
	{"p99_burst10_vs_quic", "p99/burst10", quicGo, 0},
	{"p99_capped_vs_no_redundancy", "p99/capped", oursPlain, 0},
	{"p99_capped_loss5_vs_no_redundancy", "p99/capped_loss5", oursPlain, 0},
}

// run is one run of the benchmark.
type run struct {
	report          *report.Report
	only            *regexp.Regexp
	conns, messages int
	figures         map[string]float64 // by figure/scenario/contender
}

// Run measures the rows, named scenario/contender, that TRANSPORT_ROWS matches, or all of them.
// TRANSPORT_CONNS and TRANSPORT_MESSAGES change the size of the latency rows.
func Run(r *report.Report) error {
	if server := contenders[os.Getenv(serverVariable)]; server != nil {
		return serveEcho(server)
	}
	b := run{report: r, figures: map[string]float64{}}
	var err error
	if b.only, err = regexp.Compile(os.Getenv("TRANSPORT_ROWS")); err != nil {
		return fmt.Errorf("TRANSPORT_ROWS: %w", err)
	}
	if b.conns, err = count("TRANSPORT_CONNS", defaultConns); err != nil {
		return err
	}
	if b.messages, err = count("TRANSPORT_MESSAGES", defaultMessages); err != nil {
		return err
	}
	// The echo comes first, while no closed kcp-go session is left in its scheduler.
	if err := b.echoes(); err != nil {
		return err
	}
	if err := b.latencies(); err != nil {
		return err
	}
	if len(b.figures) == 0 {
		return fmt.Errorf("TRANSPORT_ROWS=%s matches no row, such as loss10/kcp or echo/udp", b.only)
	}
	b.compare()
	return nil
}

func count(variable string, fallback int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(fallback)))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s is %q, and must be a number above zero", variable, os.Getenv(variable))
	}
	return n, nil
}

// begin reports whether a row is wanted, and if so announces it.
func (b *run) begin(row string) bool {
	if !b.only.MatchString(row) {
		return false
	}
	fmt.Fprintln(os.Stderr, "transport: measuring", row)
	runtime.GC()
	return true
}

func (b *run) latencies() error {
	table := [][]string{{"link", "transport", "p50 ms", "p99 ms", "p99.9 ms", "bytes a message", "messages", "cores busy"}}
	for _, s := range scenarios {
		profile := mobile
		profile.Loss, profile.Burst, profile.Rate = s.loss, s.burst, s.rate
		for _, name := range s.contenders {
			row := s.name + "/" + name
			if !b.begin(row) {
				continue
			}
			l, err := measureLatency(contenders[name], profile, b.conns, b.messages)
			if err != nil {
				return fmt.Errorf("%s: %w", row, err)
			}
			b.figures["p99/"+row], b.figures["bytes/"+row] = l.p99, l.bytes
			table = append(table, []string{
				s.name, name, fixed(l.p50, 1), fixed(l.p99, 1), fixed(l.p999, 1), fixed(l.bytes, 0), strconv.Itoa(l.messages), fixed(l.cores, 2),
			})
		}
	}
	b.print(fmt.Sprintf("%d connections; both ends send 64 reliable bytes at 30 Hz over 30 ± 5 ms each way", b.conns), table)
	return nil
}

func (b *run) echoes() error {
	table := [][]string{{"transport", "server CPU, µs an echo", "live heap, bytes a connection"}}
	measure := func(name string, ticks int) error {
		if !b.begin("echo/" + name) {
			return nil
		}
		e, err := measureEcho(name, ticks)
		if err != nil {
			return fmt.Errorf("echo/%s: %w", name, err)
		}
		cpu, heap := "-", "-"
		if name != kcpFast { // it spins near its deadlines, so its CPU says little
			b.figures["cpu/echo/"+name] += e.micros / echoRounds
			cpu = fixed(e.micros, 2)
		}
		if name != plainUDP {
			b.figures["heap/echo/"+name] = e.heap
			heap = fixed(e.heap, 0)
		}
		table = append(table, []string{name, cpu, heap})
		return nil
	}
	for range echoRounds {
		if err := cmp.Or(measure(plainUDP, echoTicks), measure(ours, echoTicks)); err != nil {
			return err
		}
	}
	if err := measure(kcpFast, 1); err != nil {
		return err
	}
	b.print(fmt.Sprintf("An echo server with %d connections at 30 Hz, on loopback", echoConns), table)
	return nil
}

func (b *run) compare() {
	table := [][]string{{"name", "measured"}}
	for _, r := range ratios {
		mine, theirs := b.figures[r.figure+"/"+ours], b.figures[r.figure+"/"+r.peer]
		switch {
		case mine == 0 || theirs == 0: // a row was left out
		case r.atMost > 0:
			b.report.Ratio(r.name, mine, theirs, r.atMost)
		default:
			b.report.Figure(r.name, mine/theirs)
			table = append(table, []string{r.name, fixed(mine/theirs, 3)})
		}
	}
	b.print("Ratios with no target", table)
}

func (b *run) print(title string, table [][]string) {
	if len(table) > 1 {
		b.report.Table(title, table...)
	}
}

func fixed(v float64, decimals int) string { return strconv.FormatFloat(v, 'f', decimals, 64) }
