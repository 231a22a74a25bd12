package sim

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// resumeMoves is every legal transition of a player or a room that only resuming has.
var resumeMoves = []string{
	"player matched to allocating: node_lost",
	"player matched to allocating: room_absent",
	"player matched to allocating: handed_over",
	"player allocating to matched: resumed",
	"player matched to idle: resume_limit",
	"player matched to idle: checkpoint_damaged",
	"player allocating to idle: resume_no_node",
	"room active to reserved: node_lost",
	"room active to reserved: room_absent",
	"room active to reserved: handed_over",
	"room active to void: checkpoint_damaged",
	"room cancelling to reserved: cancelled",
}

// rareResumeMoves are legal too, and need such timing that seeds need not reach them.
var rareResumeMoves = []string{
	"player allocating to idle: finished",
	"room reserved to finished: finished",
	"player allocating to idle: checkpoint_damaged",
	"room reserved to void: checkpoint_damaged",
	"player matched to idle: handed_over",
	"room active to void: handed_over",
	"player allocating to idle: left",
	"room reserved to reserved: handed_over",
	"room reserved to void: resume_no_node",
	"room cancelling to cancelling",
	"room cancelling to void: resume_no_node",
	"room cancelling to void: checkpoint_damaged",
	"room cancelling to finished: finished",
}

func isResumeMove(move string) bool {
	return slices.Contains(resumeMoves, move) || slices.Contains(rareResumeMoves, move)
}

// resumeRecord is what the judge remembers of each room's match, by the room's id.
type resumeRecord struct {
	keys map[string]string
	// promised is the log that the lobby has acknowledged, and offered the longest that an attempt sent while it counted.
	promised, offered map[string][]string
	interruptedAt     map[string]service
	// handing holds the allocations whose node has asked for a handover, and forgone those that it will not save.
	handing, forgone map[string]bool
}

func newResumeRecord() resumeRecord {
	return resumeRecord{map[string]string{}, map[string][]string{}, map[string][]string{}, map[string]service{}, map[string]bool{}, map[string]bool{}}
}

// sentResume wants one key for all of a room's creates, at nodes that resume, and no new match in place of an old one.
func (j *judge) sentResume(create protocol.Create, r *store.Room, index int) {
	w, key, attempt := j.world, j.keys[r.ID], r.Attempts[index]
	if resumes := w.nodeAt("http://" + attempt.Node).resumes; resumes != (create.RoomKey != "") || resumes && key != "" && key != create.RoomKey || !resumes && create.Resume != nil {
		w.fail("%s is sent room %s without its key, or cannot resume it", attempt.Node, short(r.ID))
	}
	if create.RoomKey != "" {
		j.keys[r.ID] = create.RoomKey
	}
	begun := slices.ContainsFunc(r.Attempts[:index], func(a store.Attempt) bool { return a.Played })
	if begun != (create.Resume != nil) {
		w.fail("promise 3: the create of %s takes an old match for a new one, or the reverse", short(attempt.ID))
	} else if begun {
		for _, joiner := range create.Resume.Joiners {
			j.backfillOf[joiner.Player.Key] = joiner.BackfillID
			w.reach("joiner moved with their room")
		}
	}
}

// saving watches one request: only an active attempt may be answered kept, and a handover is of the whole log.
func (j *judge) saving(updates []protocol.CheckpointUpdate, logs [][]string, serve func([]protocol.CheckpointUpdate) ([]protocol.CheckpointAck, error)) ([]protocol.CheckpointAck, error) {
	w, sent, counted := j.world, slices.Clone(updates), make([]bool, len(updates))
	for i, u := range updates {
		r := j.rooms[u.RoomID]
		counted[i] = r.State == store.Active && r.Attempt().ID == u.AllocationID
		j.handing[u.AllocationID], j.forgone[u.AllocationID] = j.handing[u.AllocationID] || u.Handover, j.forgone[u.AllocationID] || u.Forgo
		if counted[i] && len(logs[i]) > len(j.offered[r.ID]) {
			j.offered[r.ID] = logs[i]
		}
		if w.plant.saving != nil {
			w.plant.saving(&sent[i])
		}
	}
	acks, err := serve(sent)
	j.check()
	for i, u := range updates {
		promised, r := 0, j.rooms[u.RoomID]
		switch kept := err == nil && acks[i].State == protocol.CheckpointKept; {
		case kept && !counted[i]:
			w.fail("promise 3: the checkpoint of %s was taken, though its attempt did not count", short(u.AllocationID))
		case kept:
			promised = min(acks[i].Pieces, len(logs[i]))
		case counted[i] && r.Resuming():
			promised = len(logs[i])
		}
		if promised > len(j.promised[r.ID]) {
			j.promised[r.ID] = logs[i][:promised]
		}
	}
	return acks, err
}

