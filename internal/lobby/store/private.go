package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/shortcode"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Refusals of private rooms.
var (
	ErrNoPrivateRooms      = errors.New("the queue has no private rooms")
	ErrTooManyPrivateRooms = errors.New("too many private rooms are open")
	ErrUnknownPrivateRoom  = errors.New("no such private room")
	ErrNotMember           = errors.New("the player is not in the private room")
	ErrNotHost             = errors.New("only the private room's host may do that")
	ErrPrivateRoomFull     = errors.New("the private room is full")
	ErrUnknownTeam         = errors.New("no such team")
)

// Causes of private rooms. All but the start leave a player idle, as they were.
const (
	PrivateJoined  Cause = "private_joined"
	PrivateLeft    Cause = "private_left"
	PrivateKicked  Cause = "private_kicked"
	PrivateExpired Cause = "private_expired"
	PrivateClosed  Cause = "private_closed"
	PrivateStarted Cause = "private_started"
)

// HostPrivate opens a private room, with the player in it. A repeat changes nothing.
func (s *Store) HostPrivate(ctx context.Context, id PlayerID, q *config.Queue, choice protocol.PrivateChoice) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		room, found := t.privateRoom(p.Private)
		if found && room.Members[0].Player == id && room.Queue == q.Name && room.LogicVersion == choice.LogicVersion {
			return t.enterPrivate(&room, q, p, choice)
		}
		if open, _ := one(t, scanValue[int], `SELECT count(*) FROM private_rooms WHERE queue = $1`, q.Name); open >= q.PrivateRooms.Limit {
			return fmt.Errorf("%w: queue %q has its limit of %d", ErrTooManyPrivateRooms, q.Name, q.PrivateRooms.Limit)
		}
		room = PrivateRoom{ID: t.random(), Code: t.newPrivateCode(), Queue: q.Name, LogicVersion: choice.LogicVersion, CreatedAt: t.now, ttl: q.PrivateRooms.TTL}
		return t.enterPrivate(&room, q, p, choice)
	})
}

// JoinPrivate moves a player into the private room with that code. A repeat changes nothing.
func (s *Store) JoinPrivate(ctx context.Context, id PlayerID, typed string, choice protocol.PrivateChoice, queues Queues) (Player, error) {
	code, valid := shortcode.Parse(typed)
	if !valid {
		return Player{}, fmt.Errorf("%w: a code has eight letters and digits, as in K7QX-M2BD", ErrUnknownPrivateRoom)
	}
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		room, found := one(t, scanPrivateRoom, selectPrivateRooms+`WHERE code = $1`, code)
		if !found {
			return fmt.Errorf("%w: none has the code %s", ErrUnknownPrivateRoom, code)
		}
		return t.enterPrivate(&room, queues(room.Queue), p, choice)
	})
}

// ChoosePrivate replaces what a member brings to the next match. A team or pings that are left out stay.
func (s *Store) ChoosePrivate(ctx context.Context, id PlayerID, choice protocol.PrivateChoice, queues Queues) (Player, error) {
	return s.changePrivate(ctx, id, func(t *tx, room *PrivateRoom, p Player) error {
		choice.LogicVersion = cmp.Or(choice.LogicVersion, room.LogicVersion)
		return t.enterPrivate(room, queues(room.Queue), p, choice)
	})
}

// SetTeam moves the asker, or any member if they are the host. A team may be
// over its size until the start, or a full room could never change its teams.
func (s *Store) SetTeam(ctx context.Context, asker, member PlayerID, team int, queues Queues) (Player, error) {
	return s.changePrivate(ctx, asker, func(t *tx, room *PrivateRoom, _ Player) error {
		q, i := queues(room.Queue), room.placeOf(member)
		if err := room.checkOpen(q); err != nil {
			return err
		}
		if err := room.checkHosts(asker); err != nil && asker != member {
			return err
		}
		if i < 0 {
			return fmt.Errorf("%w: %s", ErrNotMember, member)
		}
		err := checkTeam(q, team)
		if err == nil && room.Members[i].Team != team {
			room.Members[i].Team = team
			t.savePrivate(room)
		}
		return err
	})
}

