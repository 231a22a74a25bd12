package sim

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Each bug is planted by wrapping production code from outside. The simulator
// must find it within the seeds of an ordinary run, and for the right reason.
func TestPlantedBugsAreCaught(t *testing.T) {
	if raceDetector {
		t.Skip("runs without the race detector")
	}
	for _, bug := range []struct {
		name, caughtAs string
		plant          plant
	}{
		{"absent without a fence", "which it called absent", plant{gate: func(m *admission.Machine) gate { return unfencedAbsent{m} }}},
		{"a refusal without a fence", "which it refused", plant{gate: func(m *admission.Machine) gate { return unfencedRefusal{m} }, needs: []fault{fullNode, duplicate}}},
		{"moving to another node on a timeout", "the lobby gave up while the node held its lease", plant{answered: timeoutIsRefusal}},
		{"giving up a seat on a timeout", "the lobby gave up while the room went on", plant{answered: seatTimeoutIsRefusal}},
		{"recovery that ignores reservations", "promise 5", plant{query: forgetReservations}},
		{"reserving without revalidating", "idle to allocating: reserved is no legal move", plant{perform: reserveBlindly, tampers: true}},
		{"a handover without its last piece", "was acknowledged", plant{saving: dropLastPiece}},
		{"a resumed room admitted as a new one", "no-show for a resumed match", plant{gate: func(m *admission.Machine) gate { return forgetfulCreate{m} }, needs: []fault{upheaval, vanishing}}},
		{"a result applied twice", "rating changes from finished room", plant{reporting: forgetResult, tampers: true}},
		{"a lobby that misses the loss of its lease", "without the lease of queue", plant{query: missInLog("leases"), lobbies: 2}},
		{"a cache that misses other lobbies' writes", "promise", plant{query: missInLog("players"), lobbies: 2}},
		{"polls that count at one lobby only", "ticket expires after only", plant{query: missInLog("seen"), lobbies: 2}},
	} {
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			db := newDB(t)
			bug.plant.lobbies = max(bug.plant.lobbies, 1)
			for seed := uint64(1); seed <= enoughSeeds; seed++ {
				if w := simulate(db, seed, bug.plant); w.failure != nil && strings.Contains(w.failure.Error(), bug.caughtAs) {
					t.Logf("seed %d: %v", seed, w.failure)
					if clean := simulate(newDB(t), seed, plant{lobbies: bug.plant.lobbies, needs: bug.plant.needs}); clean.failure != nil {
						t.Fatalf("the seed fails without the bug too: %v", clean.failure)
					}
					return
				}
			}
			t.Fatalf("no seed failed with %q", bug.caughtAs)
		})
	}
}

func holds(m *admission.Machine, id string) bool {
	return slices.Contains(m.Running(), id) ||
		slices.ContainsFunc(m.Reports(), func(r admission.Report) bool { return r.Result.AllocationID == id })
}

type unfencedAbsent struct{ *admission.Machine }

func (g unfencedAbsent) Confirm(now time.Duration, id string) protocol.Confirmation {
	if !holds(g.Machine, id) {
		return protocol.Confirmation{State: protocol.Absent}
	}
	return g.Machine.Confirm(now, id)
}

type unfencedRefusal struct{ *admission.Machine }

func (g unfencedRefusal) Create(now time.Duration, id string, create protocol.Create) admitted {
	if c := g.Capacity(now); !holds(g.Machine, id) && c.ActiveRooms >= c.MaxRooms {
		return admitted{Refusal: protocol.CodeFull}
	}
	return g.Machine.Create(now, id, create)
}

type forgetfulCreate struct{ *admission.Machine }

func (g forgetfulCreate) Create(now time.Duration, id string, create protocol.Create) admitted {
	create.Resume = nil
	return g.Machine.Create(now, id, create)
}

func dropLastPiece(u *protocol.CheckpointUpdate) {
	if u.Handover {
		u.Pieces = u.Pieces[:max(len(u.Pieces)-1, 0)]
	}
}

func timeoutIsRefusal(task lobby.Task) {
	if create, ok := task.(*alloc.Create); ok && create.Err != nil {
		create.Err, create.Refusal = nil, protocol.CodeFull
	}
}

func seatTimeoutIsRefusal(task lobby.Task) {
	if create, ok := task.(*alloc.Create); ok && create.Backfill != nil {
		timeoutIsRefusal(task)
	}
}

func forgetReservations(sql string) string {
	return strings.Replace(sql, "WHERE state IN ('reserved', 'cancelling')", "WHERE state = 'cancelling'", 1)
}

// missInLog hides one field of the log's entries from whoever catches up.
func missInLog(field string) func(string) string {
	return func(sql string) string {
		return strings.Replace(sql, "THEN entry END", "THEN json_remove(entry, '$."+field+"') END", 1)
	}
}

// reserveBlindly makes each ticket what the matcher saw, so that the store's check always passes.
func reserveBlindly(w *world, task lobby.Task) bool {
	pass, ok := task.(*queue.Pass)
	if !ok {
		return false
	}
	groups := pass.Groups()
	for _, g := range slices.DeleteFunc(slices.Clone(groups), func(g store.Group) bool { return g.Vacancy != nil }) {
		for _, p := range g.Picks {
			w.tamper(`UPDATE players SET state = 'queued', queue = $2, logic_version = $3, rating = $4, queued_at = $5, room_id = '', seat = NULL
				WHERE id = $1`, int64(p.Player), g.Queue.Name, g.LogicVersion, p.Rating, p.QueuedAt.UnixMicro())
		}
	}
	_ = w.lobby.Store().Reserve(ctx, groups) // like the lobby, which tries again in the next pass
	return true
}

// forgetResult puts a finished room back as it was, so that a repeat is taken for news.
func forgetResult(w *world, report admission.Report) {
	if r := w.judge.rooms[report.RoomID]; r.State == store.Finished && r.Result.AllocationID == report.Result.AllocationID {
		w.tamper(`DROP INDEX IF EXISTS one_change_a_room`)
		w.tamper(`DROP INDEX IF EXISTS one_result_a_room`)
		w.tamper(`UPDATE rooms SET state = 'active', result = NULL, attempts = json_remove(attempts, '$[#-1].end') WHERE id = $1`, r.ID)
	}
}

func (w *world) tamper(sql string, args ...any) {
	if err := w.disk.Conn.Exec(sql, args...); err != nil {
		w.fail("tampering: %v", err)
	}
}
