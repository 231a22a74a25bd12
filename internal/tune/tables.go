package tune

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/match"
)

// How many of a cause's players are named, in a terminal and on the page.
const namedInText, namedOnPage = 6, 200

var causeInWords = map[match.Reason]string{
	match.TooFewPlayers:  "too few players were waiting",
	match.PartySizes:     "the waiting parties did not add up to teams",
	match.OutsideWindow:  "too few were within the rating window",
	match.NoSharedRegion: "too few shared a region within the ping limit",
	match.RoleMissing:    "a role was missing",
	match.HeroRepeated:   "a hero would have been in a team twice",
	match.Matchable:      "they gave up just before a room was found",
	partyTooLarge:        "the party is above max_party",
	queueFull:            "the queue was at its capacity",
	rosterEnded:          "too few players were left when the file's arrivals ran out",
}

// table is shown alike in a terminal and on the page.
type table struct {
	Title string
	Head  []string
	Rows  [][]string
}

// Print writes the report as text.
func (r *Report) Print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Queue %s: %s\n%s\n", r.queue.Name, r.rules(), r.about())
	for _, t := range r.tables() {
		fmt.Fprintf(w, "\n%s\n", strings.ToUpper(strings.Join(t.Head, "\t")))
		for _, row := range t.Rows {
			fmt.Fprintln(w, strings.Join(row, "\t"))
		}
	}
	if len(r.unmatched) == 0 {
		fmt.Fprintln(w, "\nEveryone was matched.")
	} else {
		fmt.Fprintf(w, "\nNever matched: %d\n", len(r.unmatched))
	}
	for _, players := range r.causes() {
		fmt.Fprintf(w, "  %d\t%s: %s\n", len(players), causeInWords[players[0].reason], r.name(players, namedInText))
	}
	return w.Flush()
}

func (r *Report) rules() string {
	q, w := r.queue, r.queue.Window
	rules := fmt.Sprintf("%d teams of %d, %s, window %g widening by %g every %s to %g", q.Teams, q.TeamSize, q.Rating.System, w.Initial, w.Step, span(w.Every), w.Max)
	if q.BotFill.After > 0 {
		rules += ", bots after " + span(q.BotFill.After)
	}
	return rules
}

func (r *Report) about() string {
	return fmt.Sprintf("%d players, %s; each gives up after %s", r.all.players, r.population.About, span(r.population.patience))
}

func (r *Report) tables() []table {
	bands := slices.DeleteFunc(slices.Clone(r.bands), func(c *cohort) bool { return c.players == 0 })
	tables := []table{r.tabulate("By rating", "Rating", append(bands, r.all))}
	if len(r.kinds) > 0 {
		tables = append(tables, r.tabulate("By party, first role and home region", "Who", r.kinds))
	}
	return append(tables, r.tabulate("The same players under other windows", "Window", r.windows))
}

func (r *Report) tabulate(title, heading string, cohorts []*cohort) table {
	columns := []struct {
		heading string
		shown   bool
		cell    func(*cohort) string
	}{
		{heading, true, func(c *cohort) string { return c.name }},
		{"Players", true, func(c *cohort) string { return strconv.Itoa(c.players) }},
		{"Wait p50", true, func(c *cohort) string { return seconds(percentile(c.waits, 50)) }},
		{"p90", true, func(c *cohort) string { return seconds(percentile(c.waits, 90)) }},
		{"max", true, func(c *cohort) string { return seconds(percentile(c.waits, 100)) }},
		{"Gap p50", true, func(c *cohort) string { return r.points(percentile(c.gaps, 50)) }},
		{"p90", true, func(c *cohort) string { return r.points(percentile(c.gaps, 90)) }},
		{"max", true, func(c *cohort) string { return r.points(percentile(c.gaps, 100)) }},
		{"Team gap p50", r.queue.TeamSize > 1, func(c *cohort) string { return r.points(percentile(c.teamGaps, 50)) }},
		{"With bots", r.queue.BotFill.After > 0, func(c *cohort) string { return share(c.bots, c.players) }},
		{"Never matched", true, func(c *cohort) string { return share(c.never, c.players) }},
	}
	t := table{Title: title, Rows: make([][]string, len(cohorts))}
	for _, column := range columns {
		if column.shown {
			t.Head = append(t.Head, column.heading)
			for i, c := range cohorts {
				t.Rows[i] = append(t.Rows[i], column.cell(c))
			}
		}
	}
	return t
}

// name lists players by rating. Of too many, it keeps the lowest and the highest.
func (r *Report) name(players []unmatched, most int) string {
	if len(players) > most {
		return r.name(players[:most/2], most) + " … " + r.name(players[len(players)-most/2:], most)
	}
	names := make([]string, len(players))
	for i, p := range players {
		if names[i] = r.points(p.rating); p.line > 0 {
			names[i] += fmt.Sprintf(" (line %d)", p.line)
		}
	}
	return strings.Join(names, ", ")
}

// points writes a rating or a gap, with decimals if the queue's scale is small.
func (r *Report) points(value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case math.Abs(r.queue.Rating.Initial) < 200 && r.queue.Window.Max < 100:
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func seconds(value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case value < 9.95:
		return fmt.Sprintf("%.1fs", value)
	}
	return fmt.Sprintf("%.0fs", value)
}

func share(part, whole int) string {
	if part == 0 {
		return "0"
	}
	if part*1000 < whole {
		return fmt.Sprintf("%d (<0.1%%)", part)
	}
	return fmt.Sprintf("%d (%.1f%%)", part, 100*float64(part)/float64(whole))
}

// span writes a duration without the zeros at its end.
func span(d time.Duration) string {
	if d > time.Minute {
		d = d.Round(time.Second)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
