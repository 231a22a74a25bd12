package node

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/node/journal"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

var roomKey = strings.Repeat("5a", 32)

// TestResuming runs its cases at once, whatever the number of cores, since they mostly wait for saves.
func TestResuming(t *testing.T) {
	t.Parallel()
	var cases sync.WaitGroup
	for name, test := range map[string]func(*testing.T){
		"a restarted node goes on from its journal without the lobby": aRestartedNodeGoesOnFromItsJournalWithoutTheLobby,
		"a journal that is behind or damaged gives way to the lobby":  aJournalThatIsBehindOrDamagedGivesWayToTheLobby,
		"a moved room never reports a no show":                        aMovedRoomNeverReportsANoShow,
		"a damaged checkpoint is void":                                aDamagedCheckpointIsVoid,
		"a stopping node loses no frame":                              aStoppingNodeLosesNoFrame,
		"a closed allocation does not come back":                      aClosedAllocationDoesNotComeBack,
		"a match plays on when the journals disk fails":               aMatchPlaysOnWhenTheJournalsDiskFails,
		"a room is not rebuilt for ever or with resuming off":         aRoomIsNotRebuiltForEverOrWithResumingOff,
		"a room is not rebuilt where its players cannot find it":      aRoomIsNotRebuiltWhereItsPlayersCannotFindIt,
		"a bad resume is named":                                       aBadResumeIsNamed,
		"the first formats are still read":                            theFirstFormatsAreStillRead,
		"leavers and joiners outlive the node":                        leaversAndJoinersOutliveTheNode,
	} {
		cases.Go(func() { t.Run(name, test) })
	}
	cases.Wait()
}

// vault is the fake lobby's checkpoint of its one room.
type vault struct {
	protocol.Checkpoint
	handedOver bool
	// fetch, if set, comes before each answer, and reports whether to give it.
	fetch func() bool
}

func (l *fakeLobby) serveCheckpoints(mux *http.ServeMux) {
	mux.HandleFunc("GET /v1/rooms/{id}/checkpoint", func(w http.ResponseWriter, _ *http.Request) {
		if l.vault.fetch != nil && !l.vault.fetch() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if !l.refuse(w) {
			answer(w, l.vault.Checkpoint)
		}
	})
	mux.HandleFunc("PUT /v1/checkpoints", func(w http.ResponseWriter, r *http.Request) {
		var updates protocol.Checkpoints
		if _ = json.NewDecoder(r.Body).Decode(&updates); !l.refuse(w) {
			answer(w, protocol.CheckpointAcks{Rooms: []protocol.CheckpointAck{l.vault.take(updates.Rooms[0])}})
		}
	})
}

func (v *vault) take(u protocol.CheckpointUpdate) protocol.CheckpointAck {
	if u.From <= len(v.Pieces) && (u.Epoch > v.Epoch || u.Epoch == v.Epoch && u.From+len(u.Pieces) >= len(v.Pieces)) {
		if v.Epoch, v.Pieces = u.Epoch, slices.Concat(v.Pieces[:u.From], u.Pieces); u.State != nil {
			v.State = u.State
		}
		if v.handedOver = u.Handover; u.Handover {
			return protocol.CheckpointAck{State: protocol.CheckpointStale}
		}
	}
	return protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: v.Epoch, Pieces: len(v.Pieces)}
}

func (l *fakeLobby) goDown() {
	l.with(func() { l.refusal = &protocol.Problem{Status: http.StatusServiceUnavailable} })
}

// savedMatch starts room r, with a key. adjust may be nil.
func (r *rig) savedMatch(adjust func(*protocol.Create), teams ...int) (players []*player, create protocol.Create) {
	create = r.creation("r", teams...)
	if create.RoomKey = roomKey; adjust != nil {
		adjust(&create)
	}
	r.expectAdmin("PUT", "/v1/allocations/a-r", create, 200, "ws://")
	for seat := range teams {
		players = append(players, r.join("r", seat, 0))
	}
	for _, p := range players {
		await[wire.Start](p)
	}
	return players, create
}

