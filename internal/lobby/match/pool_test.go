package match

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPoolAgainstAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var (
		pool     Pool
		snapshot Snapshot
	)
	want := map[int64]Ticket{}
	for range 5000 {
		if player := 1 + random.Int64N(8); random.IntN(2) == 0 {
			pool.Remove(player)
			delete(want, player)
		} else {
			want[player] = ticket(player, random.Float64(), random.Int64N(9))
			var d *Details
			if player%2 == 0 {
				d = &Details{Members: []Member{{Player: player}}}
			}
			pool.Put(want[player], d)
		}
		snapshot = pool.Snapshot(snapshot)
		for i, ticket := range snapshot.Tickets {
			if d := snapshot.details(int32(i)); (d != nil) != (ticket.Player%2 == 0) || d != nil && d.Members[0].Player != ticket.Player {
				t.Fatalf("%v has the details %v", ticket, d)
			}
		}
		slices.SortFunc(snapshot.Tickets, byAge) // would break the pool if they shared memory
		if pool.Len() != len(want) || !slices.Equal(snapshot.Tickets, slices.SortedFunc(maps.Values(want), byAge)) {
			t.Fatalf("got %d tickets, %v, want %v", pool.Len(), snapshot, want)
		}
	}
}
