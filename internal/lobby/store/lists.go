package store

import (
	"context"
	"math"
	"slices"
	"time"
)

// RoomFilter narrows the list of rooms. It is a RoomState, one of these two, or empty for all.
type RoomFilter string

const (
	// Unconfirmed rooms are reserved, with an attempt on which their node has not had its last word.
	Unconfirmed RoomFilter = "unconfirmed"
	// Flagged rooms have cheat flags in their result.
	Flagged RoomFilter = "flagged"
)

// roomSection is a part of the list of rooms. Each condition repeats that of an index, so that the index is used.
type roomSection struct {
	filters []RoomFilter
	where   string
	ended   bool
}

const (
	inAllocation = `state IN ('reserved', 'cancelling') AND `
	unplayed     = `state IN ('void', 'rolled_back') AND `
)

var roomSections = []roomSection{
	{[]RoomFilter{"", Unconfirmed, RoomFilter(Reserved)}, inAllocation + `state = 'reserved' AND allocation_id <> ''`, false},
	{[]RoomFilter{"", RoomFilter(Cancelling)}, inAllocation + `state = 'cancelling'`, false},
	{[]RoomFilter{"", RoomFilter(Reserved)}, inAllocation + `state = 'reserved' AND allocation_id = ''`, false},
	{[]RoomFilter{"", RoomFilter(Active)}, `id IN (SELECT id FROM rooms WHERE node_id <> '') AND state = 'active'`, false},
	{[]RoomFilter{""}, `ended_at IS NOT NULL`, true},
	{[]RoomFilter{RoomFilter(Finished)}, `ended_at IS NOT NULL AND state = 'finished'`, true},
	{[]RoomFilter{RoomFilter(Void)}, unplayed + `state = 'void'`, true},
	{[]RoomFilter{RoomFilter(RolledBack)}, unplayed + `state = 'rolled_back'`, true},
	{[]RoomFilter{Flagged}, `flagged`, true},
}

// Unconfirmed reports whether the room waits for its node's word.
func (r *Room) Unconfirmed() bool { return r.State == Reserved && r.Attempt().ID != "" }

// Rooms lists the live rooms, oldest first within each of unconfirmed, cancelling,
// reserved and active, and then those that have ended, latest first.
func (s *Store) Rooms(ctx context.Context, filter RoomFilter, paging Paging) (page Page[Room], err error) {
	after, err := paging.position(position{})
	if err != nil {
		return page, err
	}
	err = s.read(ctx, func(t *tx) error {
		var rooms []Room
		sectionOf := map[string]int{}
		for i := after.Section; i < len(roomSections) && len(rooms) <= paging.Limit; i++ {
			if section := roomSections[i]; slices.Contains(section.filters, filter) {
				// A room that moves on between two statements is read twice, so each asks for a whole page.
				for _, r := range section.read(t, after, paging.Limit+1) {
					if _, listed := sectionOf[r.ID]; !listed {
						rooms, sectionOf[r.ID] = append(rooms, r), i
					}
				}
			}
			after = position{}
		}
		page = paged(rooms, paging.Limit, func(r *Room) position { return position{sectionOf[r.ID], r.EndedAt.UnixMicro(), r.ID} })
		return nil
	})
	return page, err
}

func (s roomSection) read(t *tx, after position, limit int) []Room {
	if !s.ended {
		return all(t, scanRoom, selectRooms+`WHERE `+s.where+` AND id > $1 ORDER BY id LIMIT $2`, after.ID, limit)
	}
	if after.ID == "" {
		after.Number = math.MaxInt64
	}
	return all(t, scanRoom, selectRooms+`WHERE `+s.where+` AND ended_at <= $1 AND (ended_at < $1 OR id < $2)
		ORDER BY ended_at DESC, id DESC LIMIT $3`, after.Number, after.ID, limit)
}

// LiveRooms counts the rooms that hold players. Reserved includes Unconfirmed.
type LiveRooms struct {
	Unconfirmed int `json:"unconfirmed"`
	Reserved    int `json:"reserved" doc:"Unconfirmed ones included"`
	Cancelling  int `json:"cancelling"`
	Active      int `json:"active"`
}

// LiveRooms counts them without reading the active ones.
func (s *Store) LiveRooms(ctx context.Context) (live LiveRooms, err error) {
	err = s.read(ctx, func(t *tx) error {
		t.each(func(row Scanner) error {
			var onNodes int
			err := row.Scan(&live.Unconfirmed, &live.Reserved, &live.Cancelling, &onNodes)
			live.Active = onNodes - live.Unconfirmed - live.Cancelling
			return err
		}, `SELECT count(*) FILTER (WHERE state = 'reserved' AND allocation_id <> ''),
			count(*) FILTER (WHERE state = 'reserved'), count(*) FILTER (WHERE state = 'cancelling'),
			(SELECT count(*) FROM rooms WHERE node_id <> '') FROM rooms WHERE state IN ('reserved', 'cancelling')`)
		return nil
	})
	return live, err
}