func (r *rig) journalDir() string { return filepath.Join(r.options.DataDir, journalFolder) }

// savesOnDisk returns how many saves of room r the journal has, or -1.
func (r *rig) savesOnDisk() int {
	if _, rooms, _ := journal.Open(r.journalDir()); len(rooms) == 1 {
		return len(rooms[0].Pieces) - 1
	}
	return -1
}

// awaitSaves waits until the journal has a save that is made from now on.
func (r *rig) awaitSaves() {
	r.t.Helper()
	equal(r.t, r.syncJournal(), nil)
	had := r.savesOnDisk()
	r.fake.await(r.t, "a save to reach the disk", func() bool { return r.savesOnDisk() > had })
}

// wreck returns the data folder as a SIGKILL would leave it now.
func (r *rig) wreck() string {
	dir := r.t.TempDir()
	equal(r.t, os.Mkdir(filepath.Join(dir, journalFolder), 0o700), nil)
	for _, name := range []string{identityFile, outboxFile, "journal/rooms", "journal/pieces-1", "journal/pieces-2"} {
		if content, err := os.ReadFile(filepath.Join(r.options.DataDir, name)); err == nil {
			equal(r.t, os.WriteFile(filepath.Join(dir, name), content, 0o600), nil)
		}
	}
	return dir
}

// successor prepares a node with a lobby of its own, which has what this one's has.
func (r *rig) successor(adjust ...func(*Options)) *rig {
	fake := newFakeLobby(r.t)
	r.fake.with(func() { fake.vault.Checkpoint = r.fake.vault.Checkpoint })
	return prepare(r.t, fake, append(adjust, func(o *Options) { o.Games = r.options.Games })...)
}

func in(dir string) func(*Options) { return func(o *Options) { o.DataDir = dir } }

func impatient(o *Options) { o.JoinTimeout = 300 * time.Millisecond }

func (r *rig) resume(create protocol.Create, resume protocol.Resume) {
	r.t.Helper()
	resume.Epoch = protocol.EpochsPerAttempt
	create.Stamp, create.Resume = r.creation("r").Stamp, &resume
	r.expectAdmin("PUT", "/v1/allocations/b-r", create, 200, "ws://")
}

func (r *rig) awaitNoJournal() {
	r.t.Helper()
	r.fake.await(r.t, "the journal to be deleted", func() bool {
		_, err := os.Stat(r.journalDir())
		return errors.Is(err, os.ErrNotExist)
	})
}

func aRestartedNodeGoesOnFromItsJournalWithoutTheLobby(t *testing.T) {
	first := prepare(t, newFakeLobby(t)).run()
	players, _ := first.savedMatch(nil, 0, 1)
	played := players[0].send(wire.Input{Data: []byte("move")}).awaitEvent(wire.EventInput)
	first.awaitSaves()

	second := first.successor(in(first.wreck()))
	second.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, "created")
	second.fake.goDown()
	second.run()
	ahead := second.joinUDP(wire.Join{Room: "r", Key: key("r", 0), Frames: 1e6}, loopbackUDP(t))
	equal(t, await[wire.Hold](ahead).Awaited, []int{1})
	fresh := second.join("r", 1, 0)
	welcome := await[wire.Welcome](ahead)
	equal(t, []any{welcome.Epoch, welcome.Inputs, await[wire.Frame](ahead).Number}, []any{uint32(1), uint32(1), welcome.Keep + 1})
	equal(t, fresh.awaitEvent(wire.EventInput), played)
	equal(t, second.metric("resumes_total", restarted), 1.0)

	await[wire.End](fresh.send(wire.Leave{}))
	second.fake.await(t, "the result to be refused", func() bool { return second.fake.refused > 0 })
	third := second.successor(in(second.wreck()))
	third.expectAdmin("GET", "/v1/capacity", nil, 200, `"active_rooms":0`)
	equal(t, third.run().fake.result(t, "r").Ranks, []int{1, 2})
	third.awaitNoJournal()
	second.die() // spares the test the shutdown's grace
}

