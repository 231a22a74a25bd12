package queue

import (
	"maps"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

// Inquiry asks why some players wait. Like a Pass, it works on copies.
type Inquiry struct {
	now     int64
	space   Space
	leaders map[store.PlayerID]int64
	pools   map[*pool]match.Snapshot
	asked   map[*pool][]int64
}

// Inquire copies the pools in which the players wait.
func (m *Machine) Inquire(players []store.PlayerID, wall time.Time, space Space) *Inquiry {
	in := &Inquiry{now: wall.UnixMicro(), space: space, leaders: map[store.PlayerID]int64{}, pools: map[*pool]match.Snapshot{}, asked: map[*pool][]int64{}}
	for _, id := range players {
		t := m.tickets[id]
		if t == nil || t.pool == nil || t.pool.settings == nil || !t.pool.tickets.Has(int64(t.leader)) {
			continue
		}
		if in.asked[t.pool] == nil {
			in.pools[t.pool] = t.pool.tickets.Snapshot(match.Snapshot{})
		}
		in.leaders[id], in.asked[t.pool] = int64(t.leader), append(in.asked[t.pool], int64(t.leader))
	}
	return in
}

// Reasons has one for each of the players who is queued. It needs no lock.
func (in *Inquiry) Reasons() map[store.PlayerID]match.Reason {
	var matcher match.Matcher
	byLeader := map[int64]match.Reason{}
	for p, tickets := range in.pools {
		maps.Copy(byLeader, matcher.Explain(tickets, p.settings, in.now, p.spaceIn(in.space, false), in.asked[p]))
	}
	reasons := make(map[store.PlayerID]match.Reason, len(in.leaders))
	for id, leader := range in.leaders {
		reasons[id] = byLeader[leader]
	}
	return reasons
}
