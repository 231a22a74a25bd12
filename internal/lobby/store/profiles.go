package store

import (
	"context"
	"encoding/json"
)

// profile is who a player is, beside where. A player who has set nothing has no row.
type profile struct{ name, json, account string }

const setName = `INSERT INTO profiles (player_id, name) VALUES ($1, $2) ON CONFLICT (player_id) DO UPDATE SET name = $2`

// SetName is a player's choice of a display name. A room that is already reserved keeps the old one.
func (s *Store) SetName(ctx context.Context, id PlayerID, name string) error {
	return s.writeForPlayer(ctx, func(t *tx) error {
		_, err := t.player(id)
		if err == nil {
			t.exec(setName, int64(id), name)
		}
		return err
	})
}

// Rename is SetName by an operator. A change is logged.
func (s *Store) Rename(ctx context.Context, id PlayerID, name, reason string) error {
	return s.write(ctx, func(t *tx) error {
		_, err := t.player(id)
		if old := t.profile(id).name; err == nil && old != name {
			t.exec(setName, int64(id), name)
			t.logAction(Action{Kind: Rename, Reason: reason, Player: id, Name: &NameChange{old, name}})
		}
		return err
	})
}

// SetProfile replaces the operator's JSON about a player. A room that is already reserved keeps the old one.
// A backend may call it after every match, so of a player's changes without a reason the log keeps only the latest.
func (s *Store) SetProfile(ctx context.Context, id PlayerID, profile json.RawMessage, reason string) error {
	return s.write(ctx, func(t *tx) error {
		if _, err := t.player(id); err != nil || t.profile(id).json == string(profile) {
			return err
		}
		t.exec(`INSERT INTO profiles (player_id, profile) VALUES ($1, $2) ON CONFLICT (player_id) DO UPDATE SET profile = $2`, int64(id), string(profile))
		if reason == "" {
			t.deleteActions(id, func(a Action) bool { return a.Kind == SetProfile && a.Reason == "" })
		}
		t.logAction(Action{Kind: SetProfile, Reason: reason, Player: id})
		return nil
	})
}

var profileRow = lookup[profile]{"profiles", `SELECT name, profile, account FROM profiles WHERE player_id = $1`,
	func(row Scanner, p *profile) error { return row.Scan(&p.name, &p.json, &p.account) }}

func (t *tx) profile(id PlayerID) profile {
	p, _ := profileRow.get(t, int64(id))
	return p
}

// seat copies all that the game is told of a player, so that every attempt tells it the same.
func (t *tx) seat(p Player, team int) Seat {
	who := t.profile(p.ID)
	return Seat{
		Player: p.ID, Team: team, HeroID: p.Ticket.HeroID, Rating: p.Ticket.Rating,
		Name: who.name, Profile: rawJSON(who.json), Data: rawJSON(p.Ticket.Data),
	}
}

// forgetInputs drops what only a create needs from a room that is ending. It can be
// many times the rest of the room, and the replay has it.
func (t *tx) forgetInputs(r *Room) {
	for i := range r.Seats {
		r.Seats[i].Profile, r.Seats[i].Data = nil, nil
	}
	if r.Setup.Settings != nil {
		r.Setup.Settings = nil
		t.exec(`UPDATE rooms SET setup = $2 WHERE id = $1`, r.ID, t.encode(r.Setup))
	}
}

// rawJSON is nil for no text.
func rawJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}
