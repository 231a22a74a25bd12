package store

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Census is how much an audit looked at.
type Census struct {
	Players, Rooms, LiveRooms, Ratings, Findings int
}

// Audit checks the promises that a store can show, and calls found with each
// offence. It only reads, and reads one snapshot, so a lobby may be running.
// Its memory grows with the live rooms and the private rooms alone.
func Audit(conn Conn, found func(finding string)) (Census, error) {
	if err := conn.Begin(); err != nil {
		return Census{}, err
	}
	defer func() { _ = conn.Rollback() }() // nothing was written
	a := &auditor{tx: &tx{conn: conn}, found: found, held: map[PlayerID]heldSeat{}}
	a.checkRooms()
	a.checkCheckpoints()
	a.checkPlayers()
	a.checkParties()
	a.checkPrivateRooms()
	a.checkRatings()
	a.checkScoreCounts()
	a.checkFeed()
	a.checkQueueSizes()
	a.checkLobbies()
	return a.Census, a.err
}

type auditor struct {
	*tx
	Census
	found func(string)
	held  map[PlayerID]heldSeat
}

// heldSeat is where a live room says that a player is.
type heldSeat struct {
	room  string
	state protocol.State
	key   string
}

func (a *auditor) report(format string, args ...any) {
	a.Findings++
	a.found(fmt.Sprintf(format, args...))
}

func (a *auditor) checkRooms() {
	a.each(func(row Scanner) error {
		var r Room
		var node, allocation, rated string
		a.Rooms++
		if err := row.Scan(&r.ID, (*string)(&r.State), &node, &allocation, &rated, decoded{&r.Setup}, decoded{&r.Seats}, decoded{&r.Attempts}, decoded{&r.Backfill}, decoded{&r.Resume}); err != nil {
			a.report("room %q cannot be read: %v", r.ID, err)
			return nil
		}
		a.checkAttempts(&r, node, allocation)
		a.checkBots(&r)
		a.checkLineup(&r)
		a.checkBackfill(&r)
		a.checkResume(&r)
		a.checkChanges(&r, strings.Fields(rated))
		if r.State.Live() {
			a.LiveRooms++
			a.holdSeats(&r)
		}
		return nil
	}, `SELECT id, state, node_id, allocation_id,
		coalesce((SELECT string_agg(CAST(player_id AS TEXT), ' ') FROM rating_changes WHERE room_id = rooms.id), ''),
		setup, seats, attempts, backfill, resume FROM rooms ORDER BY id`)
}

func (a *auditor) checkAttempts(r *Room, node, allocation string) {
	open := 0
	for _, attempt := range r.Attempts {
		if attempt.End == "" {
			open++
		}
	}
	var fits bool
	switch r.State {
	case Reserved:
		fits = open <= 1
	case Cancelling, Active:
		fits = open == 1
	case Finished, Void, RolledBack:
		fits = open == 0
	}
	if !fits {
		a.report("room %q is %q and has %d attempts that count", r.ID, r.State, open)
	} else if attempt := r.Attempt(); attempt.Node != node || attempt.ID != allocation {
		a.report("room %q is filed under allocation %q on node %q, which is not its attempt", r.ID, allocation, node)
	}
}

// checkBots wants a player in each room, and neither a player nor a key in a bot's seat.
func (a *auditor) checkBots(r *Room) {
	keys, bots := r.Attempt().Keys, 0
	for i, seat := range r.Seats {
		if !seat.IsBot() {
			continue
		}
		if bots++; seat.Player != 0 || i < len(keys) && keys[i] != "" {
			a.report("room %q has a player or a key in the seat of %s", r.ID, seat.ID())
		}
	}
	if bots == len(r.Seats) {
		a.report("room %q seats no player", r.ID)
	}
}

// checkChanges wants one rating change for each rated seat of a finished room, and no other.
func (a *auditor) checkChanges(r *Room, rated []string) {
	type tally struct{ has, due int }
	tallies := map[string]tally{}
	for _, player := range rated {
		tallies[player] = tally{has: tallies[player].has + 1}
	}
	for _, seat := range r.Seats {
		if player := seat.Player.String(); r.State == Finished && r.rates(seat) && !seat.Erased {
			tallies[player] = tally{has: tallies[player].has, due: 1}
		}
	}
	for _, player := range slices.Sorted(maps.Keys(tallies)) {
		if t := tallies[player]; t.has != t.due {
			a.report("player %s has %d rating changes from %s room %q, and should have %d", player, t.has, r.State, r.ID, t.due)
		}
	}
}

