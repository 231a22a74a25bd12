package match

import (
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
	tank uint8 = 1 << iota
	damage
	support
)

// entrant is a ticket with its details.
type entrant struct {
	Ticket
	*Details
}

// entrantOf is a party with those offers, whose players are numbered from 100 times its id.
func entrantOf(id int64, rating float64, waitedSeconds int64, offers ...uint8) entrant {
	e := entrant{ticket(100*id, rating, waitedSeconds), &Details{}}
	for i, roles := range offers {
		e.Members = append(e.Members, Member{Player: e.Player + int64(i), Roles: roles})
	}
	return e
}

func (e entrant) pinging(pings ...uint16) entrant {
	e.Pings = pings
	return e
}

func (e entrant) playing(hero int32) entrant {
	e.Members[0].Hero = hero
	return e
}

func snapshotOf(entrants []entrant) (s Snapshot) {
	var pool Pool
	for _, e := range entrants {
		pool.Put(e.Ticket, e.Details)
	}
	return pool.Snapshot(s)
}

func withRoles(q *config.Queue, counts ...int) *config.Queue {
	for _, count := range counts {
		q.Roles = append(q.Roles, config.Role{Count: count})
	}
	return q
}

// randomRules draws a queue, with each rule in force or not, and tickets and space for it.
func randomRules(random *rand.Rand, most int) ([]entrant, *config.Queue, Space) {
	shape := [][2]int{{2, 1}, {3, 1}, {2, 2}, {2, 3}, {3, 2}, {2, 4}, {2, 5}, {3, 3}}[random.IntN(8)]
	q, space := queue(shape[0], shape[1]), Unlimited()
	for left := q.TeamSize * random.IntN(2); left > 0; left -= q.Roles[len(q.Roles)-1].Count {
		withRoles(q, 1+random.IntN(min(left, 2)))
	}
	q.UniqueHeroes = random.IntN(3) == 0
	q.Regions = make([]string, random.IntN(4))
	for range q.Regions {
		space.Regions = append(space.Regions, []int{0, 1, 99, 99, 99}[random.IntN(5)])
	}
	span := 1 + random.IntN(8)
	entrants := make([]entrant, most/2+random.IntN(most/2+1))
	for i := range entrants {
		offers := make([]uint8, 1+random.IntN(q.TeamSize)*random.IntN(2))
		for j := range offers {
			offers[j] = uint8(random.IntN(1 << len(q.Roles)))
		}
		e := entrantOf(int64(i+1), float64(50*random.IntN(span)), 5*random.Int64N(9), offers...)
		for j := range e.Members {
			e.Members[j].Hero = int32(1 + random.IntN(6) + 64*random.IntN(2)) // heroes 64 apart share a bit
		}
		for range q.Regions {
			e.Pings = append(e.Pings, uint16(20*random.IntN(8)))
		}
		entrants[i] = e
	}
	return entrants, q, space
}

// The functions from here to roomExists are the rules word for word, and share nothing with the matcher.

func ratingsFit(room []entrant, q *config.Queue) bool {
	var tickets []Ticket
	for _, e := range room {
		tickets = append(tickets, e.Ticket)
	}
	return valid(tickets, q)
}

// bestRegion returns the region that the room should get, or -1.
func bestRegion(room []entrant, q *config.Queue, space Space) int {
	if len(q.Regions) == 0 {
		return 0
	}
	best, least := -1, math.MaxInt
	for region := range q.Regions {
		worst, allowed := 0, space.Regions[region] > 0
		for _, e := range room {
			worst = max(worst, int(e.Pings[region]))
			allowed = allowed && float64(e.Pings[region]) <= q.Ping.At(time.Duration(now-e.Since)*time.Microsecond)
		}
		if allowed && worst < least {
			best, least = region, worst
		}
	}
	return best
}

func (m Member) takes(role int) bool { return m.Roles == 0 || m.Roles>>role&1 != 0 }

