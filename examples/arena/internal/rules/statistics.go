package rules

import "github.com/skirmish/skirmish/kit/event"

// Statistics is a seat's data in the result. It reaches the players, their history and the operator's results feed.
type Statistics struct {
	Class    string `json:"class"`
	Perk     string `json:"perk"`
	Kills    int    `json:"kills"`
	Deaths   int    `json:"deaths"`
	Damage   int    `json:"damage"` // to heroes
	Healing  int    `json:"healing"`
	Captures int    `json:"captures"`
	Monsters int    `json:"monsters"`
	Shots    int    `json:"shots"`
	Hits     int    `json:"hits"`
}

// Report returns a seat's [Statistics].
func (a *Arena) Report(seat int) any {
	h := a.heroes[seat]
	stats := h.stats
	stats.Kills, stats.Deaths = h.player.Kills, h.player.Deaths
	return stats
}

func (a *Arena) keepStatistics() {
	event.Subscribe(&a.bus, func(w wound) {
		if w.from.hero != nil && w.to.hero != nil {
			w.from.hero.stats.Damage += w.damage
		}
	})
	event.Subscribe(&a.bus, func(d death) {
		if d.from.hero != nil && d.to.hero == nil {
			d.from.hero.stats.Monsters++
		}
	})
}