// LeavePrivate takes a player out of their private room, if they have one. A match that they are in goes on with them.
func (s *Store) LeavePrivate(ctx context.Context, id PlayerID) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, _ Player) error {
		t.leavePrivate(id, PrivateLeft)
		return nil
	})
}

// KickPrivate takes a member out of the host's room, and changes its code so that they stay out.
// Kicking somebody who is not in it changes nothing.
func (s *Store) KickPrivate(ctx context.Context, host, member PlayerID) (Player, error) {
	return s.changePrivate(ctx, host, func(t *tx, room *PrivateRoom, _ Player) error {
		err := room.checkHosts(host)
		if err == nil && room.placeOf(member) >= 0 {
			room.Code = t.newPrivateCode()
			t.dropMember(room, member, PrivateKicked)
		}
		return err
	})
}

func (s *Store) changePrivate(ctx context.Context, id PlayerID, change func(*tx, *PrivateRoom, Player) error) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		room, found := t.privateRoom(p.Private)
		if !found {
			return fmt.Errorf("%w: they are in none", ErrNotMember)
		}
		return change(t, &room, p)
	})
}

// enterPrivate adds a member, which ends their ticket and takes them out of any other private room, or updates one.
func (t *tx) enterPrivate(room *PrivateRoom, q *config.Queue, p Player, choice protocol.PrivateChoice) error {
	if err := cmp.Or(p.checkBan(), room.checkOpen(q)); err != nil {
		return err
	}
	member, place := Member{Player: p.ID, Choice: tidy(choice.Choice)}, room.placeOf(p.ID)
	if member.Choice.Pings = regionsOf(q, choice.Pings); member.Choice.Pings == nil && place >= 0 {
		member.Choice.Pings = room.Members[place].Choice.Pings
	}
	switch {
	case choice.Team != nil:
		member.Team = *choice.Team
	case place >= 0:
		member.Team = room.Members[place].Team
	default:
		member.Team = room.openTeam(q, p.company())
	}
	switch err := room.checkMember(q, member); {
	case err != nil:
		return err
	case place >= 0:
		if !reflect.DeepEqual(room.Members[place], member) {
			room.Members[place] = member
			t.savePrivate(room)
		}
		return nil
	case p.RoomID != "":
		return fmt.Errorf("%w: they are %s", ErrInRoom, p.State)
	case len(room.Members) >= q.Seats():
		return fmt.Errorf("%w: it has %d seats", ErrPrivateRoomFull, q.Seats())
	}
	t.leavePrivate(p.ID, PrivateLeft)
	p, _ = t.player(p.ID)
	cause := PrivateJoined
	if p.State == protocol.Queued {
		cause = Cancelled // after which no client queues again by itself
	}
	t.setPrivate(&p, room.ID)
	t.move(&p, protocol.Idle, cause)
	room.Members = append(room.Members, member)
	t.savePrivate(room)
	return nil
}

// leavePrivate gives an idle player the cause, unless that is empty. Whoever has been in the room longest hosts.
func (t *tx) leavePrivate(id PlayerID, cause Cause) {
	p, _ := t.player(id)
	if room, found := t.privateRoom(p.Private); found {
		t.dropMember(&room, id, cause)
	}
}

func (t *tx) dropMember(room *PrivateRoom, id PlayerID, cause Cause) {
	room.Members = slices.DeleteFunc(room.Members, func(m Member) bool { return m.Player == id })
	t.dismiss(id, cause)
	t.savePrivate(room)
}

func (t *tx) dismiss(id PlayerID, cause Cause) {
	p, err := t.player(id)
	if err != nil {
		return
	}
	if t.setPrivate(&p, ""); p.State == protocol.Idle && cause != "" {
		t.move(&p, protocol.Idle, cause)
	} else {
		t.notify(&p)
	}
}

func (t *tx) setPrivate(p *Player, room string) {
	p.Private = room
	t.exec(`UPDATE players SET private_room = $2 WHERE id = $1`, int64(p.ID), room)
}

func (t *tx) newPrivateCode() string {
	for {
		code := shortcode.New(t.options.Random)
		if _, taken := one(t, scanValue[int], `SELECT 1 FROM private_rooms WHERE code = $1`, code); !taken {
			return code
		}
	}
}
