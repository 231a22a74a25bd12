package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Erasure is logged without its player.
const Erasure ActionKind = "erase_player"

// Erased is the last that an open poll hears.
const Erased Cause = "erased"

// personalTables have rows that belong to the player in their player_id.
var personalTables = []string{"profiles", "history", "ratings", "rating_changes", "past_seats", "actions"}

// Erase deletes all that is stored about a player. Their ticket ends. The rooms that
// they sat in stay for the others, with a stand-in in the seat and without the replay.
// It refuses while a live room has a seat of theirs, since its node still speaks of them.
func (s *Store) Erase(ctx context.Context, id PlayerID) error {
	return s.write(ctx, func(t *tx) error {
		p, err := t.playerOutsideRooms(id)
		if err != nil {
			return err
		}
		if left := t.liveRoomsOf(id); len(left) > 0 {
			return fmt.Errorf("%w: they left room %s, which goes on and will rate them", ErrInRoom, left[0].ID)
		}
		t.leaveParty(id, false)
		t.leavePrivate(id, "")
		p, _ = t.player(p.ID)
		t.move(&p, protocol.Idle, Erased)
		for _, r := range t.pastRoomsOf(id) {
			t.anonymize(&r, id)
		}
		if !p.Banned {
			t.setListed(id, false)
		}
		for _, table := range personalTables {
			t.exec(`DELETE FROM `+table+` WHERE player_id = $1`, int64(id))
		}
		t.exec(`UPDATE actions SET reason = replace(reason, $1, '[erased]') WHERE reason <> '' AND reason LIKE $2`, id.String(), "%"+id.String()+"%")
		t.exec(`DELETE FROM players WHERE id = $1`, int64(id))
		t.scrubLog(id)
		t.written.players[id] = Player{}
		t.logAction(Action{Kind: Erasure})
		return nil
	})
}

func (t *tx) liveRoomsOf(id PlayerID) []Room {
	return slices.DeleteFunc(all(t, scanRoom, selectRooms+`WHERE id IN (SELECT id FROM rooms WHERE node_id <> ''
		UNION ALL SELECT id FROM rooms WHERE state IN ('reserved', 'cancelling')) AND seats LIKE $1 ORDER BY id`, "%"+id.String()+"%"),
		func(r Room) bool { return r.seatOf(id.String()) < 0 })
}

func (t *tx) pastRoomsOf(id PlayerID) []Room {
	return all(t, scanRoom, selectRooms+`WHERE id IN (SELECT room_id FROM past_seats WHERE player_id = $1) ORDER BY id`, int64(id))
}

// anonymize gives each room its own stand-in, so that they cannot be linked. The replay goes
// whole: its inputs are the player's too, and it could not be run again without their profile.
func (t *tx) anonymize(r *Room, id PlayerID) {
	standIn := t.newPlayerID()
	for i := range r.Seats {
		seat := &r.Seats[i]
		if seat.Player != id {
			continue
		}
		if r.Result != nil {
			t.unname(r.Result, r.dataIndex(i), seat.Name)
		}
		if seat.Name != "" {
			for _, a := range t.actions(ActionFilter{RoomID: r.ID}, math.MaxInt64, math.MaxInt32) {
				t.exec(`UPDATE actions SET reason = $2 WHERE id = $1`, a.ID, redact(a.Reason, seat.Name))
			}
		}
		seat.Player, seat.Name, seat.Erased = standIn, "", true
	}
	// An id is 19 random digits, so it can be replaced as text, wherever a game or a node has put it.
	replaced := func(value any) string { return strings.ReplaceAll(t.encode(value), id.String(), standIn.String()) }
	t.exec(`UPDATE rooms SET setup = $2, seats = $3, attempts = $4, result = nullif($5, 'null') WHERE id = $1`,
		r.ID, replaced(r.Setup), t.encode(r.Seats), replaced(r.Attempts), replaced(r.Result))
	t.exec(`DELETE FROM replays WHERE room_id = $1`, r.ID)
}

// unname drops a player's data from a result, if it has any, and their name from the rest.
func (t *tx) unname(result *protocol.Result, at int, name string) {
	if at >= 0 {
		result.Data[at] = nil
	}
	if name == "" {
		return
	}
	result.Reason = redact(result.Reason, name)
	for i, data := range result.Data {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if decoder.Decode(&value) == nil && blank(&value, name) {
			result.Data[i] = json.RawMessage(t.encode(value))
		}
	}
}

// blank empties each string that is the name, as in {"killed_by": NAME}, and reports whether there was one.
func blank(value *any, name string) (found bool) {
	switch v := (*value).(type) {
	case string:
		if found = v == name; found {
			*value = ""
		}
	case []any:
		for i := range v {
			found = blank(&v[i], name) || found
		}
	case map[string]any:
		for key, field := range v {
			if blank(&field, name) {
				v[key], found = field, true
			}
		}
	}
	return found
}

func (r *Room) hasErased() bool {
	return slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.Erased })
}
