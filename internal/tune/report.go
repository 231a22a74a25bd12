package tune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
)

// maxBands is about how many rating bands a report has at most.
const maxBands = 14

// windowScales are the windows that a report compares. The queue's own is in the middle.
var windowScales = []struct {
	name   string
	factor float64
}{{"half", 0.5}, {"as configured", 1}, {"double", 2}}

// Report is what a population would meet in a queue.
type Report struct {
	queue      *config.Queue
	population *Population
	all        *cohort
	bands      []*cohort
	kinds      []*cohort // by party size, role and region
	windows    []*cohort // everyone, under each of windowScales
	unmatched  []unmatched
}

// cohort is some of the players, with what each of them met. The lists are sorted.
type cohort struct {
	name                  string
	from                  float64 // of a band
	players, bots, never  int
	waits, gaps, teamGaps []float64
}

type unmatched struct {
	player
	arrival time.Duration
	reason  match.Reason
}

// Run plays the population through the queue, and beside it with narrower and wider windows.
// Progress is called, from several goroutines, with how many more of Steps are done.
func Run(ctx context.Context, p *Population, q *config.Queue, tick time.Duration, progress func(steps int)) (*Report, error) {
	r := &Report{queue: q, population: p}
	var runs errgroup.Group
	for _, scale := range windowScales {
		scaled, w := *q, q.Window
		scaled.Window = config.Window{Initial: w.Initial * scale.factor, Step: w.Step * scale.factor, Every: w.Every, Max: w.Max * scale.factor}
		everyone := &cohort{name: fmt.Sprintf("%s: %.6g to %.6g", scale.name, scaled.Window.Initial, scaled.Window.Max)}
		r.windows = append(r.windows, everyone)
		runs.Go(func() error {
			fates, err := simulate(ctx, p, &scaled, tick, progress)
			for i, f := range fates {
				for range p.tickets[i].players {
					everyone.add(f)
				}
			}
			if err == nil && scale.factor == 1 {
				r.divide(fates)
			}
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		return nil, err
	}
	for _, c := range slices.Concat(r.bands, r.kinds, r.windows, []*cohort{r.all}) {
		slices.Sort(c.waits)
		slices.Sort(c.gaps)
		slices.Sort(c.teamGaps)
	}
	return r, nil
}

// Steps is how much progress Run has to make.
func (p *Population) Steps() int { return p.counted * len(windowScales) }

// divide sorts the players into cohorts.
func (r *Report) divide(fates []fate) {
	q, tickets := r.queue, r.population.tickets[:len(fates)]
	bandOf := r.makeBands(tickets)
	sizes, roles, regions := make([]cohort, q.MaxParty), make([]cohort, len(q.Roles)), make([]cohort, len(q.Regions))
	r.all = &cohort{name: "all"}
	for i, t := range tickets {
		f := fates[i]
		for _, p := range t.players {
			r.all.add(f)
			bandOf(p.rating).add(f)
			if f.room == nil {
				r.unmatched = append(r.unmatched, unmatched{p, t.arrival, f.reason})
			}
			if f.reason == partyTooLarge {
				continue
			}
			sizes[len(t.players)-1].add(f)
			if len(roles) > 0 {
				roles[p.role].add(f)
			}
			if len(regions) > 0 {
				regions[t.region].add(f)
			}
		}
	}
	keep := func(cohorts []cohort, name func(int) string) {
		for i := range cohorts {
			if c := &cohorts[i]; len(cohorts) > 1 && c.players > 0 {
				c.name, r.kinds = name(i), append(r.kinds, c)
			}
		}
	}
	keep(sizes, func(i int) string {
		if i == 0 {
			return "alone"
		}
		return fmt.Sprintf("party of %d", i+1)
	})
	keep(roles, func(i int) string { return "role " + q.Roles[i].Name })
	keep(regions, func(i int) string { return "region " + q.Regions[i] })
}

// makeBands chooses bands of one round width. The outermost are open, so that a stray rating cannot flatten the rest.
func (r *Report) makeBands(tickets []ticket) func(rating float64) *cohort {
	var ratings []float64
	for _, t := range tickets {
		for _, p := range t.players {
			ratings = append(ratings, p.rating)
		}
	}
	slices.Sort(ratings)
	strays := len(ratings) / 500
	low, high := ratings[strays], ratings[len(ratings)-1-strays]
	width := roundStep(max((high-low)/maxBands, math.Abs(high)/1000, 0.01))
	first := math.Floor(low / width)
	last := int(math.Floor(high/width) - first)
	index := func(rating float64) int { return int(math.Floor(rating/width) - first) }
	for i := range last + 1 {
		from := (first + float64(i)) * width
		name := fmt.Sprintf("%.7g to %.7g", from, from+width)
		if i == 0 && index(ratings[0]) < 0 {
			name = fmt.Sprintf("below %.7g", from+width)
		}
		if i == last && index(ratings[len(ratings)-1]) > last {
			name = fmt.Sprintf("%.7g and up", from)
		}
		r.bands = append(r.bands, &cohort{name: name, from: from})
	}
	return func(rating float64) *cohort { return r.bands[min(max(index(rating), 0), last)] }
}

// roundStep returns the next of 1, 2 or 5 times a power of ten.
func roundStep(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x)))
	steps := []float64{unit, 2 * unit, 5 * unit, 10 * unit}
	i, _ := slices.BinarySearch(steps[:3], x)
	return steps[i]
}

func (c *cohort) add(f fate) {
	c.players++
	if f.room == nil {
		c.never++
		return
	}
	c.waits = append(c.waits, f.waited.Seconds())
	if f.room.people > 1 {
		c.gaps = append(c.gaps, f.room.gap)
	}
	if f.room.bots {
		c.bots++
	} else {
		c.teamGaps = append(c.teamGaps, f.room.teamGap)
	}
}

// percentile is by nearest rank, and NaN without values.
func percentile(sorted []float64, percent int) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[(len(sorted)*percent+99)/100-1]
}

// causes groups those who never matched by reason, the commonest first, and each by rating.
func (r *Report) causes() [][]unmatched {
	byReason := map[match.Reason][]unmatched{}
	for _, u := range r.unmatched {
		byReason[u.reason] = append(byReason[u.reason], u)
	}
	for _, players := range byReason {
		slices.SortStableFunc(players, func(a, b unmatched) int { return cmp.Compare(a.rating, b.rating) })
	}
	return slices.SortedFunc(maps.Values(byReason), func(a, b []unmatched) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(a[0].reason, b[0].reason))
	})
}
