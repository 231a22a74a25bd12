package match

import (
	"math/rand/v2"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
)

const (
	tank uint8 = 1 << iota
	damage
	support

	heroes = 40
)

func withRules(q config.Queue) config.Queue {
	q.MaxParty, q.UniqueHeroes = 5, true
	q.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 2}, {Name: "support", Count: 2}}
	q.Regions = []string{"eu", "us", "asia"}
	return q
}

// details draws a ticket's members and pings.
type details func(random *rand.Rand) *match.Details

// mixed has 60% single players, and 20%, 10%, 5% and 5% parties of two to five.
func mixed(random *rand.Rand) *match.Details {
	sizes := [...]int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5}
	return party(random, sizes[random.IntN(len(sizes))])
}

// duos never add up to five.
func duos(random *rand.Rand) *match.Details { return party(random, 2) }

// fewTanks is what piles up in a live queue: 99 players in 100 will not play the tank.
func fewTanks(random *rand.Rand) *match.Details {
	d := mixed(random)
	for i := range d.Members {
		if m := &d.Members[i]; m.Roles&tank != 0 && random.IntN(28) > 0 {
			m.Roles = damage | support
		}
	}
	return d
}

// party draws players with different heroes who can share a team. Three in ten offer one more
// role, drawn at random. One region is near them, and the others are 60 to 220 ms away.
func party(random *rand.Rand, size int) *match.Details {
	d := &match.Details{Members: make([]match.Member, size), Pings: make([]uint16, 3)}
	roles, picks, seats := [...]uint8{tank, damage, damage, support, support}, random.Perm(heroes), random.Perm(5)
	for i := range d.Members {
		d.Members[i] = match.Member{Player: random.Int64(), Hero: int32(1 + picks[i]), Roles: roles[seats[i]]}
		if random.IntN(10) < 3 {
			d.Members[i].Roles |= 1 << random.IntN(3)
		}
	}
	for i := range d.Pings {
		d.Pings[i] = uint16(60 + random.IntN(160))
	}
	d.Pings[random.IntN(3)] = uint16(10 + random.IntN(50))
	return d
}