func aJournalThatIsBehindOrDamagedGivesWayToTheLobby(t *testing.T) {
	first := prepare(t, newFakeLobby(t)).run()
	players, _ := first.savedMatch(nil, 0, 1)
	first.awaitSaves()
	behind, tampered := first.wreck(), first.wreck()
	j, rooms, _ := journal.Open(filepath.Join(tampered, journalFolder))
	equal(t, errors.Join(j.Put("a-r", len(rooms[0].Pieces), nil, []byte("not a state")), j.Close()), nil)
	players[0].send(wire.Input{}).awaitEvent(wire.EventInput)
	first.awaitSaves()
	equal(t, first.ship(t.Context()), nil)

	for _, dir := range []string{behind, tampered} {
		second, fetches := first.successor(in(dir)), 0
		second.fake.with(func() { second.fake.vault.fetch = func() bool { fetches++; return fetches > 1 } })
		second.run().join("r", 1, 0)
		equal(t, await[wire.Welcome](second.join("r", 0, 0)).Inputs, uint32(1))
	}
}

func aMovedRoomNeverReportsANoShow(t *testing.T) {
	first := prepare(t, newFakeLobby(t)).run()
	_, create := first.savedMatch(nil, 0, 1)
	first.awaitSaves()
	equal(t, first.ship(t.Context()), nil)

	second := first.successor(impatient).run()
	second.resume(create, protocol.Resume{})
	came := second.join("r", 0, 0)
	equal(t, await[wire.Hold](came), wire.Hold{Still: true, Awaited: []int{1}})
	second.fake.with(func() { second.fake.activate = true })
	result := second.fake.result(t, "r")
	equal(t, []any{result.Outcome, result.Ranks, result.Forfeited}, []any{protocol.Finished, []int{1, 2}, []string{"p1"}})
}

func aDamagedCheckpointIsVoid(t *testing.T) {
	r := prepare(t, newFakeLobby(t)).run()
	other, _ := checkpoint.NewKey(roomKey, "another room")
	chain, _ := other.NewLedger(0, false).Add(nil, nil)
	r.fake.with(func() { r.fake.vault.Pieces, r.fake.vault.State = chain.Pieces, chain.State })
	create := r.creation("r", 0, 1)
	create.RoomKey = roomKey
	r.resume(create, protocol.Resume{})
	result := r.fake.result(t, "r")
	equal(t, []any{result.Outcome, result.Damaged, strings.Contains(result.Reason, "piece 1 of 1"), r.metric("damaged_total")}, []any{protocol.Void, true, true, 1.0})
}

// lastFrame reads up to the Refusal that says that the match has moved.
func (p *player) lastFrame() (number uint32) {
	for {
		switch message, err := p.next(); m := message.(type) {
		case wire.Frame:
			number = m.Number
		case wire.Refusal:
			equal(p.t, m.Code, wire.Moved)
			_ = p.CloseNow()
			return number
		case nil, wire.End:
			p.t.Fatalf("the connection ended with %v, %v", m, err)
		}
	}
}

func aStoppingNodeLosesNoFrame(t *testing.T) {
	for name, taken := range map[string]bool{"the lobby takes the room": true, "the journal keeps it": false} {
		t.Run(name, func(t *testing.T) {
			first := prepare(t, newFakeLobby(t)).run()
			players, create := first.savedMatch(nil, 0, 1)
			players[0].send(wire.Input{}).awaitEvent(wire.EventInput)
			if taken {
				first.Drain()
			} else {
				first.fake.goDown()
				go first.stop()
			}
			frames := players[1].lastFrame()
			players[0].lastFrame()
			first.stop()
			equal(t, []any{first.fake.vault.handedOver, first.savesOnDisk() < 0, len(first.fake.results)}, []any{taken, taken, 0})

			second := first.successor(in(first.options.DataDir)).run()
			if taken {
				second.resume(create, protocol.Resume{})
			}
			second.join("r", 0, 0)
			welcome := await[wire.Welcome](second.join("r", 1, frames))
			equal(t, []uint32{welcome.Keep, welcome.Frames}, []uint32{frames, frames})
		})
	}
}

