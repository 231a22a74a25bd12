package badlink_test

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
)

const ms = time.Millisecond

func ExampleLink() {
	link := badlink.NewLink(badlink.Profile{Latency: 30 * ms, Rate: 10_000, Queue: 150 * ms}, 1)
	for range 3 {
		fmt.Println(link.Send(0, 1000-badlink.Overhead))
	}
	// Output:
	// [130ms]
	// [230ms]
	// []
}

func TestLinkKeepsToItsProfile(t *testing.T) {
	const n = 100_000
	for burst, wantRun := range map[time.Duration]float64{0: 1.1, 50 * ms: 50} {
		link := badlink.NewLink(badlink.Profile{Latency: 30 * ms, Jitter: 5 * ms, Loss: 0.1, Burst: burst, Duplicate: 0.05}, 1)
		var lost, runs, twice float64
		least, most, wasLost := time.Hour, time.Duration(0), false
		for now := time.Duration(0); now < n*ms; now += ms {
			arrivals := link.Send(now, 100)
			if len(arrivals) == 0 {
				if lost++; !wasLost {
					runs++
				}
			} else {
				twice += float64(len(arrivals) - 1)
				least, most = min(least, arrivals[0]-now), max(most, arrivals[0]-now)
			}
			wasLost = len(arrivals) == 0
		}
		near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.15 }
		if !near(lost/n, 0.1) || !near(lost/runs, wantRun) || !near(twice/(n-lost), 0.05) || least.Round(ms) != 25*ms || most.Round(ms) != 35*ms {
			t.Errorf("burst %v: %v lost in %v runs, %v twice, delays from %v to %v", burst, lost, runs, twice, least, most)
		}
	}
}

func TestConnDelaysBothWaysAndRebinds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network badlink.Network
		listen := func(address string) net.PacketConn {
			socket, err := network.Listen(address)
			if err != nil {
				t.Fatal(err)
			}
			return socket
		}
		server := listen("192.0.2.1:1")
		client := badlink.Wrap(listen("192.0.2.2:1"), badlink.Profile{Latency: 30 * ms}, 1)
		if _, err := network.Listen("192.0.2.1:1"); err == nil {
			t.Error("an address was given out twice")
		}
		buf := make([]byte, 10)
		ping := func(wantFrom string) {
			start := time.Now()
			_, _ = client.WriteTo([]byte("ping"), server.LocalAddr())
			n, from, _ := server.ReadFrom(buf)
			_, _ = server.WriteTo(buf[:n], from)
			if n, _, _ = client.ReadFrom(buf); string(buf[:n]) != "ping" || from.String() != wantFrom || time.Since(start) != 60*ms {
				t.Errorf("%q from %v after %v", buf[:n], from, time.Since(start))
			}
		}
		ping("192.0.2.2:1")
		if err := client.Rebind(listen("192.0.2.3:2")); err != nil {
			t.Fatal(err)
		}
		ping("192.0.2.3:2")
		if got := client.Traffic(); got != (badlink.Traffic{Datagrams: 4, Bytes: 4 * (4 + badlink.Overhead)}) {
			t.Errorf("traffic %+v", got)
		}

		_ = client.SetDeadline(time.Now().Add(time.Second))
		if _, _, err := client.ReadFrom(buf); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("past the deadline: %v", err)
		}
		_, _ = client.WriteTo([]byte("bye"), server.LocalAddr())
		_ = client.Close()
		if _, _, err := client.ReadFrom(buf); !errors.Is(err, net.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
		if n, _, _ := server.ReadFrom(buf); string(buf[:n]) != "bye" {
			t.Errorf("the last datagram was %q", buf[:n])
		}
	})
}

func TestALinkWithoutNewLinkHasTheSeedZero(t *testing.T) {
	profile := badlink.Profile{Loss: 0.5, Jitter: time.Second}
	bare, seeded := badlink.Link{Profile: profile}, badlink.NewLink(profile, 0)
	for i := range 20 {
		if got, want := bare.Send(0, 1), seeded.Send(0, 1); !slices.Equal(got, want) {
			t.Fatalf("datagram %d arrives at %v, want %v", i, got, want)
		}
	}
}
