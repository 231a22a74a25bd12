package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/lobby/shortcode"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Refusals of parties.
var (
	ErrUnknownParty = errors.New("no party has that code")
	ErrNoParty      = errors.New("the player is in no party")
	ErrNotLeader    = errors.New("only the party's leader may do that")
	ErrPartyFull    = errors.New("the party is full")
)

// Causes of parties.
const (
	// PartyChanged ends the ticket of a party that has gained or lost a member.
	PartyChanged Cause = "party_changed"
	// PartyWithdrawn ends the others' ticket when one member drops out of it.
	PartyWithdrawn Cause = "party_withdrawn"
)

// Party is a player's place in one. Each member's row holds a copy, so that the schema forbids
// two parties, and the feed tells of a party with its player. It is replaced, never changed.
type Party struct {
	Code string `json:"code"`
	// Members are in the order of joining. The first leads.
	Members []PlayerID `json:"members"`
	// Choice is this member's own.
	Choice protocol.Choice `json:"choice"`
}

// company is who would share the player's ticket, themselves included, or nil if nobody would.
func (p *Player) company() []PlayerID {
	if p.Party == nil || len(p.Party.Members) == 1 {
		return nil
	}
	return p.Party.Members
}

// CreateParty makes a player the leader of a new party, unless they are in one.
func (s *Store) CreateParty(ctx context.Context, id PlayerID) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		if p.Party == nil && !p.Banned {
			t.regroup(t.newPartyCode(), []PlayerID{id})
		}
		return p.checkBan()
	})
}

// JoinParty moves a player out of any party, and into the one with that code. A repeat changes nothing.
func (s *Store) JoinParty(ctx context.Context, id PlayerID, typed string, choice protocol.Choice) (Player, error) {
	code, valid := shortcode.Parse(typed)
	if !valid {
		return Player{}, fmt.Errorf("%w: a code has eight letters and digits, as in K7QX-M2BD", ErrUnknownParty)
	}
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		members := t.partyMembers(code)
		switch {
		case p.Banned || slices.Contains(members, id):
			return p.checkBan()
		case members == nil:
			return fmt.Errorf("%w: %s", ErrUnknownParty, code)
		case len(members) == protocol.MaxParty:
			return fmt.Errorf("%w: it has the limit of %d players", ErrPartyFull, protocol.MaxParty)
		}
		t.leaveParty(id, false)
		p, _ = t.player(id)
		p.Party = &Party{Choice: tidy(choice)}
		t.written.players[id] = p // regroup stores it
		t.regroup(code, append(slices.Clone(members), id))
		return nil
	})
}

// LeaveParty takes a player out of their party, if they have one. Whoever has been in it longest leads.
func (s *Store) LeaveParty(ctx context.Context, id PlayerID) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, _ Player) error {
		t.leaveParty(id, false)
		return nil
	})
}

// Kick takes a member out of the leader's party, and changes its code so that they stay out.
// Kicking somebody who is not in it changes nothing.
func (s *Store) Kick(ctx context.Context, leader, member PlayerID) (Player, error) {
	return s.changePlayer(ctx, leader, func(t *tx, p Player) error {
		if p.Party == nil {
			return ErrNoParty
		}
		err := p.checkLeads()
		if err == nil && slices.Contains(p.Party.Members, member) {
			t.leaveParty(member, member != leader)
		}
		return err
	})
}

// Choose sets a member's part of their party's tickets, the one that is queued included.
func (s *Store) Choose(ctx context.Context, id PlayerID, choice protocol.Choice, queues Queues) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		if p.Party == nil {
			return ErrNoParty
		}
		if q := queues(p.Ticket.Queue); p.State == protocol.Queued && q != nil {
			leader, _ := t.player(p.Party.Members[0])
			plan, err := t.planTicket(q, leader.Ticket, p, choice)
			if err != nil {
				return err
			}
			t.issue(q, plan, id)
		}
		t.remember(id, choice)
		return nil
	})
}

// Party returns what a player sees of theirs, or nil.
func (s *Store) Party(ctx context.Context, p *Player) (party *protocol.Party, err error) {
	if p.Party == nil {
		return nil, nil
	}
	party = &protocol.Party{Code: p.Party.Code}
	err = s.read(ctx, func(t *tx) error {
		for _, id := range p.Party.Members {
			shown := protocol.PartyMember{PlayerID: id.String(), Name: t.profile(id).name}
			if member, _ := t.player(id); member.Party != nil {
				shown.HeroID, shown.Roles = member.Party.Choice.HeroID, member.Party.Choice.Roles
			}
			party.Members = append(party.Members, shown)
		}
		return nil
	})
	return party, err
}

// changePlayer runs a player's request, and returns their row as it is afterwards.
func (s *Store) changePlayer(ctx context.Context, id PlayerID, change func(*tx, Player) error) (Player, error) {
	return s.changePlayerNeeding(ctx, id, func(t *tx) { t.askPlayer(id) }, change)
}