func aClosedAllocationDoesNotComeBack(t *testing.T) {
	r := prepare(t, newFakeLobby(t)).run()
	_, create := r.savedMatch(nil, 0, 1)
	r.awaitSaves()
	r.expectAdmin("DELETE", "/v1/allocations/a-r", nil, 204, "")
	equal(t, r.savesOnDisk(), -1)

	create.Seats[0].Key = key("c", 0)
	r.expectAdmin("PUT", "/v1/allocations/c-r", create, 200, "ws://")
	waiting := r.dial().send(wire.Join{Room: "r", Key: key("c", 0)})
	await[wire.Welcome](waiting)
	r.resume(create, protocol.Resume{})
	equal(t, await[wire.Refusal](waiting).Code, wire.Moved)
	r.expectAdmin("POST", "/v1/allocations/c-r/confirm", nil, 200, "absent")
	r.fake.with(func() { r.fake.drop = []string{"b-r"} })
	r.fake.await(t, "the room to be dropped", func() bool { return r.metric("rooms") == 0 })
	equal(t, r.syncJournal(), nil)
	r.awaitNoJournal()
}

func aMatchPlaysOnWhenTheJournalsDiskFails(t *testing.T) {
	r := prepare(t, newFakeLobby(t)).run()
	equal(t, os.MkdirAll(filepath.Join(r.journalDir(), "rooms.new"), 0o700), nil)
	players, _ := r.savedMatch(nil, 0, 1)
	r.fake.await(t, "the write to fail", func() bool { return r.logs.has("the journal cannot be written") })
	players[0].send(wire.Input{}).awaitEvent(wire.EventInput)
	equal(t, r.ship(t.Context()), nil)
	players[0].send(wire.Leave{})
	equal(t, r.fake.result(t, "r").Ranks, []int{2, 1})
	equal(t, []float64{r.metric("journal_failures_total"), min(1, r.metric("checkpoints_total"))}, []float64{1, 1})
}

func aRoomIsNotRebuiltForEverOrWithResumingOff(t *testing.T) {
	first := prepare(t, newFakeLobby(t)).run()
	_, create := first.savedMatch(nil, 0, 1)
	first.awaitSaves()
	dir := first.wreck()
	for restarts := 1; restarts <= maxRestarts+1; restarts++ {
		r := first.successor(in(dir))
		rooms, _ := r.counts()
		equal(t, rooms == 1, restarts <= maxRestarts)
		equal(t, r.Close(), nil)
	}

	off := first.successor(in(first.wreck()), func(o *Options) { o.NoResume = true }).run()
	off.expectAdmin("GET", "/v1/capacity", nil, 200, `"logic_versions":[]}`)
	off.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, "absent")
	create.Stamp, create.Resume = off.creation("r").Stamp, &protocol.Resume{}
	off.expectAdmin("PUT", "/v1/allocations/b-r", create, 409, "unsupported")
	off.awaitNoJournal()
}

func aRoomIsNotRebuiltWhereItsPlayersCannotFindIt(t *testing.T) {
	first := prepare(t, newFakeLobby(t)).run()
	first.savedMatch(nil, 0, 1)
	first.awaitSaves()
	elsewhere := first.successor(in(first.wreck()), func(o *Options) { o.Entry.UDP = "another:7402" }).run()
	elsewhere.expectAdmin("POST", "/v1/allocations/a-r/confirm", nil, 200, "absent")
	equal(t, elsewhere.logs.has("its players know another address"), true)
}

