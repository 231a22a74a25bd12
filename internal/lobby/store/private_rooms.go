package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// maxExpiredMembers bounds the players whom one sweep sends out of private rooms.
const maxExpiredMembers = 2000

// ClosePrivateRoom is logged when an operator closes one.
const ClosePrivateRoom ActionKind = "close_private_room"

// PrivateRoom is players who have gathered by a code. It is no state of theirs: they
// are idle, but for its matches, each of which is a Room like any other.
type PrivateRoom struct {
	ID, Code     string
	Queue        string
	LogicVersion int
	// Members are in the order of joining. The first hosts.
	Members   []Member
	CreatedAt time.Time
	// RoomID is its match while that is live. Without one, Left is the time until it expires.
	RoomID string
	Left   time.Duration
	ttl    time.Duration
}

// Member is one player of a private room.
type Member struct {
	Player PlayerID        `json:"player_id,string"`
	Team   int             `json:"team"`
	Choice protocol.Choice `json:"choice"`
}

func (r *PrivateRoom) placeOf(id PlayerID) int {
	return slices.IndexFunc(r.Members, func(m Member) bool { return m.Player == id })
}

func (r *PrivateRoom) checkHosts(id PlayerID) error {
	if host := r.Members[0].Player; host != id {
		return fmt.Errorf("%w, who is player %s", ErrNotHost, host)
	}
	return nil
}

// checkOpen takes the room's queue, which a new configuration may have changed or removed.
func (r *PrivateRoom) checkOpen(q *config.Queue) error {
	if q == nil || !q.PrivateRooms.Enabled {
		return fmt.Errorf("%w: the configuration does not set private_rooms.enabled for %q", ErrNoPrivateRooms, r.Queue)
	}
	return nil
}

func (r *PrivateRoom) checkMember(q *config.Queue, m Member) error {
	if m.Choice.LogicVersion != r.LogicVersion {
		return fmt.Errorf("%w: player %s has logic version %d, and the private room %d", ErrRulesNotMet, m.Player, m.Choice.LogicVersion, r.LogicVersion)
	}
	if hero := m.Choice.HeroID; hero != 0 && !q.AllowsHero(hero) {
		return fmt.Errorf("%w: player %s chose hero_id %d, which queue %q does not have", ErrUnknownHero, m.Player, hero, q.Name)
	}
	for _, role := range m.Choice.Roles {
		if len(q.Roles) > 0 && q.RoleIndex(role) < 0 {
			return fmt.Errorf("%w: player %s offers %.64q, and queue %q has %s", ErrUnknownRole, m.Player, role, q.Name, q.Composition())
		}
	}
	return checkTeam(q, m.Team)
}

func checkTeam(q *config.Queue, team int) error {
	if team < 0 || team >= q.Teams {
		return fmt.Errorf("%w: %d is not from 0 to %d", ErrUnknownTeam, team, q.Teams-1)
	}
	return nil
}

func (r *PrivateRoom) teamSizes(q *config.Queue) []int {
	sizes := make([]int, q.Teams)
	for _, m := range r.Members {
		if m.Team < q.Teams {
			sizes[m.Team]++
		}
	}
	return sizes
}

// openTeam is the team of one of the friends if it has a seat, or else the emptiest.
func (r *PrivateRoom) openTeam(q *config.Queue, friends []PlayerID) int {
	sizes := r.teamSizes(q)
	for _, m := range r.Members {
		if slices.Contains(friends, m.Player) && m.Team < q.Teams && sizes[m.Team] < q.TeamSize {
			return m.Team
		}
	}
	return slices.Index(sizes, slices.Min(sizes))
}

// listened is the clock by which private rooms expire. Like a lease's, it runs only while a lobby and its store are up.
const listened = `coalesce((SELECT listened FROM sweeps), 0)`

const selectPrivateRooms = `SELECT id, code, queue, logic_version, members, created_at, room_id, expires - ` + listened + `, ttl FROM private_rooms `

func scanPrivateRoom(row Scanner, r *PrivateRoom) error {
	var left, ttl int64
	err := row.Scan(&r.ID, &r.Code, &r.Queue, &r.LogicVersion, decoded{&r.Members}, instant{&r.CreatedAt}, &r.RoomID, &left, &ttl)
	if r.ttl = time.Duration(ttl) * time.Microsecond; r.RoomID == "" {
		r.Left = time.Duration(max(left, 0)) * time.Microsecond
	}
	return err
}

func (t *tx) privateRoom(id string) (PrivateRoom, bool) {
	if id == "" {
		return PrivateRoom{}, false
	}
	return one(t, scanPrivateRoom, selectPrivateRooms+`WHERE id = $1`, id)
}

