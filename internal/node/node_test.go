package node

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestTheLobbysRoutes(t *testing.T) {
	r := start(t, func(o *Options) { o.MaxRooms = 1 })
	r.allocate("r", 0, 1)
	r.allocate("r", 0, 1)
	r.expectAdmin("GET", "/v1/capacity", nil, 200, `"active_rooms":1,"max_rooms":1`)
	r.expectAdmin("GET", "/v1/capacity", nil, 200, `"logic_versions":[]`)
	r.expectAdmin("PUT", "/v1/allocations/b", r.creation("other", 0, 1), 409, `"full"`)
	r.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, `"created","websocket"`)
	waiting := r.join("r", 0, 0)
	await[wire.Welcome](waiting)
	r.expectAdmin("DELETE", "/v1/allocations/a-r", nil, 204, "")
	equal(t, await[wire.End](waiting).Outcome, wire.Void)
	r.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, `"absent"`)
	r.expectAdmin("PUT", "/v1/allocations/a-r", r.creation("r", 0, 1), 409, `"fenced"`)
	r.expectAdmin("GET", "/v1/other", nil, 404, `"not_found"`)

	for handler, want := range map[*http.Handler]int{new(r.AdminHandler()): 401, new(r.PlayerHandler()): 404} {
		response := httptest.NewRecorder()
		(*handler).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/v1/capacity", nil))
		equal(t, response.Code, want)
	}
}

func TestABadCreateIsNamed(t *testing.T) {
	r := start(t)
	r.expectAdmin("PUT", "/v1/allocations/a", "{", 422, "unexpected end")
	r.expectAdmin("PUT", "/v1/allocations/a", strings.Repeat(" ", maxCreateBytes+1), 413, fmt.Sprint(maxCreateBytes))
	r.expectAdmin("DELETE", "/v1/allocations/"+strings.Repeat("a", 129), nil, 422, "129 bytes")
	for want, spoil := range map[string]func(*protocol.Create){
		"room_id has 0 bytes":     func(c *protocol.Create) { c.RoomID = "" },
		"number of seats is 0":    func(c *protocol.Create) { c.Seats = nil },
		"seat 1: key has 0 bytes": func(c *protocol.Create) { c.Seats[1].Key = "" },
		"seat 0: team is -1":      func(c *protocol.Create) { c.Seats[0].Team = -1 },
		"team 1 has no seat":      func(c *protocol.Create) { c.Seats[1].Team = 2 },
		"an earlier seat":         func(c *protocol.Create) { c.Seats[2].PlayerID = "p0" },
	} {
		create := r.creation("r", 0, 1, 2)
		spoil(&create)
		r.expectAdmin("PUT", "/v1/allocations/a", create, 422, want)
	}
}

func TestNoShowsAreReportedAndTheOthersTold(t *testing.T) {
	r := start(t, func(o *Options) { o.JoinTimeout = 100 * time.Millisecond })
	r.allocate("r", 0, 1)
	waiting := r.join("r", 1, 0)
	await[wire.Welcome](waiting)
	r.fake.with(func() { r.fake.activate = true })
	end := await[wire.End](waiting)
	equal(t, []any{end.Outcome, end.Seats}, []any{wire.NoShow, []int{0}})
	equal(t, r.fake.result(t, "r").Absent, []string{"p0"})
}

func TestADroppedRoomClosesWithNoResult(t *testing.T) {
	r := start(t)
	players := r.match("r", 0, 1)
	r.fake.with(func() { r.fake.drop = []string{"a-r"} })
	for _, p := range players {
		equal(t, await[wire.End](p).Outcome, wire.Void)
	}
	r.stop()
	equal(t, len(r.fake.results), 0)
}

