package cli

import (
	"os"
	"strings"
	"testing"
)

func TestTuneCommand(t *testing.T) {
	workAmong(t, map[string]string{
		"c.yaml":  "queues:\n- {name: duel, game: relay}\n- {name: skill, game: relay, rating: {system: openskill}, regions: [eu, na]}",
		"p.csv":   "Beta\nRating;Arrival\n1500,5;18:00:00\n1540,5;18:00:07\n2400;18:00:09\n",
		"bad.csv": "rating\n1500\nhigh\n",
	})
	for _, c := range []struct {
		args string
		exit int
		want string // on standard output for exit 0, else on standard error
	}{
		{"duel --players p.csv", 0, "all 3 0.0s 7.0s 7.0s 40 40 40 1 (33.3%)"},
		{"duel --players p.csv", 0, "2400 (line 5)"},
		{"skill --duration 5m --regions eu=3,na=1", 0, "rated 25 ± 8.333"},
		{"duel --players bad.csv", exitFailed, `bad.csv, line 3: the rating "high"`},
		{"solo", exitFailed, "choose from duel, skill"},
		{"duel --players p.csv --report p.csv", exitUsage, "would overwrite p.csv"},
		{"duel --players p.csv --rate 5", exitUsage, "--rate has no effect"},
		{"duel --rate NaN", exitUsage, "--rate is NaN"},
		{"duel --rate 1000000", exitUsage, "the limit is 1048576"},
		{"duel --parties 0.5", exitUsage, "max_party"},
		{"skill --regions eu=1", exitUsage, "each of eu, na"},
	} {
		var out, errs strings.Builder
		exit := Run(t.Context(), "skirmish", strings.Fields("tune --config c.yaml --queue "+c.args), Streams{Out: &out, Err: &errs}, nil)
		said := out.String()
		if c.exit != 0 {
			said = errs.String()
		}
		if exit != c.exit || !strings.Contains(strings.Join(strings.Fields(said), " "), c.want) {
			t.Errorf("%s: exit %d\nout: %s\nerr: %s", c.args, exit, &out, &errs)
		}
	}
	if page, err := os.ReadFile("tune-duel.html"); err != nil || !strings.Contains(string(page), "2400 (line 5)") {
		t.Errorf("the page does not name who never matched: %v", err)
	}
}
