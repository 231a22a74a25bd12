package match

import "slices"

// packer seats tickets of a shortlist on teams. The problem holds bin packing,
// so it searches by trial, within a number of tries.
type packer struct {
	teams  []team
	picks  []pick
	seated []*party
	// low and high are the outermost ratings of those seated.
	low, high float64

	tries int
	// kindsAlone overlooks ratings and heroes. A wary search looks ahead whenever the ratings spread.
	kindsAlone, wary bool
	// clashes counts refusals for a rating or a hero: for anything but a ticket's kind.
	clashes int
}

type team struct {
	crowd   *crowd
	free    int
	left    tally // seats, for each set of roles
	parties []*party
	first   int // its first ticket's index in the shortlist
}

func (t *team) reset(c *crowd) {
	t.crowd = c
	t.free, t.left, t.parties = c.size, append(t.left[:0], c.seats...), t.parties[:0]
}

func (t *team) add(p *party) {
	t.free -= p.kind.size
	t.left.subtract(p.kind.confined)
	t.parties = append(t.parties, p)
}

func (t *team) remove(p *party) {
	t.free += p.kind.size
	t.left.add(p.kind.confined)
	last := len(t.parties) - 1
	t.parties[slices.Index(t.parties, p)] = t.parties[last]
	t.parties = t.parties[:last]
}

func (t *team) admits(p *party) bool { return t.left.covers(p.kind.confined) && !t.repeatsHero(p) }

func (t *team) repeatsHero(p *party) bool {
	for _, other := range t.parties {
		if other.heroes&p.heroes != 0 && slices.ContainsFunc(t.crowd.membersOf(p), func(m Member) bool { return hasHero(t.crowd.membersOf(other), m.Hero) }) {
			return true
		}
	}
	return false
}

// begin empties the teams, and seats the anchor on the first.
func (k *packer) begin(s *shortlist) {
	k.teams, k.picks, k.seated = resize(k.teams, s.crowd.queue.Teams), s.picks, k.seated[:0]
	for i := range k.teams {
		k.teams[i].reset(s.crowd)
	}
	k.low, k.high = k.picks[0].Rating, k.picks[0].Rating
	k.seat(0, 0)
}

func (k *packer) seat(index, team int) {
	p, t := &k.picks[index], &k.teams[team]
	if len(t.parties) == 0 {
		t.first = index
	}
	t.add(p.party)
	p.team, k.seated = int32(team), append(k.seated, p.party)
	k.low, k.high = min(k.low, p.Rating), max(k.high, p.Rating)
}

// ratingFits is the every-pair rule between a party and those seated.
func (k *packer) ratingFits(p *party) bool {
	if p.Rating-k.low > p.window || k.high-p.Rating > p.window {
		return false
	}
	if p.Rating < k.low || p.Rating > k.high {
		for _, other := range k.seated {
			if max(p.Rating-other.Rating, other.Rating-p.Rating) > other.window {
				return false
			}
		}
	}
	return true
}

// pack fills every team. If it cannot, certain says that the shortlist holds no room, and not that the tries ran out.
func (k *packer) pack(s *shortlist, thorough bool) (packed, certain bool) {
	seats := s.crowd.queue.Seats()
	if s.players < seats {
		return false, true
	}
	// Most lists that hold no room lack the kinds for one. That is soon seen, while no clash hides it.
	if k.wary = thorough; thorough {
		k.kindsAlone = true
		packed, certain = k.search(s, quickTries*seats)
		if k.kindsAlone = false; !packed && certain {
			return false, true
		}
		return k.search(s, thoroughTries)
	}
	return k.search(s, quickTries*seats)
}

func (k *packer) search(s *shortlist, tries int) (packed, certain bool) {
	for i := range s.picks {
		s.picks[i].team = none
	}
	k.begin(s)
	k.tries = tries
	return k.complete(0, 1), k.tries >= 0
}

// supplied reports whether the tickets that still fit in rating have enough players for each role, and in all.
func (k *packer) supplied() bool {
	const picksATry = 8 // that take as long to look at
	k.tries -= len(k.picks) / picksATry
	c := k.teams[0].crowd
	var offering [anyRole + 1]int
	for _, p := range k.picks {
		if p.team != none || k.ratingFits(p.party) {
			offering[anyRole] += p.kind.size
			for role := range c.counts {
				offering[role] += int(p.kind.offering[role])
			}
		}
	}
	for role, count := range c.counts {
		if offering[role] < count*len(k.teams) {
			return false
		}
	}
	return offering[anyRole] >= c.size*len(k.teams)
}

// complete fills a team with tickets from an index on, and then the teams after it. Teams
// are alike, so they are tried in one order alone: that of their first tickets.
func (k *packer) complete(team, from int) bool {
	t := &k.teams[team]
	if t.free == 0 {
		return team+1 == len(k.teams) || k.complete(team+1, t.first+1)
	}
	// If one ticket leads nowhere for its kind alone, so does each later one of that kind.
	var hopeless uint64
	for i := from; i < len(k.picks); i++ {
		p := &k.picks[i]
		if p.team != none || hopeless&p.kind.bit != 0 || p.kind.size > t.free {
			continue
		}
		if k.tries--; k.tries < 0 {
			return false
		}
		clashes := k.clashes
		switch {
		case !t.left.covers(p.kind.confined):
		case !k.kindsAlone && (!k.ratingFits(p.party) || t.repeatsHero(p.party)):
			k.clashes++
		default:
			low, high := k.low, k.high
			k.seat(i, team)
			if spread := k.low < low || k.high > high; spread && k.wary && !k.kindsAlone && !k.supplied() {
				k.clashes++
			} else if k.complete(team, i+1) {
				return true
			}
			t.remove(p.party)
			p.team, k.seated, k.low, k.high = none, k.seated[:len(k.seated)-1], low, high
		}
		if k.clashes == clashes {
			hopeless |= p.kind.bit
		}
	}
	return false
}
