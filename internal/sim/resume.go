package sim

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	lostJournal fault = "node loses its journal"
	damage      fault = "checkpoint is damaged"
	savedEnd    fault = "checkpoint holds the match's end"
	unsaveable  fault = "match can no longer be saved"
	upheaval    fault = "node fails or stops during a match"
)

const saveEvery = 700 * time.Millisecond

// addResuming lets most nodes resume matches.
func (l *layout) addResuming(random *rand.Rand) {
	l.resumeNodes = max(l.nodes-random.IntN(4)/3, 1)
	l.config.Resume = config.Resume{Limit: 1 + random.IntN(2), Timeout: time.Duration(3+random.IntN(6)) * time.Second}
}

// progress is what a room saves. A piece names its attempt, epoch and place, and the state is who joined late.
type progress struct {
	epoch  uint32
	log    []string
	joined []string
}

// entry is a room in a node's journal.
type entry struct {
	create protocol.Create
	progress
}

// saving is a room's part in resuming.
type saving struct {
	progress
	began     []protocol.Seat
	shipped   int
	journaled *entry
	present   map[int]bool

	restoring, holding bool
	forgone, unwanted  bool
	frozen             bool
}

// inherit restores the rooms of the node's last life.
func (n *node) inherit() {
	if !n.resumes {
		return
	}
	n.after(saveEvery, n.save)
	for _, id := range slices.Sorted(maps.Keys(n.journal)) {
		e := n.journal[id]
		n.admission.Inherit(n.uptime(), id, e.create, true)
		n.rooms[id] = &room{Create: e.create, started: true}
		e.epoch++
		n.restore(id, e.progress)
		n.rooms[id].journaled = e
		n.world.reach("room restored from a journal")
		for _, p := range n.world.players {
			p.joined = "" // so they connect again
		}
	}
}

// keepJournal is what a crash leaves of the rooms.
func (n *node) keepJournal() {
	n.journal = map[string]*entry{}
	for id, r := range n.rooms {
		if r.journaled != nil {
			n.journal[id] = r.journaled
		}
	}
	if len(n.journal) > 0 && n.world.strikes(lostJournal, 1) {
		n.journal = nil
	}
}

// fetch asks the lobby for the checkpoint of a room that was created to go on.
func (n *node) fetch(id string) {
	w, r := n.world, n.rooms[id]
	if r == nil || r.Resume == nil {
		return
	}
	r.started, r.restoring = true, true
	request(&n.process, "checkpoint", func(l *lobby.Lobby) (protocol.Checkpoint, error) {
		c, err := l.Store().Checkpoint(ctx, r.RoomID, id)
		if err == nil && !w.judge.forgone[id] { // a late duplicate finds none, once the restored match has given up saving
			w.judge.fetched(r.RoomID, c)
		}
		return c, err
	}, func(c protocol.Checkpoint, err error) {
		switch {
		case n.rooms[id] != r:
		case err != nil && !errors.Is(err, store.ErrStaleAllocation):
			n.after(100*time.Millisecond, func() { n.fetch(id) })
		case err != nil:
			n.close(id)
		case w.strikes(damage, 1):
			n.finish(id, protocol.Result{Outcome: protocol.Void, Damaged: true})
		default:
			n.restore(id, progress{r.Resume.Epoch, texts(c.Pieces), strings.Fields(string(c.State))})
			if r.shipped = len(c.Pieces); w.strikes(savedEnd, 1) {
				n.finish(id, protocol.Result{Outcome: protocol.Finished, Ranks: slices.Repeat([]int{1}, w.judge.rooms[r.RoomID].Setup.Teams)})
			}
		}
	})
}

func (n *node) restore(id string, m progress) {
	r := n.rooms[id]
	m.log = slices.Clip(m.log)
	r.saving = saving{progress: m, began: r.Seats, present: map[int]bool{}, holding: true}
	r.Seats, r.left = n.admission.Restored(id, r.began, slices.Clip(m.joined)), slices.Clone(r.Resume.Left)
	n.note("restores %s with %d pieces", short(id), len(m.log))
	n.world.judge.restored(id, m.joined)
}

