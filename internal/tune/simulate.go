package tune

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Why a ticket never matched, beside the matcher's own reasons.
const (
	partyTooLarge match.Reason = "party_too_large"
	queueFull     match.Reason = "queue_full"
	rosterEnded   match.Reason = "roster_ended"
)

// fate is what became of a ticket.
type fate struct {
	settled bool
	waited  time.Duration
	// room is nil for a ticket that never matched, and reason says why.
	room   *room
	reason match.Reason
}

type room struct {
	people int
	bots   bool
	// gap is between the highest and the lowest ticket, and teamGap between the teams' mean ratings.
	gap, teamGap float64
	region       int
}

// simulation is a lobby with nodes that never fill up, and players who accept every room.
type simulation struct {
	*Population
	queue    *config.Queue
	fates    []fate
	pool     match.Pool
	matcher  match.Matcher
	snapshot match.Snapshot
	// arrived tickets have come, and those before oldest are all settled.
	oldest, arrived int
}

// A player's id is their ticket's index and their place in it.
func playerID(ticket, member int) int64 { return int64(ticket*protocol.MaxParty + member) }

func locate(id int64) (ticket, member int) {
	return int(id / protocol.MaxParty), int(id % protocol.MaxParty)
}

// simulate returns the fate of each counted ticket. It runs a pass at each tick at which the last pass's answer may have changed.
func simulate(ctx context.Context, p *Population, q *config.Queue, tick time.Duration, progress func(tickets int)) ([]fate, error) {
	s := simulation{Population: p, queue: q, fates: make([]fate, len(p.tickets))}
	for now := time.Duration(0); s.oldest < p.counted; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.admit(now)
		formed, before := s.pass(now), s.oldest
		if s.giveUp(now); s.oldest > before {
			progress(min(s.oldest, p.counted) - before)
		}
		if now += tick; !formed && s.oldest < p.counted {
			now = max(now, (s.nextChange(now-tick) + tick - 1).Truncate(tick))
		}
	}
	return s.fates[:p.counted], nil
}

func (s *simulation) admit(now time.Duration) {
	for ; s.arrived < len(s.tickets) && s.tickets[s.arrived].arrival <= now; s.arrived++ {
		t := &s.tickets[s.arrived]
		switch {
		case len(t.players) > s.queue.MaxParty:
			s.fates[s.arrived] = fate{settled: true, reason: partyTooLarge}
		case s.pool.Len() >= s.queue.Capacity:
			s.fates[s.arrived] = fate{settled: true, reason: queueFull}
		default:
			details := &match.Details{Pings: t.pings}
			for i, p := range t.players {
				details.Members = append(details.Members, match.Member{Player: playerID(s.arrived, i), Hero: p.hero, Roles: p.roles})
			}
			s.pool.Put(match.Ticket{Player: playerID(s.arrived, 0), Rating: t.rating(), Since: t.arrival.Microseconds()}, details)
		}
	}
}

func (s *simulation) pass(now time.Duration) (formed bool) {
	s.snapshot = s.pool.Snapshot(s.snapshot)
	groups := s.matcher.Pass(s.snapshot, s.queue, now.Microseconds(), match.Unlimited())
	groups = append(groups, s.matcher.Fill(s.snapshot, groups, s.queue, now.Microseconds(), match.Unlimited())...)
	for _, g := range groups {
		r := &room{people: len(g.Seats), bots: len(g.Seats) < s.queue.Seats(), region: g.Region, gap: g.Seats[0].Rating - g.Seats[len(g.Seats)-1].Rating}
		means := make([]float64, s.queue.Teams)
		for _, seat := range g.Seats {
			i, member := locate(seat.Player)
			means[seat.Team] += s.tickets[i].players[member].rating / float64(s.queue.TeamSize)
			s.fates[i] = fate{settled: true, waited: now - s.tickets[i].arrival, room: r}
			s.pool.Remove(seat.Player)
		}
		r.teamGap = slices.Max(means) - slices.Min(means)
	}
	return len(groups) > 0
}

// giveUp ends the tickets whose patience is over, and asks the matcher why they were still waiting.
func (s *simulation) giveUp(now time.Duration) {
	var leaving []int64
	for ; s.oldest < s.arrived && (s.fates[s.oldest].settled || now-s.tickets[s.oldest].arrival >= s.patience); s.oldest++ {
		if !s.fates[s.oldest].settled {
			leaving = append(leaving, playerID(s.oldest, 0))
		}
	}
	if leaving == nil {
		return
	}
	s.snapshot = s.pool.Snapshot(s.snapshot)
	for id, reason := range s.matcher.Explain(s.snapshot, s.queue, now.Microseconds(), match.Unlimited(), leaving) {
		if reason == match.TooFewPlayers && s.counted == len(s.tickets) && s.arrived == len(s.tickets) {
			reason = rosterEnded
		}
		i, _ := locate(id)
		s.fates[i] = fate{settled: true, waited: s.patience, reason: reason}
		s.pool.Remove(id)
	}
}

// nextChange is when a ticket next arrives, gives up, widens a limit or is due for bots.
func (s *simulation) nextChange(now time.Duration) time.Duration {
	q, next := s.queue, time.Duration(math.MaxInt64)
	if s.arrived < len(s.tickets) {
		next = s.tickets[s.arrived].arrival
	}
	for _, waiting := range s.snapshot.Tickets {
		i, _ := locate(waiting.Player)
		if s.fates[i].settled {
			continue
		}
		arrival := s.tickets[i].arrival
		waited := now - arrival
		due := min(s.patience, nextStep(q.Window, waited))
		if len(q.Regions) > 0 {
			due = min(due, nextStep(q.Ping, waited))
		}
		if q.BotFill.After > 0 {
			due = min(due, q.BotFill.After)
		}
		next = min(next, arrival+due)
	}
	return next
}

// nextStep is the wait at which a window next widens.
func nextStep(w config.Window, waited time.Duration) time.Duration {
	if w.Step == 0 || w.At(waited) == w.Max {
		return math.MaxInt64
	}
	return waited.Truncate(w.Every) + w.Every
}