func teamIsLegal(team []Member, q *config.Queue) bool {
	for i, m := range team {
		if q.UniqueHeroes && slices.ContainsFunc(team[:i], func(other Member) bool { return other.Hero == m.Hero }) {
			return false
		}
	}
	taken := make([]int, len(q.Roles))
	var deal func(team []Member) bool
	deal = func(team []Member) bool {
		if len(team) == 0 || len(q.Roles) == 0 {
			return true
		}
		for role := range q.Roles {
			taken[role]++
			if team[0].takes(role) && taken[role] <= q.Roles[role].Count && deal(team[1:]) {
				return true
			}
			taken[role]--
		}
		return false
	}
	return len(team) <= q.TeamSize && deal(team)
}

// leastSpread tries every way to put the tickets on teams. It is infinite if none is legal.
func leastSpread(room []entrant, q *config.Queue) float64 {
	teams, totals, least := make([][]Member, q.Teams), make([]float64, q.Teams), math.Inf(1)
	var place func(room []entrant)
	place = func(room []entrant) {
		if len(room) == 0 {
			least = min(least, slices.Max(totals)-slices.Min(totals))
			return
		}
		for i, team := range teams {
			total := room[0].Rating * float64(len(room[0].Members))
			teams[i], totals[i] = append(team, room[0].Members...), totals[i]+total
			if teamIsLegal(teams[i], q) {
				place(room[1:])
			}
			if teams[i], totals[i] = team, totals[i]-total; len(team) == 0 {
				break
			}
		}
	}
	place(room)
	return least
}

// roomExists tries every room that holds the first ticket.
func roomExists(entrants []entrant, q *config.Queue, space Space) bool {
	var room []entrant
	for set := uint(1); set < 1<<len(entrants); set += 2 {
		players := 0
		room = room[:0]
		for rest := set; rest != 0; rest &= rest - 1 {
			e := entrants[bits.TrailingZeros(rest)]
			room, players = append(room, e), players+len(e.Members)
		}
		if players == q.Seats() && ratingsFit(room, q) && bestRegion(room, q, space) >= 0 && !math.IsInf(leastSpread(room, q), 1) {
			return true
		}
	}
	return false
}

// checkRoom fails unless the group obeys every rule. It spends its space, and parts its tickets from the rest.
func checkRoom(t *testing.T, g Group, entrants []entrant, q *config.Queue, space Space) (room, rest []entrant) {
	t.Helper()
	teams, roles, seated := make([][]Member, q.Teams), map[[2]int32]int{}, 0
	seatOf := func(player int64) int {
		return slices.IndexFunc(g.Seats, func(s Seat) bool { return s.Player == player })
	}
	for _, e := range entrants {
		if seatOf(e.Player) < 0 {
			rest = append(rest, e)
			continue
		}
		room = append(room, e)
		for _, m := range e.Members {
			seat := g.Seats[seatOf(m.Player)]
			seated++
			teams[seat.Team] = append(teams[seat.Team], m)
			roles[[2]int32{seat.Team, seat.Role}]++
			if seat.Team != g.Seats[seatOf(e.Player)].Team || seat.Rating != e.Rating || seat.Since != e.Since {
				t.Fatalf("%v parts party %v", g, e.Details)
			}
			if len(q.Roles) > 0 && (!m.takes(int(seat.Role)) || roles[[2]int32{seat.Team, seat.Role}] > q.Roles[seat.Role].Count) {
				t.Fatalf("%v gives %v a role out of %v that they cannot have", g, m, q.Roles)
			}
		}
	}
	if seated != len(g.Seats) || !ratingsFit(room, q) || slices.ContainsFunc(teams, func(team []Member) bool { return !teamIsLegal(team, q) }) {
		t.Fatalf("%v breaks the rules of %+v", g, q)
	}
	if want := bestRegion(room, q, space); g.Region != want {
		t.Fatalf("%v should be in region %d", g, want)
	}
	if len(q.Regions) > 0 {
		space.Regions[g.Region]--
	}
	return room, rest
}

func oldestFirst(a, b entrant) int { return byAge(a.Ticket, b.Ticket) }

func TestRulesAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var m Matcher
	rooms := 0
	for range 3000 {
		left, q, space := randomRules(random, 11)
		groups := m.Pass(snapshotOf(left), q, now, space)
		rooms += len(groups)
		for slices.SortFunc(left, oldestFirst); len(left) > 0; {
			oldest := left[0]
			if !roomExists(left, q, space) {
				left = left[1:]
				continue
			}
			if len(groups) == 0 {
				t.Fatalf("%v has a room among %v and is left waiting, with %+v", oldest, left, q)
			}
			var room []entrant
			g := groups[0]
			if room, left = checkRoom(t, g, left, q, space); room[0] != oldest || len(g.Seats) != q.Seats() {
				t.Fatalf("got %v, want a full room for %v", g, oldest)
			}
			if least := leastSpread(room, q); q.Teams == 2 && spread(g, 2) != least {
				t.Fatalf("the teams of %v could be within %v", g, least)
			}
			groups = groups[1:]
		}
		if len(groups) > 0 {
			t.Fatalf("%v should not have formed", groups)
		}
	}
	if rooms < 2000 {
		t.Fatalf("only %d rooms were checked", rooms)
	}
}

func TestRulesHoldInCrowdsWhateverTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var used Matcher
	for range 60 {
		left, q, space := randomRules(random, 300)
		space.Rooms = 1 + random.IntN(100)
		groups := new(Matcher).Pass(snapshotOf(left), q, now, space)
		random.Shuffle(len(left), reflect.Swapper(left))
		if again := used.Pass(snapshotOf(left), q, now, space); !slices.EqualFunc(again, groups, sameGroup) || len(groups) > space.Rooms {
			t.Fatalf("with space for %d, got %v and then %v", space.Rooms, groups, again)
		}
		for _, g := range groups {
			if _, left = checkRoom(t, g, left, q, space); len(g.Seats) != q.Seats() {
				t.Fatalf("%v is not full", g)
			}
		}
	}
}

func TestFillObeysEveryRuleAndLeavesNobodyOverdue(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	var m Matcher
	for range 2000 {
		left, q, space := randomRules(random, 10)
		q.BotFill.After = 20 * time.Second
		overdue := func(e entrant) bool { return e.Since <= now-20*second }
		snapshot := snapshotOf(left)
		formed := m.Pass(snapshot, q, now, space)
		for _, g := range formed {
			_, left = checkRoom(t, g, left, q, space)
		}
		for _, g := range m.Fill(snapshot, formed, q, now, space) {
			before := Space{Regions: slices.Clone(space.Regions)}
			var room []entrant
			if room, left = checkRoom(t, g, left, q, space); !slices.ContainsFunc(room, overdue) {
				t.Fatalf("nobody in %v has waited long enough", g)
			}
			for _, e := range left {
				pair := []entrant{room[0], e}
				if len(room) == 1 && teamIsLegal(e.Members, q) && ratingsFit(pair, q) && bestRegion(pair, q, before) >= 0 {
					t.Fatalf("%v plays bots alone, though %v fits", g, e)
				}
			}
		}
		for _, e := range left {
			if overdue(e) && teamIsLegal(e.Members, q) && bestRegion([]entrant{e}, q, space) >= 0 {
				t.Fatalf("%v is overdue and gets no bots", e)
			}
		}
	}
}

func TestMixedSizesPackWithNobodyLeft(t *testing.T) {
	for _, q := range []*config.Queue{queue(2, 5), queue(20, 5)} {
		var entrants []entrant
		for i := range 2 * q.Teams {
			// The small parties are oldest, and must not use each other up.
			size := []int{1, 2, 3, 4}[i*4/(2*q.Teams)]
			entrants = append(entrants, entrantOf(int64(i+1), 1500, 0, make([]uint8, size)...))
		}
		if groups := new(Matcher).Pass(snapshotOf(entrants), q, now, Unlimited()); len(groups) != 1 {
			t.Errorf("%d teams: got %v", q.Teams, groups)
		}
	}
}