// fetched wants a checkpoint to hold all that was acknowledged, and nothing but the match that counted.
func (j *judge) fetched(room string, c protocol.Checkpoint) {
	log := texts(c.Pieces)
	begins := func(whole, part []string) bool {
		return len(part) <= len(whole) && slices.Equal(whole[:len(part)], part)
	}
	if !begins(log, j.promised[room]) {
		j.world.fail("promise 2: room %s is resumed from %v, and %v was acknowledged", short(room), log, j.promised[room])
	} else if !begins(j.offered[room], log) {
		j.world.fail("promise 3: room %s is resumed from %v, and what counted is %v", short(room), log, j.offered[room])
	}
	if j.offered[room] = log; len(log) > 0 {
		j.world.reach("checkpoint fetched")
	}
}

// restored forgets that a joiner came if the match has gone back to before they did.
func (j *judge) restored(allocation string, joined []string) {
	j.wasRestored[allocation] = true
	if r := j.rooms[j.creates[allocation].RoomID]; r.Attempt().ID == allocation {
		for _, s := range r.Seats[len(r.Starters()):] {
			j.claimed[s.Late.Backfill] = slices.Contains(joined, s.Late.Backfill)
		}
	}
}

// countsUnplayed reports whether a result ends a resumed room that is not active yet.
func countsUnplayed(r *store.Room, result protocol.Result) bool {
	return r.Resume.Count > 0 && r.Attempt().ID == result.AllocationID && (result.Outcome == protocol.Finished || result.Damaged)
}

// endsSafely reports whether the lobby may give up an attempt whose node holds its lease: that node asked, or the room has ended for good.
func (j *judge) endsSafely(r *store.Room, allocation string) bool {
	return j.handing[allocation] || r.Resume.Count > 0 && !r.State.Live()
}

// reviewResume wants a match that lost its node to go on if it can, and to be void only for its stated reason.
func (j *judge) reviewResume(before, r *store.Room) {
	w, rules, attempt := j.world, j.world.lobby.config.Resume, before.Attempt()
	losses := 0
	for _, a := range r.Attempts {
		if a.Played && (a.End == protocol.CauseNodeLost || a.End == protocol.CauseRoomAbsent) {
			losses++
		}
	}
	then, now := j.interruptedAt[r.ID], w.service
	// As with leases, a hiccup may pass for a quarter of one, and so may the sweeps on either side of the interruption.
	listened := now.time - then.time + time.Duration(now.hiccups-then.hiccups+2)*w.lobby.config.NodeLease/4
	switch cause := r.Cause(); {
	case before.State == store.Active && r.State == store.Reserved:
		if j.interruptedAt[r.ID] = now; losses > rules.Limit || j.creates[attempt.ID].RoomKey == "" {
			w.fail("room %s is resumed after %d losses, or from a node that did not save it", short(r.ID), losses)
		}
	case before.State != store.Active && before.Resume.Count == 0:
	case r.State == store.RolledBack:
		w.fail("promise 4: room %s was played, and is rolled back", short(r.ID))
	case cause == store.NodeLost || cause == store.RoomAbsent || cause == store.HandedOver:
		if j.creates[attempt.ID].RoomKey != "" && !j.forgone[attempt.ID] {
			w.fail("promise 6: room %s is void (%s), though it could have been resumed", short(r.ID), cause)
		}
	case cause == store.ResumeLimit && losses <= rules.Limit,
		cause == store.ResumeNoNode && listened < rules.Timeout,
		cause == store.CheckpointDamaged && r.Result == nil:
		w.fail("promise 6: room %s is void (%s) after %d losses and %v", short(r.ID), cause, losses, listened)
	case r.State == store.Finished && r.Resume.Count > 0:
		w.reach("resumed room finished")
	}
}

// toldOfResume wants a player to hear that their match is moving, and why it is void.
func (j *judge) toldOfResume(p *store.Player, status protocol.Status) {
	r := j.rooms[p.RoomID]
	void := slices.Contains([]store.Cause{store.NodeLost, store.RoomAbsent, store.HandedOver, store.ResumeLimit, store.ResumeNoNode, store.CheckpointDamaged}, p.Cause)
	if r.Resuming() != (status.Resuming != "") || p.State == protocol.Idle && void && status.Void == "" || status.Room != nil && status.Room.Resumes != r.Resume.Count {
		j.world.fail("promise 2: %s is not told what became of their match: %+v", j.names[p.ID], status)
	}
}
