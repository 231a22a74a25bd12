package node

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
)

func TestAReplayNeverHoldsUpItsResultAndOutlivesARestart(t *testing.T) {
	r := start(t)
	fake := r.fake
	fake.with(func() {
		fake.uploads = func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			if request.URL.Path == "/v1/rooms/hung/replay" {
				<-request.Context().Done()
			}
			w.WriteHeader(http.StatusConflict) // with no code, as from a proxy
		}
	})
	for _, room := range []string{"hung", "stale"} {
		players := r.match(room, 0, 1)
		players[0].send(wire.Input{Data: []byte("move")}).awaitEvent(wire.EventInput)
		players[0].send(wire.Leave{})
		equal(t, fake.result(t, room).Outcome, protocol.Finished)
	}
	fake.await(t, "both replays to be on disk", func() bool { return r.metric("replays_waiting") == 2 })
	r.die() // spares the test the shutdown's grace
	r.stop()
	folder := filepath.Join(r.options.DataDir, replayFolder)
	equal(t, os.WriteFile(filepath.Join(folder, "0000000000000000009.replay"), []byte("SKIRM"), 0o600), nil)

	var got *replay.Replay
	var query string
	fake.with(func() {
		fake.uploads = func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/v1/rooms/hung/replay" {
				httpd.Refuse(w, http.StatusConflict, protocol.CodeStaleAllocation, "no")
				return
			}
			file, _ := io.ReadAll(request.Body)
			fake.with(func() { got, _ = replay.Decode(file); query = request.URL.RawQuery })
		}
	})
	again := prepare(t, fake, func(o *Options) { o.DataDir = r.options.DataDir }).run()
	fake.await(t, "the folder to be empty", func() bool {
		left, _ := os.ReadDir(folder)
		return len(left) == 0
	})
	equal(t, []any{query, got.Start.Seed, got.End.Ranks, again.metric("replays_lost_total")}, []any{"allocation_id=a-hung", uint64(42), []int{2, 1}, 1.0})
}
