package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrNoCapacity refuses to start a private room's match that no node could take.
var ErrNoCapacity = errors.New("no node has space for the match; try again")

// StartPrivate reserves an unrated room for the host's private room, which allocation then
// treats like any other. Free says how many rooms fit the nodes. A repeat during the match changes nothing.
func (s *Store) StartPrivate(ctx context.Context, host PlayerID, bots bool, queues Queues, free func(Need) int) (Player, error) {
	return s.changePrivate(ctx, host, func(t *tx, room *PrivateRoom, p Player) error {
		q := queues(room.Queue)
		if err := room.checkHosts(host); err != nil || p.RoomID != "" {
			return err
		}
		if room.RoomID != "" {
			return fmt.Errorf("%w: the others' match has yet to end", ErrInRoom)
		}
		if err := room.checkLineup(q, bots); err != nil {
			return err
		}
		bots := bots && len(room.Members) < q.Seats()
		region, found := room.bestRegion(q, bots, free)
		if _, without := room.bestRegion(q, false, free); !found && without {
			return fmt.Errorf("%w: no node with space has a bot for game %q", ErrRulesNotMet, q.Game)
		} else if !found {
			return ErrNoCapacity
		}

		r := t.newRoom(Group{Queue: q, LogicVersion: room.LogicVersion, Region: region})
		r.Setup.Private, r.Setup.Unrated = true, true
		t.seatMembers(&r, room, q)
		if bots {
			r.seatBots(q)
		} else {
			r.closeRanks()
		}
		t.insertRoom(r)
		room.RoomID = r.ID
		t.savePrivate(room)
		return nil
	})
}

// checkLineup says why the members cannot start, under the queue's rules as they are now.
func (r *PrivateRoom) checkLineup(q *config.Queue, bots bool) error {
	if err := r.checkOpen(q); err != nil {
		return err
	}
	for i, m := range r.Members {
		if err := r.checkMember(q, m); err != nil {
			return err
		}
		clashes := func(other Member) bool { return other.Team == m.Team && other.Choice.HeroID == m.Choice.HeroID }
		if q.UniqueHeroes && m.Choice.HeroID != 0 && slices.ContainsFunc(r.Members[:i], clashes) {
			return fmt.Errorf("%w: team %d has hero %d twice", ErrRulesNotMet, m.Team, m.Choice.HeroID)
		}
	}
	sizes, needed := r.teamSizes(q), cmp.Or(q.PrivateRooms.MinPlayers, q.Seats())
	switch largest := slices.Max(sizes); {
	case largest > q.TeamSize:
		return fmt.Errorf("%w: team %d has %d players for %d seats", ErrRulesNotMet, slices.Index(sizes, largest), largest, q.TeamSize)
	case bots:
	case len(r.Members) < needed:
		return fmt.Errorf("%w: a match without bots needs %d players, and the room has %d", ErrRulesNotMet, needed, len(r.Members))
	case q.Teams > 1 && largest == len(r.Members):
		return fmt.Errorf("%w: all are on one team", ErrRulesNotMet)
	}
	return nil
}

// bestRegion is the one with the best worst ping, among those with space. Friends who
// chose each other may be far apart, so no ping is too high. Those who measured none have no say.
func (r *PrivateRoom) bestRegion(q *config.Queue, bots bool, free func(Need) int) (best string, found bool) {
	regions, bestPing := q.Regions, uint16(0)
	if len(regions) == 0 {
		regions = []string{""}
	}
	for _, region := range regions {
		var worst uint16
		for _, m := range r.Members {
			if m.Choice.Pings != nil {
				worst = max(worst, (&Wishes{Pings: m.Choice.Pings}).ping(q, region))
			}
		}
		if (!found || worst < bestPing) && free(Need{Game: q.Game, LogicVersion: r.LogicVersion, Bots: bots, Region: region}) > 0 {
			best, bestPing, found = region, worst, true
		}
	}
	return best, found
}

// seatMembers moves the members into a new room. Their tickets have no waiting time, as they never queued.
func (t *tx) seatMembers(r *Room, room *PrivateRoom, q *config.Queue) {
	for _, m := range room.Members {
		p, _ := t.player(m.Player)
		taken := func(hero int) bool {
			return hasHero(r.Seats, m.Team, hero) || slices.ContainsFunc(room.Members, func(o Member) bool { return o.Team == m.Team && o.Choice.HeroID == hero })
		}
		p.Ticket = Ticket{Queue: q.Name, LogicVersion: room.LogicVersion, HeroID: cmp.Or(m.Choice.HeroID, spareHero(q, 0, taken)), Rating: q.Rating.Initial, Data: string(m.Choice.Data)}
		if standing, found := t.rating(p.ID, q.Name); found {
			p.Ticket.Rating = standing.Rating
		}
		seat := t.seat(p, m.Team)
		for _, name := range m.Choice.Roles {
			if i := q.RoleIndex(name); i >= 0 && seat.Role == "" {
				seat.Role = openRole(&config.Queue{Roles: q.Roles[i : i+1]}, r.Seats, m.Team)
			}
		}
		r.Seats, p.RoomID = append(r.Seats, seat), r.ID
		t.move(&p, protocol.Allocating, PrivateStarted)
	}
	for i, seat := range r.Seats {
		r.Seats[i].Role = cmp.Or(seat.Role, openRole(q, r.Seats, seat.Team))
	}
}

// closeRanks numbers the teams that have players from 0, as a node expects.
func (r *Room) closeRanks() {
	var teams []int
	for _, seat := range r.Seats {
		teams = append(teams, seat.Team)
	}
	slices.Sort(teams)
	teams = slices.Compact(teams)
	for i, seat := range r.Seats {
		r.Seats[i].Team = slices.Index(teams, seat.Team)
	}
	r.Setup.Teams = len(teams)
}

// reopenPrivate lets a private room start again, now that its match has ended.
func (t *tx) reopenPrivate(r *Room) {
	if room, found := one(t, scanPrivateRoom, selectPrivateRooms+`WHERE room_id = $1`, r.ID); found {
		room.RoomID = ""
		t.savePrivate(&room)
	}
}

// sendBack stands in for requeue, since these players never queued. They wait in their private
// room for another start, but for those in out, who would only spoil that one too.
func (t *tx) sendBack(r *Room, why Cause, out map[PlayerID]Cause) {
	t.eachSeated(r, func(_ int, p *Player) {
		if t.move(p, protocol.Idle, cmp.Or(out[p.ID], why)); out[p.ID] != "" {
			t.leavePrivate(p.ID, "")
		}
	})
}