func TestAResultOutlivesALobbyOutageAndTheNode(t *testing.T) {
	first := start(t)
	fake := first.fake
	players := first.match("r", 0, 1)
	fake.await(t, "a lease", first.Ready)
	var instance string
	fake.with(func() { instance, fake.refusal = fake.beat.Instance, &protocol.Problem{Status: 409} })
	fake.await(t, "the lease to end", func() bool { return !first.Ready() })
	players[0].send(wire.Leave{})
	equal(t, await[wire.End](players[1]).Ranks, []int{2, 1})
	fake.await(t, "retries", func() bool { return fake.refused >= 2 })
	equal(t, first.metric("outbox_depth"), 1.0)

	// The players have been told, so a copy of the folder is what a crash now would leave.
	dir := t.TempDir()
	equal(t, os.CopyFS(dir, os.DirFS(first.options.DataDir)), nil)
	first.die()
	first.stop()
	second := prepare(t, fake, func(o *Options) { o.DataDir = dir })
	second.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, `"created"`)
	second.run()
	fake.await(t, "a heartbeat of the second start", func() bool { return fake.beat.Starts == 2 })
	fake.with(func() {
		equal(t, []any{fake.beat.Instance, fake.beat.Allocations}, []any{instance, []string{"a-r"}})
		fake.refusal = nil
	})
	equal(t, fake.result(t, "r").Forfeited, []string{"p0"})
	second.stop()
	third := prepare(t, fake, func(o *Options) { o.DataDir = dir })
	equal(t, len(third.inherited), 0)
	equal(t, third.Close(), nil)
}

func TestAResultIsDeliveredWhenTheDiskFails(t *testing.T) {
	t.Parallel()
	r := prepare(t, newFakeLobby(t))
	obstacle := filepath.Join(r.options.DataDir, outboxFile+".new")
	equal(t, os.Mkdir(obstacle, 0o700), nil)
	r.run().match("r", 0, 1)[1].send(wire.Leave{})
	equal(t, r.fake.result(t, "r").Ranks, []int{1, 2})
	equal(t, r.logs.has("only in memory"), true)
	equal(t, os.Remove(obstacle), nil)
}

func TestStoppingVoidsRunningRooms(t *testing.T) {
	r := start(t)
	players := r.match("r", 0, 1)
	go r.stop()
	for _, p := range players {
		equal(t, await[wire.End](p), wire.End{Outcome: wire.Void, Reason: "the node shut down"})
		_ = p.CloseNow()
	}
	equal(t, r.fake.result(t, "r").Outcome, protocol.Void)
	r.stop()
	r.expectAdmin("PUT", "/v1/allocations/b", r.creation("late", 0, 1), 409, `"draining"`)
	equal(t, r.Ready(), false)
}

func TestARefusedNodeSaysWhyAndKeepsTrying(t *testing.T) {
	r := start(t)
	r.fake.await(t, "a complaint", func() bool { return r.logs.has("check --admin-url") })
	equal(t, r.Ready(), false)
	r.expectAdmin("GET", "/v1/capacity", nil, 200, "stamp")
	for hint, refusal := range map[string]*protocol.Problem{
		"SKIRMISH_NODE_SECRET": {Status: 401},
		"another node holds":   {Status: 409, Code: protocol.CodeNodeIDTaken},
	} {
		r.fake.with(func() { r.fake.refusal = refusal })
		r.fake.await(t, hint, func() bool { return r.logs.has(hint) && !r.Ready() })
	}
	r.fake.with(func() { r.fake.refusal = nil })
	r.fake.await(t, "a lease", r.Ready)
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	running := start(t)
	damaged := t.TempDir()
	equal(t, os.WriteFile(filepath.Join(damaged, identityFile), []byte("{"), 0o600), nil)
	for want, spoil := range map[string]func(*Options){
		"in use by another node":   func(*Options) {},
		"node.json is damaged":     func(o *Options) { o.DataDir = damaged },
		`lobby's URL is "lobby:1"`: func(o *Options) { o.LobbyURL = "lobby:1" },
		"room limit is -1":         func(o *Options) { o.MaxRooms = -1 },
		"no game":                  func(o *Options) { o.Games = nil },
	} {
		options := running.options
		spoil(&options)
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}
