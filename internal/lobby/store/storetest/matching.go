package storetest

import (
	"math"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var matchingTests = map[string]func(*fixture){
	"a party is one ticket, which any change of members ends": func(f *fixture) {
		f.queue.TeamSize, f.queue.MaxParty = 3, 3
		ids := f.party(2)
		_, err := f.Enqueue(f.Context(), ids[1], &f.queue, protocol.Ticket{LogicVersion: 1})
		f.refused(err, store.ErrNotLeader)
		code, guest := f.enqueue(ids[0]).Party.Code, f.login()
		f.equal(f.player(ids[1]).Ticket.QueuedAt, f.now)

		f.enqueue(guest)
		f.did(f.JoinParty(f.Context(), guest, strings.ToLower(code), protocol.Choice{}))
		f.are(protocol.Idle, store.PartyChanged, ids[0], ids[1], guest)
		f.enqueue(ids[0])
		f.did(f.JoinParty(f.Context(), guest, code, protocol.Choice{}))
		f.are(protocol.Queued, store.Enqueued, ids[0], ids[1], guest)
		f.did(f.Cancel(f.Context(), guest))
		f.are(protocol.Idle, store.PartyWithdrawn, ids...)

		f.enqueue(ids[0])
		f.did(f.LeaveParty(f.Context(), ids[0]))
		f.are(protocol.Idle, store.PartyChanged, ids[0], ids[1], guest)
		f.equal(f.player(guest).Party.Members, []store.PlayerID{ids[1], guest})
	},

	"a kicked player's code opens nothing": func(f *fixture) {
		ids := f.party(3)
		code := f.player(ids[0]).Party.Code
		_, err := f.Kick(f.Context(), ids[1], ids[2])
		f.refused(err, store.ErrNotLeader)
		f.did(f.Kick(f.Context(), ids[0], ids[2]))
		_, err = f.JoinParty(f.Context(), ids[2], code, protocol.Choice{})
		f.refused(err, store.ErrUnknownParty)
		f.equal(f.player(ids[1]).Party.Members, ids[:2])
	},

	"a party has a limit": func(f *fixture) {
		_, err := f.JoinParty(f.Context(), f.login(), f.player(f.party(protocol.MaxParty)[0]).Party.Code, protocol.Choice{})
		f.refused(err, store.ErrPartyFull)
	},

	"a ticket that could never match is refused, and changes nothing": func(f *fixture) {
		f.queue.TeamSize, f.queue.MaxParty, f.queue.UniqueHeroes, f.queue.Regions = 2, 2, true, []string{"eu", "us"}
		f.queue.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
		ticket := protocol.Ticket{LogicVersion: 1, HeroID: 1, Roles: []string{"tank"}, Pings: protocol.Pings{"eu": 20, "us": 500}}
		_, err := f.Enqueue(f.Context(), f.party(3)[0], &f.queue, ticket)
		f.refused(err, store.ErrPartyTooLarge)

		ids := f.party(2)
		f.did(f.Enqueue(f.Context(), ids[0], &f.queue, ticket))
		before := f.player(ids[1])
		f.equal(before.Ticket.HeroID, 2)
		f.equal(before.Ticket.Pings, ticket.Pings)
		queues := func(string) *config.Queue { return &f.queue }
		for _, choice := range []protocol.Choice{{HeroID: 1}, {Roles: []string{"tank"}}, {Pings: protocol.Pings{"eu": 201, "us": 20}}, {LogicVersion: 2}} {
			_, err = f.Choose(f.Context(), ids[1], choice, queues)
			f.refused(err, store.ErrRulesNotMet)
		}
		_, err = f.Choose(f.Context(), ids[1], protocol.Choice{Roles: []string{"bard"}}, queues)
		f.refused(err, store.ErrUnknownRole)
		f.equal(f.player(ids[1]), before)

		f.pass(time.Second)
		f.did(f.Choose(f.Context(), ids[1], protocol.Choice{HeroID: 9}, queues))
		before.Ticket.HeroID = 9
		f.equal(f.player(ids[1]).Ticket, before.Ticket)
	},

	"a group that would part a party or break a rule is dropped": func(f *fixture) {
		f.queue.UniqueHeroes, f.queue.Regions = true, []string{"eu"}
		f.queue.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
		f.queue.TeamSize, f.queue.MaxParty = 2, 2
		for name, spoil := range map[string]func(*store.Group, *protocol.Ticket){
			"nothing": func(*store.Group, *protocol.Ticket) {},
			"teams":   func(g *store.Group, _ *protocol.Ticket) { g.Picks[1].Team, g.Picks[3].Team = 1, 0 },
			"role":    func(_ *store.Group, k *protocol.Ticket) { k.Roles = []string{"tank"} },
			"hero":    func(_ *store.Group, k *protocol.Ticket) { k.HeroID = 1 },
			"ping":    func(_ *store.Group, k *protocol.Ticket) { k.Pings = protocol.Pings{"eu": 61} },
		} {
			ids := append(f.party(2), f.login(), f.login())
			g, ticket := store.Group{Queue: &f.queue, LogicVersion: 1, Region: "eu"}, protocol.Ticket{LogicVersion: 1, HeroID: 1, Pings: protocol.Pings{"eu": 60}}
			f.did(f.Enqueue(f.Context(), ids[0], &f.queue, ticket))
			f.did(f.Enqueue(f.Context(), ids[2], &f.queue, ticket))
			for i, id := range ids {
				g.Picks = append(g.Picks, store.Pick{Player: id, Rating: 1500, QueuedAt: f.now, Team: i / 2, Role: f.queue.Roles[i%2].Name})
			}
			ticket.HeroID = 2
			spoil(&g, &ticket)
			f.did(f.Enqueue(f.Context(), ids[3], &f.queue, ticket))
			f.check(f.Reserve(f.Context(), []store.Group{g}))
			f.equal([]any{name, f.player(ids[0]).State == protocol.Allocating}, []any{name, name == "nothing"})
		}
	},

	"a weak friend does not make a win worth more": func(f *fixture) {
		r := f.advance(f.pairs(2000, 1000, 2000, 2000), store.BeginAttempt, store.Activate)
		f.check(f.report(r, finished(1, 2)))
		for i, want := range []float64{2016, 1016, 1984, 1984} {
			f.equal(math.Round(f.rating(r.Seats[i].Player).Rating), want)
		}
	},

	"a party is queued again whole or not at all": func(f *fixture) {
		for cause, disturb := range map[store.Cause]func(store.PlayerID){
			store.RoomUndone:     func(store.PlayerID) {},
			store.PartyChanged:   func(id store.PlayerID) { f.did(f.LeaveParty(f.Context(), id)) },
			store.PartyWithdrawn: func(id store.PlayerID) { f.check(f.SetBan(f.Context(), id, true, "")) },
		} {
			r := f.pairs(1500, 1500, 1500, 1500)
			disturb(r.Seats[1].Player)
			f.advance(r, store.RollBack)
			f.are(map[bool]protocol.State{true: protocol.Queued, false: protocol.Idle}[cause == store.RoomUndone], cause, r.Seats[0].Player)
			f.are(protocol.Queued, store.RoomUndone, r.Seats[2].Player, r.Seats[3].Player)
		}
		r := f.advance(f.pairs(1500, 1500, 1500, 1500), store.BeginAttempt, store.Activate)
		f.check(f.report(r, protocol.Result{Outcome: protocol.NoShow, Absent: []string{r.Seats[0].ID()}}))
		f.are(protocol.Idle, store.PartyWithdrawn, r.Seats[1].Player)
		f.are(protocol.Queued, store.OthersAbsent, r.Seats[2].Player, r.Seats[3].Player)
	},

	"no node is asked until all have accepted": func(f *fixture) {
		f.queue.ReadyCheck.Timeout = time.Second
		r := f.reserve(f.group())
		for _, seat := range r.Seats {
			f.equal(f.try(f.room(r.ID), store.BeginAttempt), false)
			f.did(f.Answer(f.Context(), seat.Player, r.ID, true))
		}
		f.equal(f.try(f.room(r.ID), store.ExpireReadyCheck), false)
		_, err := f.Answer(f.Context(), r.Seats[0].Player, r.ID, false)
		f.refused(err, store.ErrNoReadyCheck)
		f.advance(f.room(r.ID), store.BeginAttempt, store.Activate)
		f.did(f.Answer(f.Context(), r.Seats[0].Player, r.ID, true))
	},

	"cooldowns grow and are forgiven, and the other player keeps their wait": func(f *fixture) {
		f.queue.ReadyCheck = config.ReadyCheck{Timeout: time.Second, Cooldown: time.Minute, MaxCooldown: 3 * time.Minute, Forgive: time.Hour}
		patient, fickle := f.enqueue(f.login()), f.login()
		for i, want := range []time.Duration{time.Minute, 2 * time.Minute, 3 * time.Minute, time.Minute} {
			r, cause := f.reserve(f.groupOf(patient, f.enqueue(fickle))), store.Declined
			if i%2 == 0 {
				f.did(f.Answer(f.Context(), fickle, r.ID, false))
			} else {
				f.did(f.Answer(f.Context(), patient.ID, r.ID, true))
				f.advance(f.room(r.ID), store.ExpireReadyCheck)
				cause = store.NotReady
			}
			f.are(protocol.Idle, cause, fickle)
			f.are(protocol.Queued, store.OthersNotReady, patient.ID)
			f.equal(f.player(patient.ID).Ticket, patient.Ticket)
			f.pass(want - time.Millisecond)
			_, err := f.Enqueue(f.Context(), fickle, &f.queue, protocol.Ticket{LogicVersion: 1})
			f.refused(err, store.ErrCooldown)
			if f.pass(time.Millisecond); i == 2 {
				f.pass(time.Hour)
			}
		}
	},

	"accepting and staying away costs a cooldown, unless nobody came": func(f *fixture) {
		f.queue.ReadyCheck = config.ReadyCheck{Timeout: time.Second, Cooldown: time.Minute, MaxCooldown: time.Hour, Forgive: time.Hour}
		for absent, want := range map[int]time.Duration{1: time.Minute, 2: 0} {
			r, result := f.reserve(f.group()), protocol.Result{Outcome: protocol.NoShow}
			for _, seat := range r.Seats {
				f.did(f.Answer(f.Context(), seat.Player, r.ID, true))
				result.Absent = append(result.Absent, seat.ID())
			}
			result.Absent = result.Absent[:absent]
			f.check(f.report(f.advance(f.room(r.ID), store.BeginAttempt, store.Activate), result))
			first, second := f.player(r.Seats[0].Player), f.player(r.Seats[1].Player)
			f.equal([]time.Duration{first.CooldownLeft(f.now), second.CooldownLeft(f.now)}, []time.Duration{want, 0})
		}
	},

	"a ping limit that never widens takes no ticket that would wait for ever": func(f *fixture) {
		f.queue.Regions, f.queue.Ping.Step = []string{"eu"}, 0
		_, err := f.Enqueue(f.Context(), f.login(), &f.queue, protocol.Ticket{LogicVersion: 1, Pings: protocol.Pings{"eu": f.queue.Ping.Initial + 1}})
		f.refused(err, store.ErrRulesNotMet)
		g := f.group() // who have measured nothing
		g.Region = "eu"
		f.equal(f.reserve(g).State, store.Reserved)
	},

	"a weak friend does not bring weaker bots": func(f *fixture) {
		f.queue.TeamSize, f.queue.MaxParty = 2, 2
		ids, g := f.party(2), store.Group{Queue: &f.queue, LogicVersion: 1}
		_, err := f.SetRating(f.Context(), ids[1], f.queue.Name, 500, "")
		f.check(err)
		f.enqueue(ids[0])
		for _, id := range ids {
			g.Picks = append(g.Picks, store.Pick{Player: id, Rating: 1500, QueuedAt: f.now})
		}
		f.equal(f.reserve(g).Seats[2].Rating, 1500.0)
	},

	"news of a party pushes no history out": func(f *fixture) {
		ids := f.party(2)
		for hero := range 2 * historyLimit {
			f.did(f.Choose(f.Context(), ids[1], protocol.Choice{HeroID: hero}, func(string) *config.Queue { return nil }))
		}
		f.did(f.LeaveParty(f.Context(), ids[1]))
		f.enqueue(ids[0])
		events, err := f.History(f.Context(), ids[0])
		f.check(err)
		f.equal([]any{len(events), events[0].Cause}, []any{2, store.Registered})
	},

	"the audit finds broken parties and a skipped ready check": func(f *fixture) {
		f.damaged = true
		r := f.pairs(1500, 1500, 1500, 1500)
		f.advance(r, store.BeginAttempt)
		ids := f.party(2)
		f.enqueue(ids[0])
		split := f.party(2)
		for _, damage := range [][]any{
			{`UPDATE rooms SET seats = replace(seats, '"party":2', '"party":1'), setup = replace(setup, '"queue"', '"ready_check":{"timeout":1},"queue"')`},
			{`UPDATE players SET queued_at = 1, wishes = NULL WHERE id = $1`, int64(ids[1])},
			{`UPDATE players SET party_code = '', party = NULL WHERE id = $1`, int64(split[1])},
		} {
			f.check(f.db.Writer.Exec(damage[0].(string), damage[1:]...))
		}
		findings := strings.Join(f.audit(), "\n")
		for _, want := range []string{"one party on teams", "before all of its players accepted", "do not wait together", "waits on a ticket for", "not what its members have"} {
			f.equal([]any{want, strings.Contains(findings, want)}, []any{want, true})
		}
	},
}

func (f *fixture) did(_ store.Player, err error) {
	f.Helper()
	f.check(err)
}

func (f *fixture) are(state protocol.State, cause store.Cause, ids ...store.PlayerID) {
	f.Helper()
	for _, id := range ids {
		p := f.player(id)
		f.equal([]any{p.State, p.Cause}, []any{state, cause})
	}
}

// party returns the members of a new one, leader first.
func (f *fixture) party(size int) []store.PlayerID {
	f.Helper()
	leader, err := f.CreateParty(f.Context(), f.login())
	f.check(err)
	for range size - 1 {
		f.did(f.JoinParty(f.Context(), f.login(), leader.Party.Code, protocol.Choice{}))
	}
	return f.player(leader.ID).Party.Members
}

// pairs reserves a room for two parties of two with those ratings.
func (f *fixture) pairs(ratings ...float64) store.Room {
	f.Helper()
	f.queue.TeamSize, f.queue.MaxParty = 2, 2
	g := store.Group{Queue: &f.queue, LogicVersion: 1}
	for team := range 2 {
		ids, own := f.party(2), ratings[2*team:2*team+2]
		for i, id := range ids {
			_, err := f.SetRating(f.Context(), id, f.queue.Name, own[i], "")
			f.check(err)
			g.Picks = append(g.Picks, store.Pick{Player: id, Rating: max(own[0], own[1]), QueuedAt: f.now, Team: team})
		}
		f.enqueue(ids[0])
	}
	return f.reserve(g)
}
