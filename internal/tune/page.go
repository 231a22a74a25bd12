package tune

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
)

//go:embed page.html
var pageSource string

// WriteHTML writes the report as one page, which has no script and loads nothing.
func (r *Report) WriteHTML(out io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"px": func(at float64) string { return fmt.Sprintf("%.1f", at) }}).Parse(pageSource)
	if err != nil {
		return err
	}
	type figure struct{ Value, Label string }
	var causes []figure
	for _, players := range r.causes() {
		causes = append(causes, figure{fmt.Sprintf("%d: %s", len(players), causeInWords[players[0].reason]), r.name(players, namedOnPage)})
	}
	return page.Execute(out, map[string]any{
		"Queue": r.queue.Name, "Rules": r.rules(), "About": r.about(), "Notes": r.population.Notes,
		"Figures": []figure{
			{seconds(percentile(r.all.waits, 50)), "median wait"},
			{seconds(percentile(r.all.waits, 90)), "wait, 90th percentile"},
			{r.points(percentile(r.all.gaps, 50)), "median rating gap"},
			{r.points(percentile(r.all.gaps, 90)), "gap, 90th percentile"},
			{share(r.all.never, r.all.players), "never matched"},
		},
		"Charts": r.charts(), "Tables": r.tables(), "Causes": causes,
	})
}

func (r *Report) charts() []chart {
	waits, gaps := func(c *cohort) []float64 { return c.waits }, func(c *cohort) []float64 { return c.gaps }
	spread := func(title, caption, unit string, of func(*cohort) []float64, write func(float64) string) chart {
		return chart{Title: title, Caption: caption, Legend: []series{
			{"90th percentile", "pale", func(c *cohort) float64 { return percentile(of(c), 90) }},
			{"median", "solid", func(c *cohort) float64 { return percentile(of(c), 50) }},
		}}.withBars(r.bands, unit, func(c *cohort) string {
			return fmt.Sprintf("median %s, 90th percentile %s", write(percentile(of(c), 50)), write(percentile(of(c), 90)))
		})
	}
	outcomes := []series{{"never matched", "never", func(c *cohort) float64 { return 100 * float64(c.never) / float64(c.players) }}}
	if r.queue.BotFill.After > 0 {
		outcomes = append([]series{{"with bots", "bots", func(c *cohort) float64 { return 100 * float64(c.never+c.bots) / float64(c.players) }}}, outcomes...)
	}
	return []chart{
		spread("Wait by rating", "From joining the queue to a room, among those who got one.", "s", waits, seconds),
		spread("Rating gap by rating", "Between the highest and the lowest rating in a player's room.", "", gaps, r.points),
		chart{Title: "Players by rating", Caption: "Everyone who came, matched or not.", Legend: []series{
			{"players", "solid", func(c *cohort) float64 { return float64(c.players) }},
		}}.withBars(r.bands, "", func(c *cohort) string { return fmt.Sprint(c.players, " players") }),
		chart{Title: "Left without a full room", Caption: "As a share of each band's players.", Legend: outcomes}.withBars(r.bands, "%", func(c *cohort) string {
			return fmt.Sprintf("%s never matched, %s with bots", share(c.never, c.players), share(c.bots, c.players))
		}),
		chart{Title: "What a wider window buys", Caption: "The share of all players who have a room within a wait.", Across: "Wait"}.
			withCurves(r.windows, "s", func(c *cohort) ([]float64, int) { return c.waits, c.players }),
		chart{Title: "What a wider window costs", Caption: "The share of matched players whose room is within a gap.", Across: "Rating gap"}.
			withCurves(r.windows, "", func(c *cohort) ([]float64, int) { return c.gaps, len(c.gaps) }),
	}
}
