package match

import "math"

// maxSkips bounds the tickets that one walk passes over because their own window is too narrow.
const maxSkips = 512

// shortlist is some of the tickets that fit one, the anchor, which comes first in it.
type shortlist struct {
	crowd   *crowd
	picks   []pick
	players int
	kinds   int
	search  int32
	steps   int // places visited so far, by which tests hold walks to their bound
}

// pick is a ticket on a shortlist.
type pick struct {
	*party
	gap   float64 // to the anchor
	place int32
	team  int32 // or none
}

func (s *shortlist) start(anchor int32) {
	s.search++
	s.picks, s.players, s.kinds = s.picks[:0], 0, 0
	s.add(anchor, 0)
}

// add lists a ticket that is not yet listed, in the order in which to try them: hardest to place, then nearest.
func (s *shortlist) add(place int32, gap float64) {
	p := &s.crowd.parties[place]
	if p.search == s.search {
		return
	}
	k := p.kind
	if k.search != int(s.search) {
		k.search, k.listed, k.bit = int(s.search), 0, 1<<s.kinds // zero past 64 kinds, which only costs time
		s.kinds++
	}
	p.search, s.players = s.search, s.players+k.size
	k.listed++
	s.picks = append(s.picks, pick{})
	i := len(s.picks) - 1
	for ; i > 1; i-- {
		if ahead := &s.picks[i-1]; ahead.kind.rank < k.rank || ahead.kind.rank == k.rank && ahead.gap <= gap {
			break
		}
		s.picks[i] = s.picks[i-1]
	}
	s.picks[i] = pick{party: p, gap: gap, place: place, team: none}
}

// offering counts the listed players who offer a role.
func (s *shortlist) offering(role int) (players int) {
	for i := range s.picks {
		players += int(s.picks[i].kind.offering[role])
	}
	return players
}

// gather lists a lane's nearest tickets until, with the anchor, they have want players who
// offer the role. It returns how many they have, and whether nobody else in the lane fits.
func (s *shortlist) gather(l *lane, role, want int) (got int, complete bool) {
	parties, anchor := s.crowd.parties, s.picks[0]
	lower, upper := l.below(anchor.place), l.above(anchor.place)
	got = int(anchor.kind.offering[role])
	for skips := 0; got < want && skips < maxSkips; s.steps++ {
		below, above := math.Inf(1), math.Inf(1)
		if lower != none {
			below = anchor.Rating - parties[lower].Rating
		}
		if upper != none {
			above = parties[upper].Rating - anchor.Rating
		}
		place, gap := upper, min(below, above)
		switch {
		case gap > anchor.window:
			return got, true
		case below < above || below == above && parties[lower].before(parties[upper].Ticket):
			place, lower = lower, l.below(lower)
		default:
			upper = l.above(upper)
		}
		switch p := &parties[place]; {
		case p.regions == 0:
			l.remove(place)
		case gap <= p.window:
			s.add(place, gap)
			got += int(p.kind.offering[role])
		default:
			skips++
		}
	}
	return got, false
}

// gatherAbove walks to the top of the anchor's window, and lists a room's worth of every kind.
// Tickets on one side of the anchor all fit each other once their windows are equal.
func (s *shortlist) gatherAbove(l *lane) {
	// A list of more kinds than this is beyond any search.
	const maxPicks = 1024
	anchor, seats := s.picks[0], s.crowd.queue.Seats()
	for place := l.above(anchor.place); place != none && len(s.picks) < maxPicks; place = l.above(place) {
		s.steps++
		p := &s.crowd.parties[place]
		gap := p.Rating - anchor.Rating
		if gap > anchor.window {
			return
		}
		if gap <= p.window && (p.kind.search != int(s.search) || p.kind.listed*p.kind.size < seats || s.newHero(p)) {
			s.add(place, gap)
		}
	}
}

// newHero reports whether too few of the party's kind with its heroes, and too few others, are listed.
func (s *shortlist) newHero(p *party) bool {
	q := s.crowd.queue
	if p.heroes == 0 || p.kind.listed >= q.Seats()*q.Teams {
		return false
	}
	same := 0
	for _, other := range s.picks {
		if other.kind == p.kind && other.heroes == p.heroes {
			if same++; same == q.Teams {
				return false
			}
		}
	}
	return true
}
