package match

import (
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
)

const (
	now = 1_800_000_000_000_000 // Unix microseconds
	// longestWait spreads waits over every default window, from 100 to 400.
	longestWait = 40 * time.Second
)

// crowd draws the i-th ticket's rating and waiting time.
type crowd func(random *rand.Rand, i int) (rating float64, waited time.Duration)

func normal(random *rand.Rand, _ int) (float64, time.Duration) {
	return 1500 + 300*random.NormFloat64(), time.Duration(random.Int64N(int64(longestWait)))
}

func launchDay(*rand.Rand, int) (float64, time.Duration) { return 1500, 0 }

// veteransAmongNewcomers is for a queue whose first window is zero. Nearly all that
// lies within a veteran's wide window is newcomers, who accept nobody.
func veteransAmongNewcomers(random *rand.Rand, i int) (float64, time.Duration) {
	rating, _ := normal(random, i)
	if i%1000 == 0 {
		return rating, longestWait
	}
	return rating, 0
}

// fill puts size tickets into the pool, and returns how many players they have.
func (c crowd) fill(pool *match.Pool, size int, seed uint64, draw details) (players int) {
	random := rand.New(rand.NewPCG(seed, uint64(size)))
	for i := range size {
		rating, waited := c(random, i)
		ticket := match.Ticket{Player: random.Int64(), Rating: rating, Since: now - waited.Microseconds()}
		var d *match.Details
		if players++; draw != nil {
			d = draw(random)
			d.Members[0].Player = ticket.Player
			players += len(d.Members) - 1
		}
		pool.Put(ticket, d)
	}
	return players
}

func queue(teams, size int) config.Queue {
	q := config.DefaultQueue("bench", "bench")
	q.Teams, q.TeamSize = teams, size
	return q
}

// narrowed divides the windows by a million, so that hardly anyone in a normal crowd fits.
func narrowed(q config.Queue) config.Queue {
	q.Window.Initial /= 1e6
	q.Window.Step /= 1e6
	q.Window.Max /= 1e6
	return q
}

func startingAtZero(q config.Queue) config.Queue {
	q.Window.Initial = 0
	return q
}