// Aftermath is what a room left behind.
type Aftermath struct {
	// ReplayBytes is zero if there is no replay.
	ReplayBytes   int
	RatingChanges map[PlayerID]float64
}

// Aftermath returns a room's, which is empty while the room is live.
func (s *Store) Aftermath(ctx context.Context, r *Room) (a Aftermath, err error) {
	if r.State.Live() {
		return a, nil
	}
	a.RatingChanges = map[PlayerID]float64{}
	err = s.read(ctx, func(t *tx) error {
		a.ReplayBytes, _ = one(t, scanValue[int], `SELECT length(data) FROM replays WHERE room_id = $1`, r.ID)
		t.each(func(row Scanner) error {
			var id PlayerID
			var change float64
			err := row.Scan((*int64)(&id), &change)
			a.RatingChanges[id] = change
			return err
		}, `SELECT player_id, change FROM rating_changes WHERE room_id = $1`, r.ID)
		return nil
	})
	return a, err
}

// Tickets lists the players who wait in a queue, longest first.
func (s *Store) Tickets(ctx context.Context, queue string, paging Paging) (page Page[Player], err error) {
	after, err := paging.position(position{Number: math.MinInt64})
	if err != nil {
		return page, err
	}
	last, _ := ParsePlayerID(after.ID)
	err = s.read(ctx, func(t *tx) error {
		players := all(t, scanPlayer, selectPlayers+`WHERE state = 'queued' AND queue = $1 AND queued_at >= $2 AND (queued_at > $2 OR id > $3)
			ORDER BY queued_at, id LIMIT $4`, queue, after.Number, int64(last), paging.Limit+1)
		page = paged(players, paging.Limit, func(p *Player) position {
			return position{Number: p.Ticket.QueuedAt.UnixMicro(), ID: p.ID.String()}
		})
		return nil
	})
	return page, err
}

// BanRecord is a ban that is in force.
type BanRecord struct {
	Player PlayerID  `json:"player_id,string"`
	Name   string    `json:"name,omitempty"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// Bans lists the bans in force, latest first.
func (s *Store) Bans(ctx context.Context, paging Paging) (page Page[BanRecord], err error) {
	after, err := paging.position(position{Number: math.MaxInt64})
	if err != nil {
		return page, err
	}
	err = s.read(ctx, func(t *tx) error {
		actionOf := map[PlayerID]int64{}
		bans := all(t, func(row Scanner, b *BanRecord) error {
			var action int64
			err := row.Scan(&action, (*int64)(&b.Player), instant{&b.At}, &b.Reason, &b.Name)
			actionOf[b.Player] = action
			return err
		}, `SELECT id, player_id, at, reason, coalesce(profiles.name, '') FROM actions LEFT JOIN profiles USING (player_id) WHERE id < $1 AND id IN (
			SELECT (SELECT max(id) FROM actions WHERE player_id = players.id AND kind = 'ban') FROM players WHERE banned
		) ORDER BY id DESC LIMIT $2`, after.Number, paging.Limit+1)
		page = paged(bans, paging.Limit, func(b *BanRecord) position { return position{Number: actionOf[b.Player]} })
		return nil
	})
	return page, err
}

// NodeLease is a node with the state of its lease.
type NodeLease struct {
	Node
	HeardAt time.Time
	// Silence is how much of the lease is used up.
	Silence time.Duration
	// Rooms counts the attempts on the node that count.
	Rooms int
}

// Nodes lists the nodes by id, lost ones included.
func (s *Store) Nodes(ctx context.Context, paging Paging) (page Page[NodeLease], err error) {
	after, err := paging.position(position{})
	if err != nil {
		return page, err
	}
	err = s.read(ctx, func(t *tx) error {
		nodes := all(t, func(row Scanner, n *NodeLease) error {
			var silence int64
			err := row.Scan(&n.ID, &n.URL, &n.Starts, &n.Lost, (*string)(&n.Phase), instant{&n.HeardAt}, &silence, &n.Rooms)
			n.Silence = time.Duration(silence) * time.Microsecond
			return err
		}, `SELECT id, url, starts, lost, phase, heard_at, coalesce(silence, 0),
			(SELECT count(*) FROM rooms WHERE node_id = nodes.id AND node_id <> '') FROM nodes WHERE id > $1 ORDER BY id LIMIT $2`,
			after.ID, paging.Limit+1)
		page = paged(nodes, paging.Limit, func(n *NodeLease) position { return position{ID: n.ID} })
		return nil
	})
	return page, err
}
