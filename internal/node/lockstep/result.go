package lockstep

import (
	"fmt"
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
		s.vote, s.Finished = ranks, true
	}
	return nil
}

func (m *Match) leave(seat int) {
	if m.ruling == nil {
		m.forfeit(seat)
	} else {
		m.seats[seat].Present = false // too late to forfeit
	}
}

func (m *Match) forfeit(seat int) {
	m.roster.Forfeit(seat, m.log.len()+1)
	m.seats[seat].pending = nil
	m.events = append(m.events, wire.Event{Kind: wire.EventForfeit, Seat: seat})
}

func (m *Match) countAway() {
	if end := m.roster.CountAway(m.frames(m.spec.AwayLimit), m.forfeit); end != nil {
		m.conclude(*end)
	}
}

// turnout counts the votes and the players who have not forfeited.
func (m *Match) turnout() (voters, electorate int) {
	for i := range m.seats {
		if s := &m.seats[i]; s.ForfeitedAt == 0 && s.vote != nil {
			voters++
		}
	}
	return voters, m.roster.Players - len(m.roster.Forfeits)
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
	if voters, electorate := m.turnout(); m.playing() && (voters > 0 || len(m.roster.Forfeits) > 0) {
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

	ranks, votes := m.leadingVote()
	switch walkover := m.roster.Walkover(); {
	case walkover != nil:
		m.conclude(*walkover)
	case 2*votes > electorate:
		m.rule(ranks, "the players' vote")
	case 2*(votes+electorate-voters) <= electorate || overdue && votes < voters:
		for i, s := range m.seats {
			if s.vote != nil && s.ForfeitedAt == 0 {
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
	m.rule(m.roster.Rank(ranks), "the game ended")
}

func (m *Match) rule(ranks []int, reason string) {
	m.ruling = &ruling{ranks: ranks, reason: reason, due: m.ticks + m.frames(LastWord)}
}

// enforce ends a decided match once everyone has had their say.
func (m *Match) enforce() {
	silent := func(s seat) bool { return s.Present && s.ForfeitedAt == 0 && s.vote == nil && s.flag.Offence == 0 }
	if m.ticks < m.ruling.due && slices.ContainsFunc(m.seats, silent) {
		return
	}
	for i, s := range m.seats {
		if s.vote != nil && !slices.Equal(m.roster.Rank(s.vote), m.ruling.ranks) {
			m.flag(i, wire.FalseResult, 0)
		}
	}
	m.conclude(*m.roster.Finish(m.ruling.ranks, m.ruling.reason))
}

// leadingVote returns the ranking with the most votes. Votes that mean the same
// order count together.
func (m *Match) leadingVote() (ranks []int, votes int) {
	tally := map[string]int{}
	for _, s := range m.seats {
		if s.ForfeitedAt != 0 || s.vote == nil {
			continue
		}
		ranked := m.roster.Rank(s.vote)
		key := string(wire.Vote{Ranks: ranked}.Append(nil))
		if tally[key]++; tally[key] > votes {
			ranks, votes = ranked, tally[key]
		}
	}
	return ranks, votes
}

func (m *Match) void(reason string) { m.conclude(wire.End{Outcome: wire.Void, Reason: reason}) }

func (m *Match) conclude(end wire.End) {
	if m.sim != nil && m.spec.Rules.Reports {
		m.roster.Report(&end, m.sim.Report)
	}
	for _, s := range m.seats {
		if s.flag.Offence != 0 {
			end.Flags = append(end.Flags, s.flag)
		}
	}
	m.end = &end
}
