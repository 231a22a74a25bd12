package rules

import "github.com/skirmish/skirmish/game"

// lastCall is the share of the goal, or of the time, after which a match is not worth joining.
const lastCall = 0.8

// welcome gives each joiner the leaver's hero as it stands, class and perk included, with a clean record.
func (a *Arena) welcome(t *game.Tick[Input]) {
	for _, e := range t.Events {
		if e.Kind == game.Joined {
			h := a.heroes[e.Seat]
			h.stats = Statistics{Class: h.stats.Class, Perk: h.stats.Perk}
			h.player.Kills, h.player.Deaths, h.player.Notice = 0, 0, ""
		}
	}
	lead := max(a.score.Points[0], a.score.Points[1])
	a.SetBackfill(float64(lead) < lastCall*float64(a.score.Goal) && a.now() < lastCall*a.score.EndsAt)
}
