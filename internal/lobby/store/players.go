package store

import (
	"context"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// PlayerID is random and above zero.
type PlayerID int64

func (id PlayerID) String() string { return strconv.FormatInt(int64(id), 10) }

// ParsePlayerID reads what String wrote.
func ParsePlayerID(text string) (PlayerID, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return PlayerID(n), err == nil && n > 0 && PlayerID(n).String() == text
}

// Cause is what moved a player to their state.
type Cause string

// The causes.
const (
	Registered   Cause = "registered"
	Enqueued     Cause = "enqueued"
	Cancelled    Cause = "cancelled"
	Expired      Cause = "expired"
	QueueRemoved Cause = "queue_removed"
	RoomReserved Cause = "reserved"
	Activated    Cause = "activated"
	RoomUndone   Cause = "rolled_back"
	Played       Cause = "finished"
	Left         Cause = "left"
	NoShow       Cause = "no_show"
	OthersAbsent Cause = "others_absent"
	Voided       Cause = "void"
	NodeLost     Cause = "node_lost"
	RoomAbsent   Cause = "room_absent"
	OperatorVoid Cause = "operator_void"
	Banned       Cause = "banned"
)

// Player is the one row that says where a player is.
type Player struct {
	ID    PlayerID
	State protocol.State
	Cause Cause
	// Revision grows with each transition and each change to a party, a private room or a ready check, and Version with each write of any kind.
	Revision, Version int64
	// Ticket stays while the player is in a room, so that they can go back with their waiting time.
	Ticket Ticket
	// RoomID is set while allocating or matched, and Seat only while matched.
	RoomID string
	Seat   *protocol.Room
	// Banned players are never queued. A room that holds one already goes on.
	Banned bool
	// Party and Cooldown may be nil.
	Party    *Party
	Cooldown *Cooldown
	// Private is the id of the player's private room, or empty. A member is never queued.
	Private string
}

// Ticket is a player's request to play.
type Ticket struct {
	Queue        string
	LogicVersion int
	HeroID       int
	Rating       float64
	QueuedAt     time.Time
	// Data is the client's JSON for the game, or empty.
	Data       string
	NoBots     bool
	NoBackfill bool
	Wishes
}

// Waited reports whether the ticket has been in a queue. That of a private room's match has not.
func (k *Ticket) Waited() bool { return !k.QueuedAt.IsZero() }

// Event is one transition in a player's history.
type Event struct {
	At     time.Time      `json:"at"`
	State  protocol.State `json:"state" enum:"idle,queued,allocating,matched"`
	Cause  Cause          `json:"cause"`
	Queue  string         `json:"queue,omitempty"`
	RoomID string         `json:"room_id,omitempty"`
}

// Login returns the player who owns a device, and registers one if there is none.
func (s *Store) Login(ctx context.Context, deviceHash []byte) (PlayerID, error) {
	return s.LoginAccount(ctx, deviceHash, "")
}

// LoginAccount is Login for one of the studio's accounts, whose hash stands where a device's would.
func (s *Store) LoginAccount(ctx context.Context, hash []byte, account string) (id PlayerID, err error) {
	find := func(t *tx) error {
		p, _ := one(t, func(row Scanner, p *Player) error { return row.Scan((*int64)(&p.ID), &p.Banned) },
			`SELECT id, banned FROM players WHERE device_hash = $1`, hash)
		id = p.ID
		return p.checkBan()
	}
	if err := s.read(ctx, find); err != nil || id != 0 {
		return id, err
	}
	err = s.writeForPlayer(ctx, func(t *tx) error {
		if err := find(t); id != 0 {
			return err
		}
		id = t.newPlayerID()
		t.exec(`INSERT INTO players (id, device_hash, state, cause, revision, version) VALUES ($1, $2, $3, $4, 1, 1)`,
			int64(id), hash, string(protocol.Idle), string(Registered))
		t.record(id, 1, Event{State: protocol.Idle, Cause: Registered})
		if account != "" {
			t.exec(`INSERT INTO profiles (player_id, account) VALUES ($1, $2)`, int64(id), account)
		}
		return nil
	})
	return id, err
}

// Owner returns the player who logs in with that hash.
func (s *Store) Owner(ctx context.Context, hash []byte) (id PlayerID, err error) {
	err = s.read(ctx, func(t *tx) error {
		if id, _ = one(t, scanValue[PlayerID], `SELECT id FROM players WHERE device_hash = $1`, hash); id == 0 {
			return ErrUnknownPlayer
		}
		return nil
	})
	return id, err
}

func (t *tx) newPlayerID() PlayerID { return PlayerID(t.options.Random.Uint64()>>1 | 1<<62) }

// Player returns where a player is.
func (s *Store) Player(ctx context.Context, id PlayerID) (p Player, err error) {
	err = s.read(ctx, func(t *tx) (err error) {
		p, err = t.player(id)
		return err
	})
	return p, err
}

// History returns a player's latest transitions, oldest first.
func (s *Store) History(ctx context.Context, id PlayerID) (events []Event, err error) {
	err = s.read(ctx, func(t *tx) error {
		events = t.history(id)
		return nil
	})
	return events, err
}

func (t *tx) history(id PlayerID) []Event {
	return all(t, func(row Scanner, e *Event) error {
		return row.Scan(instant{&e.At}, &e.State, &e.Cause, &e.Queue, &e.RoomID)
	}, `SELECT at, state, cause, queue, room_id FROM history WHERE player_id = $1 ORDER BY number`, int64(id))
}

const selectPlayers = `SELECT id, state, cause, revision, version,
	queue, logic_version, hero_id, rating, queued_at, data, room_id, seat, no_bots, no_backfill, banned, wishes, party, cooldown, private_room FROM players `

func scanPlayer(row Scanner, p *Player) error {
	k := &p.Ticket
	return row.Scan((*int64)(&p.ID), (*string)(&p.State), (*string)(&p.Cause), &p.Revision, &p.Version,
		&k.Queue, &k.LogicVersion, &k.HeroID, &k.Rating, instant{&k.QueuedAt}, &k.Data, &p.RoomID, decoded{&p.Seat}, &k.NoBots, &k.NoBackfill, &p.Banned,
		decoded{&k.Wishes}, decoded{&p.Party}, decoded{&p.Cooldown}, &p.Private)
}

var playerRow = lookup[Player]{"players", selectPlayers + `WHERE id = $1`, scanPlayer}

func (t *tx) player(id PlayerID) (Player, error) {
	if p, found := t.written.players[id]; found && p.ID == 0 { // just erased
		return p, ErrUnknownPlayer
	} else if found {
		return p, nil
	}
	if p, found := t.recent.player(id); found {
		return p, nil
	}
	p, found := playerRow.get(t, int64(id))
	if !found {
		return p, ErrUnknownPlayer
	}
	return p, nil
}

// move stores a transition, dropping whatever the new state has no use for.
func (t *tx) move(p *Player, to protocol.State, cause Cause) {
	if to == protocol.Queued && p.Banned {
		to, cause = protocol.Idle, Banned
	}
	from, party := p.State, p.Ticket.Party
	p.State, p.Cause = to, cause
	p.Revision++
	t.record(p.ID, p.Revision, Event{State: to, Cause: cause, Queue: p.Ticket.Queue, RoomID: p.RoomID})
	if to == protocol.Idle {
		p.Ticket = Ticket{}
	}
	if to == protocol.Idle || to == protocol.Queued {
		p.RoomID, p.Seat = "", nil
	}
	t.savePlayer(p, from)
	if from == protocol.Queued && to == protocol.Idle {
		t.withdrawParty(party, cause)
	}
}

// notify stores a change that is no transition, and that the player's poll should hear of.
func (t *tx) notify(p *Player) {
	p.Revision++
	t.savePlayer(p, p.State)
}

func (t *tx) savePlayer(p *Player, from protocol.State) {
	p.Version++
	k := &p.Ticket
	t.exec(`UPDATE players SET state = $2, cause = $3, revision = $4, version = $5, queue = $6, logic_version = $7,
		hero_id = $8, rating = $9, queued_at = $10, room_id = $11, seat = $12, no_bots = $13, banned = $14, data = $15, wishes = $16,
		no_backfill = $17 WHERE id = $1`,
		int64(p.ID), string(p.State), string(p.Cause), p.Revision, p.Version, k.Queue, k.LogicVersion,
		k.HeroID, k.Rating, micros(k.QueuedAt), p.RoomID, encodeUnlessNil(t, p.Seat), k.NoBots, p.Banned, k.Data, encodeUnlessNil(t, k.orNil()),
		k.NoBackfill)
	t.written.players[p.ID] = *p
	t.changes.Players = append(t.changes.Players, PlayerChange{*p, from})
}

// publishPlayer tells the caches of a player who did not change.
func (t *tx) publishPlayer(p Player) {
	t.changes.Players = append(t.changes.Players, PlayerChange{p, p.State})
}

// record numbers the transitions by themselves. Revisions also count news of parties and rooms, which must not push history out.
func (t *tx) record(id PlayerID, revision int64, e Event) {
	const latest = `(SELECT coalesce(max(number), 0) FROM history WHERE player_id = $1)`
	t.exec(`INSERT INTO history (player_id, number, at, state, cause, queue, room_id) VALUES ($1, `+latest+` + 1, $2, $3, $4, $5, $6)`,
		int64(id), micros(t.now), string(e.State), string(e.Cause), e.Queue, e.RoomID)
	if keep := int64(t.options.Retention.History); revision > keep {
		t.exec(`DELETE FROM history WHERE player_id = $1 AND number <= `+latest+` - $2`, int64(id), keep)
	}
}
