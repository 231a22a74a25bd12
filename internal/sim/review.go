package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// playerMoves and roomMoves are every legal transition. A run of many seeds must reach each.
var (
	playerMoves = []string{
		"player idle to queued: enqueued",
		"player queued to queued: enqueued",
		"player queued to idle: cancelled",
		"player queued to idle: expired",
		"player queued to idle: queue_removed",
		"player queued to allocating: reserved",
		"player allocating to matched: activated",
		"player allocating to queued: rolled_back",
		"player matched to idle: finished",
		"player matched to idle: left",
		"player matched to idle: no_show",
		"player matched to idle: void",
		"player matched to idle: node_lost",
		"player matched to idle: room_absent",
		"player matched to queued: others_absent",
		"player matched to idle: operator_void",
		"player allocating to queued: operator_void",
		"player queued to idle: banned",
		"player allocating to idle: banned",
		"player matched to idle: banned",
		"player queued to allocating: ready_check",
		"player allocating to idle: declined",
		"player allocating to idle: not_ready",
		"player allocating to queued: others_not_ready",
		"player queued to idle: party_changed",
		"player allocating to idle: party_changed",
		"player matched to idle: party_changed",
		"player queued to idle: party_withdrawn",
		"player allocating to idle: party_withdrawn",
		"player matched to idle: party_withdrawn",
		"player queued to idle: rules_changed",
		"player idle to allocating: private_started",
		"player allocating to idle: rolled_back",
		"player allocating to idle: operator_void",
		"player matched to idle: others_absent",
	}
	roomMoves = []string{
		"room new to reserved",
		"room reserved to reserved: attempt begun",
		"room reserved to reserved: full",
		"room reserved to reserved: draining",
		"room reserved to reserved: stale_stamp",
		"room reserved to reserved: fenced",
		"room reserved to reserved: absent",
		"room reserved to reserved: node_lost",
		"room reserved to reserved: early_result",
		"room reserved to reserved", // a player accepts
		"room reserved to active",
		"room reserved to cancelling",
		"room reserved to rolled_back",
		"room cancelling to rolled_back: rolled_back",
		"room active to active",
		"room active to finished: finished",
		"room active to void: void",
		"room active to void: no_show",
		"room active to void: node_lost",
		"room active to void: room_absent",
		"room active to void: operator_void",
		"room reserved to void",
		"room reserved to void: operator_void",
		"room cancelling to void: operator_void",
	}
)

// review compares the store with how it was one step ago.
func (j *judge) review() {
	_, err := store.Audit(j.db, func(finding string) { j.world.fail("promise 1 or 4: %s", finding) })
	finished, roomsErr := j.reviewRooms()
	if err := errors.Join(err, roomsErr, j.reviewPlayers(), j.reviewRatings(finished)); err != nil {
		j.world.fail("reading the store: %v", err)
	}
}

// changed returns the ids in a table whose version is not the known one.
func changed[ID any](db store.Conn, table string, known func(ID) int64) (ids []ID, rows int, err error) {
	err = db.Query(`SELECT id, version FROM `+table+` ORDER BY id`, nil, func(row store.Scanner) error {
		var id ID
		var version int64
		err := row.Scan(&id, &version)
		if rows++; version != known(id) {
			ids = append(ids, id)
		}
		return err
	})
	return ids, rows, err
}

func (j *judge) reviewRooms() (finished []store.Room, err error) {
	ids, rows, err := changed(j.db, "rooms", func(id string) int64 { return j.rooms[id].Version })
	for _, id := range ids {
		r, err := j.store.Room(ctx, id)
		if err != nil {
			return nil, err
		}
		before := j.rooms[id]
		j.rooms[id] = r
		j.reviewRoom(&before, &r)
		played := before.State == store.Active || before.Resuming()
		if played && !r.State.Live() {
			j.endedAt[id] = j.world.steps
		}
		if played && r.State == store.Finished {
			finished = append(finished, r)
		}
	}
	if rows < len(j.rooms) {
		j.world.fail("promise 2: a room has vanished from the store")
	}
	return finished, err
}