func (s *Store) changePlayerNeeding(ctx context.Context, id PlayerID, needs func(*tx), change func(*tx, Player) error) (p Player, err error) {
	err = s.submitForPlayer(ctx, &write{needs: needs, op: func(t *tx) (err error) {
		if p, err = t.player(id); err == nil {
			err = change(t, p)
			p, _ = t.player(id)
		}
		return err
	}})
	return p, err
}

func (p *Player) checkLeads() error {
	if p.Party != nil && p.Party.Members[0] != p.ID {
		return fmt.Errorf("%w, who is player %s", ErrNotLeader, p.Party.Members[0])
	}
	return nil
}

func (t *tx) partyMembers(code string) []PlayerID {
	party, _ := one(t, func(row Scanner, p *Party) error { return row.Scan(decoded{p}) },
		`SELECT party FROM players WHERE party_code = $1 AND party_code <> '' LIMIT 1`, code)
	return party.Members
}

func (t *tx) newPartyCode() string {
	for {
		if code := shortcode.New(t.options.Random); t.partyMembers(code) == nil {
			return code
		}
	}
}

func (t *tx) leaveParty(id PlayerID, newCode bool) {
	p, _ := t.player(id)
	if p.Party == nil {
		return
	}
	code, rest := p.Party.Code, slices.DeleteFunc(slices.Clone(p.Party.Members), func(other PlayerID) bool { return other == id })
	if newCode {
		code = t.newPartyCode()
	}
	t.setParty(&p, nil)
	t.regroup(code, rest)
}

// regroup tells each member who is in their party now.
func (t *tx) regroup(code string, members []PlayerID) {
	for _, id := range members {
		p, _ := t.player(id)
		t.setParty(&p, &Party{Code: code, Members: members, Choice: cmp.Or(p.Party, &Party{}).Choice})
	}
}

// setParty ends a ticket that was for other company. That of a player in a room ends if they are ever queued again.
func (t *tx) setParty(p *Player, party *Party) {
	p.Party = party
	t.exec(`UPDATE players SET party_code = $2, party = $3 WHERE id = $1`, int64(p.ID), cmp.Or(party, &Party{}).Code, encodeUnlessNil(t, party))
	if p.State == protocol.Queued && !slices.Equal(p.Ticket.Party, p.company()) {
		t.move(p, protocol.Idle, PartyChanged)
	} else {
		t.notify(p)
	}
}

// remember keeps a member's choice, and tells the party if it is new.
func (t *tx) remember(id PlayerID, choice protocol.Choice) {
	p, _ := t.player(id)
	if p.Party == nil || reflect.DeepEqual(p.Party.Choice, tidy(choice)) {
		return
	}
	t.setParty(&p, &Party{Code: p.Party.Code, Members: p.Party.Members, Choice: tidy(choice)})
	for _, other := range p.Party.Members {
		if mate, _ := t.player(other); other != id {
			t.notify(&mate)
		}
	}
}

// tidy returns a choice as it will be read back.
func tidy(c protocol.Choice) protocol.Choice {
	if len(c.Roles) == 0 {
		c.Roles = nil
	}
	if len(c.Pings) == 0 {
		c.Pings = nil
	}
	return c
}

// withdrawParty ends the rest of a ticket from which one member has gone.
func (t *tx) withdrawParty(members []PlayerID, cause Cause) {
	if cause != PartyChanged && cause != QueueRemoved && cause != RulesChanged {
		cause = PartyWithdrawn
	}
	for _, id := range members {
		if p, _ := t.player(id); p.State == protocol.Queued {
			p.Ticket.Party = nil // so that the move does not come back here
			t.move(&p, protocol.Idle, cause)
		}
	}
}

// requeue sends the players of a room that has ended back to the queue, with their waiting time. Those
// in out become idle with that cause. A party goes back whole, and only if it is as it was when it queued.
func (t *tx) requeue(r *Room, why Cause, out map[PlayerID]Cause) {
	if r.Setup.Private {
		t.sendBack(r, why, out)
		return
	}
	var players []Player
	returning := map[PlayerID]bool{}
	t.eachSeated(r, func(_ int, p *Player) {
		players, returning[p.ID] = append(players, *p), out[p.ID] == "" && !p.Banned
	})
	for _, p := range players {
		switch {
		case !returning[p.ID]:
			t.move(&p, protocol.Idle, cmp.Or(out[p.ID], Banned))
		case !slices.Equal(p.Ticket.Party, p.company()):
			t.move(&p, protocol.Idle, PartyChanged)
		case slices.ContainsFunc(p.Ticket.Party, func(mate PlayerID) bool { return !returning[mate] }):
			t.move(&p, protocol.Idle, PartyWithdrawn)
		default:
			t.move(&p, protocol.Queued, why)
		}
	}
}
