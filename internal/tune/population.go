// Package tune predicts a queue's waits and rating gaps. It feeds a population to the
// lobby's own matcher in virtual time, and reports on it as text and as a page.
package tune

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/tune/roster"
)

const (
	// alike is the share of their ratings' variance that friends have in common.
	alike = 0.5
	// A player's ping to their own region is between these, in milliseconds.
	bestPing, worstPing = 15, 55
)

// Model describes the players, as far as no roster does.
type Model struct {
	Seed uint64
	// Rate is players a minute, who arrive at random for Duration.
	Rate     float64
	Duration time.Duration
	// Patience is how long a player waits before giving up.
	Patience time.Duration
	// Mean and Spread are those of a normal distribution of ratings.
	Mean, Spread float64
	// Parties is the share of players who come in a party.
	Parties float64
	// Roles and Regions weigh those of the queue, in its order.
	Roles, Regions []float64
	// Flexible is the share of players who offer a second role.
	Flexible float64
	// Distance is what another region adds to a ping.
	Distance time.Duration
}

// DefaultModel suits the queue's rating scale and team composition.
func DefaultModel(q *config.Queue) Model {
	m := Model{Seed: 1, Rate: 60, Duration: time.Hour, Patience: 5 * time.Minute, Mean: q.Rating.Initial, Spread: 300, Flexible: 0.3, Distance: 90 * time.Millisecond}
	if q.Rating.System == config.OpenSkill {
		m.Spread = q.Rating.Deviation
	}
	if q.MaxParty > 1 {
		m.Parties = 0.3
	}
	for _, role := range q.Roles {
		m.Roles = append(m.Roles, float64(role.Count))
	}
	m.Regions = slices.Repeat([]float64{1}, len(q.Regions))
	return m
}

// Population is who comes to a queue, and when.
type Population struct {
	// About describes it to a reader.
	About string
	// Notes are what its author should know.
	Notes    []string
	patience time.Duration
	// tickets are in order of arrival. Those past counted only keep the others company.
	tickets []ticket
	counted int
}

// ticket is a player or a party.
type ticket struct {
	arrival time.Duration
	players []player
	region  int
	pings   []uint16
}

type player struct {
	line   int // in the roster
	rating float64
	hero   int32
	role   int // the first choice
	roles  uint8
}

// Generate draws a population. More keep coming after m.Duration, uncounted, so that the last are not left alone.
func Generate(q *config.Queue, m Model) (*Population, error) {
	if players := m.Rate * (m.Duration + m.Patience).Minutes(); players > roster.MaxPlayers {
		return nil, fmt.Errorf("that would be %.0f players, and the limit is %d; lower --rate, --duration or --patience", players, roster.MaxPlayers)
	}
	d := newDraw(q, m)
	p := &Population{patience: m.Patience, About: fmt.Sprintf("generated, %g a minute for %s, rated %.6g ± %.4g", m.Rate, span(m.Duration), m.Mean, m.Spread)}
	// Each size is half as common as the one below, and single players make up the rest.
	sizes, inParties := []float64{1 - m.Parties}, 0.0
	for size := 2; size <= q.MaxParty; size++ {
		inParties += math.Ldexp(float64(size), -size)
	}
	for size := 2; size <= q.MaxParty; size++ {
		sizes = append(sizes, math.Ldexp(m.Parties/inParties, -size))
	}
	for at := d.pause(1); at < m.Duration+m.Patience; {
		t, shared := ticket{arrival: at, players: make([]player, 1+d.weighted(sizes))}, d.NormFloat64()
		for i := range t.players {
			t.players[i].rating = m.Mean + m.Spread*(math.Sqrt(alike)*shared+math.Sqrt(1-alike)*d.NormFloat64())
		}
		if p.tickets = append(p.tickets, d.equip(t)); at < m.Duration {
			p.counted++
		}
		at += d.pause(len(t.players))
	}
	if p.counted == 0 {
		return nil, fmt.Errorf("nobody arrives in %s at %g a minute; raise --rate or --duration", span(m.Duration), m.Rate)
	}
	return p, nil
}