func aBadResumeIsNamed(t *testing.T) {
	r := prepare(t, newFakeLobby(t)).run()
	for want, spoil := range map[string]func(*protocol.Create){
		"room_key must be 64":         func(c *protocol.Create) { c.RoomKey = "" },
		"resume.epoch is 4294967295":  func(c *protocol.Create) { c.Resume.Epoch-- },
		"resume.joiners 0":            func(c *protocol.Create) { c.Resume.Joiners = []protocol.ResumedJoiner{{Seat: 2}} },
		"seat 0: key has 0 bytes; it": func(c *protocol.Create) { c.Resume, c.Seats[0].Key = nil, "" },
	} {
		create := r.creation("r", 0, 1)
		create.RoomKey, create.Resume = roomKey, &protocol.Resume{}
		spoil(&create)
		r.expectAdmin("PUT", "/v1/allocations/a-r", create, 422, want)
	}
}

// inn is a tavern that can be resumed.
type (
	inn     struct{ tavern }
	innSave struct{ Open bool }
)

func (inn) Snapshot() (innSave, error) { return innSave{}, nil }
func (inn) Restore(innSave) error      { return nil }

func withInn(o *Options) {
	o.Games = append(o.Games, game.StateSync("inn", func(w *game.World) inn { return inn{tavern{w}} }, game.FrameRate(100), game.Spawns[struct{ N int8 }]()))
}

func leaversAndJoinersOutliveTheNode(t *testing.T) {
	first := prepare(t, newFakeLobby(t), withInn).run()
	players, create := first.savedMatch(func(c *protocol.Create) { c.Game, c.Backfill = "inn", true }, 0, 1, 2)
	first.awaitSaves()
	equal(t, first.ship(t.Context()), nil)
	early := first.successor()

	players[0].send(wire.Leave{})
	first.awaitVacancies(1)
	backfill := protocol.Backfill{
		Vacancy: protocol.Vacancy{AllocationID: "a-r"}, Stamp: create.Stamp,
		Player: protocol.Seat{PlayerID: "joiner", HeroID: 1, Key: "key-of-joiner", Name: "Ada"},
	}
	first.expectAdmin("PUT", "/v1/backfills/b", backfill, 200, "ws://")
	await[wire.Start](first.joinLate(backfill))
	first.awaitSaves()

	// One checkpoint knows the joiner, and the other not even that the seat was left.
	create.Seats[0].Key = ""
	early.run().resume(create, protocol.Resume{Left: []string{"p0"}, Joiners: []protocol.ResumedJoiner{{BackfillID: "b", Player: backfill.Player}}})
	for _, r := range []*rig{first.successor(in(first.wreck())).run(), early} {
		equal(t, await[wire.Refusal](r.join("r", 0, 0)).Code, wire.Denied)
		joiner, other := r.joinLate(backfill), r.join("r", 1, 0)
		r.join("r", 2, 0)
		equal(t, await[wire.Start](joiner).Seats[0].Name, "Ada")
		await[wire.Start](other)
		await[wire.End](joiner.send(wire.Leave{}))
		other.send(wire.Leave{})
		result := r.fake.result(t, "r")
		equal(t, []any{result.Joined, result.Forfeited, result.Ranks[2]}, []any{[]string{"b"}, []string{"joiner", "p1"}, 1})
	}
}

// The folder was left by a node of the formats' first version, in the middle of two matches.
// Never write it again: if this fails, matches are void at the next rollout.
func theFirstFormatsAreStillRead(t *testing.T) {
	dir := t.TempDir()
	equal(t, os.CopyFS(dir, os.DirFS("../../testdata/release-1/node")), nil)
	r := prepare(t, newFakeLobby(t), withInn, in(dir)).run()

	r.join("r", 1, 0)
	frames := r.join("r", 0, 0).awaitEvent(wire.EventInput)
	equal(t, string(frames[len(frames)-1].Events[0].Data), "move")

	equal(t, await[wire.Refusal](r.join("s", 0, 0)).Code, wire.Denied)
	stayer, other := r.join("s", 1, 0), r.join("s", 2, 0)
	equal(t, await[wire.Welcome](stayer).Frames > 0, true)
	await[wire.Start](other)
	other.send(wire.Leave{})
	equal(t, r.fake.result(t, "s").Forfeited, []string{"p0", "p2"})
}
