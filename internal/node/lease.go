package node

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// remindEvery is how often a fault that goes on is logged again.
	remindEvery = 30 * time.Second
	// reachedWithin is how many leases may come before a lobby's first call is overdue.
	reachedWithin = 5
)

// keepLease sends heartbeats until ctx ends, whatever the lobby says.
func (n *Node) keepLease(ctx context.Context) {
	complaint, complainedAt := "starting", time.Now()
	for leases := 0; ; {
		sent := time.Now()
		err := n.beat(ctx)
		if err == nil {
			if leases++; leases == reachedWithin && !n.reached.Load() {
				n.log.Error("no lobby has called this node, so it gets no rooms: check --admin-url, and the lobby's log")
			}
		}
		switch {
		case ctx.Err() != nil:
			return
		case err == nil && complaint != "":
			n.log.Info("the lobby accepts this node", "lobby", n.lobby.urls.Current())
			complaint = ""
		case err != nil && (diagnose(err) != complaint || time.Since(complainedAt) > remindEvery):
			complaint, complainedAt = diagnose(err), time.Now()
			n.log.Error(complaint, "lobby", n.lobby.urls.Current(), "error", err)
		}
		if !n.awaitBeat(ctx, sent) {
			return
		}
	}
}

func (n *Node) beat(ctx context.Context) error {
	n.mu.Lock()
	beat, timeout := n.admission.Heartbeat(), n.admission.BeatTimeout()
	n.mu.Unlock()

	sent := time.Now()
	lease, err := n.lobby.heartbeat(ctx, timeout, beat.Body)

	n.mu.Lock()
	defer n.mu.Unlock()
	if err != nil {
		n.admission.BeatFailed(beat)
		n.metrics.failedBeats.Inc()
		return err
	}
	n.countsUntil = sent.Add(time.Duration(lease.LeaseMS) * time.Millisecond)
	effects := n.admission.Leased(n.now(), beat, lease)
	n.noteDrain()
	for _, id := range effects.Close {
		n.rooms[id].abandon(noLongerCounts)
	}
	n.endRooms(effects.Reports...)
	return nil
}

func (n *Node) awaitBeat(ctx context.Context, last time.Time) (due bool) {
	for {
		n.mu.Lock()
		interval := n.admission.NextBeat()
		n.mu.Unlock()
		select {
		case <-time.After(interval - time.Since(last)):
			return true
		case <-n.beatSooner:
		case <-ctx.Done():
			return false
		}
	}
}

// diagnose tells the operator what a failed heartbeat means.
func diagnose(err error) string {
	switch status, code := answerOf(err); {
	case status == http.StatusUnauthorized:
		return "the lobby refuses this node's secret: SKIRMISH_NODE_SECRET must be the same on both; retrying"
	case code == protocol.CodeNodeIDTaken:
		return "another node holds this id: give each node its own, or wait for the other's lease to end; retrying"
	case code == protocol.CodeTLSRequired || errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError)):
		return "the lobby's URL must begin with https:// if its admin listener has a certificate, and with http:// if not; retrying"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "the lobby's certificate is refused: it must name the host in --lobby, and a private authority needs --tls-ca; retrying"
	case status == http.StatusNotFound:
		return "the lobby has no node routes at this URL: use its admin listener, not the players'; retrying"
	}
	return "the heartbeat failed; running matches play on; retrying"
}