// FromRoster makes a population of a file's players. A party queues when its last member has arrived.
func FromRoster(name string, r *roster.Roster, q *config.Queue, m Model) *Population {
	d := newDraw(q, m)
	p := &Population{patience: m.Patience, Notes: slices.Clone(r.Notes)}
	parties, oversized := map[string]int{}, false
	for _, row := range r.Players {
		i, known := parties[row.Party]
		if !known || row.Party == "" {
			i, p.tickets = len(p.tickets), append(p.tickets, ticket{})
			parties[row.Party] = i
		}
		t := &p.tickets[i]
		t.arrival, t.players = max(t.arrival, row.Arrival), append(t.players, player{line: row.Line, rating: row.Rating})
		if len(t.players) > q.MaxParty && !oversized {
			oversized = true
			p.Notes = append(p.Notes, fmt.Sprintf("%s, line %d: party %.40q is above max_party, which is %d, so the queue refuses it; "+
				"give each party a label of its own, and single players none", name, row.Line, row.Party, q.MaxParty))
		}
	}
	if r.Timed {
		slices.SortStableFunc(p.tickets, func(a, b ticket) int { return cmp.Compare(a.arrival, b.arrival) })
		p.About = fmt.Sprintf("from %s, arriving over %s", name, span(p.tickets[len(p.tickets)-1].arrival))
	} else {
		// A file sorted by rating would otherwise bring perfect opponents together.
		d.Shuffle(len(p.tickets), func(i, j int) { p.tickets[i], p.tickets[j] = p.tickets[j], p.tickets[i] })
		for i := 1; i < len(p.tickets); i++ {
			p.tickets[i].arrival = p.tickets[i-1].arrival + d.pause(len(p.tickets[i-1].players))
		}
		p.About = fmt.Sprintf("from %s, arriving in random order at %g a minute", name, m.Rate)
	}
	for i, t := range p.tickets {
		if len(t.players) <= q.MaxParty {
			p.tickets[i] = d.equip(t)
		}
	}
	p.counted = len(p.tickets)
	return p
}

// draw is the seeded source of all that is random in a population.
type draw struct {
	*rand.Rand
	queue *config.Queue
	model Model
}

func newDraw(q *config.Queue, m Model) draw { return draw{rand.New(rand.NewPCG(m.Seed, 0)), q, m} }

// pause is the time until the next ticket, after one of so many players.
func (d draw) pause(players int) time.Duration {
	return time.Duration(d.ExpFloat64() * float64(players) / d.model.Rate * float64(time.Minute))
}

// weighted returns an index by its weight, or the first if all are zero.
func (d draw) weighted(weights []float64) (chosen int) {
	var total float64
	for i, weight := range weights {
		if total += weight; d.Float64()*total < weight {
			chosen = i
		}
	}
	return chosen
}

// equip draws what the queue asks of a ticket: roles and heroes that fit one team, and pings.
func (d draw) equip(t ticket) ticket {
	q, m := d.queue, d.model
	if len(q.Roles) > 0 {
		taken, open := make([]int, len(q.Roles)), make([]float64, len(q.Roles))
		for i := range t.players {
			for role := range open {
				// A role that nobody wants is still taken by a friend who has no other left.
				if open[role] = 0; taken[role] < q.Roles[role].Count {
					open[role] = max(m.Roles[role], 1e-12)
				}
			}
			p := &t.players[i]
			p.role = d.weighted(open)
			taken[p.role]++
			if p.roles = 1 << p.role; d.Float64() < m.Flexible {
				copy(open, m.Roles)
				if open[p.role] = 0; slices.Max(open) > 0 {
					p.roles |= 1 << d.weighted(open)
				}
			}
		}
	}
	if q.UniqueHeroes && len(q.Heroes) > 0 {
		for i, hero := range d.Perm(len(q.Heroes))[:len(t.players)] {
			t.players[i].hero = int32(q.Heroes[hero])
		}
	}
	if len(q.Regions) > 0 {
		t.region = d.weighted(m.Regions)
		home := bestPing + d.Int64N(worstPing-bestPing+1)
		t.pings = slices.Repeat([]uint16{uint16(home + m.Distance.Milliseconds())}, len(q.Regions))
		t.pings[t.region] = uint16(home)
	}
	return t
}

// rating is the one that the ticket is matched at.
func (t *ticket) rating() float64 {
	ratings := make([]float64, len(t.players))
	for i, p := range t.players {
		ratings[i] = p.rating
	}
	return match.PartyRating(ratings...)
}
