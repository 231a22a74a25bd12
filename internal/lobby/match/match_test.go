package match

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	second = int64(time.Second / time.Microsecond)
	now    = 1_800_000_000 * second
)

func queue(teams, size int) *config.Queue {
	q := config.DefaultQueue("q", "g")
	q.Teams, q.TeamSize = teams, size
	return &q
}

func ticket(player int64, rating float64, waitedSeconds int64) Ticket {
	return Ticket{Player: player, Rating: rating, Since: now - waitedSeconds*second}
}

func byAge(a, b Ticket) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Player, b.Player))
}

func ticketsOf(g Group) []Ticket {
	var tickets []Ticket
	for _, seat := range g.Seats {
		tickets = append(tickets, seat.Ticket)
	}
	slices.SortFunc(tickets, byAge)
	return tickets
}

func sameGroup(a, b Group) bool { return a.Region == b.Region && slices.Equal(a.Seats, b.Seats) }

// players lists each group's players, oldest first.
func players(groups []Group) [][]int64 {
	var all [][]int64
	for _, g := range groups {
		var ids []int64
		for _, t := range ticketsOf(g) {
			ids = append(ids, t.Player)
		}
		all = append(all, ids)
	}
	return all
}

// valid is the every-pair rule, word for word.
func valid(group []Ticket, q *config.Queue) bool {
	window := func(t Ticket) float64 { return q.Window.At(time.Duration(now-t.Since) * time.Microsecond) }
	for i, a := range group {
		for _, b := range group[:i] {
			if math.Abs(a.Rating-b.Rating) > min(window(a), window(b)) {
				return false
			}
		}
	}
	return true
}

// checkGroups fails unless the groups are valid, have full teams and use each ticket at most once.
func checkGroups(t *testing.T, groups []Group, tickets []Ticket, q *config.Queue) {
	t.Helper()
	free := map[Ticket]bool{}
	for _, ticket := range tickets {
		free[ticket] = true
	}
	for _, g := range groups {
		sizes := make([]int, q.Teams)
		for _, seat := range g.Seats {
			if !free[seat.Ticket] {
				t.Fatalf("%v is seated twice, or was never queued", seat)
			}
			delete(free, seat.Ticket)
			sizes[seat.Team]++
		}
		if slices.Min(sizes) != q.TeamSize || slices.Max(sizes) != q.TeamSize || !valid(ticketsOf(g), q) {
			t.Fatalf("%v breaks the rules of %+v", g, q)
		}
	}
}

// reach is the distance from a group's first ticket to its farthest.
func reach(group []Ticket) (farthest float64) {
	for _, t := range group {
		farthest = max(farthest, math.Abs(t.Rating-group[0].Rating))
	}
	return farthest
}

// leastReach tries every group that holds the first ticket. It is infinite if none is valid.
func leastReach(tickets []Ticket, q *config.Queue) float64 {
	least := math.Inf(1)
	var group []Ticket
	for set := uint(1); set < 1<<len(tickets); set += 2 {
		if bits.OnesCount(set) != q.Seats() {
			continue
		}
		group = group[:0]
		for rest := set; rest != 0; rest &= rest - 1 {
			group = append(group, tickets[bits.TrailingZeros(rest)])
		}
		if reach(group) < least && valid(group, q) {
			least = reach(group)
		}
	}
	return least
}

// randomCase draws ratings from grids, coarse or fine, so that ties and exact fits are common.
func randomCase(random *rand.Rand, most int) ([]Ticket, *config.Queue) {
	shape := [][2]int{{2, 1}, {3, 1}, {2, 2}, {5, 1}, {2, 3}, {3, 2}}[random.IntN(6)]
	q := queue(shape[0], shape[1])
	q.Window.Initial = float64(50 * random.IntN(3))
	grid, span := []float64{50, 10, 0.1}[random.IntN(3)], float64(100+random.IntN(700))
	tickets := make([]Ticket, random.IntN(most+1))
	for i, id := range random.Perm(len(tickets)) {
		tickets[i] = ticket(int64(id+1), grid*math.Round((random.Float64()-0.5)*span/grid), 5*(random.Int64N(9)-1))
	}
	return tickets, q
}

func TestPassAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var m Matcher
	for range 5000 {
		tickets, q := randomCase(random, 12)
		groups := m.Pass(Snapshot{Tickets: tickets}, q, now, Unlimited())
		checkGroups(t, groups, tickets, q)
		left := slices.SortedFunc(slices.Values(tickets), byAge)
		for len(left) > 0 {
			least := leastReach(left, q)
			if math.IsInf(least, 1) {
				left = left[1:]
				continue
			}
			if len(groups) == 0 {
				t.Fatalf("%v is left out of %v, with %+v", left[0], tickets, q)
			}
			got := ticketsOf(groups[0])
			if got[0] != left[0] || reach(got) != least {
				t.Fatalf("got %v, want the first of %v with partners within %v, with %+v", got, left, least, q)
			}
			groups, left = groups[1:], slices.DeleteFunc(left, func(t Ticket) bool { return slices.Contains(got, t) })
		}
		if len(groups) > 0 {
			t.Fatalf("%v should not have formed", groups)
		}
	}
}

func TestOrderLimitAndEarlierPassesChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var used Matcher
	for range 100 {
		tickets, q := randomCase(random, 400)
		want := new(Matcher).Pass(Snapshot{Tickets: tickets}, q, now, Unlimited())
		checkGroups(t, want, tickets, q)
		random.Shuffle(len(tickets), reflect.Swapper(tickets))
		limit := random.IntN(len(want)+3) - 1
		got := used.Pass(Snapshot{Tickets: tickets}, q, now, Space{Rooms: limit})
		used.Pass(Snapshot{Tickets: tickets[:len(tickets)/2]}, q, now+60*second, Unlimited())
		clear(tickets)
		if want = want[:max(0, min(limit, len(want)))]; !slices.EqualFunc(got, want, sameGroup) {
			t.Fatalf("with limit %d got %v, want %v", limit, got, want)
		}
	}
}

