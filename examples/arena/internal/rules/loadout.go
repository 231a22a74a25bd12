package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/skirmish/skirmish/game"
)

// loadout is a ticket's data. Either field may be left out.
type loadout struct {
	Class string `json:"class"`
	Perk  string `json:"perk"`
}

// usual is dealt round each team to those who choose nothing.
var usual = []loadout{{"ranger", "ambush"}, {"knight", "thorns"}, {"mystic", "vampire"}}

// readLoadout returns what the nth player of a team plays. The client wrote the ticket, so
// only the operator's profile can unlock a perk. With an error comes the usual loadout.
func readLoadout(seat game.Seat, nth int) (loadout, error) {
	fallback := usual[nth%len(usual)]
	var wish loadout
	if decode(seat.Data, &wish) != nil {
		return fallback, errors.New(`a loadout looks like {"class": "knight", "perk": "thorns"}`)
	}
	class := slices.IndexFunc(usual, func(l loadout) bool { return l.Class == cmp.Or(wish.Class, fallback.Class) })
	if class < 0 {
		return fallback, errors.New("there is no such class")
	}
	fallback = usual[class]
	wish = loadout{fallback.Class, cmp.Or(wish.Perk, fallback.Perk)}
	switch perk, known := perks[wish.Perk]; {
	case !known:
		return fallback, errors.New("there is no such perk")
	case perk.locked && !slices.Contains(unlocks(seat.Profile), wish.Perk):
		return fallback, errors.New("you have not unlocked " + wish.Perk)
	}
	return wish, nil
}

func unlocks(profile json.RawMessage) []string {
	var p struct {
		Unlocks []string `json:"unlocks"`
	}
	_ = json.Unmarshal(profile, &p) // a profile of another shape, or none, unlocks nothing
	return p.Unlocks
}
