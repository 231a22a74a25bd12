package store

import (
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// checkLineup wants each party of a room on one team, and no attempt before everybody accepted.
func (a *auditor) checkLineup(r *Room) {
	teams := map[int]int{}
	for _, seat := range r.Seats {
		if team, seen := teams[seat.Party]; seen && seat.Party > 0 && team != seat.Team {
			a.report("room %q has one party on teams %d and %d", r.ID, team, seat.Team)
		}
		teams[seat.Party] = seat.Team
	}
	if r.Setup.Private && (!r.Setup.Unrated || r.Setup.Backfill) {
		a.report("room %q is private, and rated or open to strangers", r.ID)
	}
	if len(r.Attempts) > 0 && r.Unaccepted() {
		a.report("room %q was sent to a node before all of its players accepted", r.ID)
	}
}

// checkParties wants the members of each party to agree on who is in it, and to wait all together or not at all.
func (a *auditor) checkParties() {
	var party []Player
	a.each(func(row Scanner) error {
		var p Player
		if scanPlayer(row, &p) != nil || p.Party == nil {
			return nil // checkPlayers reports it
		}
		if len(party) > 0 && party[0].Party.Code != p.Party.Code {
			a.checkParty(party)
			party = party[:0]
		}
		party = append(party, p)
		return nil
	}, selectPlayers+`WHERE party_code <> '' ORDER BY party_code, id`)
	if len(party) > 0 {
		a.checkParty(party)
	}
}

func (a *auditor) checkParty(members []Player) {
	// The code stays out of the report, since it lets anyone join.
	first := members[0]
	waits := func(p *Player) string {
		if p.State != protocol.Queued {
			return ""
		}
		return fmt.Sprint(p.Ticket.Queue, p.Ticket.LogicVersion, p.Ticket.QueuedAt)
	}
	for _, p := range members {
		if listed := p.Party.Members; len(listed) != len(members) || !slices.Contains(listed, p.ID) || !slices.Equal(listed, first.Party.Members) {
			a.report("player %s has the party %v, which is not what its members have", p.ID, listed)
		} else if waits(&p) != waits(&first) {
			a.report("players %s and %s are in one party, and do not wait together", first.ID, p.ID)
		}
	}
}

func (a *auditor) checkCompany(p *Player) {
	if p.State == protocol.Queued && !slices.Equal(p.Ticket.Party, p.company()) {
		a.report("player %s waits on a ticket for %v, and their party is %v", p.ID, p.Ticket.Party, p.company())
	}
}
