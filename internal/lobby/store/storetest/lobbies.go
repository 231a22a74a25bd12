package storetest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const step = store.LobbyLease / 4

// cluster is the database's clock, for lobbies that take turns on the fixture's connections. None is ever notified.
type cluster struct {
	*fixture
	clock   time.Time
	lobbies uint64
}

func (c *cluster) Now() (time.Time, error)      { return c.clock, nil }
func (*cluster) Notify()                        {}
func (*cluster) Listen(context.Context, func()) {}

// peer is one lobby's store.
type peer struct {
	*fixture
	polled   []store.PlayerID
	stranded bool
}

func (p *peer) Stranded() bool { return p.stranded }

func (p *peer) Sightings(now time.Duration) (seen []store.Sighting, complete bool) {
	for _, id := range p.polled {
		seen = append(seen, store.Sighting{Player: id, At: now})
	}
	return seen, true
}

func (p *peer) Among(wanted func(store.PlayerID) bool) []store.PlayerID {
	return slices.DeleteFunc(slices.Clone(p.polled), func(id store.PlayerID) bool { return !wanted(id) })
}

func shared(test func(*cluster)) func(*fixture) {
	return func(f *fixture) { test(&cluster{fixture: f, clock: f.now}) }
}

// join adds a lobby with the queue q and any others.
func (c *cluster) join(others ...string) *peer {
	c.lobbies++
	p := &peer{fixture: newFixture(c.T, c.db)}
	p.devices = 1000 * int(c.lobbies)
	for _, name := range others {
		p.queues = append(p.queues, config.DefaultQueue(name, "relay"))
	}
	options := p.options()
	options.Name, options.Witness, options.Random = fmt.Sprint("lobby", c.lobbies), p, rand.NewPCG(c.lobbies, 7)
	p.Store = store.New(store.Database{Writer: p.writer, Readers: c.db.Readers, Shared: c, Pipeline: c.db.Pipeline}, options)
	p.sweep(0)
	return p
}

// run lets time pass in which these lobbies sweep.
func (c *cluster) run(d time.Duration, peers ...*peer) {
	for range d / step {
		c.clock = c.clock.Add(step)
		for _, p := range peers {
			p.sweep(step)
		}
	}
}

// matchers returns the queues of each lobby, oldest first.
func (c *cluster) matchers() (queues []string) {
	lobbies, err := c.Lobbies(c.Context())
	c.check(err)
	for _, l := range lobbies {
		queues = append(queues, strings.Join(l.Queues, " "))
	}
	return queues
}

func (p *peer) follow() store.Changes {
	p.Helper()
	p.check(p.Follow(p.Context()))
	return p.published()
}

// fenced is a group under the lease that the lobby last heard of.
func (p *peer) fenced(g store.Group) store.Group {
	for _, c := range p.feed {
		if c.Leases != nil {
			g.Fence, _ = c.Leases.Fence(g.Queue.Name)
		}
	}
	return g
}

func (c *cluster) logEntries(like string) (n int) {
	c.check(c.db.Readers[1].Query(`SELECT count(*) FROM changes WHERE entry LIKE $1`, []any{like}, func(row store.Scanner) error { return row.Scan(&n) }))
	return n
}

func damageLeases(query, finding string) func(*fixture) {
	return shared(func(c *cluster) {
		c.join().group()
		c.equal(len(c.audit()), 0)
		c.damaged = true
		c.check(c.db.Writer.Exec(query))
		if findings := c.audit(); len(findings) != 1 || !strings.Contains(findings[0], finding) {
			c.Errorf("the audit found %q, want %q", findings, finding)
		}
	})
}