func TestWhoPlaysWhom(t *testing.T) {
	for _, c := range []struct {
		name    string
		teams   int
		tickets []Ticket
		want    [][]int64
	}{
		{"the oldest chooses first", 2, []Ticket{ticket(1, 1500, 2), ticket(2, 1590, 1), ticket(3, 1591, 0)}, [][]int64{{1, 2}}},
		{"the nearest is chosen", 2, []Ticket{ticket(1, 1500, 2), ticket(2, 1550, 1), ticket(3, 1490, 0)}, [][]int64{{1, 3}}},
		{"the older of two as near, above", 2, []Ticket{ticket(1, 1500, 2), ticket(2, 1490, 0), ticket(3, 1510, 1)}, [][]int64{{1, 3}}},
		{"the older of two as near, below", 2, []Ticket{ticket(1, 1500, 2), ticket(2, 1490, 1), ticket(3, 1510, 0)}, [][]int64{{1, 2}}},
		{"the older of two equals below", 2, []Ticket{ticket(1, 1500, 2), ticket(2, 1490, 0), ticket(3, 1490, 1)}, [][]int64{{1, 3}}},
		{"a gap equal to the window fits", 2, []Ticket{ticket(1, 1500, 0), ticket(2, 1600, 0)}, [][]int64{{1, 2}}},
		{"a newcomer cannot borrow a window", 2, []Ticket{ticket(1, 1500, 99), ticket(2, 1601, 0)}, nil},
		{"a chain is no group", 3, []Ticket{ticket(1, 1500, 1), ticket(2, 1420, 0), ticket(3, 1580, 0)}, nil},
		{"a narrow neighbour does not block", 3, []Ticket{ticket(1, 1500, 99), ticket(2, 1501, 0), ticket(3, 1700, 98), ticket(4, 1800, 97)}, [][]int64{{1, 3, 4}}},
		{"a ticket from the future has the first window", 2, []Ticket{ticket(1, 1500, -99), ticket(2, 1600, -99), ticket(3, 1800, -99), ticket(4, 1901, -99)}, [][]int64{{1, 2}}},
		{"an ancient ticket has the widest", 2, []Ticket{{1, 1500, math.MinInt64}, {2, 1900, -now * 9}}, [][]int64{{1, 2}}},
		{"both zeros are one rating", 2, []Ticket{ticket(1, 0, 2), ticket(2, math.Copysign(0, -1), 0), ticket(3, 0, 1)}, [][]int64{{1, 3}}},
	} {
		if got := players(new(Matcher).Pass(Snapshot{Tickets: c.tickets}, queue(c.teams, 1), now, Unlimited())); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAPlayerIsNotMatchedWithHimself(t *testing.T) {
	var pool Pool
	pool.Put(ticket(7, 1500, 1), nil)
	pool.Put(ticket(7, 1500, 0), nil)
	pool.Put(ticket(8, 3000, 0), nil)
	if groups := new(Matcher).Pass(pool.Snapshot(Snapshot{}), queue(2, 1), now, Unlimited()); len(groups) > 0 {
		t.Fatalf("got %v", groups)
	}
}

func TestOnePlayerIsNotInTwoMatches(t *testing.T) {
	// Player 3 is the only one who fits either of the others.
	tickets := []Ticket{ticket(1, 1400, 2), ticket(2, 1600, 1), ticket(3, 1500, 0), ticket(4, 3000, 0)}
	if got := players(new(Matcher).Pass(Snapshot{Tickets: tickets}, queue(2, 1), now, Unlimited())); !reflect.DeepEqual(got, [][]int64{{1, 3}}) {
		t.Fatalf("got %v", got)
	}
}

func TestEveryoneJoiningInTheSameInstant(t *testing.T) {
	const crowd = 5003
	for _, q := range []*config.Queue{queue(2, 1), queue(2, 5), queue(100, 1), queue(16, 16)} {
		var tickets []Ticket
		for _, id := range rand.New(rand.NewPCG(3, 3)).Perm(crowd) {
			tickets = append(tickets, ticket(int64(id+1), 1500, 0))
		}
		groups := new(Matcher).Pass(Snapshot{Tickets: tickets}, q, now, Unlimited())
		seated := slices.Concat(players(groups)...)
		if len(groups) != crowd/q.Seats() {
			t.Fatalf("%d groups of %d", len(groups), q.Seats())
		}
		for i, player := range seated {
			if player != int64(i+1) {
				t.Fatalf("player %d has place %d", player, i+1)
			}
		}
	}
}

func TestWorkGrowsWithTheCrowdAndNotItsSquare(t *testing.T) {
	const crowd = 4000
	for name, draw := range map[string]func(i int64) (rating float64, waited int64){
		"launch day":                     func(int64) (float64, int64) { return 1500, 0 },
		"nobody fits":                    func(i int64) (float64, int64) { return float64(i) / 100, 0 },
		"veterans among newcomers":       func(i int64) (float64, int64) { return float64(i), 99 * max(0, 1-i%50) },
		"veterans on both sides":         func(i int64) (float64, int64) { return float64(i%2*i)/100 + float64(i%4-1)*150, 99 * (1 - i%2) },
		"rating rises with waiting":      func(i int64) (float64, int64) { return float64(i) / 10, i },
		"rooms that are always just shy": func(i int64) (float64, int64) { return float64(i) * 44.5, 99 },
	} {
		for _, q := range []*config.Queue{queue(2, 1), queue(2, 5)} {
			q.Window.Initial = 0
			var tickets []Ticket
			for i := range int64(crowd) {
				rating, waited := draw(i)
				tickets = append(tickets, ticket(i+1, rating, waited))
			}
			var m Matcher
			checkGroups(t, m.Pass(Snapshot{Tickets: tickets}, q, now, Unlimited()), tickets, q)
			if most := 2 * q.Seats() * crowd; m.search.steps > most {
				t.Errorf("%s, %d seats: %d steps, more than %d", name, q.Seats(), m.search.steps, most)
			}
		}
	}
}