func (j *judge) reviewRoom(before, r *store.Room) {
	w, attempt := j.world, before.Attempt()
	move := fmt.Sprintf("room %s to %s", cmp.Or(before.State, "new"), r.State)
	switch {
	case attempt.ID != "" && r.Attempt().ID != attempt.ID:
		move += ": " + r.Attempts[len(before.Attempts)-1].End
		// Giving up on an attempt that its node may still run is safe only if that node is lost,
		// or if the room ends for good: then a heartbeat drops it.
		if !j.lost(attempt.Node) && j.voided != r.ID && !j.endsSafely(r, attempt.ID) && j.forbidden[attempt.ID] == "" {
			j.forbidden[attempt.ID] = "the lobby gave up while the node held its lease"
		}
	case attempt.ID == "" && r.Attempt().ID != "":
		move += ": attempt begun"
		attempt = r.Attempt()
		if before.Tried(attempt.Node) && !r.Resuming() {
			w.fail("room %s tries %s twice", short(r.ID), attempt.Node)
		}
	}
	w.note("store", "%s (%s %s %s)", move, short(r.ID), short(attempt.ID), attempt.Node)
	w.reach(move)
	if !slices.Contains(roomMoves, move) && !isResumeMove(move) {
		w.fail("promise 3 or 4: %s is no legal move, for room %s", move, short(r.ID))
	}
	if before.State == "" && r.Setup.Private {
		j.reviewStart(r)
	} else if before.State == "" {
		j.reviewBots(r)
		j.reviewLineup(r)
	}
	j.reviewAnswers(before, r)
	j.reviewBackfill(before, r)
	j.reviewResume(before, r)
	if r.State == store.Active && before.State != store.Active {
		j.activated[r.ID] = attempt.ID
	}
}

func (j *judge) lost(node string) bool { return j.nodeRow(node).Lost }

func (j *judge) reviewPlayers() error {
	ids, rows, err := changed(j.db, "players", func(id store.PlayerID) int64 { return j.players[id].Version })
	for _, id := range ids {
		p, err := j.store.Player(ctx, id)
		if err != nil {
			return err
		}
		if before, known := j.players[id]; known {
			j.reviewPlayer(&before, &p)
		}
		j.players[id] = p
	}
	if rows < len(j.players) {
		j.world.fail("promise 2: a player has vanished from the store")
	}
	return err
}

func (j *judge) reviewPlayer(before, p *store.Player) {
	w, name := j.world, j.names[p.ID]
	asked := func(kind string) bool { return j.asked.player == p.ID && j.asked.kind == kind }
	move := "ticket refreshed"
	if p.Banned != before.Banned {
		move = "ban set or lifted"
	}
	samePool := p.Ticket.Queue == before.Ticket.Queue && p.Ticket.LogicVersion == before.Ticket.LogicVersion
	// News of a party, a private room or a ready check is a revision too.
	inParty := before.Party != nil || p.Party != nil || before.Private != "" || p.Private != ""
	if p.Revision > before.Revision && p.State == before.State && samePool && (inParty || p.Cause == store.AskedReady) {
		move = "player told of their party or ready check"
	} else if p.Revision != before.Revision || p.State != before.State {
		move = fmt.Sprintf("player %s to %s: %s", before.State, p.State, p.Cause)
		w.note("store", "%s (%s %s)", move, name, short(cmp.Or(p.RoomID, before.RoomID, p.Ticket.Queue)))
		if !slices.Contains(playerMoves, move) && !slices.Contains(backfillMoves, move) && !isResumeMove(move) || p.Revision <= before.Revision || p.Revision > before.Revision+1 && !inParty {
			w.fail("promise 1: %s is no legal move, for %s", move, name)
		}
	}
	w.reach(move)
	j.reviewBlame(before, p)
	j.reviewExpiry(before, p)
	j.reviewMembership(before, p)

	switch {
	case p.State == protocol.Idle:
		if p.Cause == store.Cancelled && before.State != protocol.Idle && !asked("cancel ticket") && !asked(enterPrivate) {
			w.fail("promise 2: %s's ticket was cancelled by somebody else", name)
		}
	case before.State == protocol.Idle && p.Cause == store.PrivateStarted: // reviewStart has seen to it
	case !samePool && !asked("enqueue") && (p.Ticket.Party == nil || j.asked.player != p.Ticket.Party[0] || j.asked.kind != "enqueue"):
		w.fail("promise 2: %s has a ticket that they did not ask for", name)
	case samePool && !p.Ticket.QueuedAt.Equal(before.Ticket.QueuedAt):
		w.fail("promise 2: %s has lost their waiting time", name)
	}
}

