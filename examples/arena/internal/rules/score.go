package rules

import (
	"math"

	"github.com/skirmish/skirmish/game"
)

// What things are worth.
const (
	shrinePoints = 1 // a second
	killPoints   = 2
	gemPoints    = 8
)

// captureTime is what one hero needs for a free shrine. Four need half of it.
const captureTime = 2.5

func (a *Arena) updateShrines() {
	for id, s := range game.All[Shrine](a) {
		var present [2]float64
		for _, h := range a.heroes {
			if h.standsOn(s) {
				present[h.Team]++
			}
		}
		if s.Contested = present[0] > 0 && present[1] > 0; s.Contested {
			continue
		}
		s.Lean = min(max(s.Lean+(math.Sqrt(present[1])-math.Sqrt(present[0]))*tickSeconds/captureTime, -1), 1)
		switch team := s.leansTo(); {
		case team == s.Team:
		case math.Abs(s.Lean) == 1:
			a.capture(id, s, team)
		default:
			s.Team = NoTeam
		}
	}
}

func (h *hero) standsOn(s *Shrine) bool { return h.alive() && s.Area.Has(h.Pos) }

func (s *Shrine) leansTo() int {
	if s.Lean > 0 {
		return 1
	}
	return 0
}

func (a *Arena) capture(id game.ID, s *Shrine, team int) {
	s.Team = team
	a.Emit(game.ToAll(), Captured{Shrine: id, Team: team})
	for _, h := range a.heroes {
		if h.standsOn(s) {
			h.stats.Captures++
		}
	}
}

func (a *Arena) payShrines() {
	for _, s := range game.All[Shrine](a) {
		if s.Team != NoTeam {
			a.score.Points[s.Team] += shrinePoints
		}
	}
}

func (a *Arena) scoreKill(d death) {
	killer, victim := d.from.hero, d.to.hero
	if victim == nil {
		return
	}
	news := Killed{Killer: game.Nobody, Victim: victim.seat}
	victim.player.Deaths++
	if killer != nil {
		news.Killer = killer.seat
		killer.player.Kills++
		a.score.Points[killer.Team] += killPoints
	}
	a.Emit(game.ToAll(), news)
}
