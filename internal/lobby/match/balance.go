package match

import (
	"math"
	"math/bits"
)

// exactTickets is the most tickets for which every split into two teams is tried.
const exactTickets = 2 * exactTeamSize

// balancer evens out teams without parting a party or breaking a rule on roles and heroes.
type balancer struct {
	sums   []sum
	totals []float64
	trial  [2]team
}

type sum struct {
	players  int
	confined uint64 // the first word of the tally, which rules out most splits
	rating   float64
}

func (p *party) total() float64 { return p.Rating * float64(p.kind.size) }

func (b *balancer) balance(k *packer, c *crowd) {
	if len(k.teams) == 2 && len(k.seated) <= exactTickets && k.teams[0].free+k.teams[1].free == 0 {
		b.bestOfTwo(k, c)
		return
	}
	b.totals = resize(b.totals, len(k.teams))
	for i, t := range k.teams {
		b.totals[i] = float64(t.free) * (k.low + k.high) / 2 // for the bots who will sit there
		for _, p := range t.parties {
			b.totals[i] += p.total()
		}
	}
	for range k.seated {
		if !b.swap(k.teams) {
			return
		}
	}
}

// bestOfTwo tries every split. The last ticket stays on the first team, which leaves out mirror images.
func (b *balancer) bestOfTwo(k *packer, c *crowd) {
	var even, least float64
	var confined uint64
	for _, p := range k.seated {
		even, confined = even+p.total()/2, confined+p.kind.confined[0]
	}
	for _, p := range k.teams[0].parties {
		least += p.total()
	}
	least = math.Abs(least - even)
	b.sums = resize(b.sums, 1<<(len(k.seated)-1))
	b.sums[0] = sum{}
	for set := uint(1); set < uint(len(b.sums)); set++ {
		p, rest := k.seated[bits.TrailingZeros(set)], b.sums[set&(set-1)]
		s := sum{rest.players + p.kind.size, rest.confined + p.kind.confined[0], rest.rating + p.total()}
		b.sums[set] = s
		if s.players != c.size || !covers(c.seats[0], s.confined) || !covers(c.seats[0], confined-s.confined) {
			continue
		}
		if off := math.Abs(s.rating - even); off < least && b.try(set, k.seated, c) {
			least = off
			k.teams[0], k.teams[1], b.trial[0], b.trial[1] = b.trial[0], b.trial[1], k.teams[0], k.teams[1]
		}
	}
}

// try seats a set of the parties on the second trial team, and the rest on the first.
func (b *balancer) try(set uint, parties []*party, c *crowd) bool {
	b.trial[0].reset(c)
	b.trial[1].reset(c)
	for i, p := range parties {
		t := &b.trial[set>>i&1]
		if !t.admits(p) {
			return false
		}
		t.add(p)
	}
	return true
}

// swap makes the exchange of two equal-sized tickets that lowers the variance of the totals
// most, and reports whether there was one. As in trade, one of the teams is the strongest or the weakest.
func (b *balancer) swap(teams []team) bool {
	var weakest, strongest, from, to int
	for i, total := range b.totals {
		if total < b.totals[weakest] {
			weakest = i
		} else if total > b.totals[strongest] {
			strongest = i
		}
	}
	var out, in *party
	best := minGain
	for _, i := range [2]int{weakest, strongest} {
		for j := range teams {
			for _, p := range teams[i].parties {
				for _, other := range teams[j].parties {
					moved := p.total() - other.total()
					gain := moved * (b.totals[i] - b.totals[j] - moved)
					if gain > best && p.kind.size == other.kind.size && b.admitsFor(&teams[i], p, other) && b.admitsFor(&teams[j], other, p) {
						best, out, in, from, to = gain, p, other, i, j
					}
				}
			}
		}
	}
	if out == nil {
		return false
	}
	teams[from].remove(out)
	teams[to].remove(in)
	teams[from].add(in)
	teams[to].add(out)
	b.totals[from] -= out.total() - in.total()
	b.totals[to] += out.total() - in.total()
	return true
}

// admitsFor reports whether a team could take one party for another.
func (b *balancer) admitsFor(t *team, out, in *party) bool {
	trial := &b.trial[0]
	trial.crowd = t.crowd
	trial.left, trial.parties = append(trial.left[:0], t.left...), append(trial.parties[:0], t.parties...)
	trial.remove(out)
	return trial.admits(in)
}
