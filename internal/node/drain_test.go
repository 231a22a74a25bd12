package node

import (
	"net/http"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func (r *rig) awaitPhase(phase protocol.Phase) {
	r.t.Helper()
	r.fake.await(r.t, "a heartbeat that says "+string(phase), func() bool { return r.fake.beat.Phase == phase })
}

func TestADrainWaitsForTheMatchItsResultAndItsReplay(t *testing.T) {
	r := start(t, func(o *Options) { o.DrainTimeout = time.Hour })
	results, replays, failed := http.StatusServiceUnavailable, http.StatusServiceUnavailable, 0
	r.fake.with(func() {
		r.fake.vet = func(string, protocol.Result) int { return results }
		r.fake.uploads = func(w http.ResponseWriter, _ *http.Request) {
			r.fake.with(func() { failed++; w.WriteHeader(replays) })
		}
	})
	players := r.match("r", 0, 1)
	r.Drain()
	r.awaitPhase(protocol.Draining)
	r.expectAdmin("PUT", "/v1/allocations/b", r.creation("late", 0, 1), 409, `"draining"`)
	players[0].send(wire.Input{Data: []byte("move")}).awaitEvent(wire.EventInput)
	players[0].send(wire.Leave{})
	for _, p := range players {
		await[wire.End](p)
		_ = p.CloseNow()
	}

	r.fake.await(t, "a failed delivery", func() bool { return r.logs.has("not delivered yet") })
	r.fake.with(func() { results = 0 })
	equal(t, r.fake.result(t, "r").Outcome, protocol.Finished)
	r.fake.with(func() { failed = 0 })
	r.fake.await(t, "another upload", func() bool { return failed > 0 })
	r.fake.with(func() { replays = http.StatusOK })
	r.fake.await(t, "the end of the drain", func() bool { return r.logs.has("msg=drained") })
	equal(t, r.metric("replays_waiting"), 0.0)
}

func TestADrainsDeadlineVoidsWhatCannotResume(t *testing.T) {
	r := start(t, func(o *Options) { o.DrainTimeout = 50 * time.Millisecond })
	players := r.match("r", 0, 1)
	r.Drain()
	for _, p := range players {
		equal(t, await[wire.End](p).Outcome, wire.Void)
		_ = p.CloseNow()
	}
	equal(t, r.fake.result(t, "r").Outcome, protocol.Void)
	r.awaitPhase(protocol.Stopped)
}

func TestANodeThatStopsWithAResultKeepsItsLease(t *testing.T) {
	r := start(t)
	r.fake.with(func() { r.fake.vet = func(string, protocol.Result) int { return http.StatusServiceUnavailable } })
	r.match("r", 0, 1)[0].send(wire.Leave{})
	r.fake.await(t, "a failed delivery", func() bool { return r.logs.has("not delivered yet") })
	r.die() // spares the test the shutdown's grace
	r.stop()
	equal(t, []any{r.fake.beat.Phase, r.logs.has("start again on the same data folder")}, []any{protocol.Serving, true})
}
