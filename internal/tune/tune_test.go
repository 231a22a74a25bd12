package tune

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/tune/roster"
)

const testTick = 100 * time.Millisecond

func listed(t *testing.T, q *config.Queue, csv string) *Population {
	t.Helper()
	r, err := roster.Read("p.csv", strings.NewReader("rating,arrival,party\n"+csv), roster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return FromRoster("p.csv", r, q, DefaultModel(q))
}

func generated(t *testing.T, q *config.Queue, m Model) *Population {
	t.Helper()
	p, err := Generate(q, m)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func run(t *testing.T, p *Population, q *config.Queue) *Report {
	t.Helper()
	r, err := Run(t.Context(), p, q, testTick, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWaitsFollowTheWindow(t *testing.T) {
	q := config.DefaultQueue("duel", "relay")
	// A gap of 180 needs a window of 200, which the later player has after 10 s.
	r := run(t, listed(t, &q, "1500,0\n1680,3\n2500,4\n900,1000\n"), &q)
	if !slices.Equal(r.all.waits, []float64{10, 13}) || !slices.Equal(r.all.gaps, []float64{180, 180}) {
		t.Errorf("waits %v, gaps %v", r.all.waits, r.all.gaps)
	}
	if half, double := r.windows[0].waits, r.windows[2].waits; !slices.Equal(half, []float64{30, 33}) || !slices.Equal(double, []float64{0, 3}) {
		t.Errorf("waits under half the window %v, and under double %v", half, double)
	}
	if u := r.unmatched; len(u) != 2 || u[0].line != 4 || u[0].reason != match.TooFewPlayers || u[1].line != 5 || u[1].reason != rosterEnded {
		t.Errorf("unmatched: %+v", u)
	}
}

func TestPartiesBotsAndCapacity(t *testing.T) {
	q := config.DefaultQueue("pairs", "tanks")
	q.TeamSize, q.MaxParty, q.BotFill.After, q.Capacity = 2, 2, 20*time.Second, 3
	p := listed(t, &q, "1500,0,a\n900,2,A\n1510,1\n1520,1\n1500,2\n"+"1500,100,b\n1500,100,b\n1500,100,b\n"+"2000,200\n")
	r := run(t, p, &q)
	if !slices.Equal(r.all.waits, []float64{0, 0, 1, 1, 20}) || r.all.bots != 1 || r.all.gaps[0] != 20 || r.all.teamGaps[0] != 315 {
		t.Errorf("%+v", r.all)
	}
	causes := r.causes()
	if len(causes) != 2 || causes[0][0].reason != partyTooLarge || causes[1][0].reason != queueFull || !strings.Contains(p.Notes[0], `line 9: party "b"`) {
		t.Errorf("causes %+v, notes %q", causes, p.Notes)
	}
}

func TestSkippingQuietTicksChangesNothing(t *testing.T) {
	q := config.DefaultQueue("q", "tanks")
	q.TeamSize, q.MaxParty, q.Regions, q.BotFill.After, q.Ping.Every = 2, 2, []string{"eu", "na"}, 47*time.Second, 7*time.Second
	m := DefaultModel(&q)
	m.Rate, m.Duration, m.Patience = 12, 10*time.Minute, time.Minute
	p := generated(t, &q, m)
	fates, err := simulate(t.Context(), p, &q, testTick, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	every := simulation{Population: p, queue: &q, fates: make([]fate, len(p.tickets))}
	for now := time.Duration(0); every.oldest < p.counted; now += testTick {
		every.admit(now)
		every.pass(now)
		every.giveUp(now)
	}
	for i, f := range fates {
		if want := every.fates[i]; f.waited != want.waited || *f.room != *want.room {
			t.Fatalf("ticket %d: %+v, and with a pass at every tick %+v", i, f, want)
		}
	}
}

func TestGeneratedPlayersFollowTheModel(t *testing.T) {
	for _, system := range []string{config.Elo, config.OpenSkill} {
		q := config.DefaultQueue("q", "relay")
		q.UseRating(system)
		q.TeamSize, q.MaxParty = 5, 5
		m := DefaultModel(&q)
		m.Rate = 500
		p := generated(t, &q, m)
		var players, inParties, sum, squares float64
		for _, ticket := range p.tickets[:p.counted] {
			for _, player := range ticket.players {
				z := (player.rating - q.Rating.Initial) / m.Spread
				players, sum, squares = players+1, sum+z, squares+z*z
				inParties += float64(min(len(ticket.players)-1, 1))
			}
		}
		for what, off := range map[string]float64{"count": players/30_000 - 1, "parties": inParties/players - 0.3, "mean": sum / players, "spread": math.Sqrt(squares/players) - 1} {
			if math.Abs(off) > 0.03 {
				t.Errorf("%s: the %s is off by %.3f", system, what, off)
			}
		}
	}
}

func TestAScarceRoleWaitsLeast(t *testing.T) {
	q := config.DefaultQueue("q", "relay")
	q.TeamSize, q.Roles = 2, []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
	m := DefaultModel(&q)
	m.Roles, m.Flexible, m.Spread, m.Duration, m.Patience = []float64{1, 4}, 0, 20, 10*time.Minute, time.Minute
	r := run(t, generated(t, &q, m), &q)
	if tank, damage := r.kinds[0], r.kinds[1]; tank.never > 0 || damage.never < damage.players/2 || r.causes()[0][0].reason != match.RoleMissing {
		t.Errorf("never matched: %d tanks and %d of %d others, mostly for %s", tank.never, damage.never, damage.players, r.causes()[0][0].reason)
	}
}

func TestThePageSurvivesOddPopulations(t *testing.T) {
	q := config.DefaultQueue("duel", "relay")
	for _, csv := range []string{"1500,0", "0,0\n0,0", "-1000000,0\n1000000,9", "1,0,<script>\n1,0,<script>"} {
		var page strings.Builder
		if err := run(t, listed(t, &q, csv), &q).WriteHTML(&page); err != nil {
			t.Fatal(err)
		}
		for _, flaw := range []string{"NaN", "Inf", "ZgotmplZ", "<script", "//"} {
			if strings.Contains(page.String(), flaw) {
				t.Errorf("the page for %q holds %s", csv, flaw)
			}
		}
		if charts := strings.Count(page.String(), "<svg"); charts != 6 {
			t.Errorf("the page for %q has %d charts", csv, charts)
		}
	}
}
