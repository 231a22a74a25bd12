package bots

import (
	"cmp"
	"context"
	"fmt"

	"github.com/skirmish/skirmish/client"
)

// prepare gives each bot a ticket and a party that suit the queue, so that none can be left over.
func (r *run) prepare(ctx context.Context, players []*bot) error {
	// A lobby that does not say is one to retry, and Play does that.
	rules, err := players[0].Rules(ctx, r.Queue)
	switch {
	case r.Party > 1 && err != nil:
		return fmt.Errorf("reading the rules of queue %q: %w", r.Queue, err)
	case r.Party > 1 && (r.Party > rules.MaxParty || rules.TeamSize%r.Party != 0 || r.Players%r.Party != 0):
		return fmt.Errorf("parties of %d do not suit %d players in queue %q: the size must divide both that and its team size of %d, and be at most %d",
			r.Party, r.Players, r.Queue, rules.TeamSize, rules.MaxParty)
	}
	ticket := client.Ticket{Queue: r.Queue, HeroID: r.Hero, LogicVersion: r.LogicVersion, NoBots: true, NoBackfill: true}
	if len(rules.Regions) > 0 { // the bots share one machine, and so one measurement
		if ticket.Pings, err = players[0].MeasurePings(ctx, r.Queue); err != nil {
			return fmt.Errorf("measuring pings: %w", err)
		}
	}
	var code string
	for i, player := range players {
		if player.ticket = ticket; rules.UniqueHeroes {
			player.ticket.HeroID = cmp.Or(r.Hero, 1) + i%rules.TeamSize
			if len(rules.Heroes) > 0 {
				player.ticket.HeroID = rules.Heroes[i%rules.TeamSize]
			}
		}
		if r.Party > 1 {
			if code, err = player.enterParty(ctx, i%r.Party == 0, code); err != nil {
				return fmt.Errorf("forming parties: %w", err)
			}
		}
	}
	return nil
}

// enterParty starts a party or joins the one with that code, and returns its code.
func (b *bot) enterParty(ctx context.Context, lead bool, code string) (string, error) {
	if lead {
		status, err := b.CreateParty(ctx)
		if err != nil {
			return "", err
		}
		return status.Party.Code, nil
	}
	_, err := b.JoinParty(ctx, code)
	if err == nil {
		_, err = b.Choose(ctx, b.ticket)
	}
	return code, err
}