// reviewRatings wants one more game for each player of a rated room that has just finished, with the winners up and the losers down, and no other change.
func (j *judge) reviewRatings(finished []store.Room) error {
	before := j.ratings
	j.ratings = map[ratingKey]protocol.Rating{}
	due, sign := map[ratingKey]int{}, map[ratingKey]float64{}
	for _, r := range finished {
		for _, seat := range r.Seats {
			if seat.Late != nil {
				j.world.reach("joiner left unrated")
				continue
			}
			if seat.IsBot() || r.Setup.Unrated {
				j.world.reach(fmt.Sprintf("seat left unrated: bot %v, room unrated %v", seat.IsBot(), r.Setup.Unrated))
				continue
			}
			key := ratingKey{seat.Player, r.Setup.Queue}
			due[key]++
			if seat.Left || slices.Contains(r.Result.Forfeited, seat.Player.String()) {
				sign[key] = -1
			} else if ranks := r.Result.Ranks; len(ranks) == 2 {
				sign[key] = float64(ranks[1-seat.Team] - ranks[seat.Team])
			}
		}
	}
	err := j.db.Query(`SELECT player_id, ladder, rating, games FROM ratings ORDER BY player_id, ladder`, nil, func(row store.Scanner) error {
		var key ratingKey
		var now protocol.Rating
		err := row.Scan((*int64)(&key.player), &key.queue, &now.Rating, &now.Games)
		if was := before[key]; now.Games != was.Games+due[key] || due[key] == 0 && now != was ||
			was.Games > 0 && (now.Rating-was.Rating)*sign[key] < 0 {
			j.world.fail("promise 4: %s's rating went from %v to %v over %d results", j.names[key.player], was, now, due[key])
		}
		j.ratings[key] = now
		delete(due, key)
		return err
	})
	if len(due) > 0 || len(j.ratings) < len(before) {
		j.world.fail("promise 4: a player has no rating after a finished match")
	}
	return err
}

// unsettled names something that has yet to come to rest, or returns "".
func (j *judge) unsettled() string {
	w := j.world
	if w.now < w.network.quietAt {
		return "a message is on its way"
	}
	for _, n := range w.nodes {
		if rooms, reports := n.admission.Counts(); !n.running() || rooms+reports+len(n.rooms) > 0 {
			return n.name + " is down, runs a room or holds a result"
		}
	}
	for _, p := range w.players {
		stored := j.players[p.id]
		if stored.RoomID != "" || stored.State == protocol.Queued && !p.alive || stored.Private != "" {
			return fmt.Sprintf("%s is %s", p.name, stored.State)
		}
	}
	if queue := j.roomAwaited(); queue != "" {
		return "players who could have a room are waiting in " + queue
	}
	for _, id := range slices.Sorted(maps.Keys(j.rooms)) {
		if state := j.rooms[id].State; state.Live() {
			return fmt.Sprintf("room %s is %s", short(id), state)
		}
	}
	return ""
}