func TestAFewScarcePlayersFindEachOtherInACrowd(t *testing.T) {
	const crowd = 20_000
	for name, c := range map[string]struct {
		common []uint8
		scarce [][]uint8
	}{
		"two tanks":                  {[]uint8{damage | support}, [][]uint8{{tank}, {tank}}},
		"two threes among twos":      {[]uint8{0, 0}, [][]uint8{{0, 0, 0}, {0, 0, 0}}},
		"one kind like all the rest": {[]uint8{tank, damage, damage}, [][]uint8{{support, support}, {support, support}}},
	} {
		q := withRoles(queue(2, 5), 1, 2, 2)
		var entrants []entrant
		for i := range int64(crowd) {
			entrants = append(entrants, entrantOf(i+1, 1400+float64(i)/100, 99, c.common...))
		}
		for i, offers := range c.scarce {
			entrants = append(entrants, entrantOf(crowd+1+int64(i), 1350+300*float64(i), 99, offers...))
		}
		var m Matcher
		if groups := m.Pass(snapshotOf(entrants), q, now, Unlimited()); len(groups) != 1 {
			t.Errorf("%s: got %d rooms", name, len(groups))
		}
		if most := 100 * crowd; m.finder.list.steps > most {
			t.Errorf("%s: %d steps, more than %d", name, m.finder.list.steps, most)
		}
	}
}

func TestARoomThatQuickSearchesMissIsOnlyDelayed(t *testing.T) {
	// The only room has four players with heroes of their own, and between each two stand a hundred with hero 1.
	q := queue(2, 3)
	q.UniqueHeroes = true
	var entrants []entrant
	for i := range int64(400) {
		entrants = append(entrants, entrantOf(i+1, float64(i)/2, 99, 0).playing(1))
		if i%100 == 50 {
			entrants[i].playing(int32(i))
		}
	}
	var m Matcher
	for pass := range int64(100) {
		if groups := m.Pass(snapshotOf(entrants), q, now+pass*second/10, Unlimited()); len(groups) > 0 {
			checkRoom(t, groups[0], entrants, q, Unlimited())
			return
		}
	}
	t.Fatal("no room after 100 passes")
}

func TestExplain(t *testing.T) {
	q := withRoles(queue(2, 3), 1, 2)
	q.Regions, q.UniqueHeroes = []string{"eu", "us"}, true
	pair := func(id int64) entrant { return entrantOf(id, 1500, 0, damage, damage).playing(7).pinging(20, 150) }
	solo := func(id int64, rating float64, role uint8) entrant {
		return entrantOf(id, rating, 0, role).pinging(20, 150)
	}
	for _, c := range []struct {
		want  Reason
		more  []entrant
		space Space
	}{
		{TooFewPlayers, []entrant{solo(3, 1500, tank)}, Unlimited()},
		{PartySizes, []entrant{pair(3)}, Unlimited()},
		{OutsideWindow, []entrant{solo(3, 1500, tank), solo(4, 1700, tank)}, Unlimited()},
		{NoSharedRegion, []entrant{solo(3, 1500, tank), solo(4, 1500, tank).pinging(150, 20)}, Unlimited()},
		{RoleMissing, []entrant{solo(3, 1500, tank), solo(4, 1500, damage)}, Unlimited()},
		{HeroRepeated, []entrant{solo(3, 1500, tank), solo(4, 1500, tank).playing(7)}, Unlimited()},
		{NoCapacity, []entrant{solo(3, 1500, tank), solo(4, 1500, tank)}, Space{Rooms: 5, Regions: []int{0, 5}}},
		{NoCapacity, nil, Space{}},
		{Matchable, []entrant{solo(3, 1500, tank), solo(4, 1500, tank)}, Unlimited()},
	} {
		got := new(Matcher).Explain(snapshotOf(append(c.more, pair(1), pair(2))), q, now, c.space, []int64{100})
		if len(got) != 1 || got[100] != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestLaneAgainstAScan(t *testing.T) {
	const size = 10_000
	random := rand.New(rand.NewPCG(7, 7))
	var l lane
	l.reset(size)
	var places []int32
	for range 2000 {
		at := random.Int32N(size)
		i, has := slices.BinarySearch(places, at)
		padded := slices.Concat([]int32{none}, places, []int32{none})
		above := padded[i+1]
		if has {
			above = padded[i+2]
		}
		if l.below(at) != padded[i] || l.above(at) != above {
			t.Fatalf("%d has the neighbours %d and %d among %v", at, l.below(at), l.above(at), places)
		}
		if gone := random.IntN(12); gone < len(places) {
			l.remove(places[gone])
			places = slices.Delete(places, gone, gone+1)
		} else if !has {
			l.add(at)
			places = slices.Insert(places, i, at)
		}
	}
}