// hold goes on with a restored match once its players are back, or have had their time. Those who stayed away forfeit.
func (n *node) hold(id string, r *room) {
	var away []int
	for i, seat := range r.Seats {
		if seat.Key != "" && !r.present[i] {
			away = append(away, i)
		}
	}
	if left, runs := n.admission.Patience(n.uptime(), id); away != nil && (!runs || left > 0) {
		return
	}
	for _, seat := range away {
		n.world.reach("absentee forfeits")
		n.leave(id, seat)
	}
	r.holding = false
	n.note("goes on with the match of %s", short(id))
	n.play(n, id)
}

// save adds a piece to each running match, journals it and sends the lobby what it lacks.
func (n *node) save() {
	n.after(saveEvery, n.save)
	for _, id := range slices.Sorted(maps.Keys(n.rooms)) {
		switch r := n.rooms[id]; {
		case r.holding && !r.frozen:
			n.hold(id, r)
		case r.RoomKey != "" && r.started && !r.restoring && !r.frozen && !r.forgone:
			n.addPiece(id, r)
			if r.forgone = n.world.strikes(unsaveable, 1); r.forgone {
				r.journaled = nil
			}
		}
	}
	n.ship()
	if len(n.rooms) > 0 && !n.admission.Draining() && n.world.strikes(upheaval, 1) {
		pick(n.world, []func(){n.drain, func() { n.world.crashNode(n) }, func() { n.pause(n.world.outage()) }})()
	}
}

func (n *node) addPiece(id string, r *room) {
	r.log, r.joined = append(r.log, fmt.Sprint(short(id), "/", r.epoch, "/", len(r.log))), n.admission.Joined(id)
	create := n.world.judge.creates[id]
	create.Resume = new(n.admission.Roll(id))
	r.journaled = &entry{create, r.progress}
}

// handOver freezes each match that can go on elsewhere.
func (n *node) handOver() {
	for _, id := range slices.Sorted(maps.Keys(n.rooms)) {
		if r := n.rooms[id]; r.RoomKey != "" {
			if r.started && !r.restoring && !r.holding && !r.forgone {
				n.addPiece(id, r)
			}
			r.frozen = true
			n.note("freezes %s", short(id))
		}
	}
	n.ship()
}

func (n *node) ship() {
	var updates []protocol.CheckpointUpdate
	var logs [][]string
	for _, id := range slices.Sorted(maps.Keys(n.rooms)) {
		r := n.rooms[id]
		if !r.frozen && (r.unwanted || r.shipped == len(r.log) && !r.forgone) {
			continue
		}
		u := protocol.CheckpointUpdate{RoomID: r.RoomID, AllocationID: id, From: r.shipped, Handover: r.frozen, Forgo: r.forgone}
		if !r.restoring {
			u.Epoch, u.State = r.epoch, []byte(strings.Join(r.joined, " ")+" ")
		}
		for _, piece := range r.log[r.shipped:] {
			u.Pieces = append(u.Pieces, []byte(piece))
		}
		updates, logs = append(updates, u), append(logs, r.log)
	}
	if updates == nil {
		return
	}
	request(&n.process, "checkpoints", func(l *lobby.Lobby) ([]protocol.CheckpointAck, error) {
		return n.world.judge.saving(updates, logs, func(updates []protocol.CheckpointUpdate) ([]protocol.CheckpointAck, error) {
			return l.SaveCheckpoints(ctx, updates)
		})
	}, func(acks []protocol.CheckpointAck, _ error) {
		for i, ack := range acks {
			n.acknowledged(updates[i].AllocationID, ack)
		}
		n.effect()
	})
}

func (n *node) acknowledged(id string, ack protocol.CheckpointAck) {
	n.world.reach("checkpoint " + string(ack.State))
	switch r := n.rooms[id]; {
	case r == nil:
	case ack.State == protocol.CheckpointKept:
		r.shipped = min(ack.Pieces, len(r.log))
	case ack.State == protocol.CheckpointUnwanted:
		r.unwanted = true
	case ack.State == protocol.CheckpointStale:
		n.close(id)
	}
}

// close ends a room that the lobby has called stale.
func (n *node) close(id string) {
	n.note("closes %s", short(id))
	n.world.judge.dropped(id)
	n.admission.Cancel(n.uptime(), id)
	delete(n.rooms, id)
}

func texts(pieces [][]byte) (log []string) {
	for _, piece := range pieces {
		log = append(log, string(piece))
	}
	return log
}
