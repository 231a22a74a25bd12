package match

import "math"

// search finds partners for one ticket, the anchor. It walks outwards, nearest
// rating first, and stops at the first candidate who completes a valid group. So
// no valid group has its farthest member nearer to the anchor.
//
// Walks stay short in any crowd. Tickets that lie between d and 2d to one side of
// a rating, and whose windows reach it, all fit each other. So for each doubling of
// the distance, a walk gathers less than a room's worth of candidates on each side,
// and less than a room's worth of walks pass over any one ticket.
type search struct {
	sides       [2][]candidate // who fits the anchor, nearest first
	near, other []candidate
	steps       int // rungs visited so far, by which tests hold walks to their bound
}

// The sides of the anchor. Its own rating counts as up.
const (
	down = iota
	up
)

type candidate struct {
	rating, window float64
	rung           int32
}

func (c candidate) fits(other candidate) bool {
	gap := math.Abs(c.rating - other.rating)
	return gap <= c.window && gap <= other.window
}

// partners returns want tickets that make a valid group with the anchor, or nil.
// Equal ratings come oldest first. The result holds until the next call.
func (s *search) partners(l *ladder, anchor int32, want int) []candidate {
	a, window := &l.rungs[anchor], l.candidate(anchor).window
	s.sides[down], s.sides[up] = s.sides[down][:0], s.sides[up][:0]
	// On each side: the next rung to visit, and the head of the run after its own.
	at := [2]int32{a.below, a.above}
	beyond := [2]int32{l.rungs[a.below].below, l.rungs[a.above].above}
	if l.twinned.has(anchor) {
		at[up], beyond[up] = anchor+1, a.above
	}
	for {
		lower, upper := &l.rungs[at[down]], &l.rungs[at[up]]
		side, gap := up, upper.Rating-a.Rating
		if below := a.Rating - lower.Rating; below < gap ||
			below == gap && gap <= window && lower.before(upper.Ticket) {
			side, gap = down, below
		}
		if !(gap <= window) {
			return nil
		}
		s.steps++
		c := l.candidate(at[side])
		reaches := gap <= c.window
		if reaches {
			s.sides[side] = append(s.sides[side], c)
			if want == 1 {
				return s.sides[side]
			}
			if len(s.sides[down])+len(s.sides[up]) >= want {
				if found := s.complete(s.sides[side], s.sides[1-side], want); found != nil {
					return found
				}
			}
		}
		if reaches && l.twinned.has(at[side]) {
			at[side]++
			continue
		}
		at[side] = beyond[side]
		next := &l.rungs[at[side]]
		beyond[side] = [2]int32{next.below, next.above}[side]
	}
}

// complete looks for want partners who include the newest and farthest candidate,
// the last of own.
//
// Among those who fit both the anchor and that candidate, any two on one side fit
// each other. What is left to settle is how far the group extends on the opposite
// side: each step out may lose members on the own side, who must be made up for.
func (s *search) complete(own, opposite []candidate, want int) []candidate {
	farthest := own[len(own)-1]
	s.near = appendFitting(s.near[:0], own, farthest)
	s.other = appendFitting(s.other[:0], opposite, farthest)
	taken := 0
	for len(s.near)+taken < want {
		if taken = want - len(s.near); taken > len(s.other) {
			return nil
		}
		s.near = appendFitting(s.near[:0], s.near, s.other[taken-1])
	}
	s.near = append(s.near, s.other[:taken]...)
	return s.near
}

func appendFitting(to, from []candidate, with candidate) []candidate {
	for _, c := range from {
		if c.fits(with) {
			to = append(to, c)
		}
	}
	return to
}
