package lockstep

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/rudp/badlink"
)

const trials = 3

// link is the network of the player who rejoins. The latency is each way.
type link struct {
	name      string
	transport client.Transport
	latency   time.Duration
	loss      float64
}

// times are in milliseconds.
type times struct{ fromStart, fromSnapshot, longestGap float64 }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// rejoins has seat 0 come back again and again, while seat 1 plays on.
func rejoins(l link) (t times, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	h, err := newHost()
	if err != nil {
		return t, err
	}
	defer h.close()
	other, err := h.resume(ctx, 1, client.Options{})
	if err != nil {
		return t, err
	}
	gaps := make(chan time.Duration)
	go func() {
		var longest time.Duration
		last := time.Now()
		for range other.Frames(ctx) {
			longest, last = max(longest, time.Since(last)), time.Now()
		}
		gaps <- longest
	}()

	median := func(fromStart bool) float64 {
		var took []float64
		for trial := range uint64(trials) {
			d, trialErr := rejoin(ctx, h, l.options(fromStart, trial))
			took, err = append(took, milliseconds(d)), errors.Join(err, trialErr)
		}
		slices.Sort(took)
		return took[trials/2]
	}
	t.fromStart, t.fromSnapshot = median(true), median(false)
	other.Close()
	t.longestGap = milliseconds(<-gaps)
	return t, err
}

func (l link) options(fromStart bool, seed uint64) client.Options {
	options := client.Options{Transport: l.transport, FromFirstFrame: fromStart}
	if l.latency > 0 {
		options.ListenUDP = func() (net.PacketConn, error) {
			socket, err := net.ListenPacket("udp", "127.0.0.1:0")
			if err != nil {
				return nil, err
			}
			return badlink.Wrap(socket, badlink.Profile{Latency: l.latency, Loss: l.loss}, seed), nil
		}
	}
	return options
}

// rejoin times a new client from nothing until it draws the game within half a second of the node's.
func rejoin(ctx context.Context, h *host, options client.Options) (time.Duration, error) {
	began := time.Now()
	room, err := h.resume(ctx, 0, options)
	if err != nil {
		return 0, err
	}
	defer room.Close()
	session, err := client.NewSession[*endless, tanks.Input](room, endlessTanks, client.SessionOptions{})
	if err != nil {
		return 0, err
	}
	for view := range session.Views(ctx, time.Second/60) {
		if int64(view.Frame) >= h.frames.Load()-frameRate/2 {
			return time.Since(began), nil
		}
	}
	return 0, errors.New("the player never caught up")
}
