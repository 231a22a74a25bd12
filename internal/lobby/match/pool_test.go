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
		snapshot []Ticket
	)
	want := map[int64]Ticket{}
	for range 5000 {
		if player := 1 + random.Int64N(8); random.IntN(2) == 0 {
			pool.Remove(player)
			delete(want, player)
		} else {
			want[player] = ticket(player, random.Float64(), random.Int64N(9))
			pool.Put(want[player])
		}
		snapshot = pool.Snapshot(snapshot)
		slices.SortFunc(snapshot, byAge) // would break the pool if they shared memory
		if pool.Len() != len(want) || !slices.Equal(snapshot, slices.SortedFunc(maps.Values(want), byAge)) {
			t.Fatalf("got %d tickets, %v, want %v", pool.Len(), snapshot, want)
		}
	}
}
