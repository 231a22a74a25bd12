package lockstep

import (
	"fmt"
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// vote records a seat's first vote. A repeat, as after a reconnect, changes nothing.
func (m *Match) vote(s *seat, ranks []int) error {
	if len(ranks) != m.teams || slices.Min(ranks) < 1 || slices.Max(ranks) > m.teams {
		return wire.Refusef(wire.Malformed, "a vote needs %d ranks, each from 1 to %[1]d", m.teams)
	}
	if s.vote == nil {
		s.vote = ranks
		m.decide()
	}
	return nil
}

func (m *Match) forfeit(seat int) {
	m.seats[seat].forfeitedAt, m.seats[seat].pending = m.log.len()+1, nil
	m.forfeits = append(m.forfeits, seat)
	m.events = append(m.events, wire.Event{Kind: wire.EventForfeit, Seat: seat})
}

// countAway forfeits those who have stayed away too long. A player who has voted
// has finished, and is not away. If everyone is away the fault may be the node's,
// so nobody forfeits, and the match is void once all have overstayed.
func (m *Match) countAway() {
	witnessed, hope := false, false
	for i := range m.seats {
		switch s := &m.seats[i]; {
		case s.forfeitedAt != 0:
		case s.present || s.vote != nil:
			witnessed = true
		default:
			s.away++
			hope = hope || s.away <= m.awayLimit
		}
	}
	if !witnessed {
		if !hope {
			m.void("every player stayed away")
		}
		return
	}
	for i := range m.seats {
		if s := &m.seats[i]; s.forfeitedAt == 0 && s.away > m.awayLimit {
			m.forfeit(i)
		}
	}
}

// turnout counts the votes and the players who have not forfeited.
func (m *Match) turnout() (voters, electorate int) {
	for i := range m.seats {
		if s := &m.seats[i]; s.forfeitedAt == 0 && s.vote != nil {
			voters++
		}
	}
	return voters, len(m.seats) - len(m.forfeits)
}

// decide ends the match if it can be ended.
func (m *Match) decide() {
	voters, electorate := m.turnout()
	if m.end == nil && (voters > 0 || len(m.forfeits) > 0) {
		m.judge(voters, electorate)
	}
	if m.end == nil && m.log.len() >= m.maxFrames {
		m.void(fmt.Sprintf("the match reached its limit of %d frames", m.maxFrames))
	}
}

func (m *Match) judge(voters, electorate int) {
	if m.judged == [2]int{voters, electorate} && m.voting < m.voteLimit {
		return
	}
	m.judged = [2]int{voters, electorate}

	out, standing := m.eliminated()
	ranks, votes := m.leadingVote(out)
	switch {
	case standing == 0:
		m.void("every player left")
	case standing == 1 && m.teams > 1:
		m.finish(rank(make([]int, m.teams), out), "the other teams forfeited")
	case 2*votes > electorate:
		m.finish(ranks, "the players' vote")
	case 2*(votes+electorate-voters) <= electorate:
		m.void("the players' votes have no majority")
	case m.voting >= m.voteLimit:
		m.void("too few players voted in time")
	}
}

// eliminated returns for each team the frame at which its last player forfeited,
// or zero if one is left, and the number of such teams.
func (m *Match) eliminated() (out []int, standing int) {
	out = make([]int, m.teams)
	alive := make([]bool, m.teams)
	for _, s := range m.seats {
		out[s.team] = max(out[s.team], s.forfeitedAt)
		alive[s.team] = alive[s.team] || s.forfeitedAt == 0
	}
	for team := range out {
		if alive[team] {
			out[team] = 0
			standing++
		}
	}
	return out, standing
}

// leadingVote returns the ranking with the most votes. Votes that mean the same
// order count together.
func (m *Match) leadingVote(out []int) (ranks []int, votes int) {
	tally := map[string]int{}
	for _, s := range m.seats {
		if s.forfeitedAt != 0 || s.vote == nil {
			continue
		}
		ranked := rank(s.vote, out)
		key := string(wire.Vote{Ranks: ranked}.Append(nil))
		if tally[key]++; tally[key] > votes {
			ranks, votes = ranked, tally[key]
		}
	}
	return ranks, votes
}

// rank gives each team one more than the number of teams ahead of it. Standing
// teams go by the vote; the eliminated follow, those who lasted longer first.
func rank(vote, out []int) []int {
	places := make([]int, len(vote))
	for team := range places {
		places[team] = vote[team]
		if out[team] != 0 {
			places[team] = math.MaxInt - out[team]
		}
	}
	sorted := slices.Sorted(slices.Values(places))
	for team, place := range places {
		ahead, _ := slices.BinarySearch(sorted, place)
		places[team] = ahead + 1
	}
	return places
}

func (m *Match) finish(ranks []int, reason string) {
	m.end = &wire.End{Outcome: wire.Finished, Ranks: ranks, Seats: m.forfeits, Reason: reason}
}

func (m *Match) void(reason string) { m.end = &wire.End{Outcome: wire.Void, Reason: reason} }