var lobbyTests = map[string]func(*fixture){
	"a lobby reads, writes and publishes what another has committed": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		g := b.group()
		r := a.advance(a.reserve(a.fenced(g)), store.BeginAttempt, store.Activate)
		c.equal(b.statesOf(r)[0], protocol.Matched)
		_, err := b.Cancel(c.Context(), g.Picks[0].Player) // its cache has them queued
		c.refused(err, store.ErrInRoom)
		news := b.feed[len(b.feed)-2]
		c.equal([]any{news.Elsewhere, news.Rooms, len(news.Players)}, []any{true, []store.RoomChange{{Room: r}}, 2})
		c.equal(news.Players[0], store.PlayerChange{Player: a.player(news.Players[0].ID), From: protocol.Queued})

		_, err = b.beat("a", "one", 1)
		c.check(err)
		c.equal(a.follow().Missing, []store.Room{r})
		c.check(b.report(r, finished(1, 2)))
		c.check(a.report(r, finished(1, 2)))
		c.equal(c.ratingsOf(r), []float64{1516, 1484})
	}),

	"evictions too many for one turn are all made": shared(func(c *cluster) {
		a := c.join()
		first, last := a.enqueue(a.login()), a.enqueue(a.login())
		evict := func(p store.Player) []store.Eviction {
			return []store.Eviction{{Player: p.ID, Version: p.Version, Cause: store.Expired, Fence: a.fenced(a.groupOf()).Fence}}
		}
		c.check(a.Evict(c.Context(), append(slices.Repeat(evict(first), 1500), evict(last)...)))
		c.equal([]any{a.player(first.ID).Cause, a.player(last.ID).Cause}, []any{store.Expired, store.Expired})
	}),

	"hundreds of rows are caught up with at once": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		for range 260 {
			b.enqueue(b.login())
		}
		news := a.follow()
		c.equal([]any{len(news.Players), news.Players[259].State, news.Unknown}, []any{260, protocol.Queued, false})
	}),

	"a lobby reads all tickets without keeping the others from writing": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		id := b.enqueue(b.login()).ID
		a.writer.onCommit = func(commit func() error) error { return errors.Join(commit(), errInjected) }
		c.check(a.PublishTickets(c.Context()))
		all := a.published()
		c.equal([]any{a.feed[len(a.feed)-2].Elsewhere, all.AllTickets, len(all.Players), all.Players[0].ID}, []any{true, true, 1, id})
	}),

	"queues spread over the lobbies, and move no more than that takes": shared(func(c *cluster) {
		a := c.join("r", "s", "t")
		c.equal(c.matchers(), []string{"q r s t"})
		b := c.join("r", "s", "t")
		c.equal(c.matchers(), []string{"s t", "q r"})
		d := c.join("r", "s", "t")
		c.run(2*store.LobbyLease, a, b, d)
		c.equal(c.matchers(), []string{"s t", "r", "q"})
		c.check(a.Leave(c.Context()))
		c.equal(c.matchers(), []string{"r s", "q t"})
	}),

	"a lobby that was taken over changes nothing": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		r, g := a.reserve(a.fenced(a.group())), a.fenced(a.group())
		queued := a.player(g.Picks[0].Player)
		c.equal(b.try(r, store.BeginAttempt), false)
		c.run(store.LobbyLease-step, b)
		c.equal(c.matchers(), []string{"q", ""})
		c.run(step, b)
		c.equal([]any{c.matchers(), b.published().LostLobbies}, []any{[]string{"q"}, []string{"lobby1"}})

		stale := func() {
			c.check(a.Reserve(c.Context(), []store.Group{g}))
			c.check(a.Evict(c.Context(), []store.Eviction{{Player: queued.ID, Version: queued.Version, Cause: store.Expired, Fence: g.Fence}}))
			_, err := a.Cancel(c.Context(), queued.ID)
			c.refused(err, store.ErrUnavailable)
			c.equal(a.player(queued.ID), queued)
		}
		stale()
		a.sweep(0)
		c.equal(a.try(r, store.BeginAttempt), false)
		b.advance(r, store.BeginAttempt)
		c.check(b.Leave(c.Context()))
		stale() // the queue is its own again, under another fence
		c.equal(a.reserve(a.fenced(g)).State, store.Reserved)
		c.run(step, a)
		a.enqueue(a.login())
	}),

	"a stranded lobby keeps only what no other can do": shared(func(c *cluster) {
		a, b := c.join("r"), c.join()
		c.equal(c.matchers(), []string{"r", "q"})
		r := b.reserve(b.fenced(b.group()))
		b.stranded = true
		c.run(step, a, b)
		c.equal([]any{c.matchers(), b.try(r, store.BeginAttempt)}, []any{[]string{"q r", ""}, false})
		a.advance(r, store.BeginAttempt)
		a.stranded = true
		c.run(step, a, b)
		c.equal(c.matchers(), []string{"r", "q"})
		b.stranded = false
		c.run(step, a, b)
		c.equal(c.matchers(), []string{"r", "q"})
	}),

	"three lobbies count a node's silence once, and an outage not at all": shared(func(c *cluster) {
		all := []*peer{c.join(), c.join(), c.join()}
		_, err := all[0].beat("a", "one", 1)
		c.check(err)
		c.run(lease-step, all...)
		c.clock = c.clock.Add(time.Hour)
		for _, p := range all {
			c.equal(p.sweep(step).Nodes[0].Lost, false)
		}
		c.equal(len(c.matchers()), 3)
		c.run(step, all...)
		c.equal(all[0].published().Nodes[0].Lost, true)
	}),

	"a node has the longest lease that any lobby gives": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		_, err := a.beat("a", "one", 1)
		c.check(err)
		for i := range 2 * lease / step {
			c.check(b.Sweep(c.Context(), 0, 2*lease))
			c.run(step, a)
			c.equal(a.published().Nodes[0].Lost, i+1 == 2*lease/step)
		}
	}),

	"a queue goes to a lobby with its newest settings": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		b.queues[0].MaxParty++
		c.run(step, a, b)
		c.equal(c.matchers(), []string{"", "q"})
	}),

	"tickets wait a while for the only lobby that has their queue": shared(func(c *cluster) {
		a, b := c.join(), c.join("r")
		b.queue = b.queues[1]
		p := b.enqueue(b.login())
		evicted := func() bool {
			c.check(a.Evict(c.Context(), []store.Eviction{{Player: p.ID, Version: p.Version, Cause: store.QueueRemoved}}))
			return a.player(p.ID).State == protocol.Idle
		}
		c.equal(evicted(), false)
		c.run(30*time.Second, a)
		c.equal(evicted(), false)
		c.run(store.LobbyLease, a)
		c.equal(evicted(), true)
	}),

	"tickets move to a new rating scale once every lobby has it": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		b.queues[0].Rating.System, b.queues[0].Rating.Initial = config.OpenSkill, 25
		c.run(step, b, a)
		id := a.enqueue(a.login()).ID
		c.run(step, b, a)
		c.equal(a.player(id).Ticket.Rating, 1500.0)
		c.check(a.Leave(c.Context()))
		c.run(step, b)
		c.equal(b.player(id).Ticket.Rating, 25.0)
	}),

	"the log is short, and a lobby that is behind it starts afresh": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		id := a.enqueue(a.login()).ID
		_, err := b.Cancel(c.Context(), id)
		c.check(err)
		c.run(15*time.Second, b)
		c.equal([]any{c.logEntries("%"), a.follow().Unknown}, []any{1, true})
		c.run(2*step, a)
		c.equal(a.enqueue(id).Revision, int64(4))
	}),

	"a lobby notices that the database was restored": shared(func(c *cluster) {
		a := c.join()
		a.group()
		c.check(c.db.Writer.Exec(`UPDATE changes SET tag = 0`))
		c.equal(a.follow().Unknown, true)
		a.group()
		c.check(c.db.Writer.Exec(`DELETE FROM changes WHERE number > 2`))
		c.equal(a.follow().Unknown, true)
	}),

	"settings that came after the state that was restored are not the newest for good": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		for range 10 {
			a.enqueue(a.login())
		}
		a.queues[0].MaxParty++
		c.run(step, a, b)
		c.check(c.db.Writer.Exec(`DELETE FROM changes WHERE number > 2`))
		c.check(c.db.Writer.Exec(`UPDATE lobbies SET configured = 1`))
		c.run(step, a, b)
		a.enqueue(a.login())
		b.queues[0].MaxParty += 2
		c.run(step, a, b)
		c.equal(c.matchers(), []string{"", "q"})
	}),

	"the others hear of an erasure, and the log does not name the player": shared(func(c *cluster) {
		a, b := c.join(), c.join()
		id := a.enqueue(a.login()).ID
		a.polled = []store.PlayerID{id}
		a.sweep(0)
		c.equal(c.logEntries("%"+id.String()+"%"), 2)
		c.check(b.Erase(c.Context(), id))
		c.equal(c.logEntries("%"+id.String()+"%"), 0)
		c.equal(a.follow().Players[0].Player, store.Player{ID: id, State: protocol.Idle, Cause: store.Erased})
		_, err := a.Cancel(c.Context(), id)
		c.refused(err, store.ErrUnknownPlayer)
	}),

	"a lobby whose joining failed, but was committed, has joined once": shared(func(c *cluster) {
		a := c.join()
		c.check(a.Leave(c.Context()))
		a.writer.onCommit = func(commit func() error) error { return errors.Join(commit(), errInjected) }
		c.refused(a.Sweep(c.Context(), 0, lease), store.ErrUnavailable)
		a.writer.onCommit = nil
		a.sweep(0)
		c.equal(c.matchers(), []string{"q"})
	}),

	"a transaction that must run again takes effect once": shared(func(c *cluster) {
		a := c.join()
		id, tries := a.login(), 0
		a.writer.onCommit = func(commit func() error) error {
			if tries++; tries < 3 {
				return store.ErrRetry
			}
			return commit()
		}
		before := len(a.feed)
		c.equal([]int{int(a.enqueue(id).Revision), tries, a.retries, len(a.feed) - before}, []int{2, 3, 2, 1})
	}),

	"audit: a hole in the log":              damageLeases(`DELETE FROM changes WHERE number = 2`, "holds 2 entries"),
	"audit: a queue without a matcher":      damageLeases(`DELETE FROM queue_leases`, "has no matcher"),
	"audit: a lease of a lobby that's gone": damageLeases(`DELETE FROM lobbies`, "which is gone"),
	"audit: a fence from the future":        damageLeases(`UPDATE queue_leases SET fence = 99`, "has fence 99"),
}
