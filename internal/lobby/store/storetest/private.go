package storetest

import (
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var anyChoice = protocol.PrivateChoice{Choice: protocol.Choice{LogicVersion: 1}}

var privateTests = map[string]func(*fixture){
	"a private match is unrated, and its room can play again": func(f *fixture) {
		ids := f.gather(2)
		_, err := f.startPrivate(ids[1], false)
		f.refused(err, store.ErrNotHost)
		r := f.privateMatch(ids[0], false)
		f.equal(f.privateMatch(ids[0], false).ID, r.ID)
		f.are(protocol.Allocating, store.PrivateStarted, ids...)
		f.check(f.report(f.advance(r, store.BeginAttempt, store.Activate), finished(1, 2)))
		f.are(protocol.Idle, store.Played, ids...)
		f.equal(f.rating(ids[0]), protocol.Rating{})
		f.play(f.login(), f.login())
		feed, err := f.Results(f.Context(), store.Paging{Limit: 2})
		f.check(err)
		f.equal([]bool{feed.Items[0].Private, feed.Items[1].Private}, []bool{true, false})
		f.equal(f.privateMatch(ids[0], false).ID != r.ID, true)
	},
	"a private match that falls through queues nobody": func(f *fixture) {
		ids := f.gather(2)
		f.advance(f.privateMatch(ids[0], false), store.RollBack)
		f.are(protocol.Idle, store.RoomUndone, ids...)
		r := f.advance(f.privateMatch(ids[0], false), store.BeginAttempt, store.Activate)
		f.check(f.report(r, protocol.Result{Outcome: protocol.NoShow, Absent: []string{ids[0].String()}}))
		f.are(protocol.Idle, store.NoShow, ids[0])
		f.are(protocol.Idle, store.OthersAbsent, ids[1])
		f.equal(f.private(ids[0]) == nil, true)
		f.equal(f.private(ids[1]).Members[0].PlayerID, ids[1].String())
	},
	"a private room refuses what does not fit": func(f *fixture) {
		_, err := f.HostPrivate(f.Context(), f.login(), &f.queue, anyChoice)
		f.refused(err, store.ErrNoPrivateRooms)
		f.queue.PrivateRooms.Limit, f.queue.Heroes = 1, []int{1}
		host := f.gather(1)[0]
		code := f.private(host).Code
		f.did(f.HostPrivate(f.Context(), host, &f.queue, anyChoice))
		f.equal(f.private(host).Code, code)
		_, err = f.HostPrivate(f.Context(), f.login(), &f.queue, anyChoice)
		f.refused(err, store.ErrTooManyPrivateRooms)
		for want, choice := range map[error]protocol.PrivateChoice{
			store.ErrRulesNotMet: {Choice: protocol.Choice{LogicVersion: 2}},
			store.ErrUnknownHero: {Choice: protocol.Choice{LogicVersion: 1, HeroID: 5}},
			store.ErrUnknownTeam: {Choice: anyChoice.Choice, Team: new(2)},
		} {
			f.refused(f.joinPrivate(f.login(), code, choice), want)
		}
		f.refused(f.joinPrivate(f.active().Seats[0].Player, code, anyChoice), store.ErrInRoom)
		_, err = f.startPrivate(host, false)
		f.refused(err, store.ErrRulesNotMet)
		guest := f.login()
		f.check(f.joinPrivate(guest, strings.ToLower(code), protocol.PrivateChoice{Choice: anyChoice.Choice, Team: new(0)}))
		f.refused(f.joinPrivate(f.login(), code, anyChoice), store.ErrPrivateRoomFull)
		_, err = f.startPrivate(host, true)
		f.refused(err, store.ErrRulesNotMet)
		_, err = f.SetTeam(f.Context(), guest, host, 1, f.settings)
		f.refused(err, store.ErrNotHost)
		f.did(f.SetTeam(f.Context(), guest, guest, 1, f.settings))
		_, err = f.StartPrivate(f.Context(), host, false, f.settings, func(store.Need) int { return 0 })
		f.refused(err, store.ErrNoCapacity)
	},
	"a private match takes the wished roles, the best region and bots": func(f *fixture) {
		f.queue.TeamSize, f.queue.UniqueHeroes, f.queue.Regions, f.queue.BotFill.Rated = 2, true, []string{"eu", "us"}, true
		f.queue.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
		ids := f.gather(2)
		wish := protocol.PrivateChoice{Team: new(0), Choice: protocol.Choice{HeroID: 1, Roles: []string{"tank"}, Pings: protocol.Pings{"eu": 900, "us": 400}}}
		f.did(f.ChoosePrivate(f.Context(), ids[1], wish, f.settings))
		wish.Pings = nil
		f.did(f.ChoosePrivate(f.Context(), ids[1], wish, f.settings))
		r := f.privateMatch(ids[0], true)
		f.equal([]any{r.Setup.Region, r.Setup.Unrated, r.Seats[0].Role, r.Seats[0].HeroID, r.Seats[1].Role, len(r.Seats), r.Seats[3].IsBot()},
			[]any{"us", true, "damage", 2, "tank", 4, true})
	},
	"a short private match numbers its teams from 0": func(f *fixture) {
		f.queue.Teams, f.queue.PrivateRooms.MinPlayers = 8, 2
		ids := f.gather(2)
		f.did(f.SetTeam(f.Context(), ids[0], ids[0], 5, f.settings))
		r := f.advance(f.privateMatch(ids[0], false), store.BeginAttempt, store.Activate)
		f.equal([]int{r.Seats[0].Team, r.Seats[1].Team}, []int{1, 0})
		f.check(f.report(r, finished(1, 2)))
	},
	"a party is in a private room or in a queue": func(f *fixture) {
		f.queue.TeamSize, f.queue.MaxParty = 2, 2
		party, host := f.party(2), f.gather(1)[0]
		f.enqueue(party[0])
		f.check(f.joinPrivate(party[1], f.private(host).Code, anyChoice))
		f.are(protocol.Idle, store.PartyWithdrawn, party[0])
		_, err := f.Enqueue(f.Context(), party[0], &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		f.refused(err, store.ErrInRoom)
		f.check(f.joinPrivate(party[0], f.private(host).Code, anyChoice))
		members := f.private(host).Members
		f.equal([]int{members[1].Team, members[2].Team}, []int{1, 1})
		f.enqueue(party[0])
		f.are(protocol.Queued, store.Enqueued, party...)
		f.equal(len(f.private(host).Members), 1)
	},
	"kicks, bans and erasure take a player out of a private room": func(f *fixture) {
		f.queue.TeamSize = 2
		ids := f.gather(4)
		code := f.private(ids[0]).Code
		f.did(f.KickPrivate(f.Context(), ids[0], ids[3]))
		f.refused(f.joinPrivate(ids[3], code, anyChoice), store.ErrUnknownPrivateRoom)
		f.check(f.SetBan(f.Context(), ids[0], true, ""))
		f.refused(f.joinPrivate(ids[0], f.private(ids[1]).Code, anyChoice), store.ErrBanned)
		f.check(f.Erase(f.Context(), ids[1]))
		f.equal(len(f.private(ids[2]).Members), 1)
		f.did(f.LeavePrivate(f.Context(), ids[2]))
		open, err := f.PrivateRooms(f.Context(), store.Paging{Limit: 1})
		f.check(err)
		f.equal(len(open.Items), 0)
	},
	"a private room expires on the sweeps' clock, and never during its match": func(f *fixture) {
		ids, ttl := f.gather(2), f.queue.PrivateRooms.TTL
		f.pass(24 * time.Hour)
		f.sweep(ttl - time.Second)
		f.equal(f.private(ids[0]).LeftMS, int64(1000))
		r := f.privateMatch(ids[0], false)
		f.sweep(2 * ttl)
		f.advance(r, store.RollBack)
		f.sweep(ttl - time.Second)
		f.are(protocol.Idle, store.RoomUndone, ids...)
		f.sweep(time.Second)
		f.are(protocol.Idle, store.PrivateExpired, ids...)
	},
	"private rooms are listed in pages": func(f *fixture) {
		codes := map[string]bool{}
		for range 3 {
			codes[f.private(f.gather(1)[0]).Code] = true
		}
		for paging := (store.Paging{Limit: 1}); len(codes) > 0; {
			page, err := f.PrivateRooms(f.Context(), paging)
			f.check(err)
			f.equal(codes[page.Items[0].Code], true)
			delete(codes, page.Items[0].Code)
			paging.After = page.Next
			f.equal(page.Next == "", len(codes) == 0)
		}
	},
	"the audit finds a stray member":        privateDamage("does not list them", `DELETE FROM private_rooms`),
	"the audit finds a missing member":      privateDamage("who is not in it", `UPDATE players SET private_room = ''`),
	"the audit finds a banned member":       privateDamage("is banned", `UPDATE players SET banned = TRUE`),
	"the audit finds a member elsewhere":    privateDamage("elsewhere", `UPDATE private_rooms SET room_id = ''`),
	"the audit finds a stuck private room":  privateDamage("no live private match", `UPDATE rooms SET state = 'void'`),
	"the audit finds a rated private match": privateDamage("private, and rated", `UPDATE rooms SET setup = replace(setup, '"unrated":true', '"unrated":false')`),
}

func privateDamage(what, statement string) func(*fixture) {
	return func(f *fixture) {
		f.privateMatch(f.gather(2)[0], false)
		damage(what, func(_ scene, exec func(string, ...any)) string {
			exec(statement)
			return ""
		})(f)
	}
}

// gather returns the members of a new private room, host first.
func (f *fixture) gather(size int) []store.PlayerID {
	f.Helper()
	f.queue.PrivateRooms.Enabled = true
	ids := []store.PlayerID{f.login()}
	f.did(f.HostPrivate(f.Context(), ids[0], &f.queue, anyChoice))
	for i := 1; i < size; i++ {
		ids = append(ids, f.login())
		f.check(f.joinPrivate(ids[i], f.private(ids[0]).Code, anyChoice))
	}
	return ids
}

func (f *fixture) settings(string) *config.Queue { return &f.queue }

func (f *fixture) private(id store.PlayerID) *protocol.PrivateRoom {
	f.Helper()
	room, err := f.PrivateRoomOf(f.Context(), new(f.player(id)))
	f.check(err)
	return room
}

func (f *fixture) joinPrivate(id store.PlayerID, code string, choice protocol.PrivateChoice) error {
	_, err := f.JoinPrivate(f.Context(), id, code, choice, f.settings)
	return err
}

func (f *fixture) startPrivate(host store.PlayerID, bots bool) (store.Player, error) {
	return f.StartPrivate(f.Context(), host, bots, f.settings, func(store.Need) int { return 1 })
}

func (f *fixture) privateMatch(host store.PlayerID, bots bool) store.Room {
	f.Helper()
	p, err := f.startPrivate(host, bots)
	f.check(err)
	return f.room(p.RoomID)
}
