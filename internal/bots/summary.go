package bots

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Summary is what a run did.
type Summary struct {
	Players       int `json:"players"`
	RoomsFinished int `json:"rooms_finished"`
	RoomsVoid     int `json:"rooms_void"`
	// Resumes counts the times that a match was restored, at the same node or another, and played on.
	Resumes int `json:"resumes"`
	// Errors counts the times that a bot failed in a match, saw other frames than its room or was flagged.
	Errors int `json:"errors"`
	// FirstErrors describes up to ten of them.
	FirstErrors []string `json:"first_errors,omitempty"`
	// Retries counts the failed calls and dropped connections that clients got over.
	Retries int     `json:"retries"`
	Seconds float64 `json:"seconds"`
	// Waits is the time from asking for a match to its start.
	Waits Waits `json:"wait_ms"`
	// Transports counts the seats played, by the transport on which each ended.
	Transports Transports `json:"transports"`
	// RTT is the mean of those seats' round-trip times, in milliseconds.
	RTT float64 `json:"round_trip_ms"`
	// Rebinds counts the bots' moves to a new port.
	Rebinds int `json:"rebinds"`
	// Disconnects counts the connections that bots cut on purpose.
	Disconnects int `json:"disconnects"`
}

// Transports is a count for each transport.
type Transports struct {
	UDP       int `json:"udp"`
	WebSocket int `json:"websocket"`
}

// Waits is a distribution, in milliseconds.
type Waits struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

func newWaits(sorted []time.Duration, longest time.Duration) Waits {
	if len(sorted) == 0 {
		return Waits{}
	}
	percentile := func(p int) float64 { return milliseconds(sorted[(len(sorted)*p+99)/100-1]) }
	return Waits{P50: percentile(50), P90: percentile(90), P99: percentile(99), Max: milliseconds(longest)}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Print writes the summary for people.
func (s Summary) Print(w io.Writer) {
	var b strings.Builder
	fmt.Fprintf(&b, "players  %d, for %.1f s\n", s.Players, s.Seconds)
	fmt.Fprintf(&b, "rooms    %d finished, %d void\n", s.RoomsFinished, s.RoomsVoid)
	fmt.Fprintf(&b, "wait     p50 %.0f ms, p90 %.0f ms, p99 %.0f ms, max %.0f ms\n", s.Waits.P50, s.Waits.P90, s.Waits.P99, s.Waits.Max)
	fmt.Fprintf(&b, "seats    %d over udp, %d over websocket, mean round trip %.1f ms\n", s.Transports.UDP, s.Transports.WebSocket, s.RTT)
	if s.Resumes > 0 {
		fmt.Fprintf(&b, "resumes  %d\n", s.Resumes)
	}
	if s.Rebinds > 0 {
		fmt.Fprintf(&b, "rebinds  %d\n", s.Rebinds)
	}
	if s.Disconnects > 0 {
		fmt.Fprintf(&b, "cuts     %d forced disconnects\n", s.Disconnects)
	}
	fmt.Fprintf(&b, "retries  %d\n", s.Retries)
	fmt.Fprintf(&b, "errors   %d\n", s.Errors)
	for _, text := range s.FirstErrors {
		fmt.Fprintf(&b, "  %s\n", text)
	}
	_, _ = io.WriteString(w, b.String()) // there is nowhere else to say it
}
