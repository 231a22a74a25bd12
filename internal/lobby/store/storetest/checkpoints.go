package storetest

import (
	"bytes"
	"strings"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var (
	early    = protocol.CheckpointAck{State: protocol.CheckpointEarly}
	unwanted = protocol.CheckpointAck{State: protocol.CheckpointUnwanted}
	stale    = protocol.CheckpointAck{State: protocol.CheckpointStale}
)

func kept(epoch uint32, pieces int) protocol.CheckpointAck {
	return protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: epoch, Pieces: pieces}
}

// update has a piece for each word.
func update(epoch uint32, from int, words, state string) protocol.CheckpointUpdate {
	return protocol.CheckpointUpdate{From: from, Checkpoint: protocol.Checkpoint{Epoch: epoch, Pieces: bytes.Fields([]byte(words)), State: []byte(state)}}
}

func (f *fixture) save(r store.Room, u protocol.CheckpointUpdate) protocol.CheckpointAck {
	f.Helper()
	u.RoomID, u.AllocationID = r.ID, r.Attempt().ID
	acks, err := f.SaveCheckpoints(f.Context(), []protocol.CheckpointUpdate{u})
	f.check(err)
	return acks[0]
}

// checkpoint returns a room's pieces and then its state, as words.
func (f *fixture) checkpoint(r store.Room) string {
	f.Helper()
	c, err := f.Checkpoint(f.Context(), r.ID, r.Attempt().ID)
	f.check(err)
	return strings.TrimSpace(string(bytes.Join(append(c.Pieces, c.State), []byte(" "))))
}

var checkpointTests = map[string]func(*fixture){
	"a checkpoint only moves forward, whatever is repeated or late": func(f *fixture) {
		r := f.saved()
		f.equal(f.checkpoint(r), "")
		for _, step := range []struct {
			update protocol.CheckpointUpdate
			ack    protocol.CheckpointAck
			holds  string
		}{
			{update(0, 0, "a b", "B"), kept(0, 2), "a b B"},
			{update(0, 1, "b c d", "D"), kept(0, 4), "a b c d D"},
			{update(0, 0, "a b", "B"), kept(0, 4), "a b c d D"},
			{update(0, 5, "f", "F"), kept(0, 4), "a b c d D"},
			{update(0, 4, "e", ""), kept(0, 5), "a b c d e D"},
			{update(0, 5, "", "E"), kept(0, 5), "a b c d e E"},
			{update(1, 3, "", "C"), kept(1, 3), "a b c C"},
			{update(0, 3, "d e f", "F"), kept(1, 3), "a b c C"},
			{update(1, 3, "x y", "Y"), kept(1, 5), "a b c x y Y"},
			{update(2, 0, "z", "Z"), kept(2, 1), "z Z"},
		} {
			f.equal([]any{f.save(r, step.update), f.checkpoint(r)}, []any{step.ack, step.holds})
		}
	},

	"only the attempt that counts reads a checkpoint, and only an active one writes it": func(f *fixture) {
		old := f.saved()
		f.save(old, update(0, 0, "a", "A"))
		r := f.advance(old, store.InterruptAbsent)
		for _, allocation := range []string{old.Attempt().ID, ""} {
			_, err := f.Checkpoint(f.Context(), r.ID, allocation)
			f.refused(err, store.ErrStaleAllocation)
		}
		r = f.advance(r, store.BeginAttempt)
		next := update(r.Epoch(), 1, "b", "B")
		f.equal([]any{f.save(old, update(0, 1, "x", "X")), f.save(r, next), f.checkpoint(r)}, []any{stale, early, "a A"})
		r = f.advance(r, store.Activate)
		f.equal([]any{f.save(r, next), f.checkpoint(r)}, []any{kept(r.Epoch(), 2), "a b B"})
		f.check(f.report(r, finished(1, 2))) // the audit wants the checkpoint gone
		f.equal([]any{f.save(r, next), f.save(store.Room{ID: "unknown"}, next)}, []any{stale, stale})
	},

	"a node's rooms share one commit": func(f *fixture) {
		var updates []protocol.CheckpointUpdate
		for _, r := range []store.Room{f.active(), f.saved(), f.saved()} {
			u := update(0, 0, "a", "A")
			u.RoomID, u.AllocationID = r.ID, r.Attempt().ID
			updates = append(updates, u)
		}
		commits := f.commits
		acks, err := f.SaveCheckpoints(f.Context(), updates)
		f.check(err)
		f.equal([]any{acks, f.commits - commits, len(f.published().Rooms)}, []any{[]protocol.CheckpointAck{unwanted, kept(0, 1), kept(0, 1)}, 1, 0})
	},

	"a handover is taken whole or not at all": func(f *fixture) {
		old, last := f.saved(), update(0, 1, "b", "B")
		last.Handover = true
		f.equal([]any{f.save(old, last), f.room(old.ID).State}, []any{kept(0, 0), store.Active})
		f.save(old, update(0, 0, "a", "A"))
		f.equal([]any{f.save(old, last), f.save(old, last)}, []any{stale, stale})
		f.are(protocol.Allocating, store.HandedOver, playersOf(old)...)

		r := f.advance(f.room(old.ID), store.BeginAttempt)
		f.equal(f.save(r, protocol.CheckpointUpdate{Handover: true}), stale) // that node stops too
		r = f.advance(f.room(r.ID), store.BeginAttempt, store.Activate)
		f.equal([]any{f.checkpoint(r), r.Resume.Count}, []any{"a b B", 1})

		f.equal(f.save(r, protocol.CheckpointUpdate{Handover: true, Forgo: true}), stale)
		f.voided(r, store.HandedOver)
	},

	"a match that is no longer saved plays on, and is not resumed from its past": func(f *fixture) {
		tooLong, tooMany := update(0, 1, "", ""), update(0, 1, "", "")
		tooLong.Pieces, tooMany.Pieces = [][]byte{make([]byte, protocol.MaxRoomLog)}, make([][]byte, protocol.MaxRoomPieces)
		for _, last := range []protocol.CheckpointUpdate{{Forgo: true}, tooLong, tooMany, update(protocol.EpochsPerAttempt, 1, "b", "")} {
			r := f.saved()
			f.save(r, update(0, 0, "a", "A"))
			f.equal([]any{f.save(r, last), f.save(r, update(0, 0, "a b", "B")), f.checkpoint(r)}, []any{unwanted, unwanted, ""})
			f.voided(f.advance(f.room(r.ID), store.InterruptAbsent), store.RoomAbsent)
		}
	},

	"a checkpoint with pieces missing voids its room": func(f *fixture) {
		for _, harm := range []string{
			`DELETE FROM checkpoint_runs WHERE room_id = $1 AND start = 0`,
			`DELETE FROM checkpoint_runs WHERE room_id = $1 AND start = 2`,
			`UPDATE checkpoint_runs SET data = substr(data, 1, 3) WHERE room_id = $1`,
		} {
			r := f.saved()
			f.save(r, update(0, 0, "a b", "B"))
			f.save(r, update(0, 2, "c", "C"))
			r = f.advance(r, store.InterruptAbsent, store.BeginAttempt)
			f.check(f.db.Writer.Exec(harm, r.ID))
			_, err := f.Checkpoint(f.Context(), r.ID, r.Attempt().ID)
			f.refused(err, store.ErrStaleAllocation)
			f.voided(r, store.CheckpointDamaged)
		}
	},
}