// savePrivate gives a room its whole time again, and tells the members. A room without any is deleted.
func (t *tx) savePrivate(r *PrivateRoom) {
	if len(r.Members) == 0 {
		t.exec(`DELETE FROM private_rooms WHERE id = $1`, r.ID)
		return
	}
	t.exec(`INSERT INTO private_rooms (id, code, queue, logic_version, members, created_at, room_id, ttl, expires)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8 + `+listened+`)
		ON CONFLICT (id) DO UPDATE SET code = $2, members = $5, room_id = $7, expires = excluded.expires`,
		r.ID, r.Code, r.Queue, r.LogicVersion, t.encode(r.Members), micros(r.CreatedAt), r.RoomID, r.ttl.Microseconds())
	for _, m := range r.Members {
		if p, err := t.player(m.Player); err == nil {
			t.notify(&p)
		}
	}
}

func (t *tx) closePrivate(r *PrivateRoom, cause Cause) {
	for _, m := range r.Members {
		t.dismiss(m.Player, cause)
	}
	t.exec(`DELETE FROM private_rooms WHERE id = $1`, r.ID)
}

func (t *tx) expirePrivateRooms() {
	due := all(t, scanValue[string], `SELECT id FROM private_rooms WHERE room_id = '' AND expires <= `+listened+` ORDER BY expires, id LIMIT $1`, maxExpiredMembers)
	for i, members := 0, 0; i < len(due) && members < maxExpiredMembers; i++ {
		room, _ := t.privateRoom(due[i])
		t.closePrivate(&room, PrivateExpired)
		members += len(room.Members)
	}
}

// ClosePrivate sends everyone out of a private room, for an operator. A match of theirs goes on.
func (s *Store) ClosePrivate(ctx context.Context, id, reason string) error {
	return s.write(ctx, func(t *tx) error {
		room, found := t.privateRoom(id)
		if !found {
			return ErrUnknownPrivateRoom
		}
		t.closePrivate(&room, PrivateClosed)
		t.logAction(Action{Kind: ClosePrivateRoom, Reason: reason, Queue: room.Queue})
		return nil
	})
}

// ShownPrivateRoom is a private room without what its members keep to themselves.
type ShownPrivateRoom struct {
	ID           string    `json:"id"`
	LogicVersion int       `json:"logic_version"`
	CreatedAt    time.Time `json:"created_at"`
	protocol.PrivateRoom
}

// PrivateRoomOf returns what a player sees of theirs, or nil.
func (s *Store) PrivateRoomOf(ctx context.Context, p *Player) (shown *protocol.PrivateRoom, err error) {
	if p.Private == "" {
		return nil, nil
	}
	err = s.read(ctx, func(t *tx) error {
		// The player's row may be a moment old, and a new code is not for one who has just been kicked.
		if room, _ := t.privateRoom(p.Private); room.placeOf(p.ID) >= 0 {
			shown = new(t.showPrivate(&room).PrivateRoom)
		}
		return nil
	})
	return shown, err
}

// PrivateRooms lists the open ones, latest first.
func (s *Store) PrivateRooms(ctx context.Context, paging Paging) (page Page[ShownPrivateRoom], err error) {
	after, err := paging.position(position{Number: 1 << 62})
	if err != nil {
		return page, err
	}
	err = s.snapshot(ctx, func(t *tx) error {
		var shown []ShownPrivateRoom
		for _, room := range all(t, scanPrivateRoom, selectPrivateRooms+`WHERE (created_at, id) < ($1, $2) ORDER BY created_at DESC, id DESC LIMIT $3`, after.Number, after.ID, paging.Limit+1) {
			shown = append(shown, t.showPrivate(&room))
		}
		page = paged(shown, paging.Limit, func(r *ShownPrivateRoom) position { return position{Number: r.CreatedAt.UnixMicro(), ID: r.ID} })
		return nil
	})
	return page, err
}

func (t *tx) showPrivate(r *PrivateRoom) ShownPrivateRoom {
	shown := protocol.PrivateRoom{Code: r.Code, Queue: r.Queue, RoomID: r.RoomID, LeftMS: r.Left.Milliseconds()}
	queues := t.options.Queues()
	if i := slices.IndexFunc(queues, func(q config.Queue) bool { return q.Name == r.Queue }); i >= 0 {
		shown.Teams, shown.TeamSize = queues[i].Teams, queues[i].TeamSize
	}
	names := map[PlayerID]string{}
	t.each(func(row Scanner) error {
		var id PlayerID
		var name string
		err := row.Scan((*int64)(&id), &name)
		names[id] = name
		return err
	}, `SELECT player_id, name FROM profiles JOIN players ON id = player_id WHERE private_room = $1 AND private_room <> ''`, r.ID)
	for _, m := range r.Members {
		shown.Members = append(shown.Members, protocol.PrivateMember{
			PartyMember: protocol.PartyMember{PlayerID: m.Player.String(), Name: names[m.Player], HeroID: m.Choice.HeroID, Roles: m.Choice.Roles}, Team: m.Team,
		})
	}
	return ShownPrivateRoom{r.ID, r.LogicVersion, r.CreatedAt, shown}
}
