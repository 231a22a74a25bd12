package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Refusals of tickets that a queue could never match.
var (
	ErrUnknownHero   = errors.New("the hero is not allowed")
	ErrUnknownRole   = errors.New("no such role")
	ErrPartyTooLarge = errors.New("the party is too large")
	ErrRulesNotMet   = errors.New("the queue's rules cannot be met")
)

// RulesChanged ends a ticket that a new configuration could never match.
const RulesChanged Cause = "rules_changed"

// Queues returns a queue's settings, or nil.
type Queues func(name string) *config.Queue

// Wishes is what a ticket asks of parties, roles and regions. It is replaced, never changed.
type Wishes struct {
	// Party is who shares the ticket, leader first, or nil for one player.
	Party []PlayerID     `json:"party,omitempty"`
	Roles []string       `json:"roles,omitempty"`
	Pings protocol.Pings `json:"pings,omitempty"`
}

func (w *Wishes) orNil() *Wishes {
	if w.Party == nil && w.Roles == nil && w.Pings == nil {
		return nil
	}
	return w
}

func (w *Wishes) ping(q *config.Queue, region string) uint16 {
	if ms, measured := w.Pings[region]; measured {
		return uint16(math.Ceil(min(ms, protocol.Unreachable)))
	}
	return match.Unmeasured(q)
}

// Details turns the players of one ticket into what the matcher takes, or says why the queue could never match them.
func Details(q *config.Queue, players []Player) (*match.Details, error) {
	if len(players) > q.MaxParty {
		return nil, fmt.Errorf("%w: it has %d players, and queue %q takes at most %d", ErrPartyTooLarge, len(players), q.Name, q.MaxParty)
	}
	d := &match.Details{Pings: make([]uint16, len(q.Regions))}
	for _, p := range players {
		if !q.AllowsHero(p.Ticket.HeroID) {
			return nil, fmt.Errorf("%w: queue %q has no hero_id %d", ErrUnknownHero, q.Name, p.Ticket.HeroID)
		}
		member := match.Member{Player: int64(p.ID), Hero: int32(p.Ticket.HeroID)}
		for _, name := range p.Ticket.Roles {
			if role := q.RoleIndex(name); role >= 0 {
				member.Roles |= 1 << role
			} else if len(q.Roles) > 0 {
				return nil, fmt.Errorf("%w: player %s offers %.64q, and queue %q has %s", ErrUnknownRole, p.ID, name, q.Name, q.Composition())
			}
		}
		for i, region := range q.Regions {
			d.Pings[i] = max(d.Pings[i], p.Ticket.ping(q, region))
		}
		d.Members = append(d.Members, member)
	}
	switch hero := match.RepeatedHero(d.Members); {
	case q.UniqueHeroes && hero != 0:
		return nil, fmt.Errorf("%w: two members chose hero %d, and a team has each hero once", ErrRulesNotMet, hero)
	case len(players) > 1 && !match.RolesFit(q, d.Members):
		return nil, fmt.Errorf("%w: the members' roles do not fit one team of %s", ErrRulesNotMet, q.Composition())
	case len(q.Regions) > 0 && float64(slices.Min(d.Pings)) > q.Ping.Widest():
		return nil, fmt.Errorf("%w: no region is within the limit of %g ms; the best is %d ms", ErrRulesNotMet, q.Ping.Widest(), slices.Min(d.Pings))
	}
	return d, nil
}

// PlaysAt is the rating of the ticket that these players share.
func PlaysAt(players []Player) float64 {
	var ratings [protocol.MaxParty]float64
	for i := range players {
		ratings[i] = players[i].Ticket.Rating
	}
	return match.PartyRating(ratings[:len(players)]...)
}

