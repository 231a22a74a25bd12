package lockstep

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// LastWord is how long a decided match waits for the votes of those who are
// connected, so that a false one is flagged although it comes too late to matter.
const LastWord = 2 * time.Second

// ruling is a result that nothing can change any more.
type ruling struct {
	ranks  []int
	reason string
	due    int // the tick at which the match ends, whoever is still silent
}

// vote records a seat's first vote. A repeat, as after a reconnect, changes nothing.
func (m *Match) vote(seat int, ranks []int) error {
	if err := gamedef.CheckRanks(ranks, m.teams); err != nil {
		return wire.Refusef(wire.Malformed, "%v", err)
	}
	switch s := &m.seats[seat]; {
	case m.sim != nil && m.ruling == nil: // the game is not over, and no client is ahead of the node
		m.flag(seat, wire.FalseResult, 0)
	case s.vote == nil:
		s.vote = ranks
	}
	return nil
}

func (m *Match) leave(seat int) {
	if m.ruling == nil {
		m.forfeit(seat)
	} else {
		m.seats[seat].present = false // too late to forfeit
	}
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
	witnessed, hope, limit := false, false, m.frames(m.spec.AwayLimit)
	for i := range m.seats {
		switch s := &m.seats[i]; {
		case !s.contends():
		case s.present || s.vote != nil:
			witnessed = true
		default:
			s.away++
			hope = hope || s.away <= limit
		}
	}
	if !witnessed {
		if !hope {
			m.void("every player stayed away")
		}
		return
	}
	for i := range m.seats {
		if s := &m.seats[i]; s.forfeitedAt == 0 && s.away > limit {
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
	return voters, m.players - len(m.forfeits)
}

func (m *Match) awaitVotes() {
	if voters, electorate := m.turnout(); 2*voters >= electorate {
		m.voting++
	} else {
		m.voting = 0
	}
}

// decide ends the match if it can be ended.
func (m *Match) decide() {
	if voters, electorate := m.turnout(); m.playing() && (voters > 0 || len(m.forfeits) > 0) {
		m.judge(voters, electorate)
	}
	if limit := m.frames(m.spec.MatchLimit); m.playing() && m.log.len() >= limit {
		m.void(fmt.Sprintf("the match reached its limit of %d frames", limit))
	}
	if m.ruling != nil && m.end == nil {
		m.enforce()
	}
}

func (m *Match) judge(voters, electorate int) {
	overdue := m.voting >= m.frames(m.spec.VoteLimit)
	if m.judged == [2]int{voters, electorate} && !overdue {
		return
	}
	m.judged = [2]int{voters, electorate}

	out, standing := m.eliminated()
	ranks, votes := m.leadingVote(out)
	switch {
	case electorate == 0 && m.players < len(m.seats): // leaving must not be a way to void a lost match
		m.finish(rank(make([]int, m.teams), out), "every player left")
	case standing == 0:
		m.void("every player left")
	case standing == 1 && m.teams > 1:
		m.finish(rank(make([]int, m.teams), out), "the other teams forfeited")
	case 2*votes > electorate:
		m.rule(ranks, "the players' vote")
	case 2*(votes+electorate-voters) <= electorate || overdue && votes < voters:
		for i, s := range m.seats {
			if s.vote != nil && s.forfeitedAt == 0 {
				m.flag(i, wire.NoMajority, 0)
			}
		}
		m.void("the players' votes have no majority")
	case overdue:
		m.void("too few players voted in time")
	}
}

func (m *Match) ruleBySimulation() {
	ranks := m.sim.Ranks()
	if ranks == nil {
		return
	}
	if err := gamedef.CheckRanks(ranks, m.teams); err != nil {
		m.void("the game is at fault: " + err.Error())
		return
	}
	out, _ := m.eliminated()
	m.rule(rank(ranks, out), "the game ended")
}

func (m *Match) rule(ranks []int, reason string) {
	m.ruling = &ruling{ranks: ranks, reason: reason, due: m.ticks + m.frames(LastWord)}
}

// enforce ends a decided match once everyone has had their say.
func (m *Match) enforce() {
	silent := func(s seat) bool { return s.present && s.forfeitedAt == 0 && s.vote == nil && s.flag.Offence == 0 }
	if m.ticks < m.ruling.due && slices.ContainsFunc(m.seats, silent) {
		return
	}
	out, _ := m.eliminated()
	for i, s := range m.seats {
		if s.vote != nil && !slices.Equal(rank(s.vote, out), m.ruling.ranks) {
			m.flag(i, wire.FalseResult, 0)
		}
	}
	m.finish(m.ruling.ranks, m.ruling.reason)
}

// eliminated returns for each team the frame at which its last player forfeited,
// or zero if one is left, and the number of such teams. A bot keeps a team of
// leavers standing only while somebody in the room plays on.
func (m *Match) eliminated() (out []int, standing int) {
	out = make([]int, m.teams)
	alive := make([]bool, m.teams)
	deserted := len(m.forfeits) == m.players
	for _, s := range m.seats {
		out[s.team] = max(out[s.team], s.forfeitedAt)
		alive[s.team] = alive[s.team] || s.forfeitedAt == 0 && !deserted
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
	end := wire.End{Outcome: wire.Finished, Ranks: ranks, Seats: m.forfeits, Reason: reason}
	if m.sim != nil && m.spec.Rules.Reports {
		var err error
		if end.Data, err = gamedef.Reports(len(m.seats), m.sim.Report); err != nil {
			end.Reason += "; " + err.Error()
		}
	}
	m.conclude(end)
}

func (m *Match) void(reason string) { m.conclude(wire.End{Outcome: wire.Void, Reason: reason}) }

func (m *Match) conclude(end wire.End) {
	for _, s := range m.seats {
		if s.flag.Offence != 0 {
			end.Flags = append(end.Flags, s.flag)
		}
	}
	m.end = &end
}
