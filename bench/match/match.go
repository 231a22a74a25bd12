// Package match times a matching pass beside one sort of as many integers.
package match

import (
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/bench/gauge"
	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/internal/lobby/match"
)

const (
	// rounds is how many timings each median is taken from.
	rounds = 11
	// samples is how many small crowds are averaged: in any one, a few outliers sway the gap.
	samples = 10_000
)

// Run measures every crowd and reports the ratios.
func Run(r *report.Report) error {
	duel := &trial{name: "1v1_100k", title: "1v1", crowd: normal, size: 100_000, queue: queue(2, 1)}
	million := &trial{name: "1v1_1m", title: "1v1", crowd: normal, size: 1_000_000, queue: queue(2, 1)}
	teams := &trial{name: "5v5_100k", title: "5v5", crowd: normal, size: 100_000, queue: queue(2, 5)}
	unmatchable := &trial{name: "unmatchable_100k", title: "1v1, hardly anyone fits", crowd: normal, size: 100_000, queue: narrowed(queue(2, 1))}
	rules := &trial{name: "full_rules_100k", title: "5v5, parties, roles and three regions", crowd: normal, size: 100_000, queue: withRules(queue(2, 5)), details: mixed}
	trials := []*trial{
		duel, million, teams, unmatchable, rules,
		{name: "few_tanks_100k", title: "the same, one tank in a hundred", crowd: normal, size: 100_000, queue: rules.queue, details: fewTanks},
		{name: "duos_100k", title: "the same, all in twos", crowd: normal, size: 100_000, queue: rules.queue, details: duos},
		{name: "launch_day_100k", title: "5v5, one rating and one instant", crowd: launchDay, size: 100_000, queue: queue(2, 5)},
		{name: "veterans_100k", title: "5v5, veterans among newcomers", crowd: veteransAmongNewcomers, size: 100_000, queue: startingAtZero(queue(2, 5))},
		{name: "squads_100k", title: "25 teams of 4", crowd: normal, size: 100_000, queue: queue(25, 4)},
		{name: "free_for_all_100k", title: "free-for-all of 100", crowd: normal, size: 100_000, queue: queue(100, 1)},
	}
	for _, t := range trials {
		t.prepare()
	}
	// All take turns, so that a busy moment slows both sides of every ratio.
	for range rounds {
		for _, t := range trials {
			t.round()
		}
	}

	rows := [][]string{{"crowd", "tickets", "pass ms", "sort ms", "ratio", "matched", "mean gap", "bytes a ticket"}}
	for _, t := range trials {
		pass, sort := gauge.Median(t.passes), gauge.Median(t.sorts)
		matched, meanGap := quality(t.groups, t.players)
		rows = append(rows, []string{
			t.title, fmt.Sprint(t.size), fmt.Sprintf("%.2f", pass), fmt.Sprintf("%.2f", sort), fmt.Sprintf("%.2f", pass/sort),
			fmt.Sprintf("%.2f%%", 100*matched), fmt.Sprintf("%.3f", meanGap), fmt.Sprintf("%.0f", t.bytes),
		})
		r.Figure("pass_"+t.name, pass/sort)
		r.Figure("ms_"+t.name, pass)
		r.Figure("share_matched_"+t.name, matched)
		r.Figure("mean_gap_"+t.name, meanGap)
		r.Figure("bytes_per_ticket_"+t.name, t.bytes)
	}
	r.Table(fmt.Sprintf("Snapshot, grouping and team split, beside slices.Sort of as many uint64 (medians of %d)", rounds), rows...)
	smallCrowds(r)
	r.Ratio("pass_1v1_100k", gauge.Median(duel.passes), gauge.Median(duel.sorts), 2.5)
	r.Ratio("pass_5v5_100k", gauge.Median(teams.passes), gauge.Median(teams.sorts), 4)
	r.Ratio("pass_unmatchable_100k", gauge.Median(unmatchable.passes), gauge.Median(unmatchable.sorts), 4)
	r.Ratio("pass_full_rules_100k", gauge.Median(rules.passes), gauge.Median(rules.sorts), 20)
	r.Ratio("growth_1m_over_100k", gauge.Median(million.passes), gauge.Median(duel.passes), 15)
	return nil
}

// smallCrowds reports how close the matches are where partners are scarce.
func smallCrowds(r *report.Report) {
	const size = 1000
	var (
		matcher          match.Matcher
		matched, meanGap float64
		gaps             []float64
	)
	q := queue(2, 1)
	for seed := range uint64(samples) {
		var pool match.Pool
		crowd(normal).fill(&pool, size, seed, nil)
		share, gap := quality(matcher.Pass(pool.Snapshot(match.Snapshot{}), &q, now, match.Unlimited()), size)
		matched, meanGap, gaps = matched+share/samples, meanGap+gap/samples, append(gaps, gap)
	}
	slices.Sort(gaps)
	r.Table(fmt.Sprintf("1v1 among %d tickets (%d crowds)", size, samples),
		[]string{"matched", "mean gap", "aim", "in nine crowds of ten"},
		[]string{
			fmt.Sprintf("%.2f%%", 100*matched), fmt.Sprintf("%.3f", meanGap), "3 or less",
			fmt.Sprintf("%.2f to %.2f", gaps[samples/20], gaps[samples-1-samples/20]),
		})
	r.Figure("share_matched_1v1_1k", matched)
	r.Figure("mean_gap_1v1_1k", meanGap)
}

// quality is the share of the players that were matched, and the mean gap
// between a group's highest and lowest rating.
func quality(groups []match.Group, players int) (matched, meanGap float64) {
	for _, g := range groups {
		matched += float64(len(g.Seats)) / float64(players)
		meanGap += (g.Seats[0].Rating - g.Seats[len(g.Seats)-1].Rating) / float64(len(groups))
	}
	return matched, meanGap
}