// planTicket returns the asker and their party, leader first, each with the ticket that they should
// hold. It takes the queue, logic version, NoBots and NoBackfill from want, and writes nothing.
func (t *tx) planTicket(q *config.Queue, want Ticket, asker Player, choice protocol.Choice) ([]Player, error) {
	players, choices := []Player{asker}, []protocol.Choice{choice}
	if company := asker.company(); company != nil {
		players, choices = make([]Player, len(company)), make([]protocol.Choice, len(company))
		for i, id := range company {
			if players[i], choices[i] = asker, choice; id != asker.ID {
				players[i], _ = t.player(id)
				choices[i] = cmp.Or(players[i].Party, &Party{}).Choice
			}
		}
	}
	for i := range players {
		p, c := &players[i], choices[i]
		if err := t.admit(p, want.LogicVersion, c); err != nil {
			return nil, err
		}
		if p.Private != "" && p.Private != asker.Private {
			return nil, fmt.Errorf("%w: player %s is in a private one", ErrInRoom, p.ID)
		}
		if c.HeroID == 0 {
			choices[i].HeroID = spareHero(q, 0, func(hero int) bool {
				return slices.ContainsFunc(choices, func(other protocol.Choice) bool { return other.HeroID == hero })
			})
		}
		k := Ticket{
			Queue: q.Name, LogicVersion: want.LogicVersion, HeroID: choices[i].HeroID, NoBots: want.NoBots, NoBackfill: want.NoBackfill, Data: string(c.Data),
			Wishes: Wishes{Party: asker.company()}, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt,
		}
		if len(q.Roles) > 0 && len(c.Roles) > 0 {
			k.Roles = c.Roles
		}
		if k.Pings = regionsOf(q, c.Pings); k.Pings == nil && i > 0 {
			k.Pings = players[0].Ticket.Pings
		}
		p.Ticket = k
	}
	_, err := Details(q, players)
	return players, err
}

// admit says why one player cannot be on a ticket, or returns nil.
func (t *tx) admit(p *Player, logicVersion int, c protocol.Choice) error {
	switch {
	case p.RoomID != "":
		return fmt.Errorf("%w: player %s is %s", ErrInRoom, p.ID, p.State)
	case c.LogicVersion != 0 && c.LogicVersion != logicVersion:
		return fmt.Errorf("%w: player %s has logic version %d, and the leader %d", ErrRulesNotMet, p.ID, c.LogicVersion, logicVersion)
	case p.State == protocol.Queued:
		return nil
	}
	return cmp.Or(p.checkBan(), p.checkCooldown(t.now))
}

// spareHero returns an allowed hero, counting from the nth: under unique_heroes, one that is not taken.
func spareHero(q *config.Queue, nth int, taken func(hero int) bool) int {
	for i := 0; ; i++ {
		hero := 1 + i
		if len(q.Heroes) > 0 {
			hero = q.Heroes[(nth+i)%len(q.Heroes)]
		}
		if !q.UniqueHeroes || !taken(hero) || i == protocol.MaxSeats {
			return hero
		}
	}
}

// regionsOf keeps the pings that a queue has a use for.
func regionsOf(q *config.Queue, pings protocol.Pings) (kept protocol.Pings) {
	for _, region := range q.Regions {
		if ms, measured := pings[region]; measured {
			if kept == nil {
				kept = protocol.Pings{}
			}
			kept[region] = ms
		}
	}
	return kept
}

// issue stores a planned ticket, and takes its players out of their private room. It keeps its waiting time unless its queue or logic version changed.
func (t *tx) issue(q *config.Queue, plan []Player, asker PlayerID) {
	for _, p := range plan {
		if ticket := p.Ticket; p.Private != "" {
			t.leavePrivate(p.ID, PrivateLeft)
			p, _ = t.player(p.ID)
			p.Ticket = ticket
		}
		switch held, _ := t.player(p.ID); {
		case held.Ticket.Queue != p.Ticket.Queue || held.Ticket.LogicVersion != p.Ticket.LogicVersion:
			p.Ticket.Rating, p.Ticket.QueuedAt = q.Rating.Initial, t.now
			if standing, found := t.rating(p.ID, q.Name); found {
				p.Ticket.Rating = standing.Rating
			}
			t.move(&p, protocol.Queued, Enqueued)
		case p.ID == asker || !reflect.DeepEqual(held.Ticket, p.Ticket):
			t.savePlayer(&p, p.State)
		}
	}
}