func (a *auditor) holdSeats(r *Room) {
	for i, seat := range r.Seats {
		if seat.Left || seat.IsBot() {
			continue
		}
		held := heldSeat{room: r.ID, state: protocol.Allocating}
		if keys := r.Attempt().Keys; r.State == Active {
			if held.state = protocol.Matched; i < len(keys) {
				held.key = keys[i]
			}
		}
		a.hold(seat.Player, held)
	}
}

func (a *auditor) hold(id PlayerID, seat heldSeat) {
	if other, twice := a.held[id]; twice {
		a.report("player %s has two seats, in room %q and room %q", id, other.room, seat.room)
	}
	a.held[id] = seat
}

func (a *auditor) checkPlayers() {
	a.each(func(row Scanner) error {
		var p Player
		a.Players++
		if err := scanPlayer(row, &p); err != nil {
			a.report("player %s cannot be read: %v", p.ID, err)
		} else {
			a.checkPlace(&p)
			a.checkCompany(&p)
		}
		delete(a.held, p.ID)
		return nil
	}, selectPlayers+`ORDER BY id`)
	for _, id := range slices.Sorted(maps.Keys(a.held)) {
		a.report("room %q seats player %s, who does not exist", a.held[id].room, id)
	}
}

func (a *auditor) checkPlace(p *Player) {
	held, seated := a.held[p.ID]
	inRoom := p.State == protocol.Allocating || p.State == protocol.Matched
	switch {
	case !inRoom && p.State != protocol.Idle && p.State != protocol.Queued:
		a.report("player %s is %q, which is not a state", p.ID, p.State)
	case inRoom != (p.RoomID != "") || (p.State == protocol.Idle) != (p.Ticket.Queue == "") || (p.State == protocol.Matched) != (p.Seat != nil):
		a.report("player %s is %s, which does not fit their queue %q, room %q and key", p.ID, p.State, p.Ticket.Queue, p.RoomID)
	case p.Banned && p.State == protocol.Queued:
		a.report("player %s is banned, and holds a ticket", p.ID)
	case inRoom && !seated:
		a.report("player %s is %s in room %q, but no live room seats them", p.ID, p.State, p.RoomID)
	case seated && (p.RoomID != held.room || p.State != held.state):
		a.report("player %s is %s in room %q, but room %q has them as %s", p.ID, p.State, p.RoomID, held.room, held.state)
	case p.Seat != nil && p.Seat.Key != held.key:
		a.report("player %s holds a key that is not from the attempt of room %q", p.ID, p.RoomID)
	}
}

func (a *auditor) checkRatings() {
	// The sum is taken in another order than the additions were, so it may differ in its last bits.
	const tolerance = 1e-6
	a.each(func(row Scanner) error {
		var id PlayerID
		var queue string
		var rating, sum float64
		var games, matches int
		err := row.Scan((*int64)(&id), &queue, &rating, &games, &sum, &matches)
		a.Ratings++
		if math.Abs(rating-sum) > tolerance || games != matches {
			a.report("player %s has rating %v after %d games in queue %q, but their changes add up to %v after %d", id, rating, games, queue, sum, matches)
		}
		return err
	}, `SELECT player_id, ladder, sum(rating), sum(games), sum(change), sum(matches) FROM (
			SELECT player_id, ladder, rating, games, 0.0 AS change, 0 AS matches FROM ratings UNION ALL
			SELECT player_id, ladder, 0.0, 0, change, CASE WHEN room_id IS NULL THEN 0 ELSE 1 END FROM rating_changes
		) AS both_sides GROUP BY player_id, ladder ORDER BY player_id, ladder`)
}

func (a *auditor) checkQueueSizes() {
	a.each(func(row Scanner) error {
		var queue string
		var counted, held int
		err := row.Scan(&queue, &counted, &held)
		if counted != held {
			a.report("queue %q is counted at %d tickets and holds %d", queue, counted, held)
		}
		return err
	}, `SELECT queue, sum(counted), sum(held) FROM (
			SELECT queue, tickets AS counted, 0 AS held FROM queue_sizes UNION ALL
			SELECT queue, 0, 1 FROM players WHERE state = 'queued'
		) AS both_sides GROUP BY queue ORDER BY queue`)
}
